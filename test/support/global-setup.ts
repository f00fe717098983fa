import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Files that share a process share their helpers' fixtures too, so these must last for the whole run. */
export default function keepScratchForRun() {
  const folder = mkdtempSync(path.join(tmpdir(), 'whetstone-tests-'));
  process.env.WHETSTONE_TEST_SCRATCH = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
