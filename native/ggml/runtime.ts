import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { getLlama, LlamaLogLevel, type Llama } from 'node-llama-cpp';
import { bindGgml, type Ggml, type LibraryPaths } from './binding.ts';
import { MatrixKernel, usableInstructionSets } from './x86/matrix-kernel.ts';

/** llama.cpp and our own binding, on one loaded copy of ggml. */
export interface Runtime {
  readonly llama: Llama;
  readonly ggml: Ggml;
  /** For another thread to bind them too. */
  readonly libraries: LibraryPaths;
  readonly threads: number;
  /** Undefined where the processor or the system is not one that it is written for. */
  matrixKernel(): MatrixKernel | undefined;
}

const PLATFORM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'mac', win32: 'win' };

function libraryPaths(llama: Llama): LibraryPaths {
  const flavour = [PLATFORM_NAMES[process.platform] ?? process.platform, process.arch, llama.gpu]
    .filter(Boolean)
    .join('-');
  const owner = createRequire(import.meta.url).resolve('node-llama-cpp');
  const folder = (createRequire(owner).resolve.paths('@node-llama-cpp') ?? [])
    .map((modules) => path.join(modules, '@node-llama-cpp', flavour, 'bins', flavour))
    .find((candidate) => existsSync(candidate));
  const find = (pattern: RegExp): string => {
    const name = folder && readdirSync(folder).find((file) => pattern.test(file) && /\.(so|dylib|dll)$/.test(file));
    if (!folder || !name) throw new Error(`The ${flavour} build of llama.cpp is incomplete; install Whetstone again.`);
    return path.join(folder, name);
  };
  return { base: find(/^(lib)?ggml-base\./), registry: find(/^(lib)?ggml\./), llama: find(/^(lib)?llama\./) };
}

function wantedThreads(): number | undefined {
  const text = process.env.WHETSTONE_THREADS;
  if (text && !/^[1-9]\d*$/.test(text))
    throw new Error('WHETSTONE_THREADS must be a whole number from 1; correct or unset it.');
  return text ? Number(text) : undefined;
}

async function load(useGpu: boolean): Promise<Runtime> {
  const llama = await getLlama({
    // Apple silicon has one build, which holds the CPU backend too.
    gpu: useGpu || process.platform === 'darwin' ? 'auto' : false,
    build: 'never',
    usePrebuiltBinaries: true,
    progressLogs: false,
    logLevel: LlamaLogLevel.error,
    logger: (_level, message) => process.stderr.write(`${message}\n`),
  });
  const threads = Math.max(1, Math.min(wantedThreads() ?? llama.cpuMathCores, availableParallelism()));
  const [best] = usableInstructionSets(llama.systemInfo);
  let kernel: MatrixKernel | undefined;
  const matrixKernel = () => (kernel ??= best && MatrixKernel.create(best, threads));
  const libraries = libraryPaths(llama);
  return { llama, ggml: bindGgml(libraries), libraries, threads, matrixKernel };
}

let loaded: Promise<Runtime> | undefined;

/** A process can hold one flavour of ggml, so its first call decides. */
export function openRuntime({ useGpu }: { useGpu: boolean }): Promise<Runtime> {
  return (loaded ??= load(useGpu));
}
