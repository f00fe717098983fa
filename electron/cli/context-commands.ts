import { InvalidArgumentError } from 'commander';
import type { Api, TestReport } from '../api/contract.ts';
import { TaskName } from '../api/helpers.ts';
import { describeReplies, describeTest, describeTests, describeWindows } from './context-text.ts';
import {
  examples,
  MODEL_HELP,
  number,
  SERVER_HELP,
  withDevice,
  withHabits,
  withOptions,
  withWindow,
} from './options.ts';
import type { Commands, InputOf } from './options.ts';
import type { Job, Session } from './session.ts';

type PlanOptions = Omit<InputOf<Api['context']['plan']>, 'model'>;
type TestOptions = Omit<InputOf<Api['context']['test']>, 'model' | 'files'> & { dryRun?: boolean };

const UNITS: Readonly<Record<string, number>> = { '': 1, k: 2 ** 10, m: 2 ** 20 };
const LENGTHS_HELP = 'tokens with the reply, as in 4096,32k,1m, where k is 1,024';

const commaList = (text: string): string[] => text.split(',').map((item) => item.trim());

const lengths = (text: string): number[] =>
  commaList(text).map((item) => {
    const [, count, unit = ''] = /^([1-9]\d*)([km]?)$/.exec(item.toLowerCase()) ?? [];
    if (!count) throw new InvalidArgumentError('It must be lengths between commas, as in 4096,32k,1m.');
    return Number(count) * (UNITS[unit] ?? 1);
  });

async function printTest(session: Session, report: TestReport, { replies = false } = {}): Promise<void> {
  const trials = await session.api.context.replies({ test: report.test });
  session.print(
    { ...report, trials },
    () => `${replies ? `${describeReplies(trials)}\n\n` : ''}${describeTest(report)}`,
  );
}

/** Ctrl-C stops the test, which then shows what it has. */
async function followTest(session: Session, job: Job<TestReport>): Promise<void> {
  const stop = (): void => void session.service.close();
  session.interrupted.addEventListener('abort', stop);
  const report = await session.follow(job, (event) => {
    if (event.kind === 'test') session.display.say(`Test ${event.test}. Ctrl-C stops it and keeps its replies.`);
  });
  await printTest(session, report);
}

export const contextCommands: Commands = (program, session) => {
  const api = session.api.context;
  const context = program.command('context').description('see how long a text a model can take, and be trusted with');

  const plan = context
    .command('plan')
    .description('say which lengths fit this machine, by which route, in how much memory and time')
    .argument('<model>', MODEL_HELP)
    .option('--lengths <list>', LENGTHS_HELP, lengths);
  withOptions(plan, withWindow, withDevice).action(async (model: string, options: PlanOptions) => {
    const windows = await session.follow((call) => api.plan({ model, ...options }, call));
    session.print(windows, () => describeWindows(windows));
  });
  examples(plan, 'context plan qwen3-0.6b', 'context plan qwen3-0.6b --lengths 128k,1m --kv-type q4_0');

  const test = context
    .command('test')
    .description("score a model on passkey and RULER's tasks, by length and depth")
    .argument('<model>', `${MODEL_HELP}, or ${SERVER_HELP}`)
    .argument('[paths...]', 'files and folders whose prose hides the facts (default: generated prose)')
    .option('--lengths <list>', `${LENGTHS_HELP} (default: from 1k, for about five minutes)`, lengths)
    .option('--tasks <list>', `quick (the default), ruler, all, or any of ${TaskName.options.join(', ')}`, commaList)
    .option('--depths <count>', 'places for the fact, from the start of the text to its end (default 5)', number)
    .option('--samples <count>', 'prompts for each task, length and depth (default 1)', number)
    .option('--library <name>', "takes the prose from a library's documents")
    .option('--encoding <name>', 'of plain text files, where the detected one is wrong')
    .option('--thinking-budget <count>', 'tokens of reasoning, with --thinking on (default 1024)', number)
    .option('--seed <number>', 'default 0', number)
    .option('--dry-run', 'says only how many prompts there are, and their time and memory');
  withOptions(test, withWindow, withHabits, withDevice).action(
    async (model: string, files: string[], { dryRun, ...options }: TestOptions) => {
      const request = { model, ...options, ...(files.length > 0 && { files }) };
      if (!dryRun) return followTest(session, (call) => api.test(request, call));
      const estimate = await session.follow((call) => api.estimate(request, call));
      session.print(estimate, () => [estimate.summary, ...estimate.warnings].join('\n'));
    },
  );
  examples(
    test,
    'context test qwen3-0.6b',
    'context test qwen3-0.6b --tasks ruler --lengths 4k,16k,64k --samples 4 --dry-run',
    'context test RUN reports/ --tasks niah_single_2 --lengths 64k --extend dca --sparse',
  );

  const about = (name: string, description: string) =>
    examples(context.command(name).description(description).argument('<test>'), `context ${name} TEST`);
  about('resume', 'ask the prompts that a test still lacks').action((id: string) =>
    followTest(session, (call) => api.resume({ test: id }, call)),
  );
  about('show', "show a test's heat map and effective length")
    .option('--replies', 'also lists every reply')
    .action(async (id: string, options: { replies?: boolean }) =>
      printTest(session, await api.show({ test: id }), options),
    );
  about('stop', 'stop a test that runs elsewhere').action(async (id: string) => {
    const { wasRunning } = await api.stop({ test: id });
    session.print({ test: id, wasRunning }, () => (wasRunning ? `${id} is stopping.` : `${id} is not running.`));
  });
  about('delete', 'delete a test').action(async (id: string) => {
    await api.delete({ test: id }, { signal: session.interrupted });
    session.print({ deleted: id }, () => `Deleted ${id}.`);
  });
  const list = context
    .command('list')
    .description('list the tests, the latest first')
    .action(async () => {
      const listing = await api.list();
      session.print(listing, () => describeTests(listing.tests));
    });
  examples(list, 'context list');
  examples(context, 'context plan qwen3-0.6b', 'context test qwen3-0.6b');
};
