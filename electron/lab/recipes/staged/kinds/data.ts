// The stages that make rows from documents.
import { rm } from 'node:fs/promises';
import type { z } from 'zod';
import { sum } from '../../../../../native/numbers.ts';
import { distil, expectSoundDistillation } from '../../../agents/distil/distil.ts';
import { DistilRequest } from '../../../agents/distil/request.ts';
import { researchSettings } from '../../../agents/settings.ts';
import { LongDataRequest, makeLongData } from '../../../datasets/long/long-data.ts';
import { expectRoomForRows } from '../../../documents/memory/plant.ts';
import { NoRowsError, UsageError } from '../../../errors.ts';
import { expectSoundReward } from '../../../rewards/settle.ts';
import { expectSoundSynthesis } from '../../../synthesis/commission.ts';
import { DEFAULT_COUNT, SynthRequest } from '../../../synthesis/request.ts';
import { questionsOf, reportOf, type SetReport } from '../../../synthesis/set-report.ts';
import { writeRows } from '../../../synthesis/set-rows.ts';
import { openSet, type Split } from '../../../synthesis/set-store.ts';
import type { Made } from '../stage-store.ts';
import { rowsFile, stoppable, type Kind, type Site } from './kind.ts';

const DECIDED = { out: true, overwrite: true } as const;

function expectDocuments({ documents, library }: { documents?: string[]; library?: string }): void {
  if ((documents ?? library) === undefined)
    throw new UsageError('There is nothing to read; give --documents or --library.');
}

/** The set's first rows, as its reviews stand now. */
async function rowsOf({ set, message }: SetReport, request: z.infer<typeof SynthStage>, site: Site): Promise<Made> {
  const [{ workspace }, { count = DEFAULT_COUNT, context = true }] = [site, request];
  const questions = await questionsOf(workspace, set, await openSet(workspace, set), count);
  const rowsIn = (side: Split): number => questions.filter(({ isRow, split }) => isRow && split === side).length;
  const [rows, heldOutRows] = [rowsIn('train'), rowsIn('held-out')];
  if (rows === 0)
    throw new NoRowsError(
      message ?? `All rows of ${set} are held out or rejected; raise --count, or lower --hold-out.`,
    );
  const { path, heldOutPath } = await writeRows(
    workspace,
    { set, out: rowsFile(site), overwrite: true, context },
    count,
  );
  return { files: { rows: path, 'held-out': heldOutPath }, rows, heldOutRows };
}

const SynthStage = SynthRequest.omit(DECIDED);

export const synthKind: Kind<z.infer<typeof SynthStage>> = {
  schema: SynthStage,
  outputs: { rows: 'rows', 'held-out': 'rows' },
  expectSound(request) {
    expectDocuments(request);
    expectSoundSynthesis(request);
  },
  async make(request, site, context) {
    const { sets, device = request.device } = site;
    const report = await stoppable(
      context,
      (event) => event.kind === 'set' && (() => sets.stop(event.set)),
      (job) => sets.atLeast({ ...request, device }, job),
    );
    const made = await rowsOf(report, request, site);
    if (report.message) context.report({ kind: 'notice', message: report.message });
    return made;
  },
  /** The user may have reviewed the questions since, or asked for another number of them. */
  async refresh(request, site) {
    const { count = DEFAULT_COUNT } = request;
    const report = await reportOf(site.workspace, site.begun.set ?? '').catch(() => undefined);
    const isDone = report && (report.kept >= count || (report.status === 'completed' && report.count >= count));
    return isDone ? rowsOf(report, request, site) : undefined;
  },
};

const DistilStage = DistilRequest.omit(DECIDED);

export const distilKind: Kind<z.infer<typeof DistilStage>> = {
  schema: DistilStage,
  outputs: { rows: 'rows', unsolved: 'rows' },
  async expectSound(request) {
    expectSoundDistillation(request);
    researchSettings(request);
    await expectSoundReward(request);
  },
  async make(request, site, context) {
    const { workspace, device = request.device } = site;
    const made = await distil(workspace, { ...request, device, out: rowsFile(site), overwrite: true }, context);
    return { files: { rows: made.path, unsolved: made.unsolvedPath }, rows: made.rows };
  },
};

/** The command takes its files as arguments, so they go by the name that the others have for them. */
const LongStage = LongDataRequest.omit({ out: true, files: true }).extend({ documents: SynthRequest.shape.documents });

export const longKind: Kind<z.infer<typeof LongStage>> = {
  schema: LongStage,
  outputs: { rows: 'rows' },
  needsWeights: true,
  expectSound(request) {
    expectDocuments(request);
    expectRoomForRows(request.rows * sum(request.tokens));
  },
  async make({ documents: files, ...request }, site, context) {
    await rm(rowsFile(site), { force: true });
    const { path, rows } = await makeLongData(site.workspace, { ...request, files, out: rowsFile(site) }, context);
    return { files: { rows: path }, rows };
  },
};
