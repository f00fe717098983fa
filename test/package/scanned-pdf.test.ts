import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { realGguf } from '../reference/peers.js';
import { succeed } from '../support/command.js';
import { pdfFile, scannedPage, wrapped } from '../support/pdfs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { UNPACKED } from './packaged-app.ts';

// A model with random weights finds no evidence, so this takes the real one.
const FACT = 'The lighthouse keeper is called Marigold.';
/** Some systems give a user no network namespace. */
const canCutNetwork = spawnSync('unshare', ['-rn', 'true']).status === 0;

test.runIf(canCutNetwork)('the packaged command cites a scanned page, with no network', async () => {
  const pages = ['Seven boats came in before evening.', FACT].map((text) =>
    scannedPage(wrapped(text, { x: 30, y: 80 })),
  );
  const ask = ['ask', 'What is the lighthouse keeper called?', await pdfFile(pages), '--mode', 'search', '--json'];
  const command = [path.join(UNPACKED, 'resources', 'bin', 'whetstone'), ...ask, '--model', await realGguf()];
  const options = { cwd: scratchFolder(), env: { WHETSTONE_HOME: scratchFolder(), WHETSTONE_NODE: '' } };
  const { citations, unread } = JSON.parse(await succeed('unshare', ['-rn', ...command, '--device', 'cpu'], options));
  expect(unread).toEqual([]);
  expect(citations).toContainEqual(expect.objectContaining({ page: 2, quote: FACT }));
});
