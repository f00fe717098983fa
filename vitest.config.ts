import path from 'node:path';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;

/** No test sees the models that other programs on this machine hold. */
function storesOf(name: string) {
  const folder = (store: string) => path.join(import.meta.dirname, '.cache', 'stores', name, store);
  return { HF_HUB_CACHE: folder('hub'), OLLAMA_MODELS: folder('ollama'), LMSTUDIO_HOME: folder('lm-studio') };
}

const project = (name: string, folders: string, minutes: number) => ({
  // Node 20 has no `using` declarations.
  oxc: { target: 'node20' },
  test: {
    name,
    include: [`test/${folders}/**/*.test.ts`],
    env: storesOf(name),
    setupFiles: ['test/support/setup.ts'],
    testTimeout: minutes * MINUTE,
    hookTimeout: minutes * MINUTE,
  },
});

export default defineConfig({
  test: {
    // ggml's threads spin while they wait, so two test files at once are slower than one.
    fileParallelism: false,
    projects: [
      project('standard', '{native,electron}', 4),
      project('app', 'app', 5),
      project('reference', 'reference', 30),
    ],
  },
});
