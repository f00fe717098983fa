// A changed document or setting makes a new set. Most of its calls are an earlier set's, and need not be paid for again.
import { copyFile, mkdir } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { unlessMissing } from '../errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { SynthRequest } from './request.ts';
import { listSets, reportOf } from './set-report.ts';
import { setFile, setFolder } from './set-store.ts';

const subjectOf = ({ method, model, documents, library }: SynthRequest) => [method, model, documents, library];

/** The newest set of the same method, writer and places that kept anything. */
export async function forerunnerOf(workspace: Workspace, request: SynthRequest): Promise<string | undefined> {
  for (const { set, method } of await listSets(workspace)) {
    const report = method === request.method ? await reportOf(workspace, set).catch(() => undefined) : undefined;
    if (report?.kept && isDeepStrictEqual(subjectOf(report.request), subjectOf(request))) return set;
  }
  return undefined;
}

export const describeSuccession = (forerunner: string): string =>
  `The documents or the settings differ from those of ${forerunner}, so this is a new set. It reuses that one's replies, but not its reviews.`;

/** A reply is kept under its model and its whole prompt, so none can be taken for another. */
export async function inheritReplies(workspace: Workspace, from: string, to: string): Promise<void> {
  await mkdir(setFolder(workspace, to), { recursive: true });
  await unlessMissing(copyFile(setFile(workspace, from, 'replies'), setFile(workspace, to, 'replies')), undefined);
}
