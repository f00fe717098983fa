// @vitest-environment-options {"alone": "embedding"}
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { importModel, pullModel } from '../../../../electron/lab/models/install.ts';
import { resolveModel } from '../../../../electron/lab/models/resolve.ts';
import { editedGguf } from '../../../support/gguf-edits.ts';
import { mockHub } from '../../../support/mock-hub.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';
import { writeTinyBert } from '../../../support/tiny-bert.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

// The device's self-test would take most of the time.
vi.mock('../../../../electron/lab/devices/compute.ts', async (original) => ({
  ...(await original()),
  chooseCompute: () => Promise.resolve({ useGpu: false }),
}));

const filesUnder = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(path.join(folder, name)).isFile())
      .map((name) => [name.replaceAll(path.sep, '/'), readFileSync(path.join(folder, name))]),
  );

const writer = await tinyGguf({ quant: 'q8_0' });
const repositories = {
  'Qwen/Qwen3-0.6B-GGUF': { 'Qwen3-0.6B-Q8_0.gguf': readFileSync(writer) },
  'sentence-transformers/all-MiniLM-L6-v2': filesUnder(writeTinyBert()),
  'maker/Other': filesUnder(writeTinyBert([], { model_type: 'mpnet' })),
};

let hub, workspace, api;
beforeEach(async () => {
  [hub, workspace] = [await mockHub(repositories), { root: scratchFolder() }];
  api = createService({ workspace }).api;
  vi.stubEnv('HF_ENDPOINT', hub.url);
});
afterEach(() => hub[Symbol.dispose]());

test('getting ready fetches both models, falls back where the Hub refuses, and names what is not ready', async () => {
  const folder = path.dirname(scratchFile('lease.txt', 'The rent is due monthly.'));
  writeFileSync(path.join(folder, 'old.doc'), '{\\rtf1');
  await api.libraries.create({ name: 'Home', sources: [folder] });
  const { ready, parts } = await finished(api.libraries.ready({}));
  expect(ready).toBe(false);
  expect(parts.map((part) => [part.part, part.ready, part.detail])).toEqual([
    ['reader', true, 'qwen3-0.6b-q8_0'],
    ['embedding', true, 'all-minilm-l6-v2-q8_0, since qwen3-embedding-0.6b could not be downloaded'],
    ['text', false, expect.stringMatching(/^Read 1 of 2 files\. old\.doc is rich text/)],
    ['index', true, '1 passage, indexed by word and by meaning'],
  ]);

  const { models, embeddingModels } = await api.models.list();
  expect([models, embeddingModels]).toMatchObject([[{ name: 'qwen3-0.6b-q8_0' }], [{ inUse: true, trainable: false }]]);
  await api.libraries.update({ library: 'Home', remove: [path.join(folder, 'old.doc')] });
  hub.requests.length = 0;
  expect((await finished(api.libraries.ready({ library: 'Home' }))).ready).toBe(true);
  expect(hub.requests).toEqual([]);
});

test('an embedding model is no MODEL, however it is named, and is not downloaded to find that out', async () => {
  const file = scratchFile('embedder.gguf', await editedGguf(writer, { 'qwen3.pooling_type': 3 }));
  const { name } = await importModel(workspace, file, undefined, recordingContext());
  for (const text of [name, file, writeTinyBert(), 'minilm', 'Qwen/Qwen3-Embedding-0.6B-GGUF'])
    await expect(resolveModel(workspace, text, recordingContext())).rejects.toThrow(/is an embedding model/);
  expect(hub.requests).toEqual([]);
});

test('a reranker is refused, and so is another architecture, before its weights are fetched', async () => {
  const reranker = scratchFile('rank.gguf', await editedGguf(writer, { 'qwen3.pooling_type': 4 }));
  await expect(importModel(workspace, reranker, undefined, recordingContext())).rejects.toThrow(/is a reranker/);
  await expect(pullModel(workspace, 'maker/Other', undefined, recordingContext())).rejects.toThrow(
    /"mpnet".*use a GGUF/,
  );
  expect(hub.requests.map(({ file }) => file)).not.toContain('model.safetensors');
});
