// A user's reviews, and the two files of rows that a set's questions make.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import { jsonLine } from '../json.ts';
import { statOf, writeAtomically } from '../workspace/files.ts';
import { acquireLock } from '../workspace/lock.ts';
import { writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { OneSet, RowOptions } from './request.ts';
import { isEdited, questionsOf, type Question } from './set-report.ts';
import { Context, linesIn, openSet, readReviews, Review, setFile, setLock } from './set-store.ts';
import type { SetRecord, Split } from './set-store.ts';

/** Both the service and a command may change a set, and neither may undo the other's change. */
export async function changingSet<T>(workspace: Workspace, set: string, change: () => Promise<T>): Promise<T> {
  const release = await acquireLock(setLock(workspace, set, 'review'));
  return change().finally(release);
}

/** Without a review, the checks' verdict holds again. With `amend`, earlier corrections stand where it makes none. */
export const ReviewRequest = OneSet.extend({
  id: z.string().min(1),
  review: Review.optional(),
  amend: z.boolean().optional(),
});

export async function reviewQuestion(workspace: Workspace, { set, id, ...asked }: z.infer<typeof ReviewRequest>) {
  const record = await openSet(workspace, set);
  const entry = (await questionsOf(workspace, set, record)).find((question) => question.id === id);
  if (!entry) throw new UsageError(`${set} has no question "${id}"; "whetstone questions show ${set}" lists them.`);
  const review = asked.review && { ...(asked.amend && entry.review), ...asked.review };
  const isText = record.request.method === 'actions';
  if ((isText ? (review?.question ?? review?.answer) : review?.text) !== undefined)
    throw new UsageError(`The rows of ${set} are corrected with ${isText ? '--text' : '--question and --answer'}.`);
  const { question = entry.question, answer = entry.answer, text = entry.text } = review ?? {};
  if (review?.verdict === 'accepted' && !(isText ? text : question && answer))
    throw new UsageError('The writer left this draft unfinished; write what it lacks, or leave it rejected.');
  await changingSet(workspace, set, async () => {
    const reviews = { ...(await readReviews(workspace, set)), [id]: review };
    await writeRecord(setFile(workspace, set, 'reviews'), { reviews });
  });
}

function rowOf(entry: Question, context: string | undefined, { request: { method }, writer }: SetRecord): object {
  const { review, kind, solved, details, evidence } = entry;
  const content =
    method === 'actions'
      ? { text: review?.text ?? entry.text }
      : { question: review?.question ?? entry.question, answer: review?.answer ?? entry.answer, context };
  return {
    ...content,
    ...{ task: method, method, kind, writer, modelWritten: true },
    review: review && (isEdited(entry) ? 'edited' : 'accepted'),
    solved,
    details,
    sources: evidence.map(({ source, file, page, quote }) => ({ source, file, page, quote })),
  };
}

export interface SetRows {
  /** Each is absent if it would have no row. */
  readonly path?: string;
  readonly heldOutPath?: string;
}

async function stampOf(file: string): Promise<string | undefined> {
  const stats = await statOf(file);
  return stats && `${stats.size} ${stats.mtimeMs}`;
}

export const heldOutBeside = (file: string): string => file.replace(/\.jsonl$/i, '.held-out.jsonl');

/** Only a file that this set wrote, and nobody has changed since, is replaced unasked. */
export async function filesFor({ out, overwrite }: RowOptions, published: SetRecord['published']) {
  if (out === undefined) return undefined;
  if (!/\.jsonl$/i.test(out)) throw new UsageError('The rows are JSON Lines; end --out with .jsonl.');
  const files = { train: path.resolve(out), 'held-out': path.resolve(heldOutBeside(out)) };
  for (const file of Object.values(files)) {
    const stamp = await stampOf(file);
    if (stamp && !overwrite && stamp !== published?.[file])
      throw new Error(`${file} exists already; add --overwrite, or choose another place with --out.`);
  }
  return files;
}

export const RowsRequest = OneSet.extend(RowOptions.shape);

/** Without `out`, into the set's own folder. `count` takes only its first rows. */
export async function writeRows(
  workspace: Workspace,
  { set, ...options }: z.infer<typeof RowsRequest>,
  count?: number,
) {
  await openSet(workspace, set);
  return changingSet(workspace, set, async (): Promise<SetRows> => {
    const record = await openSet(workspace, set);
    const own = { train: setFile(workspace, set, 'rows'), 'held-out': setFile(workspace, set, 'heldOut') };
    const files = (await filesFor(options, record.published)) ?? own;
    const questions = (await questionsOf(workspace, set, record, count)).filter(({ isRow }) => isRow);
    const published = { ...record.published };

    async function* linesOf(left: Map<string, Question>): AsyncGenerator<string> {
      for await (const { id, context } of linesIn(setFile(workspace, set, 'contexts'), Context)) {
        const question = left.get(id);
        left.delete(id);
        const shown = (options.context ?? record.request.context) === false ? undefined : context;
        if (question) yield jsonLine(rowOf(question, shown, record));
      }
      if (left.size > 0) throw new Error(`The contexts of ${set} are damaged; resume it to have them written again.`);
    }

    async function write(split: Split): Promise<string | undefined> {
      const [file, rows] = [files[split], questions.filter((question) => question.split === split)];
      if (rows.length === 0) return rm(file, { force: true }).then(() => undefined);
      await writeAtomically(file, linesOf(new Map(rows.map((row) => [row.id, row]))));
      if (files !== own) published[file] = (await stampOf(file)) ?? '';
      return file;
    }

    const written = { path: await write('train'), heldOutPath: await write('held-out') };
    if (files !== own) await writeRecord(setFile(workspace, set, 'record'), { ...record, published });
    return written;
  });
}
