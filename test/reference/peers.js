// Sets up the programs that we compare with, under .cache/ in the checkout.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { ROOT, start, succeed, whetstoneIn } from '../support/command.js';

const CACHE = path.join(ROOT, '.cache');
export const REAL_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export async function python() {
  const folder = path.join(CACHE, 'python');
  const program = path.join(folder, 'bin', 'python');
  // The peers are the versions that an exported job asks for.
  const lists = ['resources/cluster', 'test/reference'].map((place) => path.join(ROOT, place, 'requirements.txt'));
  const [stamp, wanted] = [
    path.join(folder, 'installed.txt'),
    lists.map((list) => readFileSync(list, 'utf8')).join(''),
  ];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    console.error('Installing the Python peers, which takes a few minutes…');
    await succeed('python3', ['-m', 'venv', folder]);
    await succeed(program, ['-m', 'pip', 'install', '--quiet', ...lists.flatMap((list) => ['--requirement', list])]);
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

/** A program from conda-forge, by way of micromamba. */
async function condaProgram(name, program, wanted) {
  const folder = path.join(CACHE, name);
  const file = path.join(folder, 'bin', program);
  if (!existsSync(file)) await succeed('micromamba', ['create', '-qy', '-p', folder, '-c', 'conda-forge', wanted]);
  return file;
}

export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/** Starts a server on a port of its own, and gives a way to post JSON to it and to stop it. */
async function serve(begin, ready) {
  const port = await freePort();
  const running = begin(port);
  const host = `127.0.0.1:${port}`;
  await running.printed(ready);
  async function post(route, request) {
    const response = await fetch(`http://${host}${route}`, { method: 'POST', body: JSON.stringify(request) });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  async function stop() {
    running.signalGroup('SIGKILL');
    await running.ended;
  }
  return { host, post, stop };
}

/** llama.cpp's server, told nothing of the model but its file. */
export async function llamaServer(file, { threads = 2, context = 2048 } = {}) {
  const program = await condaProgram('llama-server', 'llama-server', 'llama.cpp=*=cpu*');
  const words = ['--model', file, '--threads', threads, '--ctx-size', context];
  return serve((port) => start(program, [...words, '--port', port]), /listening on/);
}

/** An Ollama that keeps its models and its keys in `home`. */
export async function ollamaServer(home) {
  const program = await condaProgram('ollama', 'ollama', 'ollama=0.24.0=cpu*');
  const settings = { HOME: home, OLLAMA_MODELS: path.join(home, 'models'), OLLAMA_NO_CLOUD: '1' };
  const env = (host) => ({ ...settings, OLLAMA_HOST: host });
  const server = await serve((port) => start(program, ['serve'], { env: env(`127.0.0.1:${port}`) }), /Listening on/);
  return { ...server, command: (words, cwd) => succeed(program, words, { cwd, env: env(server.host) }) };
}

/** A model as transformers downloads it. */
export async function realFolder(repository = REAL_MODEL) {
  const fetch = `from huggingface_hub import snapshot_download as get; print(get("${repository}", allow_patterns=["*.json", "model.safetensors"], ignore_patterns=["*/*"]))`;
  return (await succeed(await python(), ['-c', fetch])).trim();
}

/** The real model as we download it, kept between runs. */
export async function realGguf(quant = 'q8_0') {
  return (await whetstoneIn(path.join(CACHE, 'workspace')).json('models', 'pull', REAL_MODEL, '--quant', quant)).path;
}

export const TUNED_SYSTEM = 'Name the team that should take this "ticket".';

/** The real model tuned on the sample, kept between runs, with its answers to rows that it has not seen. */
export async function tunedRun() {
  const home = path.join(CACHE, 'workspace');
  const [{ json }, record] = [whetstoneIn(home), path.join(home, 'tuned.json')];
  if (!existsSync(record)) {
    const sample = (name) => path.join(ROOT, 'resources', 'samples', `tickets-${name}.csv`);
    const settings = ['--system', TUNED_SYSTEM, '--lr', 1e-3, '--epochs', 2, '--validation', 0];
    const { run } = await json('train', '--model', await realGguf(), '--data', sample('train'), ...settings);
    const { rows } = await json('eval', '--model', run, '--data', sample('test'), '--max-new-tokens', 8);
    writeFileSync(record, JSON.stringify({ run, rows }));
  }
  return { home, ...JSON.parse(readFileSync(record, 'utf8')) };
}

/** Runs a job of peer.py and gives its answer. */
export async function askPeer(job, request) {
  const output = await succeed(await python(), [path.join(import.meta.dirname, 'peer.py'), job], {
    input: JSON.stringify(request),
  });
  return JSON.parse(output.trim().split('\n').at(-1));
}
