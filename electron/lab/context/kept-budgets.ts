// Each head's budget for sparse prefill, refined on a model's first long text and kept for the next.
import path from 'node:path';
import { z } from 'zod';
import type { Budgets } from '../../../native/window/budgets.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { VERSION } from '../installation.ts';
import { stampOf } from '../models/inspect.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { documentCacheFolder, type Workspace } from '../workspace/workspace.ts';
import type { Route } from './route.ts';

const keys = z.number().int().nonnegative();
const Kept = z.object({ budgets: z.record(z.string(), z.array(z.object({ columns: keys, distances: keys }))) });

/** Only a cache: what cannot be read or written is refined again. */
export async function keptBudgets(workspace: Workspace, { file, adapterFile }: ResolvedModel, route: Route) {
  const stamps = await Promise.all([file, adapterFile ?? []].flat().map(stampOf));
  const key = keyOf(VERSION, path.basename(file), stamps, route.extend, route.yarnFactor);
  const place = path.join(documentCacheFolder(workspace), 'budgets', `${key}.json`);
  const budgets: Budgets = (await readRecord(place, Kept).catch(() => undefined))?.budgets ?? {};
  return { budgets, keep: () => writeRecord(place, { budgets }).catch(() => undefined) };
}
