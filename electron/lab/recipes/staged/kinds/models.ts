// The stages that merge, score and export models.
import path from 'node:path';
import type { z } from 'zod';
import { EvalRequest, evaluate, modeOf } from '../../../evaluation/evaluate.ts';
import { UsageError } from '../../../errors.ts';
import { exportModel, exportQuantisation, ExportRequest } from '../../../export/export.ts';
import { expectCoherent } from '../../../merging/config-file.ts';
import { mergeForm, mergeModels, MergeRequest } from '../../../merging/merge.ts';
import { expectSoundReward } from '../../../rewards/settle.ts';
import { namesIn, statOf } from '../../../workspace/files.ts';
import { writeRecord } from '../../../workspace/records.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { isOwnOutput } from '../stage-store.ts';
import type { Kind } from './kind.ts';

interface Placed {
  readonly out?: string;
  readonly overwrite?: boolean;
}

/** A file that an earlier try of a recipe wrote may be replaced unasked. */
const mayOverwrite = async (workspace: Workspace, { out, overwrite }: Placed): Promise<boolean> =>
  overwrite === true || (out !== undefined && (await isOwnOutput(workspace, out)));

async function expectVacant(workspace: Workspace, request: Placed): Promise<void> {
  const { out = '' } = request;
  for (let folder = path.dirname(out); folder !== path.dirname(folder); folder = path.dirname(folder))
    if ((await statOf(folder))?.isFile())
      throw new UsageError(`${folder} is a file, not a folder; choose another --out.`);
  const stats = out ? await statOf(out) : undefined;
  if (stats?.isFile() && !(await mayOverwrite(workspace, request)))
    throw new UsageError(`${out} exists already; add "overwrite: true", or choose another --out.`);
  if ((await namesIn(out)).includes('config.json') && stats && !(await isOwnOutput(workspace, out)))
    throw new UsageError(`${out} holds a model already; delete it, or choose another --out.`);
}

export const mergeKind: Kind<MergeRequest> = {
  schema: MergeRequest,
  outputs: { model: 'model' },
  needsWeights: true,
  async expectSound(request, workspace) {
    mergeForm(request);
    expectCoherent(request.config, 'The merge');
    for (const set of request.sets) await expectSoundReward(set);
    await expectVacant(workspace, request);
  },
  async make(request, { workspace, title }, context) {
    const [name, overwrite] = [request.name ?? request.config.name ?? title, await mayOverwrite(workspace, request)];
    const { path: file, model } = await mergeModels(workspace, { ...request, name, overwrite }, context);
    return { files: { file }, models: { model } };
  },
};

export const evalKind: Kind<EvalRequest> = {
  schema: EvalRequest,
  outputs: {},
  async expectSound(request) {
    modeOf(request);
    await expectSoundReward(request);
  },
  async make(request, { workspace, folder, device = request.device }, context) {
    const evaluation = await evaluate(workspace, { ...request, device }, context);
    const [file, { score, interval, loss, rows }] = [path.join(folder, 'evaluation.json'), evaluation];
    await writeRecord(file, evaluation);
    return { files: { evaluation: file }, measured: { score, interval, loss, rows: rows.length } };
  },
};

export const exportKind: Kind<z.infer<typeof ExportRequest>> = {
  schema: ExportRequest.extend({ format: ExportRequest.shape.format.default('gguf') }),
  outputs: {},
  needsWeights: true,
  async expectSound(request, workspace) {
    exportQuantisation(request);
    if (request.out === undefined && !request.install) throw new UsageError('An export needs a place; add --out.');
    await expectVacant(workspace, request);
  },
  async make(request, { workspace, device = request.device }, context) {
    const overwrite = await mayOverwrite(workspace, request);
    const { path: file, check } = await exportModel(workspace, { ...request, device, overwrite }, context);
    if (check?.verdict === 'drifted') context.report({ kind: 'notice', message: check.message });
    return { files: { file: request.out && file } };
  },
};
