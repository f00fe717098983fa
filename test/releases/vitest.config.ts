import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Node 20 has no `using` declarations.
  oxc: { target: 'node20' },
  test: { include: ['test/releases/store.ts'], testTimeout: 10 * 60_000 },
});
