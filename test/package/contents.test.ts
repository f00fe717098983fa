import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { packageFaults } from '../../scripts/packaging/check.js';
import { findTarget } from '../../scripts/packaging/targets.js';
import { UNPACKED } from './packaged-app.ts';

const inResources = (...parts) => path.join(UNPACKED, 'resources', ...parts);
const notices = readFileSync(inResources('THIRD-PARTY-NOTICES.txt'), 'utf8');

test('the real Linux app passes the check for Linux, and fails the one for Windows', () => {
  expect(packageFaults(UNPACKED, findTarget('linux'))).toEqual([]);
  expect(packageFaults(UNPACKED, findTarget('win'))).toContainEqual(
    expect.stringContaining('libggml-cuda.so is for linux x64, not win32 x64'),
  );
});

test('the notices name every module that the app holds', () => {
  const modules = readdirSync(inResources('app'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(file))
    .map((file) => JSON.parse(readFileSync(inResources('app', file), 'utf8')))
    .map(({ name, version }) => `${name} ${version}`);
  expect(modules.length).toBeGreaterThan(50);
  expect(modules.filter((module) => !notices.includes(`=\n${module}`))).toEqual([]);
});

test("the notices hold the licences of the window's libraries, Electron, Node and llama.cpp, and none of a build tool", () => {
  for (const holder of [
    'Svelte Contributors',
    'Chart.js Contributors',
    'Electron contributors',
    'Node.js contributors',
  ])
    expect(notices).toContain(holder);
  for (const holder of ['The ggml authors', 'Mozilla Foundation', 'Niels Lohmann']) expect(notices).toContain(holder);
  expect(notices).not.toMatch(/=\n(typescript|vitest|electron-builder) /);
});
