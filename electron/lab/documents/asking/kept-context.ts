// Where a model's state after a whole corpus is kept, and how far it has got.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Habits } from '../../chat/habits.ts';
import { describeRoute, readsAlike, Route, type WindowPlan } from '../../context/route.ts';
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

/** Each route has its own, so that trying another costs no state that took hours. */
export function contextFolder(
  workspace: Workspace,
  model: string,
  { system }: Habits,
  documents: readonly Pick<SourceDocument, 'name' | 'version'>[],
  likely: WindowPlan,
): string {
  const route = 'route' in likely && describeRoute(likely.route);
  return entryFolder(
    workspace,
    'contexts',
    keyOf(model, system, route, ...documents.map((one) => one.name + one.version)),
  );
}

const Kept = z.object({ share: z.number().min(0).max(1), route: Route });
type Kept = z.infer<typeof Kept>;
const recordFile = (folder: string): string => path.join(folder, 'kept.json');

export const stateFile = (folder: string): string => path.join(folder, 'state.bin');

export const readKept = (folder: string | undefined): Promise<Kept | undefined> =>
  folder ? readRecord(recordFile(folder), Kept).catch(() => undefined) : Promise.resolve(undefined);

/** A state serves only the route that made it. */
export const shareKept = (kept: Kept | undefined, plan: WindowPlan): number =>
  kept && 'route' in plan && readsAlike(plan.route, kept.route) ? kept.share : 0;

export const noteKept = (folder: string, kept: Kept): Promise<void> => writeRecord(recordFile(folder), kept);

/** The record goes first, so that it never describes another route's state. */
export async function dropKept(folder: string): Promise<void> {
  for (const file of [recordFile(folder), stateFile(folder)]) await rm(file, { force: true });
}
