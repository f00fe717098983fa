import type { Api, Comparison, Evaluation } from '../api/contract.ts';
import { counted, rewardOption, UsageError } from '../api/helpers.ts';
import {
  examples,
  MODEL_HELP,
  number,
  SERVER_HELP,
  withColumns,
  withDevice,
  withHabits,
  withOptions,
  withReward,
  withSampling,
} from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { withParallelRuns, withResearch } from './research-options.ts';
import { describeDifference, describeEstimate } from './results.ts';
import { excerpt, printable, table } from './terminal.ts';

type EvalOptions = Omit<InputOf<Api['evaluate']>, 'model' | 'reward'> & { model?: string[]; reward?: string };

const SHOWN_ROWS = 10;

const describeCost = ({ tokens, toolCalls, seconds }: NonNullable<Evaluation['cost']>): string =>
  [
    tokens !== undefined && counted(Math.round(tokens), 'token'),
    toolCalls !== undefined && `${toolCalls.toFixed(1)} tool calls`,
    `${seconds.toFixed(1)} s`,
  ]
    .filter(Boolean)
    .join(', ');

function describeEvaluation({
  score,
  interval,
  passAt = [],
  loss,
  reward,
  components,
  cutOff,
  reading,
  cost,
  rows,
}: Evaluation): string {
  const checks = Object.entries(components).map(([name, value]) => `${printable(name)} ${value.toFixed(3)}`);
  const shown = rows
    .slice(0, SHOWN_ROWS)
    .map((row) => [
      excerpt(row.prompt, 44),
      excerpt(row.reference, 22),
      excerpt(row.output, 30),
      row.reward.toFixed(2),
    ]);
  const lines = [
    ...(score === null
      ? []
      : [
          `${table([['PROMPT', 'REFERENCE', 'OUTPUT', 'REWARD'], ...shown])}\n`,
          `Score ${score.toFixed(3)} (${typeof reward === 'string' ? reward : reward.kind}; 95% range ${interval?.low.toFixed(3)} to ${interval?.high.toFixed(3)}) on ${counted(rows.length, 'row')}; ${Math.round(100 * cutOff)}% of the replies were cut off.`,
          ...(checks.length > 1 ? [`Checks: ${checks.join(', ')}`] : []),
          ...(cost ? [`An answer took ${describeCost(cost)} on average.`] : []),
          ...passAt.map((pass) => `pass@${pass.k} ${pass.score.toFixed(3)}`),
        ]),
    reading
      ? `With the fact present: ${reading.present.score?.toFixed(3) ?? 'no score'} on ${counted(reading.present.rows, 'row')}. With it absent: ${counted(reading.absent.falseAnswers, 'false answer')} on ${counted(reading.absent.rows, 'row')}.`
      : loss === null
        ? 'The loss is measured only for local models that can be trained.'
        : `Loss ${loss.toFixed(4)}`,
  ];
  return lines.join('\n');
}

function describeComparison({ models }: Comparison): string {
  const ks = models[0]?.passAt?.map(({ k }) => `PASS@${k}`) ?? [];
  const rows = models.map(({ model, score, interval, passAt = [], loss, cutOff, cost, difference }) => [
    printable(model),
    score === null || !interval ? '' : describeEstimate({ value: score, ...interval }),
    ...passAt.map((pass) => pass.score.toFixed(3)),
    loss?.toFixed(4) ?? '',
    `${Math.round(100 * cutOff)}%`,
    ...(cost ? [describeCost(cost)] : []),
    difference ? describeDifference(difference) : '',
  ]);
  return table([
    [
      'MODEL',
      'SCORE (95% RANGE)',
      ...ks,
      'LOSS',
      'CUT OFF',
      ...(models[0]?.cost ? ['AN ANSWER TOOK'] : []),
      'AGAINST THE FIRST',
    ],
    ...rows,
  ]);
}

export const evalCommand: Commands = (program, session) => {
  const { api } = session;
  const evaluate = program
    .command('eval')
    .description("score a model's replies against a file's, and measure its loss on them")
    .option(
      '--model <model>',
      `${MODEL_HELP}, or ${SERVER_HELP}; repeat it to compare several`,
      (model, earlier?: string[]) => [...(earlier ?? []), model],
    )
    .option('--data <file>', 'CSV, XLSX, JSON, JSONL, Parquet or text')
    .option('--samples <count>', 'replies to each row, which also gives pass@k (default 1)', number)
    .option('--mode <mode>', "answers from each row's context: auto, whole, sweep, memory, search or research")
    .option('--documents <paths...>', 'or from these files and folders')
    .option('--library <name>', 'or from this library')
    .option('--limit <rows>', 'scores only the first rows', number);
  withOptions(
    evaluate,
    withReward,
    withSampling,
    withColumns,
    withHabits,
    withDevice,
    withResearch,
    withParallelRuns,
  ).action(async ({ model: models = [], reward, ...others }: EvalOptions) => {
    const [model, second] = models;
    if (model === undefined) throw new UsageError('--model is missing.');
    const options = { ...others, reward: reward === undefined ? undefined : await rewardOption(reward) };
    if (second !== undefined) {
      const comparison = await session.follow((call) => api.compare({ models, ...options }, call));
      return session.print(comparison, () => describeComparison(comparison));
    }
    const result = await session.follow((call) => api.evaluate({ model, ...options }, call));
    session.print(result, () => describeEvaluation(result));
  });
  examples(
    evaluate,
    'eval --model RUN --data test.csv',
    'eval --model qwen3-0.6b --model RUN --data test.csv --samples 4',
    'eval --model qwen3-0.6b --data test.jsonl --reward f1 --thinking off',
    'eval --model RUN --data planted.jsonl --mode memory --reward contains',
    'eval --model RUN --data test/questions.jsonl --documents test/documents --mode research',
    'eval --model RUN --data sums.jsonl --reward "{kind: number, part: boxed}"',
    'eval --model http://localhost:8080/v1#qwen3 --data test.jsonl --reward hybrid --judge qwen3-1.7b',
  );
};
