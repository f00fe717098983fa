import { realpath, rename } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../native/numbers.ts';
import { describeFailure, UsageError } from '../errors.ts';
import { chooseDestination, openStaging, publish, sizeOf, type Destination } from '../export/destination.ts';
import { isAdapterFormat, isFolderFormat } from '../export/formats.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { adaptsOf } from '../models/import-adapter.ts';
import { install, type Installation } from '../models/installer.ts';
import { resolveModel } from '../models/resolve.ts';
import { safeName } from '../models/store.ts';
import { listed } from '../wording.ts';
import { flush, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { configYaml } from './config-file.ts';
import { MergeConfig } from './config.ts';
import { askedQuantisation, expectFormatFits, MERGE_FORMATS, whyNoAdapter, type MergeFormat } from './order.ts';
import { asModel, heldOutSets, scoreFamily, settleSets, TestSets, type MergeScores, type TestSet } from './scores.ts';
import { HALVES, searchWeights, type WeightSearch } from './search.ts';
import { parentsOf, settleMerge, type SettledMerge } from './settle.ts';
import type { Survey } from './survey.ts';

export const OneMerge = z.strictObject({ config: MergeConfig });

export const MergeRequest = OneMerge.extend({
  /** The file or folder to make. Without it, the result becomes a model of the workspace. */
  out: z.string().min(1).optional(),
  /** By default a GGUF, unless `out` has another ending. */
  format: z.enum(MERGE_FORMATS).optional(),
  quant: z.string().min(1).optional(),
  name: z.string().trim().min(1).max(200).optional(),
  /** Replaces a file of that name, but never a folder. */
  overwrite: z.boolean().optional(),
  /** Parents and child are scored on these. */
  sets: TestSets.default([]),
  /** How many trials a search of the weights may make. */
  search: z.number().int().min(2).max(200).optional(),
});
export type MergeRequest = z.infer<typeof MergeRequest>;

export const ScoreRequest = OneMerge.extend({ model: z.string().min(1), sets: TestSets.min(1) });

export interface MergeResult {
  readonly path: string;
  /** The result as a MODEL. */
  readonly model: string;
  readonly format: MergeFormat;
  readonly quant: string;
  readonly bytes: number;
  /** Of the process that merged. */
  readonly peakMemoryBytes: number;
  /** As it was made: with its base, and with the weights that a search found. */
  readonly config: MergeConfig;
  readonly warnings: readonly string[];
  readonly search?: WeightSearch;
  /** After a search, on the rows that it did not use. */
  readonly scores?: MergeScores;
}

export interface MergeSurvey extends Survey {
  readonly config: MergeConfig;
  readonly yaml: string;
  readonly layers: number;
  readonly parameters: number;
  readonly whyNoAdapter?: string;
  readonly heldOut: readonly TestSet[];
  readonly warnings: readonly string[];
}

/** Each trial of a search would say the same again. */
function warningOnce({ signal, report }: JobContext): JobContext & { warnings: string[] } {
  const warnings: string[] = [];
  return {
    signal,
    warnings,
    report(event) {
      if (event.kind === 'notice' && warnings.includes(event.message)) return;
      if (event.kind === 'notice') warnings.push(event.message);
      report(event);
    },
  };
}

export async function surveyMerge(workspace: Workspace, config: MergeConfig, outer: JobContext): Promise<MergeSurvey> {
  const context = warningOnce(outer);
  const merge = await settleMerge(workspace, config, context);
  return {
    ...(await runJob('surveyMerge', merge, context)),
    config: merge.config,
    yaml: configYaml(merge.config),
    whyNoAdapter: whyNoAdapter(merge),
    heldOut: await heldOutSets(workspace, parentsOf(merge)),
    warnings: context.warnings,
  };
}

/** Refuses options that do not go together, and gives the form that they ask for. */
export function mergeForm({ search, sets, out, config, ...asked }: MergeRequest) {
  if (search && sets.length === 0) throw new UsageError('A search needs rows to score by; add --data.');
  const format = asked.format ?? (out === undefined || /\.gguf$/i.test(out) ? 'gguf' : 'safetensors');
  const quant = askedQuantisation(format, asked.quant, config);
  if (out === undefined && isFolderFormat(format))
    throw new UsageError(`A ${format} folder needs a place; give it with --out.`);
  return { format, quant };
}

async function destinationOf({ out, overwrite }: MergeRequest, format: MergeFormat, name: string) {
  const isFolder = isFolderFormat(format);
  if (out === undefined) return undefined;
  if (await statOf(path.join(out, 'config.json')))
    throw new Error(`${out} holds a model already; delete it, or choose another place with --out.`);
  return chooseDestination(out, `${safeName(name)}${isFolder ? '' : '.gguf'}`, isFolder, overwrite);
}

async function expectNoInput(destination: Destination | undefined, { inputs }: SettledMerge): Promise<void> {
  if (!destination || !(await statOf(destination.path))) return;
  const files = inputs.flatMap(({ source, adapterFile = source }) => [source, adapterFile]);
  if ((await Promise.all(files.map((file) => realpath(file)))).includes(await realpath(destination.path)))
    throw new Error(`${destination.path} is one of the models to merge; choose another place with --out.`);
}

async function keep(
  workspace: Workspace,
  merge: SettledMerge,
  made: { out: string; name: string; base?: string },
  context: JobContext,
) {
  const adapts =
    made.base === undefined ? undefined : await adaptsOf(await resolveModel(workspace, made.base, context));
  const source = `a merge of ${listed(parentsOf(merge).map(({ label }) => path.basename(label)))}`;
  const installation: Installation = {
    name: made.name,
    matches: () => false,
    async make(folder, name) {
      const file = path.join(folder, `${name}.gguf`);
      await rename(made.out, file);
      await flush(file);
      return { file, origin: { source, adapts } };
    },
  };
  const { path: file, name: model } = await install(workspace, installation, context);
  return { path: file, model };
}

export async function mergeModels(
  workspace: Workspace,
  request: MergeRequest,
  outer: JobContext,
): Promise<MergeResult> {
  const context = warningOnce(outer);
  const { search: budget } = request;
  const { format, quant } = mergeForm(request);
  const name = request.name ?? request.config.name ?? `${request.config.merge_method}-merge`;
  const destination = await destinationOf(request, format, name);
  const given = await settleMerge(workspace, request.config, context);
  expectFormatFits(given, format);
  await expectNoInput(destination, given);
  const parents = parentsOf(given);
  const sets = await settleSets(workspace, request.sets, parents, context);
  const searched = budget ? await searchWeights(workspace, given, { sets, budget }, context) : undefined;
  const merge = searched?.merge ?? given;

  await using staging = await openStaging(destination?.folder ?? workspace.root);
  const out = path.join(staging.folder, 'merge');
  const written = await runJob('writeMerge', { merge, format, quant, name, out }, context);
  const bytes = await sizeOf(out);
  context.signal.throwIfAborted();
  const base = isAdapterFormat(format) ? at(merge.inputs, 0).source : undefined;
  if (destination) await publish(out, destination);
  const place = destination
    ? {
        path: destination.path,
        model: base ? asModel({ source: base, adapterFile: destination.path }) : destination.path,
      }
    : await keep(workspace, merge, { out, name, base }, context);

  const family = { parents, child: { label: 'the merge', model: place.model } };
  const scores =
    sets.length === 0
      ? undefined
      : await scoreFamily(workspace, family, sets, searched && HALVES.report, context).catch((error: unknown) => {
          context.signal.throwIfAborted();
          throw new Error(`${place.path} is written, but could not be scored. ${describeFailure(error)}`);
        });
  const { warnings } = context;
  return { ...place, format, ...written, bytes, config: merge.config, warnings, search: searched?.search, scores };
}

/** For a merge that was made earlier. */
export async function scoreMerge(workspace: Workspace, request: z.infer<typeof ScoreRequest>, context: JobContext) {
  const parents = parentsOf(await settleMerge(workspace, request.config, context));
  const sets = await settleSets(workspace, request.sets, parents, context);
  return scoreFamily(
    workspace,
    { parents, child: { label: 'the merge', model: request.model } },
    sets,
    undefined,
    context,
  );
}
