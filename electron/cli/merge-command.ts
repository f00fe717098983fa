import type { Api, MergeResult, MergeScores, MergeSurvey } from '../api/contract.ts';
import { counted, formatBytes, rewardOption, UsageError } from '../api/helpers.ts';
import {
  examples,
  number,
  withColumns,
  withDevice,
  withHabits,
  withOptions,
  withReward,
  withSampling,
} from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { describeDifference, describeEstimate } from './results.ts';
import { printable, table } from './terminal.ts';

type Request = InputOf<Api['merges']['run']>;
type Scoring = Omit<NonNullable<Request['sets']>[number], 'data' | 'reward' | 'name'>;
type Options = Omit<Request, 'config' | 'sets'> & Scoring & { data?: string[]; reward?: string; check?: boolean };

const percent = (share: number, digits = 0): string => `${(100 * share).toFixed(digits)}%`;

function describeSurvey({ anchor, movements, conflict, layers, parameters }: MergeSurvey): string {
  const rows = (movements[0]?.byLayer ?? []).map((_, layer) => [
    String(layer),
    ...movements.map(({ byLayer }) => percent(byLayer[layer] ?? 0, 2)),
    conflict ? percent(conflict[layer] ?? 0) : '',
  ]);
  const head = ['LAYER', ...movements.map(({ model }) => model), conflict ? 'CONFLICT' : ''];
  return [
    ...(rows.length > 0 ? [`How far each has moved from ${anchor}:`, table([head, ...rows])] : []),
    `The merge is in order: ${counted(layers, 'layer')}, ${counted(parameters, 'parameter')}.`,
  ].join('\n');
}

function describeSearch({ knobs, trials, best }: NonNullable<MergeResult['search']>): string {
  const head = [...knobs.map(({ name, model }) => model ?? name.toUpperCase()), 'SEARCHED HALF', ''];
  const rows = trials.map(({ values, score }, index) => [
    ...values.map(String),
    percent(score),
    index === best ? 'chosen' : '',
  ]);
  return `\n${table([head, ...rows])}\n\nOn the other half of the rows:`;
}

function describeScores({ sets, parents, child, lead }: MergeScores): string {
  const head = ['WITH 95% RANGE', ...sets.map(({ name, rows }) => `${name} (${rows})`), 'MEAN'];
  const rows = [...parents, child].map(({ model, scores, mean }) => [
    model,
    ...scores.map((score) => describeEstimate(score)),
    percent(mean),
  ]);
  return `${table([head, ...rows])}\nAgainst its best parent, ${lead.over}: ${describeDifference(lead)}`;
}

const describeMerge = ({ path, model, bytes, search, scores }: MergeResult): string =>
  [
    `Wrote ${path} (${formatBytes(bytes)})`,
    ...(model === path ? [] : [`Use it as: ${model}`]),
    ...(search ? [describeSearch(search)] : []),
    ...(scores ? [describeScores(scores)] : []),
  ].join('\n');

export const mergeCommand: Commands = (program, session) => {
  const { api } = session;
  const merge = program
    .command('merge')
    .description("merge models, adapters or runs by mergekit's YAML, and score the result against its parents")
    .argument('<config>', 'a YAML file with merge_method, and models or slices')
    .option('--out <path>', 'a folder or a .gguf file to make (default: a model of the workspace)')
    .option('--format <format>', 'gguf or safetensors (default: by --out); an adapter as lora-gguf or peft')
    .option('--quant <type>', "f16, q8_0, q4_k_m and more (default: the YAML's dtype, else the base's, or f16)")
    .option('--name <name>', 'what the model is called')
    .option('--overwrite', 'replace a file of that name, once the merge is whole')
    .option('--check', 'write nothing: check the merge, and show how far its models have moved')
    .option('--data <file>', 'score parents and result on this; repeat it for several', (file, earlier?: string[]) => [
      ...(earlier ?? []),
      file,
    ])
    .option('--search <trials>', 'first search the weights on half of those rows, and score on the other half', number)
    .option('--limit <rows>', 'scores only the first rows of each file', number);
  withOptions(merge, withReward, withSampling, withColumns, withHabits, withDevice).action(
    async (
      file: string,
      { out, format, quant, name, overwrite, search, check, data = [], reward, ...scoring }: Options,
    ) => {
      const config = await api.merges.read({ file });
      if (check) {
        const survey = await session.follow((call) => api.merges.survey({ config }, call));
        return session.print(survey, () => printable(describeSurvey(survey)));
      }
      if (reward !== undefined && data.length === 0) throw new UsageError('--reward scores rows; add --data.');
      const settings = { ...scoring, reward: reward === undefined ? undefined : await rewardOption(reward) };
      const sets = data.map((one) => ({ ...settings, data: one }));
      const request = { config, out, format, quant, name, overwrite, search, sets };
      const result = await session.follow((call) => api.merges.run(request, call));
      session.print(result, () => printable(describeMerge(result)));
    },
  );
  examples(
    merge,
    'merge ties.yaml --out ./merged',
    'merge ties.yaml --out merged.gguf --quant q4_k_m',
    'merge ties.yaml --check',
    'merge runs.yaml --format lora-gguf --name both --data tickets.csv --data orders.csv --search 12',
  );
};
