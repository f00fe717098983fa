import { writeFile } from 'node:fs/promises';
import type { Answer, Api, Citation, JobEvent, ReadingPlan } from '../api/contract.ts';
import { CATALOGUE, expectRoomForCsv, formatDuration, listed, marksOf, percent, readFollowed } from '../api/helpers.ts';
import {
  examples,
  MODEL_HELP,
  SERVER_HELP,
  withDevice,
  withHabits,
  withOptions,
  withSampling,
  withWindow,
  type Commands,
  type InputOf,
} from './options.ts';
import { withParallelRuns, withResearch } from './research-options.ts';
import type { Session } from './session.ts';
import { excerpt, printable, styled, table } from './terminal.ts';
import { describeEntry, describeResearch } from './trace-text.ts';

type AskRequest = InputOf<Api['reading']['ask']>;
type AskOptions = Omit<AskRequest, 'question' | 'files'> & { out?: string; plan?: boolean; after?: string };

const place = ({ name, page, heading, url }: Citation): string =>
  excerpt([name, page && `page ${page}`, heading].filter(Boolean).join(', '), 100) + (url ? ` <${url}>` : '');

function describeAnswer({ answer, rows, citations, coverage, unread, offer, mode, research }: Answer): string {
  const names = new Set(unread.map(({ name, page }) => (page ? `${name} page ${page}` : name)));
  return printable(
    [
      answer,
      rows && table(rows.map((row) => [excerpt(row.name, 50), excerpt(row.answer, 70), marksOf(row.citations)])),
      citations
        .map((one, index) => `${marksOf([index])} ${place(one)}\n    “${one.quote.replace(/\s+/g, ' ')}”`)
        .join('\n'),
      [
        `Mode ${mode}: the model read ${percent(coverage)} of the text.`,
        research && describeResearch(research),
        names.size > 0 && !research && `Not read in full: ${listed([...names], 5)}.`,
        offer && `--mode ${offer.mode} reads the rest, in about ${formatDuration(offer.seconds)}.`,
      ]
        .filter(Boolean)
        .join(' '),
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

const describePlan = ({ mode, reason, tokens, modes }: ReadingPlan): string =>
  `About ${tokens.toLocaleString('en')} tokens. Mode ${mode}. ${reason}\n${table(
    Object.entries(modes).map(([name, one]) => [
      name,
      'seconds' in one ? [formatDuration(one.seconds), one.route].filter(Boolean).join(', with ') : one.refusal,
    ]),
  )}`;

/** The first Ctrl-C gives the answer so far, and another leaves. */
async function follow(session: Session, request: AskRequest): Promise<Answer> {
  const stream = { mode: request.mode, isOpen: false };
  const onEvent = (event: JobEvent): void => {
    if (event.kind === 'mode') {
      stream.mode = event.mode;
      const time = event.seconds === undefined ? '' : `, about ${formatDuration(event.seconds)}`;
      session.display.say(`Mode ${event.mode}${time}. ${event.reason}`);
    }
    if (event.kind === 'trace') session.display.say(describeEntry(event.entry, request.runs));
    // The checked answer follows on standard output, so this is only for a person to watch.
    if (event.kind !== 'text' || session.json || !process.stderr.isTTY) return;
    session.display.clear();
    process.stderr.write(styled(process.stderr, 'dim', printable(event.text)));
    stream.isOpen = true;
  };
  try {
    return await session.follow((call) => session.api.reading.ask(request, call), onEvent);
  } catch (error) {
    if (!session.interrupted.aborted || !['whole', 'sweep', 'memory'].includes(stream.mode ?? '')) throw error;
    session.display.say(
      'Stopped. Weighing what was read, for an answer so far; Ctrl-C again leaves, and the same command reads on.',
    );
    return await session.follow(() => session.api.reading.ask({ ...request, mode: stream.mode, soFar: true }));
  } finally {
    if (stream.isOpen) process.stderr.write('\n\n');
  }
}

export const askCommand: Commands = (program, session) => {
  const ask = program
    .command('ask')
    .description('answer a question from documents, with quotations')
    .argument('<question>')
    .argument('[files...]', 'files and folders; with --library, only these of it')
    .option('--library <name>', 'the library to ask')
    .option('--model <model>', `${MODEL_HELP}; for research and a sweep also ${SERVER_HELP}`, CATALOGUE.default)
    .option('--mode <mode>', 'auto (the default), whole, sweep, memory, search or research')
    .option('--per-file', 'one row for each document')
    .option('--otherwise <what>', 'when auto finds nothing by search: sweep (the default) or offer')
    .option('--so-far', 'read no further, and answer from a read that was stopped')
    .option('--after <file>', 'follow up on an earlier answer, saved from --json')
    .option('--plan', 'only say which mode would be used, and how long each would take')
    .option('--out <file>', 'also write the rows or the list to a CSV file')
    .option('--encoding <name>', 'of text files, where the detected one is wrong');
  withOptions(ask, withSampling, withHabits, withWindow, withDevice, withResearch, withParallelRuns).action(
    async (question: string, files: string[], { out, plan, after, ...options }: AskOptions) => {
      const history = after === undefined ? [] : await readFollowed(after);
      const request = { ...options, question, files, history };
      if (plan) {
        const planned = await session.follow((call) => session.api.reading.plan(request, call));
        return session.print(planned, () => describePlan(planned));
      }
      if (out !== undefined) await expectRoomForCsv(out);
      const answer = await follow(session, request);
      if (out !== undefined) await writeFile(out, await session.api.reading.csv({ answer }));
      session.print({ question, ...answer, history }, () => describeAnswer(answer));
      if (answer.cutOff) session.display.say('The reply was cut off; --max-new-tokens allows a longer one.');
    },
  );
  examples(
    ask,
    'ask "When does the lease end?" lease.pdf',
    'ask "List every supplier that is named" --library audits',
    'ask "What is the notice period?" contracts/ --per-file --out notice.csv',
    'ask "Who insures the firm that cleans our offices?" --library contracts --mode research --agent iterative',
  );
};
