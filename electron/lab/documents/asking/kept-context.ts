// Where a model's state after a whole corpus is kept, and how far it has got.
import path from 'node:path';
import { z } from 'zod';
import type { Habits } from '../../chat/habits.ts';
import { stampOf } from '../../models/inspect.ts';
import type { ResolvedModel } from '../../models/resolve.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { SourceDocument } from '../document.ts';
import type { Profile } from './profile.ts';
import { entryFolder, keyOf } from './reading-cache.ts';

/** Changes with the weights and the adapter. */
export const modelKey = async ({ adapterFile }: ResolvedModel, profile: Profile): Promise<string> =>
  keyOf(profile.key, adapterFile && (await stampOf(adapterFile)));

export const contextFolder = (
  workspace: Workspace,
  model: string,
  { system }: Habits,
  documents: readonly Pick<SourceDocument, 'name' | 'version'>[],
): string =>
  entryFolder(workspace, 'contexts', keyOf(model, system, ...documents.map((one) => one.name + one.version)));

const Kept = z.object({ share: z.number().min(0).max(1) });
const recordFile = (folder: string): string => path.join(folder, 'kept.json');

export const stateFile = (folder: string): string => path.join(folder, 'state.bin');

export const keptShare = (folder: string): Promise<number> =>
  readRecord(recordFile(folder), Kept).then(
    ({ share }) => share,
    () => 0,
  );

export const noteKept = (folder: string, share: number): Promise<void> => writeRecord(recordFile(folder), { share });
