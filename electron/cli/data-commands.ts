import type { Api, DataReport, Evaluation } from '../api/contract.ts';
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
import { excerpt, printable, styled, table, usesColour } from './terminal.ts';

const SHOWN = { examples: 3, problems: 50, rows: 10, characters: 600 };

function describeExample(example: DataReport['examples'][number]): string {
  const shortened = (text: string): string =>
    printable(
      text.length > SHOWN.characters
        ? `${text.slice(0, SHOWN.characters / 2)} … ${text.slice(-SHOWN.characters / 2)}`
        : text,
    );
  const mark = (text: string): string =>
    usesColour(process.stdout) ? styled(process.stdout, 'green', text) : `⟦${text}⟧`;
  const turns = [...(example.earlier ?? []), example].flatMap(({ spans }) => (spans ? [spans] : []));
  const asTokens = turns.map((spans) =>
    spans.map(({ text, trained }) => (trained ? mark(shortened(text)) : shortened(text))).join(''),
  );
  const asRead =
    'text' in example
      ? [excerpt(example.text, 200)]
      : example.messages.map(({ role, content, tool_calls: calls = [] }) => {
          const said = [
            content,
            ...calls.map((call) => `${call.function.name}(${JSON.stringify(call.function.arguments)})`),
          ];
          return `${role}: ${excerpt(said.join(' '), 200)}`;
        });
  return `Line ${example.line}:\n${(asTokens.length ? asTokens.join('\n\n') : asRead.join('\n')).replace(/^/gm, '  ')}`;
}

function describeData({ usable, unusable, problems, examples: shown, tokens }: DataReport): string {
  const more = unusable - SHOWN.problems;
  const trainedAre = usesColour(process.stdout) ? 'green' : 'in ⟦brackets⟧';
  const sections = [
    ...shown.slice(0, SHOWN.examples).map(describeExample),
    problems
      .slice(0, SHOWN.problems)
      .map(({ line, message }) => printable(`Line ${line}: ${message}`))
      .join('\n'),
    more > 0 && `… and ${more} more.`,
    `${counted(usable, 'usable row')}, ${unusable} left out.`,
    tokens &&
      `${counted(tokens.total, 'token')}, of which ${tokens.trained.toLocaleString('en')} are trained (${trainedAre} above); the longest row has ${tokens.longest}.` +
        (tokens.shortenedRows ? ` The limit on length cuts off ${counted(tokens.shortenedRows, 'row')}.` : ''),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function describeEvaluation({ score, loss, reward, cutOff, rows }: Evaluation): string {
  const shown = rows
    .slice(0, SHOWN.rows)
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

export const dataCommands: Commands = (program, session) => {
  const { api } = session;
  const data = program.command('data').description('inspect data sets');
  examples(data, 'data check tickets.csv');
  const check = data
    .command('check')
    .description('show how a file is understood, which rows are left out, and which tokens are trained')
    .argument('<file>', 'JSONL, CSV or text')
    .option('--model <model>', `shows tokens and masks: ${MODEL_HELP}`)
    .option('--max-length <tokens>', 'as for training', number);
  withOptions(check, withColumns, withHabits).action(
    async (file: string, options: Omit<InputOf<Api['data']['check']>, 'data'>) => {
      const report = await session.follow((call) => api.data.check({ data: file, ...options }, call));
      session.print(report, () => describeData(report));
    },
  );
  examples(
    check,
    'data check tickets.csv --model qwen3-0.6b',
    'data check mail.csv --prompt-template "{subject}: {body}" --answer-column team',
  );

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
