import { InvalidArgumentError, type Command } from 'commander';
import type { Api, Review, Synthesised } from '../api/contract.ts';
import { examples, MODEL_HELP, names, number, SERVER_HELP, withDevice, withOptions } from './options.ts';
import type { Commands, InputOf } from './options.ts';
import type { Job, Session } from './session.ts';
import { describeQuestions, describeRows, describeSet } from './synth-text.ts';
import { printable, table } from './terminal.ts';

type Calls = Api['questions'];
type SynthOptions = Omit<InputOf<Calls['synth']>, 'documents' | 'criteria'> & { criterion?: Record<string, string> };
type Without<Call extends keyof Calls> = Omit<InputOf<Calls[Call]>, 'set'>;

function criterion(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, statement] = /^([^:]+):(.+)$/s.exec(text) ?? [];
  if (!name || !statement) throw new InvalidArgumentError('Write it as "name: what must be true".');
  return { ...earlier, [name.trim()]: statement.trim() };
}

function wording(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Write some words, or leave the option out.');
  return text;
}

const withLimits = (command: Command): Command =>
  withDevice(command)
    .option('--count <rows>', 'to keep, the held-out ones included (default 100)', number)
    .option('--max-calls <count>', 'of models in this go (default 500, and 100 for each row)', number)
    .option('--max-minutes <number>', 'of this go', number);

const withFiles = (command: Command): Command =>
  command
    .option(
      '--out <file>',
      'a JSONL file; held-out rows go to NAME.held-out.jsonl beside it (default: in the workspace)',
    )
    .option('--overwrite', 'replace files of those names')
    .option('--no-context', 'leave the text out of the rows, for an agent that is to search for it');

const withChecks = (command: Command): Command =>
  command
    .optionsGroup('Checks:')
    .option('--checker <model>', 'who answers the questions, with and without the text (default: --model)')
    .option('--length <tokens>', 'pads contexts with unrelated text; several as in 2000,8000', (text) =>
      text.split(',').map(number),
    )
    .option('--tries <count>', 'answers from the padded context, of which one must be right (default 4)', number)
    .option('--min-solved <share>', 'of those tries (default 0)', number)
    .option('--max-solved <share>', 'drops easier questions (default 1)', number)
    .option('--skip <checks>', 'any of grounding, ambiguity and robustness', names)
    .option('--exclude <files...>', 'test sets, whose questions are not written again')
    .option('--criterion <text>', '"name: what must be true" for a judge; may be repeated', criterion)
    .option('--judge <model>', 'of those criteria (default: --model)');

/** Ctrl-C stops the set, which would otherwise outlive its caller. */
async function write(session: Session, job: Job<Synthesised>): Promise<void> {
  const report = await session.follow(job, (event) => {
    if (event.kind !== 'set') return;
    session.display.say(`Question set ${event.set}. Ctrl-C stops, and the same command goes on.`);
    const stop = (): void => void session.api.questions.stop({ set: event.set });
    if (session.interrupted.aborted) stop();
    else session.interrupted.addEventListener('abort', stop);
  });
  if (report.status !== 'completed') process.exitCode = 1;
  const message = report.message ?? `Stopped; "whetstone questions resume ${report.set}" goes on.`;
  session.print({ ...report, ...(report.status !== 'completed' && { error: { message } }) }, () => describeSet(report));
}

function addSynth(program: Command, session: Session): void {
  const synth = program
    .command('synth')
    .description('write checked questions from documents, as rows to train on')
    .argument('[files...]', 'files and folders')
    .option('--library <name>', "a library's documents; with files, only those of them")
    .option('--model <model>', `the writer: ${MODEL_HELP}, or ${SERVER_HELP}`)
    .option('--method <name>', 'simple (the default), graph, fog, easy-to-hard, crawl, tables, mase or actions')
    .option('--hops <count>', 'the longest path, from 2 to 4 (default 3)', number)
    .option('--runs <file>', 'for actions: recorded runs, as distil writes them')
    .option('--hold-out <share>', 'of the sources (default 0.2)', number)
    .option('--encoding <name>', 'of text files, where the detected one is wrong')
    .option('--system <text>', 'advice to the writer, which no row holds')
    .option('--thinking <mode>', "off (the default), or auto to leave a server's model as it is")
    .option('--seed <number>', 'another one gives other questions and another split (default 0)', number);
  withOptions(synth, withLimits, withFiles, withChecks).action(
    (files: string[], { criterion: criteria, ...options }: SynthOptions) => {
      const request = { ...options, criteria, documents: files.length > 0 ? files : undefined };
      return write(session, (call) => session.api.questions.synth(request, call));
    },
  );
  examples(
    synth,
    'synth handbook.pdf --model qwen3-4b --count 300 --out rows.jsonl',
    'synth reports/ --model qwen3-8b --method graph --length 2000,8000 --out rows.jsonl',
    'synth --library contracts --model http://localhost:8080/v1#large --criterion "legal: It asks about a duty or a right."',
  );
}

function addReviews(questions: Command, session: Session): void {
  const review = async (set: string, id: string, given: Review | undefined, done: string): Promise<void> => {
    await session.api.questions.review({ set, id, review: given, amend: true });
    session.print({ set, id, review: given }, () => `${done} "whetstone questions rows ${set}" writes the rows anew.`);
  };
  const about = (name: string, description: string): Command =>
    questions.command(name).description(description).argument('<set>').argument('<id>', 'as "questions show" lists it');
  about('accept', 'make a question a row, whatever the checks said, and correct it')
    .option('--question <text>', 'in place of what was written', wording)
    .option('--answer <text>', 'likewise', wording)
    .option('--text <text>', 'likewise, for a row of actions', wording)
    .action((set: string, id: string, edits: Omit<Review, 'verdict'>) =>
      review(set, id, { ...edits, verdict: 'accepted' }, 'Accepted.'),
    );
  about('reject', 'leave a question out of the rows').action((set: string, id: string) =>
    review(set, id, { verdict: 'rejected' }, 'Rejected.'),
  );
  about('undo', "go back to the checks' verdict on a question").action((set: string, id: string) =>
    review(set, id, undefined, 'Undone.'),
  );
}

export const synthCommands: Commands = (program, session) => {
  addSynth(program, session);
  const calls = session.api.questions;
  const questions = program
    .command('questions')
    .description('list, review and resume the question sets that synth wrote');
  const about = (name: string, description: string): Command =>
    questions.command(name).description(description).argument('<set>');
  questions
    .command('list')
    .description('list the sets')
    .action(async () => {
      const { sets } = await calls.list();
      const rows = sets.map(({ set, status, title, headline }) => [set, status, title, headline]);
      session.print({ sets }, () =>
        rows.length > 0
          ? printable(table([['SET', 'STATUS', 'TITLE', 'ROWS'], ...rows]))
          : 'There are none yet; "whetstone synth" writes one.',
      );
    });
  about('show', 'show its funnel, and its questions with their evidence')
    .option('--only <which>', 'kept, rejected, or one reason')
    .option('--offset <count>', 'questions to pass over', number)
    .option('--limit <count>', 'questions to show (default 50)', number)
    .action(async (set: string, options: Without<'page'>) => {
      const [report, page] = [await calls.show({ set }), await calls.page({ set, ...options })];
      session.print({ ...report, ...page }, () => `${describeQuestions(page)}\n\n${describeSet(report)}`);
    });
  addReviews(questions, session);
  withFiles(about('rows', 'write its rows as the reviews left them, by default where synth did')).action(
    async (set: string, options: Without<'rows'>, command: Command) => {
      // Unless it is given, the set's own choice holds.
      const context = command.getOptionValueSource('context') === 'default' ? undefined : options.context;
      const out = options.out ?? (await calls.show({ set })).request.out;
      const written = await calls.rows({ set, ...options, out, context });
      session.print(written, () => describeRows(written) || `${set} has no rows.`);
    },
  );
  withLimits(about('resume', 'go on with it, also to a higher count')).action(
    (set: string, limits: Without<'resume'>) => write(session, (call) => calls.resume({ set, ...limits }, call)),
  );
  about('stop', 'stop it, wherever it runs').action(async (set: string) => {
    const result = await calls.stop({ set });
    session.print(result, () => (result.wasRunning ? `${set} is stopping.` : `${set} is not running.`));
  });
  about('delete', 'delete it, but no file that --out named').action(async (set: string) => {
    await calls.delete({ set });
    session.print({ set }, () => `${set} is deleted.`);
  });
  examples(
    questions,
    'questions show SET --only rejected',
    'questions accept SET ID --answer "14 days"',
    'questions rows SET --out rows.jsonl',
  );
};
