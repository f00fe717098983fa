import path from 'node:path';
import { expect, test } from 'vitest';
import { Embedder } from '../../electron/lab/documents/search/embedder.ts';
import { pullModel } from '../../electron/lab/models/pull.ts';
import { cosine } from '../../native/numbers.ts';
import { ROOT } from '../support/command.js';
import { recordingContext } from '../support/scratch.ts';
import { askPeer, realFolder } from './peers.js';

const MINILM = 'sentence-transformers/all-MiniLM-L6-v2';
const TEXTS = [
  'Rent',
  "The tenant's deposit of $1,250.00 is returned within 30 days.",
  'Crème brûlée à Zürich, naïve façade',
  '合同期限为三年。 Договор 😀',
  'function parseHTTPHeader(x) {\n\treturn x ?? null;\n}',
  'Either party may end this agreement by giving notice in writing. '.repeat(25),
];
const expected = await askPeer('embeddings', { folder: await realFolder(MINILM), texts: TEXTS });

test.each([
  ['f32', 0.9999],
  ['q8_0', 0.998],
])("MiniLM in %s gives transformers' vectors", async (quant, least) => {
  const model = await pullModel({ root: path.join(ROOT, '.cache', 'embedding') }, MINILM, quant, recordingContext());
  await using embedder = await Embedder.open(model, { useGpu: false });
  const cosines = [];
  for (const [index, text] of TEXTS.entries())
    cosines.push(cosine(await embedder.embed('passage', text), Float32Array.from(expected[index])));
  console.log(`${quant}: lowest cosine ${Math.min(...cosines).toFixed(6)}`);
  expect(Math.min(...cosines)).toBeGreaterThan(least);
});
