import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/command.js';

// TypeScript does not rewrite the ending of an import() in a function that has a `using` declaration.
test('the built code imports no TypeScript file', () => {
  const built = path.join(ROOT, 'dist');
  const scripts = readdirSync(built, { recursive: true }).filter((name) => /^(electron|native).*\.js$/.test(name));
  expect(scripts.length).toBeGreaterThan(0);
  expect(
    scripts.filter((name) => /import\(['"][^'"]*\.ts['"]/.test(readFileSync(path.join(built, name), 'utf8'))),
  ).toEqual([]);
});
