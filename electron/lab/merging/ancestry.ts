// The last state that some runs shared. Measured from there, a warm-up that they have in common counts once.
import { at } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import { checkpointAt, parseCheckpointName } from '../training/checkpoints.ts';
import { openRun, runExists, runFile } from '../training/run-store.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { MergeInput } from './inputs.ts';

/** The steps up to `step` of a run, or a whole adapter from outside. */
interface Stretch {
  readonly id: string;
  readonly step?: number;
  /** Where its last state may be found. A child keeps a copy, which outlives the parent. */
  readonly files: readonly string[];
  /** The one of them that is the run's own. */
  readonly own?: string;
}

const nameOf = ({ id, step }: Stretch): string => (step === undefined ? id : `${id}@${step}`);

/** From the newest stretch back to the oldest. */
async function lineageOf(workspace: Workspace, { checkpoint, adapterFile }: MergeInput): Promise<Stretch[]> {
  if (!adapterFile) return [];
  const lineage: Stretch[] = [];
  let next: Stretch | undefined = { ...parseCheckpointName(checkpoint ?? adapterFile), files: [adapterFile] };
  /** Of a duplicate, for when its original is gone. */
  let inherited: Stretch | undefined;
  while (next && !lineage.some(({ id }) => id === next?.id)) {
    const stretch: Stretch = next;
    const { id, step = 0, files } = stretch;
    if (!(await runExists(workspace, id))) return [...lineage, stretch, ...(inherited ? [inherited] : [])];
    const run = await openRun(workspace, id);
    const own = checkpointAt(run, step).adapterFile;
    lineage.push({ ...stretch, own, files: [own, ...files] });
    const { parent, duplicateOf, forkStep } = run.record;
    const fromParent = parent && { ...parseCheckpointName(parent), files: [runFile(run, 'parentAdapter')] };
    const shared = forkStep && Math.min(step, forkStep);
    const original = duplicateOf && parseCheckpointName(duplicateOf).id;
    inherited = shared ? fromParent || undefined : undefined;
    next =
      shared && original
        ? { id: original, step: shared, files: [checkpointAt(run, shared).adapterFile] }
        : fromParent || undefined;
  }
  return lineage;
}

/** Undefined unless they are all adapters of one base, or that base itself. */
export async function commonAncestor(workspace: Workspace, inputs: readonly MergeInput[]) {
  const { source, origin, habits } = at(inputs, 0);
  if (inputs.some((input) => input.source !== source) || !inputs.some((input) => input.adapterFile)) return undefined;
  const lineages: Stretch[][] = [];
  for (const input of inputs) lineages.push(await lineageOf(workspace, input));
  const newest = at(lineages, 0).find(({ id }) => lineages.every((lineage) => lineage.some((one) => one.id === id)));
  if (!newest || inputs.length === 1) return { label: source, source, origin, habits: {} } satisfies MergeInput;
  const ofRun = lineages.flat().filter(({ id }) => id === newest.id);
  const earliest = ofRun.reduce((a, b) => ((b.step ?? 0) < (a.step ?? 0) ? b : a));
  const name = nameOf(earliest);
  for (const adapterFile of ofRun.filter(({ step }) => step === earliest.step).flatMap(({ files }) => files)) {
    if (!(await statOf(adapterFile))) continue;
    // The label is recorded with the merge, so it must name something that is there.
    const isKept = earliest.step !== undefined && adapterFile === earliest.own;
    const [label, checkpoint] = isKept ? [name, name] : [`${source}+${adapterFile}`, undefined];
    return { label, source, origin, adapterFile, checkpoint, habits } satisfies MergeInput;
  }
  throw new UsageError(`These runs parted at ${name}, which is no longer kept; name a "base_model" yourself.`);
}
