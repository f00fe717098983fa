// All that comes before a run's next step: its tokens, its adapter, a plan that fits, and what it will cost.
import type { Device } from '../../../native/ggml/device.ts';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { readConfig } from '../../../native/model/config.ts';
import { Model } from '../../../native/model/model.ts';
import { readRope } from '../../../native/model/retuned-rope.ts';
import { Trainer } from '../../../native/train/trainer.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { hostMemory } from '../devices/host-memory.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { bytesOfOtherJobs, claimMemory } from '../jobs/memory-budget.ts';
import type { SettledReward } from '../rewards/settle.ts';
import { counted, formatBytes, formatDuration } from '../wording.ts';
import { expectFreeDisk, removePartials, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fitRun, type Room } from './fit.ts';
import { rewindMetrics } from './metrics.ts';
import { planPositions, ropeAt } from './positions.ts';
import { reinforcement } from './rl/reinforcement.ts';
import { rewindRollouts } from './rl/rollout-store.ts';
import { baseFileOf, runFile, updateRun, type Run } from './run-store.ts';
import { Sampler, samplingBytes } from './sampler.ts';
import { restoreLatest } from './snapshot.ts';
import { askedLength } from './stage-settings.ts';
import { supervised } from './supervised.ts';
import { validationInterval, type Training } from './training-loop.ts';

/** An adapter and two moments, in floats. */
const CHECKPOINT_BYTES_PER_PARAMETER = 12;

async function readParentAdapter(run: Run): Promise<Weights | undefined> {
  const file = runFile(run, 'parentAdapter');
  return (await statOf(file)) && readGguf(file);
}

/** `freedBytes` is what other jobs hold now, and will give up. */
function roomOn({ info }: Device, memoryLimit: number | undefined, freedBytes: number): Room {
  return {
    residentBytes: process.memoryUsage.rss(),
    freeHostBytes: Math.min(hostMemory().totalBytes, hostMemory().freeBytes + freedBytes),
    freeDeviceBytes: info.backend === 'cpu' ? Infinity : Math.min(info.totalBytes, info.freeBytes + freedBytes),
    deviceSharesHostMemory: info.sharesHostMemory,
    limitBytes: memoryLimit && memoryLimit * 1e9,
  };
}

/** The buffers of the CPU and of Metal are pages of this process; those of other devices come on top. */
function peakBytesOn({ info, peakBytes }: Device): number {
  const resident = process.resourceUsage().maxRSS * 1024;
  return info.backend === 'cpu' || info.backend === 'metal' ? Math.max(resident, peakBytes) : resident + peakBytes;
}

export interface Setting {
  readonly workspace: Workspace;
  readonly run: Run;
  readonly compute: Compute;
  /** Only for reinforcement learning. */
  readonly reward?: SettledReward;
  /** Nothing will be trained, and the estimate is all that is wanted. */
  readonly thorough: boolean;
}

/** Loads the run, records its estimate, and hands it to `use`. */
export async function withPreparedRun<Result>(
  { workspace, run, compute, reward, thorough }: Setting,
  context: JobContext,
  use: (training: Training) => Promise<Result>,
): Promise<Result> {
  const { recipe } = run.record;
  const notify = (message: string): void => context.report({ kind: 'notice', message });
  const weights = await readGguf(await baseFileOf(workspace, run));
  const config = readConfig(weights);
  const parent = await readParentAdapter(run);
  const inherited = parent && readRope(parent.metadata);
  const ground = {
    base: weights.label,
    reach: Math.max(askedLength(recipe) ?? 0, inherited?.trainedLength ?? 0),
    compute,
  };
  await using method = await (reward
    ? reinforcement(run, { ...ground, reward }, context)
    : supervised(run, ground, context));
  const { totalSteps, training, validation, phases, branchTokens } = method;
  const positions = planPositions(weights, inherited, recipe, method.stretches);
  run.record.positions = positions;

  using device = await openDevice(compute);
  const room = roomOn(device, recipe.memoryLimit, await bytesOfOtherJobs());
  await removePartials(runFile(run, 'checkpoints'));
  const restored = await restoreLatest(run, device.ggml, weights, notify);
  const adapter =
    restored?.adapter ?? (parent ? decodeAdapter(device.ggml, parent, weights) : Adapter.create(config, recipe));
  const start = restored?.progress ?? { step: 0, validationsSinceBest: 0, seconds: 0 };
  if (start.step > totalSteps)
    throw new UsageError(
      `The run would end at step ${totalSteps}, and its checkpoint is at ${start.step}; raise --steps.`,
    );
  await expectFreeDisk(run.folder, CHECKPOINT_BYTES_PER_PARAMETER * adapter.parameters.length, 'A checkpoint');

  const { backend, name } = device.info;
  const deviceName = `${name} (${backend})`;
  const workload = {
    weights,
    config,
    targets: adapter.targets,
    backend,
    needsTransposes: device.needsTransposes,
  };
  const preferred = run.record.device === deviceName ? run.record.plan : undefined;
  const reservedBytes = await method.reservedBytes(workload);
  const wishes = { preferred, branchTokens, isStaged: recipe.stages !== undefined };
  const fit = fitRun(workload, method.typicalBatches(), { ...room, reservedBytes }, wishes);
  const { plan } = fit;
  const takenBytes = method.takeMemory(workload, fit.spareBytes);

  const canSample = samplingBytes(workload) <= fit.spareBytes - takenBytes;
  if (recipe.samples > 0 && !canSample) notify('There is too little memory to show sample answers on the way.');
  const sampled = [...validation, ...training.slice(0, recipe.samples)].map(({ line }) => line);
  const sampler = await Sampler.of(run, weights.label, compute, canSample ? sampled : []);
  const memoryBytes = fit.memoryBytes + takenBytes + (sampler ? samplingBytes(workload) : 0);
  await using _memory = await claimMemory(`training ${run.id}`, memoryBytes, context);

  context.report({ kind: 'progress', label: 'Loading the model' });
  using model = new Model(device, weights, plan);
  const turnTo = (step: number): void => {
    model.rotation.base = ropeAt(run.record, step)?.base ?? config.ropeBase;
  };
  turnTo(start.step);
  using trainer = new Trainer(model, adapter, plan, restored?.state);
  const course = await method.begin({ model, trainer, plan });
  const checksLeft = Math.ceil((totalSteps - start.step) / validationInterval(recipe, totalSteps));
  context.report({ kind: 'progress', label: 'Timing a step' });
  const validationsLeft = checksLeft + Number(!restored);
  const { seconds, signal } = await course.estimate({ stepsDone: start.step, validationsLeft, thorough });
  const estimatedSeconds = seconds + checksLeft * ((await sampler?.sample(start.step, adapter, context)) ?? 0);
  const rows = { training: training.length, validation: validation.length };
  const heldOut = rows.validation + (run.record.heldOutRows ?? 0);
  const estimate = { memoryBytes, seconds: start.seconds + estimatedSeconds };
  await rewindMetrics(runFile(run, 'metrics'), start.step);
  await rewindRollouts(run, start.step);
  await updateRun(run, { device: deviceName, plan, rows, totalSteps, phases, estimate, signal, best: start.best });
  context.report({
    kind: 'plan',
    message:
      `${counted(totalSteps - start.step, 'step')} on ${counted(rows.training, 'row')}${heldOut ? `, with ${heldOut} more held out,` : ''} ` +
      `will take about ${formatDuration(estimatedSeconds)} and ${formatBytes(memoryBytes)} on ${deviceName}.`,
  });

  const peakMemory = () => peakBytesOn(device);
  return await use({
    run,
    trainer,
    course,
    totalSteps,
    validates: validation.length > 0,
    sampler,
    start,
    estimatedSeconds,
    turnTo,
    peakMemory,
  });
}
