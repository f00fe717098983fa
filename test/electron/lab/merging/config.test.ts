import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../electron/lab/errors.ts';
import { climb } from '../../../../electron/lab/merging/climb.ts';
import { configYaml, parseConfig, readConfig } from '../../../../electron/lab/merging/config-file.ts';
import { knobsOf, withKnobs } from '../../../../electron/lab/merging/knobs.ts';
import { idleParameters } from '../../../../electron/lab/merging/parameters.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const PLAIN = 'merge_method: ties\nbase_model: base\nmodels:\n  - model: a\n    parameters: {weight: 1}\n';
const parse = (text) => parseConfig(text, 'merge.yaml');

test('reads YAML in the forms that people publish', () => {
  const config = parse(`
name: 7
models:
  - model: base
    parameters:
    # none for the base
  - model: {model: {path: a}, lora: {path: tuned}}
    parameters: &shared
      density: [1, 0.7, 1e-1]
      weight: [{filter: mlp, value: [0, 1]}, {value: 0.5}]
  - model: b
    parameters: {<<: *shared, density: .5}
merge_method: dare_ties
base_model: base
parameters: {normalize: yes, int8_mask: 1.0}
tokenizer: {}
dtype: torch.bfloat16
random_seed: 0
`);
  const weight = [{ filter: 'mlp', value: [0, 1] }, { value: 0.5 }];
  expect(config).toMatchObject({
    name: '7',
    models: [
      { model: 'base' },
      { model: 'a+tuned', parameters: { density: [1, 0.7, 0.1], weight } },
      { model: 'b', parameters: { density: 0.5, weight } },
    ],
    parameters: { normalize: 1 },
    tokenizer: { source: 'union' },
    dtype: 'bfloat16',
  });
  expect(parse(configYaml(config))).toEqual(config);
});

test.each(['yes', 'n', '1_000', '2026-01-02', '1:30', 'null', '# a: b'])(
  'a model called %j is written back as itself',
  (name) => {
    const config = { ...parse(PLAIN), base_model: name, parameters: { lambda: 1e-7 } };
    expect(parse(configYaml(config))).toEqual(config);
  },
);

test.each([
  [PLAIN.replace('ties', 'model_stock'), /the method "model_stock", which Whetstone lacks/],
  [PLAIN.replace('weight: 1', 'weight: 1, gamma: 0.01'), /"gamma", which Whetstone lacks/],
  [`${PLAIN}tokenizer: {pad_to_multiple_of: 8}`, /"pad_to_multiple_of", which/],
  [`${PLAIN}modules: {}`, /"modules", which/],
  [`${PLAIN}chat_template: alpaca`, /chat_template "alpaca"/],
  [`${PLAIN}dtpye: float16`, /"dtpye" in merge.yaml is not a setting/],
  [`${PLAIN}dtype: int8`, /"dtype" in merge.yaml must be one of float32/],
  [PLAIN.replace('weight: 1', 'weight: "0,5"'), /"models" in merge.yaml \(item 1 > parameters > weight\).*a number/],
  [PLAIN.replace('weight: 1', 'weight: .nan'), /weight/],
  [`${PLAIN}tokenizer: {}\ntokenizer_source: base`, /both "tokenizer" and "tokenizer_source"/],
  ['merge_method: ties', /either "models" or "slices"/],
  [`${PLAIN}base_model: other`, /line 6 repeats a setting/],
  [`${PLAIN}---\n${PLAIN}`, /line 6 begins a second merge/],
  [PLAIN.replace('  - model', '\t- model'), /line 4 is not valid YAML/],
  [`${PLAIN}parameters: &a {weight: [*a]}`, /nested deeper/],
  [`${PLAIN}parameters: ${'['.repeat(50_000)}`, /merge.yaml/],
  ['', /is not a merge/],
  [`${PLAIN}#${' '.repeat(300_000)}`, /too large/],
])('refuses %#, and names the cause', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('any damage to a merge gives a merge or a plain refusal', () => {
  const pieces = fc.constantFrom(
    '',
    ':',
    '-',
    '[',
    '{',
    '&a ',
    '*a',
    '\n',
    '  ',
    '"',
    '!!set ',
    '!!binary ',
    '? ',
    '<<: ',
  );
  fc.assert(
    fc.property(fc.nat(PLAIN.length), fc.nat(4), pieces, (at, removed, piece) => {
      try {
        expect(parse(PLAIN.slice(0, at) + piece + PLAIN.slice(at + removed)).merge_method).toBe('ties');
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    { numRuns: 400 },
  );
});

test.each([
  ['in a fence', `\`\`\`yaml\n${PLAIN}\`\`\`\n`],
  ['with no-break spaces', PLAIN.replace(/^ +(- )?|(?<=^\w+:) /gm, (gap) => gap.replaceAll(' ', '\u00a0'))],
  ['with carriage returns alone', PLAIN.replaceAll('\n', '\r')],
  ['with a number in quotes', PLAIN.replace('1', '"1"')],
])('a merge %s is the same merge', (_, text) => expect(parse(text)).toEqual(parse(PLAIN)));

test('paths start beside the file, however it is saved', async () => {
  const folder = scratchFolder();
  for (const name of ['base', 'tuned']) mkdirSync(path.join(folder, name));
  const file = path.join(folder, 'merge.yaml');
  writeFileSync(file, `\uFEFF${PLAIN.replace('model: a', 'model: owner/a+tuned').replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await readConfig({ file })).toMatchObject({
    base_model: path.join(folder, 'base'),
    models: [{ model: `owner/a+${path.join(folder, 'tuned')}` }],
  });
});

test('names the parameters that would do nothing', () => {
  expect(idleParameters(parse(PLAIN.replace('weight: 1', 'weight: 1, t: 1, lambda: 2, int8_mask: true')))).toEqual([
    '"t" has no effect on ties.',
    '"lambda" has no effect under one model; move it to the top "parameters".',
  ]);
});

test('a search turns only what changes the result', () => {
  const models = ['base', 'a', 'b'].map((model) => ({ model, parameters: { density: 0.5 } }));
  const config = (method) => ({ merge_method: method, base_model: 'base', models, parameters: { weight: 1, t: 0.5 } });
  const turned = (method) => knobsOf(config(method)).map(({ name, member }) => member ?? name);
  expect(['task_arithmetic', 'ties', 'linear', 'slerp'].map(turned)).toEqual([[1, 2], [2, 'lambda'], [1, 2], ['t']]);
  expect(withKnobs(config('ties'), knobsOf(config('ties')), [0.2, 1.5])).toMatchObject({
    models: [{}, { parameters: { density: 0.5 } }, { parameters: { density: 0.5, weight: 0.2 } }],
    parameters: { weight: 1, lambda: 1.5 },
  });
  expect(() => knobsOf({ ...config('slerp'), parameters: { t: [0, 1] } })).toThrow(/no gradient/);
});

test('a search climbs by the loss where scores are level, within its budget, and repeats nothing', async () => {
  const knobs = [1, 1].map((value) => ({ name: 'weight', value, range: [0, 2] }));
  const measure = async ([a, b]) => ({ score: 0.5, loss: (a - 0.25) ** 2 + (b - 1.5) ** 2 });
  const { trials, best } = await climb(knobs, 30, measure);
  expect(best.values).toEqual([0.25, 1.5]);
  expect(trials[0].values).toEqual([1, 1]);
  expect(new Set(trials.map(({ values }) => values.join())).size).toBe(trials.length);
  expect((await climb(knobs, 4, measure)).trials).toHaveLength(4);
  const byScore = await climb(knobs, 30, async ([a]) => ({ score: Number(a >= 1), loss: a }));
  expect(byScore.best.score).toBe(1);
});
