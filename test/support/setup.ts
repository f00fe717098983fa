import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, vi } from 'vitest';

fc.configureGlobal({ seed: 20_261_225 });

// Whatever the file before this one left in the process.
vi.unstubAllEnvs();
vi.unstubAllGlobals();
vi.restoreAllMocks();
vi.useRealTimers();

// Vitest starts a new process for a file whose environment has other options.
const OWN_PROCESS = '@vitest-environment-options';
const source = readFileSync(expect.getState().testPath, 'utf8');
if (/\bvi\.(mock|doMock)\(/.test(source) && !source.includes(OWN_PROCESS))
  throw new Error(`A mocked module would reach other files; begin with // ${OWN_PROCESS} {"alone": "THIS FILE"}`);
