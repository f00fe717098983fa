import { rm } from 'node:fs/promises';
import { describeFailure, FinalError, UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { extractText } from '../extract/extract.ts';
import type { Outcome } from './ledger.ts';
import { failed, outcomeOf } from './outcome.ts';
import { keepText, versionFolder, versionOf } from './text-cache.ts';

interface ReadRequest {
  readonly workspace: Workspace;
  readonly file: string;
  readonly version: string;
  readonly encoding?: string;
}

/** Reads a file and keeps its text. It throws only for what would go wrong with any other file too. */
export async function readDocument(
  { workspace, file, version, encoding }: ReadRequest,
  context: JobContext,
): Promise<Outcome> {
  let text;
  try {
    text = await extractText(file, encoding, context, versionFolder(workspace, version));
    if ((await versionOf(file, encoding, context.signal)) !== version) {
      await rm(versionFolder(workspace, version), { recursive: true, force: true });
      return failed(file, `${file} changed while it was being read; ask again once it is saved.`);
    }
  } catch (error) {
    if (error instanceof UsageError || context.signal.aborted) throw error;
    return failed(file, describeFailure(error));
  }
  await keepText(workspace, version, text).catch((error: unknown) => {
    throw new FinalError(describeFailure(error));
  });
  return outcomeOf(version, text);
}
