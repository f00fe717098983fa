import { availableParallelism } from 'node:os';
import path from 'node:path';
import { defineConfig, mergeConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const MINUTE = 60_000;

/** No test sees the models that other programs on this machine hold. */
function storesOf(name: string) {
  const folder = (store: string) => path.join(import.meta.dirname, '.cache', 'stores', name, store);
  return { HF_HUB_CACHE: folder('hub'), OLLAMA_MODELS: folder('ollama'), LMSTUDIO_HOME: folder('lm-studio') };
}

/** ggml's threads spin while they wait, so files run side by side only with one thread each. */
const project = (name: string, folders: string, minutes: number, filesAtOnce = 1) => ({
  // Node 20 has no `using` declarations.
  oxc: { target: 'node20' },
  test: {
    name,
    include: [`test/${folders}/**/*.test.ts`],
    env: { ...storesOf(name), ...(filesAtOnce > 1 && { WHETSTONE_THREADS: '1' }) },
    maxWorkers: filesAtOnce,
    // Projects that differ in their workers must run one after the other.
    sequence: { groupOrder: filesAtOnce > 1 ? 1 : 2 },
    setupFiles: ['test/support/setup.ts'],
    testTimeout: minutes * MINUTE,
    hookTimeout: minutes * MINUTE,
  },
});

const standard = mergeConfig(
  project('standard', '{native,electron,renderer}', 4, Math.min(4, availableParallelism())),
  {
    test: {
      // Loading llama.cpp and the sources anew would take longer than most files' tests do.
      isolate: false,
      globalSetup: ['test/support/global-setup.ts'],
      // Each of some hundred processes would read these, and none leaves the machine.
      env: { NODE_EXTRA_CA_CERTS: '' },
    },
  },
);

/** A first run has no timings to go by, and a slow file that started last would leave the other cores idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(/\/test\/electron\/(cli|api)\//.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: SlowFirst },
    projects: [standard, project('app', 'app', 8), project('reference', 'reference', 30)],
  },
});
