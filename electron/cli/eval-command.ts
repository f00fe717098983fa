import type { Api, Evaluation } from '../api/contract.ts';
import { counted } from '../api/helpers.ts';
import {
  examples,
  MODEL_HELP,
  number,
  withColumns,
  withDevice,
  withHabits,
  withOptions,
  withSampling,
} from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { excerpt, table } from './terminal.ts';

const SHOWN_ROWS = 10;

function describeEvaluation({ score, loss, reward, cutOff, rows }: Evaluation): string {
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
          `Score ${score.toFixed(3)} (${reward}) on ${counted(rows.length, 'row')}; ${Math.round(100 * cutOff)}% of the replies were cut off.`,
        ]),
    loss === null ? 'The loss is measured only for architectures that can be trained.' : `Loss ${loss.toFixed(4)}`,
  ];
  return lines.join('\n');
}

export const evalCommand: Commands = (program, session) => {
  const { api } = session;
  const evaluate = program
    .command('eval')
    .description("score a model's replies against a file's, and measure its loss on them")
    .option('--model <model>', MODEL_HELP)
    .option('--data <file>', 'JSONL, CSV or text')
    .option('--reward <rule>', 'exact (the default), contains or f1')
    .option('--samples <count>', 'replies to each row (default 1)', number)
    .option('--limit <rows>', 'scores only the first rows', number);
  withOptions(evaluate, withSampling, withColumns, withHabits, withDevice).action(
    async (options: InputOf<Api['evaluate']>) => {
      const result = await session.follow((call) => api.evaluate(options, call));
      session.print(result, () => describeEvaluation(result));
    },
  );
  examples(
    evaluate,
    'eval --model RUN --data test.csv',
    'eval --model qwen3-0.6b --data test.jsonl --reward f1 --thinking off',
  );
};
