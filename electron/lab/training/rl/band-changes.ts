// Moving the entropy band during a run. Any process asks through a file; the run records the step from which it held.
import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { unlessMissing, UsageError } from '../../errors.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { runFile, updateRun, type Run } from '../run-store.ts';
import { BandChoice, isRl } from './settings.ts';

const Request = z.object({ band: BandChoice });

export const pendingBand = async (run: Run): Promise<BandChoice | undefined> =>
  (await unlessMissing(readRecord(runFile(run, 'bandRequest'), Request), undefined))?.band;

export async function requestBand(run: Run, band: BandChoice): Promise<void> {
  const { recipe, status, endedBy } = run.record;
  if (!isRl(recipe.method))
    throw new UsageError(`${run.id} is trained by ${recipe.method}, which has no entropy gate.`);
  if (status === 'completed' && endedBy !== 'user')
    throw new UsageError(
      `${run.id} is complete; try another band on a duplicate ("whetstone train --from ${run.id}").`,
    );
  await writeRecord(runFile(run, 'bandRequest'), { band });
}

/** Steps that are taken again after a crash meet the changes that they met before. Only for the run's own worker. */
export async function bandAt(run: Run, step: number): Promise<BandChoice | undefined> {
  const band = await pendingBand(run);
  if (band) {
    const earlier = run.record.bandChanges?.filter((change) => change.step < step) ?? [];
    await updateRun(run, { bandChanges: [...earlier, { step, band }] });
    if (isDeepStrictEqual(await pendingBand(run), band)) await rm(runFile(run, 'bandRequest'), { force: true });
  }
  return run.record.bandChanges?.findLast((change) => change.step <= step)?.band;
}
