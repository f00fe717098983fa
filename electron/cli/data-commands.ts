import type { Api, DataReport } from '../api/contract.ts';
import { counted, listed } from '../api/helpers.ts';
import { longDataCommand } from './long-data-command.ts';
import { examples, MODEL_HELP, number, withColumns, withHabits, withOptions } from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { excerpt, printable, styled, usesColour } from './terminal.ts';

const SHOWN = { examples: 3, problems: 50, characters: 600, lines: 8, answers: 10 };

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

function describeRepeats(repeats: DataReport['overlap'], what: string, other = 'line'): string {
  if (!repeats?.count) return '';
  const shown = repeats.lines.slice(0, SHOWN.lines).map(({ line, sameAs }) => `line ${line} (as ${other} ${sameAs})`);
  const more = repeats.count - shown.length;
  return `${counted(repeats.count, 'row')} ${what}: ${shown.join(', ')}${more > 0 ? ` and ${more.toLocaleString('en')} more` : ''}.`;
}

function describeAnswers({ usable, answers: { distinct, commonest, meanLength, fields } }: DataReport): string {
  if (distinct === 0) return '';
  if (fields.length > 0) return `The answers are JSON objects with the fields ${listed(fields, 20)}.`;
  const isAllCounted = distinct < 1000;
  const kinds = `${isAllCounted ? '' : 'At least '}${counted(distinct, 'different answer')}`;
  if (!isAllCounted || distinct > usable / 2 || meanLength > 60)
    return `${kinds}, of ${counted(Math.round(meanLength), 'character')} on average.`;
  const counts = commonest.map(({ text, count }) => `${excerpt(text, 40)} (${count.toLocaleString('en')})`);
  return `${kinds}: ${counts.slice(0, SHOWN.answers).join(', ')}${distinct > SHOWN.answers ? ', …' : '.'}`;
}

function describeFindings(report: DataReport): string {
  const { notices, duplicates, conflicts, overlap } = report;
  const findings = [
    ...notices,
    describeAnswers(report),
    describeRepeats(duplicates, 'with the prompt and the answer of an earlier one') || 'No duplicates.',
    describeRepeats(conflicts, 'with the prompt of an earlier one and another answer'),
    overlap &&
      (describeRepeats(overlap, 'with a prompt from the held-out file', 'its line') ||
        'No prompt is also in the held-out file.'),
  ];
  return printable(findings.filter(Boolean).join('\n'));
}

function describeData(report: DataReport): string {
  const { usable, unusable, problems, examples: shown, tokens } = report;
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
    usable > 0 && describeFindings(report),
    tokens &&
      `${counted(tokens.total, 'token')}, of which ${tokens.trained.toLocaleString('en')} are trained (${trainedAre} above); the longest row has ${tokens.longest}.` +
        (tokens.shortenedRows ? ` The limit on length cuts off ${counted(tokens.shortenedRows, 'row')}.` : '') +
        (tokens.tooLong.length
          ? ` Too long: line ${tokens.tooLong.slice(0, SHOWN.lines).join(', ')}${tokens.tooLong.length > SHOWN.lines ? ' and more' : ''}.`
          : ''),
  ];
  return sections.filter(Boolean).join('\n\n');
}

export const dataCommands: Commands = (program, session) => {
  const { api } = session;
  const data = program.command('data').description('inspect and make data sets');
  examples(data, 'data check tickets.csv');
  const check = data
    .command('check')
    .description('show how a file is understood, which rows are left out, and which tokens are trained')
    .argument('<file>', 'CSV, TSV, XLSX, JSON, JSONL, Parquet, text or Markdown')
    .option('--held-out <file>', 'also lists the rows whose prompt is in this file')
    .option('--held-out-sheet <sheet>', "that file's sheet, or without one another sheet of the data")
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
    'data check orders.xlsx --sheet March --answer-columns product,quantity,city',
    'data check train.csv --held-out test.csv',
  );
  longDataCommand(data, session);
};
