import { defineConfig } from 'vitest/config';

const TIMEOUT = 10 * 60_000;

export default defineConfig({
  // Node 20 has no `using` declarations.
  oxc: { target: 'node20' },
  test: {
    include: ['test/package/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    fileParallelism: false,
    testTimeout: TIMEOUT,
    hookTimeout: TIMEOUT,
  },
});
