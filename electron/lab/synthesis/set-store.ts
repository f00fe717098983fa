// A question set on disk: its record, every draft with its verdict, the user's reviews, and the rows made of those.
import { appendFile, open } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { unlessMissing } from '../errors.ts';
import { parseJson } from '../json.ts';
import { statOf } from '../workspace/files.ts';
import { readRecord } from '../workspace/records.ts';
import { questionSetsFolder, type Workspace } from '../workspace/workspace.ts';
import { SynthRequest } from './request.ts';

const FILES = {
  record: 'set.json',
  progress: 'progress.json',
  entries: 'questions.jsonl',
  /** Apart, since they are most of the bytes and only rows need them. */
  contexts: 'contexts.jsonl',
  reviews: 'reviews.json',
  /** The `Notebook` of its folder. */
  replies: 'notebook.jsonl',
  rows: 'rows.jsonl',
  heldOut: 'held-out.jsonl',
};

export const SET_ID = /^set-[\da-f]{8}$/;

export const setFolder = (workspace: Workspace, set: string): string => path.join(questionSetsFolder(workspace), set);

export const setFile = (workspace: Workspace, set: string, file: keyof typeof FILES): string =>
  path.join(setFolder(workspace, set), FILES[file]);

/** One is held while the set is written, and the other while it is reviewed. */
export const setLock = (workspace: Workspace, set: string, purpose: 'work' | 'review' = 'work'): string =>
  path.join(questionSetsFolder(workspace), '.locks', `${set}-${purpose}`);

/** `quote` is the text from `start` to `end` in that version of the file. */
export const Evidence = z.object({
  file: z.string(),
  name: z.string(),
  version: z.string(),
  page: z.number().optional(),
  start: z.number(),
  end: z.number(),
  quote: z.string(),
  /** What the split goes by: the file's name, or a part of a long one. */
  source: z.string(),
});
export type Evidence = z.infer<typeof Evidence>;

export const Split = z.enum(['train', 'held-out']);
export type Split = z.infer<typeof Split>;

export const Entry = z.object({
  id: z.string(),
  /** The method's own name for this form of question. */
  kind: z.string(),
  split: Split,
  /** Both are empty where the writer wrote none. */
  question: z.string(),
  answer: z.string(),
  /** Of `actions`: the row, which is plain text. */
  text: z.string().optional(),
  evidence: z.array(Evidence),
  /** How it was made, such as its SQL, its hops or its trail of pages. */
  details: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
  /** The share of the checker's tries that were right. */
  solved: z.number().optional(),
  rejected: z.string().optional(),
});
export type Entry = z.infer<typeof Entry>;

export const Context = z.object({ id: z.string(), context: z.string() });

const edited = z.string().trim().min(1).max(100_000).optional();

/** Goes before the checks' verdict. */
export const Review = z.object({
  verdict: z.enum(['accepted', 'rejected']),
  question: edited,
  answer: edited,
  text: edited,
});
export type Review = z.infer<typeof Review>;

export const Ending = z.enum(['count', 'exhausted', 'budget', 'weak']);
export type Ending = z.infer<typeof Ending>;

export const Progress = z.object({
  activity: z.string().optional(),
  /** Those that models have answered for this set, in every go. */
  calls: z.number(),
  seconds: z.number(),
  /** Of the passages that were read for facts. `unquoted` are those that the text did not bear out. */
  facts: z.object({ passages: z.number(), kept: z.number(), unquoted: z.number() }).optional(),
});
export type Progress = z.infer<typeof Progress>;

export const SetRecord = z.object({
  title: z.string(),
  created: z.string(),
  request: z.object(SynthRequest.shape),
  writer: z.string(),
  /** Absent until it has come to one. */
  ending: Ending.optional(),
  error: z.string().optional(),
  /** The size and time of each file that `out` named, by which it is known to be ours to replace. */
  published: z.record(z.string(), z.string()).optional(),
});
export type SetRecord = z.infer<typeof SetRecord>;

export async function expectSet(workspace: Workspace, set: string): Promise<void> {
  if (!SET_ID.test(set) || !(await statOf(setFolder(workspace, set))))
    throw new Error(`There is no question set "${set}"; "whetstone questions list" shows those that there are.`);
}

export async function openSet(workspace: Workspace, set: string): Promise<SetRecord> {
  await expectSet(workspace, set);
  return readRecord(setFile(workspace, set, 'record'), SetRecord);
}

export const readProgress = (workspace: Workspace, set: string): Promise<Progress> =>
  readRecord(setFile(workspace, set, 'progress'), Progress).catch(() => ({ calls: 0, seconds: 0 }));

const Reviews = z.object({ reviews: z.record(z.string(), Review) });

export const readReviews = async (workspace: Workspace, set: string): Promise<Record<string, Review>> =>
  (await unlessMissing(readRecord(setFile(workspace, set, 'reviews'), Reviews), undefined))?.reviews ?? {};

/** A line that a crash tore is passed over, and the job writes it again when it is resumed. */
export async function* linesIn<T>(file: string, schema: z.ZodType<T>): AsyncGenerator<T> {
  const handle = await unlessMissing(open(file), undefined);
  try {
    for await (const line of handle?.readLines({ autoClose: false }) ?? []) {
      const { data } = schema.safeParse(parseJson(line));
      if (data !== undefined) yield data;
    }
  } finally {
    await handle?.close();
  }
}

/** Each begins with a line break, which also ends a torn one. */
export const appendLines = (file: string, values: readonly object[]): Promise<void> =>
  appendFile(file, values.map((value) => `\n${JSON.stringify(value)}`).join(''));
