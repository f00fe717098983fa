import type { Command } from 'commander';
import type { Api, Distilled } from '../api/contract.ts';
import { counted, describeDropped, rewardOption } from '../api/helpers.ts';
import {
  examples,
  MODEL_HELP,
  number,
  SERVER_HELP,
  withColumns,
  withDevice,
  withOptions,
  withReward,
} from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { withResearch } from './research-options.ts';
import { printable, table } from './terminal.ts';

type DistilOptions = Omit<InputOf<Api['distil']>, 'reward'> & { reward?: string };

function describeDistilled(result: Distilled): string {
  const { questions, runs, recorded, kept, rows, unsolved, path, unsolvedPath, next } = result;
  const dropped = describeDropped(result.dropped).map(({ name, count, fault }) => [name, String(count), fault]);
  const lines = [
    `Kept ${kept} of ${counted(runs, 'run')} (${recorded} new) on ${counted(questions, 'question')}.`,
    dropped.length > 0 && `\n${table([['FILTER', 'DROPPED', 'RUNS THAT'], ...dropped])}\n`,
    `Wrote ${counted(rows, 'row')} to ${path}.`,
    unsolvedPath && `Wrote ${counted(unsolved, 'question')} without a row to ${unsolvedPath}.`,
    `\nTo train on the rows (--model chooses the student):\n  ${next.train}`,
    next.reinforce && `Then, with that run's id, on the other questions:\n  ${next.reinforce}`,
  ];
  return printable(lines.filter(Boolean).join('\n'));
}

const withTeachers = (command: Command): Command =>
  command
    .optionsGroup('Teachers:')
    .option('--attempts <count>', 'runs of each question (default 5)', number)
    .option('--team', 'a planner, a searcher, a reflector and a verifier work together, for --agent chain')
    .option('--planner <model>', 'of that team (default: --model)')
    .option('--searcher <model>', 'likewise')
    .option('--reflector <model>', 'likewise')
    .option('--verifier <model>', 'likewise')
    .option('--rewrite-thoughts', 'keeps the calls and their results, and writes each thought anew, and short')
    .option('--rewriter <model>', 'who writes them (default: --model)')
    .option('--system <text>', "advice before the teacher's instructions, which no row holds")
    .option('--thinking <mode>', "a server's own reasoning: on, off (the default) or auto")
    .option('--temperature <number>', 'default 0 for the first attempt, and 0.7 for the others', number)
    .option('--max-new-tokens <count>', "of each step, or each member's turn (default 512)", number)
    .option('--seed <number>', 'another one records other runs (default 0)', number);

const withFilters = (command: Command): Command =>
  withReward(command.optionsGroup('Filters (changing them records nothing anew):'))
    .option('--min-reward <number>', 'of a right answer (default: the full reward)', number)
    .option('--max-repeats <count>', 'of any ten words in a row (default 4)', number)
    .option('--min-actions <count>', 'plans, calls, reflections, drafts and checks (default 5 for chain)', number)
    .option(
      '--unreflective <share>',
      'of questions that may keep a run with no reflection (default 0.5 for chain)',
      number,
    )
    .option('--corrected-copies <count>', 'of a run that failed a check and ended right (default 2)', number)
    .option('--max-length <tokens>', 'of a run (default: the window, at most 32768)', number)
    .option('--min-calls <count>', 'of tools (default 1; WebSailor asks for 6)', number)
    .option('--keep <count>', 'different runs of each question (default 1)', number);

export const distilCommand: Commands = (program, session) => {
  const distil = program
    .command('distil')
    .alias('distill')
    .description("record a teacher's research on questions with known answers, as rows to train a researcher on")
    .option('--model <model>', `the teacher: ${MODEL_HELP}, or ${SERVER_HELP}`)
    .option('--data <file>', 'questions with their answers: CSV, XLSX, JSON, JSONL or Parquet')
    .option('--documents <paths...>', 'the files and folders to research')
    .option('--library <name>', "or a library's documents")
    .option('--out <file>', 'a new JSONL file; questions without a row go to NAME.unsolved.jsonl beside it')
    .option('--overwrite', 'replace files of those names, once the new ones are whole')
    .option('--limit <rows>', 'takes only the first questions', number);
  withOptions(distil, withColumns, withDevice, withTeachers, withResearch, withFilters).action(
    async ({ reward, ...others }: DistilOptions) => {
      const request = { ...others, reward: reward === undefined ? undefined : await rewardOption(reward) };
      const result = await session.follow((call) => session.api.distil(request, call));
      session.print(result, () => describeDistilled(result));
    },
  );
  examples(
    distil,
    'distil --model qwen3-8b --data questions.csv --documents reports/ --out rows.jsonl',
    'distil --model http://localhost:8080/v1#large --data questions.csv --library contracts --team --out rows.jsonl',
    'distil --model qwen3-8b --data questions.csv --library contracts --rewrite-thoughts --out rows.jsonl',
  );
};
