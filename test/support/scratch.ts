import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

const ofRun = process.env.WHETSTONE_TEST_SCRATCH;
const root = ofRun ?? mkdtempSync(path.join(tmpdir(), 'whetstone-test-'));
if (!ofRun) afterAll(() => rmSync(root, { recursive: true, force: true }));

export const scratchFolder = () => mkdtempSync(path.join(root, 'case-'));

export function scratchFile(name, content) {
  const file = path.join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const bytesOfPieces = (pieces) => Buffer.concat([...pieces]);

/** A job's context that remembers what it is told. */
export function recordingContext(signal = new AbortController().signal) {
  const events = [];
  return { signal, report: (event) => events.push(event), events };
}
