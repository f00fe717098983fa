import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { encodeGguf } from '../../../native/ggml/gguf-writer.ts';
import { tensorInMemory } from '../../../native/ggml/tensor-source.ts';
import { whetstoneIn } from '../../support/command.js';
import { COLOURS, dataFile } from '../../support/lessons.ts';
import { bytesOfPieces, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { runsIn } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const home = scratchFolder();
const { json, run } = whetstoneIn(home);
const { listRuns, showRun } = runsIn(home);
const [model, data] = [await tinyGguf(), dataFile(COLOURS)];
const bytes = readFileSync(model);
const oneTensor = tensorInMemory({ name: 't', type: 'f32', shape: [1] }, new Uint8Array(4));
const train = (changes) => [
  'train',
  ...Object.entries({ model, data, device: 'cpu', ...changes }).flatMap(([key, value]) => [`--${key}`, value]),
];

test.each([
  ['an unknown command', ['trian'], 2, /Unknown command 'trian'.*train/],
  ['a missing option', ['train'], 2, /--data is missing/],
  ['a word for a number', train({ lr: 'fast' }), 2, /--lr.*must be a number/],
  ['a number out of range', train({ validation: 1 }), 2, /--validation must be below 1/],
  ['an unknown method', train({ method: 'dpo' }), 2, /--method must be one of sft, cpt/],
  ['new settings for an old run', ['train', '--resume', 'x', '--lr', 1], 2, /leave out --lr/],
  ['a run that does not exist', ['runs', 'show', '../models'], 1, /There is no run/],
  ['a model that does not exist', train({ model: 'absent.gguf' }), 1, /is not a file, a run or a model/],
  ['a cut-off model', train({ model: scratchFile('m.gguf', bytes.subarray(0, -1000)) }), 1, /is cut off.*download/],
  ['a file that is no model', train({ model: scratchFile('m.gguf', '<html>') }), 1, /is not a GGUF file/],
  [
    'an unsupported architecture',
    train({
      model: scratchFile('m.gguf', bytesOfPieces(encodeGguf({ 'general.architecture': 'mamba' }, [oneTensor]))),
    }),
    1,
    /"mamba", which cannot be trained; choose a qwen2, qwen3, llama/,
  ],
  ['an empty data set', train({ data: scratchFile('a.jsonl', '\n') }), 1, /has no rows/],
  [
    'only bad rows',
    train({ data: dataFile([{ prompt: 'a', answer: '' }]) }),
    1,
    /no usable row; line 1: the "answer" cell is empty/,
  ],
  ['rows that are all too long', train({ 'max-length': 8 }), 1, /no usable row; line 1: its reply begins at token/],
  ['text without --method cpt', train({ data: dataFile([{ text: 'abc' }]) }), 1, /--method cpt/],
  ['too little memory', train({ 'memory-limit': 0.01 }), 1, /This run needs \d+ MB of memory and 10 MB can be used/],
])('%s ends in one plain message, and leaves no run behind', async (_, words, status, message) => {
  const { code, stdout, stderr } = await run(...words, '--json');
  expect([code, JSON.parse(stdout)]).toEqual([status, { error: { message: expect.stringMatching(message) } }]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(await listRuns()).toEqual({ runs: [] });
});

test('without --json a failure goes to standard error, and help shows examples', async () => {
  expect(await run('runs', 'show', 'x')).toEqual({
    code: 1,
    stdout: '',
    stderr: 'There is no run "x"; "whetstone runs list" shows the runs.\n',
  });
  expect(await run('models', 'pull', '--help')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Examples:\n  whetstone models pull'),
  });
});

test('weights that are not numbers, and a run that diverges, are told apart', async () => {
  const damaged = scratchFile('m.gguf', Buffer.from(bytes).fill(0xff, bytes.length - 64));
  expect((await run(...train({ model: damaged }))).stderr).toMatch(
    /not a number before any training.*download or convert/,
  );
  const { code, stderr } = await run(...train({ lr: 1e30, steps: 20, 'checkpoint-every': 1 }));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/training has diverged; start again with a --lr below/)]);
  const { status, metrics, checkpoints } = await showRun((await listRuns()).runs[0].run);
  expect([status, checkpoints.length > 0, metrics.every(({ loss }) => Number.isFinite(loss))]).toEqual([
    'failed',
    true,
    true,
  ]);
});

test('a device that failed the self-test is not trained on, until doctor passes it', async () => {
  const file = path.join(home, 'devices.json');
  const record = JSON.parse(readFileSync(file, 'utf8'));
  const selfTests = Object.fromEntries(
    Object.keys(record.selfTests).map((key) => [key, { passed: false, reason: 'its loss is 9% off' }]),
  );
  writeFileSync(file, JSON.stringify({ ...record, selfTests }));
  const fallen = await json(...train({ steps: 1 }));
  expect(fallen).toMatchObject({
    status: 'completed',
    plan: { transposedCopies: true },
    notices: [expect.stringContaining('failed the self-test (its loss is 9% off)')],
  });
  expect(await json('doctor', '--device', 'cpu')).toMatchObject({
    backend: 'cpu',
    workspace: home,
    selfTest: { passed: true },
  });
  expect((await json(...train({ steps: 1 }))).notices).toEqual([]);
});

test('data check shows the mask, and text cannot steer the terminal', async () => {
  const rows = dataFile([{ prompt: 'a\x1b[2Jb', answer: 'c' }, { prompt: 'd' }]);
  const report = await json('data', 'check', rows, '--model', model);
  expect(report).toMatchObject({ usable: 1, problems: [{ line: 2 }] });
  const [{ tokens, mask }] = report.examples;
  expect([mask.length, mask.slice(-3), mask.indexOf(1)]).toEqual([tokens.length, [0, 1, 1], tokens.length - 2]);
  expect((await run('data', 'check', rows, '--model', model)).stdout).toMatch(
    /^[^]*\n {2}ab<\|im_end\|>[^]*⟦c<\|im_end\|>⟧/,
  );
});
