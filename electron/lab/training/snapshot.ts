// Saves and restores all that a run's next step depends on.
import { createHash } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { z } from 'zod';
import type { Ggml } from '../../../native/ggml/binding.ts';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { encodeGguf, type TensorStream } from '../../../native/ggml/gguf-writer.ts';
import { bytesOf } from '../../../native/ggml/quantise.ts';
import { readWhole } from '../../../native/ggml/tensor-source.ts';
import { decodeAdapter, encodeAdapter } from '../../../native/model/adapter-gguf.ts';
import type { Adapter } from '../../../native/model/adapter.ts';
import { ropeMetadata } from '../../../native/model/retuned-rope.ts';
import { newAdamWState } from '../../../native/train/adamw.ts';
import type { Trainer, TrainerState } from '../../../native/train/trainer.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { habitsOf } from './agents/researcher.ts';
import { describeFailure, FinalError } from '../errors.ts';
import { createAtomically, writeAtomically } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { checkpointAt, checkpointFiles, checkpointSteps } from './checkpoints.ts';
import { ropeAt } from './positions.ts';
import { Progress } from './progress.ts';
import type { Run } from './run-store.ts';

const State = Progress.extend({
  lossScale: z.object({ factor: z.number(), cleanSteps: z.number() }),
  /** Where that is not one a step. */
  updates: z.number().optional(),
  checksum: z.string(),
});

const MOMENTS = ['firstMoment', 'secondMoment'] as const;

export interface Snapshot {
  readonly adapter: Adapter;
  readonly state: TrainerState;
  readonly progress: Progress;
}

function checksumOf({ adapter, state }: Omit<Snapshot, 'progress'>): string {
  const hash = createHash('sha256').update(adapter.parameters);
  for (const name of MOMENTS) hash.update(state.optimiser[name]);
  return hash.digest('hex');
}

export async function saveSnapshot(run: Run, trainer: Trainer, progress: Progress): Promise<void> {
  const [adapter, state] = [trainer.currentAdapter(), trainer.currentState()];
  const metadata = {
    ...habitsMetadata(habitsOf(run.record.recipe)),
    ...ropeMetadata(ropeAt(run.record, progress.step)),
  };
  await createAtomically(checkpointAt(run, progress.step).folder, async (folder) => {
    const files = checkpointFiles(folder);
    // The same checksum as `checksumOf` gives, taken on the way to the file.
    const hash = createHash('sha256').update(adapter.parameters);
    const moments = MOMENTS.map((name): TensorStream => ({
      ...{ name, type: 'f32', shape: [adapter.parameters.length] },
      *pieces() {
        for (const piece of state.optimiser[name].pieces()) {
          hash.update(piece);
          yield bytesOf(piece);
        }
      },
    }));
    await mkdir(folder);
    await writeAtomically(files.adapterFile, encodeAdapter(adapter, metadata));
    await writeAtomically(files.optimiserFile, encodeGguf({}, moments));
    await writeRecord(files.stateFile, {
      ...progress,
      lossScale: state.lossScale,
      updates: state.optimiser.steps,
      checksum: hash.digest('hex'),
    });
  });
}

async function loadSnapshot(run: Run, step: number, ggml: Ggml, base: Weights): Promise<Snapshot> {
  const files = checkpointAt(run, step);
  const { lossScale, updates = step, checksum, ...progress } = await readRecord(files.stateFile, State);
  const adapter = decodeAdapter(ggml, await readGguf(files.adapterFile), base);
  const optimiser = { ...newAdamWState(adapter.parameters.length), steps: updates };
  const { tensors } = await readGguf(files.optimiserFile);
  for (const name of MOMENTS) {
    const stored = tensors.get(name);
    if (stored) bytesOf(optimiser[name]).set(readWhole(stored));
  }
  const snapshot = { adapter, state: { optimiser, lossScale }, progress };
  if (checksumOf(snapshot) !== checksum)
    throw new Error(`${files.folder} does not match its checksum; restore it from a backup.`);
  return snapshot;
}

/** The latest checkpoint that is whole. Damaged later ones are set aside, not deleted. */
export async function restoreLatest(run: Run, ggml: Ggml, base: Weights, notify: (message: string) => void) {
  const failures: { step: number; error: unknown }[] = [];
  for (const step of (await checkpointSteps(run)).reverse()) {
    const snapshot = await loadSnapshot(run, step, ggml, base).catch(
      (error: unknown) => void failures.push({ step, error }),
    );
    if (!snapshot) continue;
    for (const failure of failures) {
      const { folder } = checkpointAt(run, failure.step);
      await rm(`${folder}-damaged`, { recursive: true, force: true });
      await rename(folder, `${folder}-damaged`);
      notify(`The checkpoint at step ${failure.step} is damaged, so the run goes on from step ${step}.`);
    }
    return snapshot;
  }
  const [latest] = failures;
  if (latest) throw new FinalError(`${run.id} cannot be resumed: ${describeFailure(latest.error)}`);
  return undefined;
}
