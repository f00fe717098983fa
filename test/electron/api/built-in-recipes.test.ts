import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { resolveModel } from '../../../electron/lab/models/resolve.ts';
import { builtInNames } from '../../../electron/lab/recipes/staged/source.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { dequantise } from '../../../native/ggml/quantise.ts';
import { readWhole } from '../../../native/ggml/tensor-source.ts';
import { runtime } from '../../support/engine.ts';
import { writeKnownCorpus } from '../../support/known-facts.ts';
import { recordingContext, scratchFolder } from '../../support/scratch.ts';
import { scriptedTeacher } from '../../support/scripted-teacher.ts';
import { finished } from '../../support/service.ts';
import { taggingModel } from '../../support/tagging-model.ts';

const workspace = { root: scratchFolder() };
const service = createService({ workspace });
const { api } = service;
afterAll(() => service.close());

const model = await taggingModel();
const documents = scratchFolder();
const facts = writeKnownCorpus(documents);

/** The second factors of a MODEL's adapter, which are zero until it is trained. */
async function factorsOf(name) {
  const { adapterFile } = await resolveModel(workspace, name, recordingContext());
  const tensors = adapterFile ? [...(await readGguf(adapterFile)).tensors.values()] : [];
  const bytes = Buffer.concat(tensors.filter((tensor) => tensor.name.endsWith('lora_b')).map(readWhole));
  return bytes.some(Boolean) ? bytes.toString('base64') : 'none';
}

async function expectTrained({ name, run, method }) {
  const { recipe, metrics } = await api.runs.show({ run });
  expect((await factorsOf(run)) === (await factorsOf(recipe.model)), `${name} changed no weight`).toBe(false);
  if (method === 'sft' || method === 'cpt') return;
  const taught = metrics.filter(({ flatShare, gradientNorm }) => flatShare < 1 && gradientNorm > 0);
  expect(taught.length, `steps of ${name} that learnt from rewards`).toBeGreaterThan(0);
}

/** Rounding to F16 alone would change the bytes too, so it must have moved further than that. */
async function expectMerged(file) {
  const [before, after] = await Promise.all(
    [model, file].map(async (one) => {
      const tensor = (await readGguf(one)).tensors.get('blk.0.ffn_up.weight');
      return dequantise(runtime.ggml, tensor.type, readWhole(tensor));
    }),
  );
  expect(Math.max(...after.map((value, index) => Math.abs(value - before[index])))).toBeGreaterThan(1e-3);
}

async function expectRunToEnd(source, writer) {
  const inputs = { model, writer, documents: [documents] };
  const report = await finished(api.recipes.run({ source, size: 'smoke', inputs, device: 'cpu' }));
  expect(report.status).toBe('completed');
  for (const stage of report.stages) {
    const { name, kind, status, path: file, rows, scores } = stage;
    for (const score of scores)
      expect([score.score >= 0, score.rows > 0], `${name}: ${score.name}`).toEqual([true, true]);
    // The smoke reward always gives a signal.
    if (source === 'research' && name === 'warm-up') expect(status).toBe('skipped');
    else if (kind === 'train') await expectTrained(stage);
    else if (kind === 'merge') await expectMerged(file);
    else if (kind !== 'eval') expect(readFileSync(file, 'utf8').match(/\n/g), name).toHaveLength(rows);
  }
}

/** Those of a group have one writer, and so reuse each other's questions. */
const GROUPS = [
  ['qwenlong-l1.5'],
  ['qwenlong-l1', 'long-context'],
  ['research', 'chain-of-agents', 'agentfounder'],
  ['webdancer', 'webresearcher'],
  ['websailor', 'resum'],
];

test('no built-in recipe is left out below', async () => {
  expect(GROUPS.flat().sort()).toEqual(await builtInNames());
});

test.each(GROUPS.map((sources) => ({ sources })))(
  '$sources: every stage does its work at smoke size',
  async ({ sources }) => {
    const { address } = await scriptedTeacher(facts);
    for (const source of sources) await expectRunToEnd(source, address);
  },
);
