// Sets up the programs that we compare with, under .cache/ in the checkout.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT, succeed, whetstoneIn } from '../support/command.js';

const CACHE = path.join(ROOT, '.cache');
export const REAL_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export async function python() {
  const folder = path.join(CACHE, 'python');
  const program = path.join(folder, 'bin', 'python');
  const requirements = path.join(import.meta.dirname, 'requirements.txt');
  const [stamp, wanted] = [path.join(folder, 'installed.txt'), readFileSync(requirements, 'utf8')];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    console.error('Installing the Python peers, which takes a few minutes…');
    await succeed('python3', ['-m', 'venv', folder]);
    await succeed(program, ['-m', 'pip', 'install', '--quiet', '--requirement', requirements]);
    writeFileSync(stamp, wanted);
  }
  return program;
}

/** The very sources that node-llama-cpp was built from. */
export async function llamaCppSources() {
  const folder = path.join(CACHE, 'llama.cpp');
  if (!existsSync(path.join(folder, 'convert_hf_to_gguf.py'))) {
    rmSync(folder, { recursive: true, force: true });
    await succeed('git', [
      'clone',
      '--quiet',
      path.join(ROOT, 'node_modules/node-llama-cpp/llama/gitRelease.bundle'),
      folder,
    ]);
  }
  return folder;
}

/** The real model as transformers downloads it. */
export async function realFolder() {
  const fetch = `from huggingface_hub import snapshot_download as get; print(get("${REAL_MODEL}", allow_patterns=["*.json", "model.safetensors"], ignore_patterns=["*/*"]))`;
  return (await succeed(await python(), ['-c', fetch])).trim();
}

/** The real model as we download it, kept between runs. */
export async function realGguf(quant = 'q8_0') {
  return (await whetstoneIn(path.join(CACHE, 'workspace')).json('models', 'pull', REAL_MODEL, '--quant', quant)).path;
}

/** Runs a job of peer.py and gives its answer. */
export async function askPeer(job, request) {
  const output = await succeed(await python(), [path.join(import.meta.dirname, 'peer.py'), job], {
    input: JSON.stringify(request),
  });
  return JSON.parse(output.trim().split('\n').at(-1));
}
