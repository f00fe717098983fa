// All that comes before a run's next step: its tokens, its adapter, a plan that fits, and what it will cost.
import type { Device } from '../../../native/ggml/device.ts';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { readConfig } from '../../../native/model/config.ts';
import { Model } from '../../../native/model/model.ts';
import { treesOf, type Sequence } from '../../../native/model/token-tree.ts';
import { sum } from '../../../native/numbers.ts';
import type { ExecutionPlan } from '../../../native/train/plan.ts';
import { measureSpeed } from '../../../native/train/speed.ts';
import { Trainer } from '../../../native/train/trainer.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder, type Item } from '../datasets/encode.ts';
import { ProblemList } from '../datasets/read-examples.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { hostMemory } from '../devices/host-memory.ts';
import type { JobContext } from '../jobs/events.ts';
import { bytesOfOtherJobs, claimMemory } from '../jobs/memory-budget.ts';
import { counted, formatBytes, formatDuration, listed } from '../wording.ts';
import { expectFreeDisk, removePartials, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Batches, sequencesOf, splitItems } from './curriculum.ts';
import { fitRun, type Room } from './fit.ts';
import { rewindMetrics } from './metrics.ts';
import { storedRows } from './run-rows.ts';
import { baseFileOf, runFile, updateRun, type Run } from './run-store.ts';
import { Sampler, samplingBytes } from './sampler.ts';
import { restoreLatest } from './snapshot.ts';
import { validationInterval, type Training } from './training-loop.ts';

const SAMPLED_BATCHES = { forMemory: 200, forTime: 24 };
/** An adapter and two moments, in floats. */
const CHECKPOINT_BYTES_PER_PARAMETER = 12;

async function encodeRows(run: Run, base: string, compute: Compute, context: JobContext): Promise<Item[]> {
  const { recipe } = run.record;
  context.report({ kind: 'progress', label: 'Tokenising' });
  await using vocabulary = await Vocabulary.open(base, compute);
  const encoder = new ExampleEncoder(vocabulary, recipe);
  const problems = new ProblemList(recipe.data);
  const items: Item[] = [];
  for await (const example of storedRows(runFile(run, 'rows'))) {
    context.signal.throwIfAborted();
    for (const item of encoder.encode(example, problems)) items.push(item);
  }
  problems.conclude(items.length, context);
  const shortened = items.filter((item) => item.shortened).map(({ line }) => line);
  if (shortened.length > 0) {
    const message = `The limit on length cuts off the end of ${counted(shortened.length, 'row')} (line ${listed(shortened)}).`;
    context.report({ kind: 'notice', message });
  }
  return items;
}

async function startingAdapter(run: Run, { ggml }: Device, base: Weights): Promise<Adapter> {
  const parent = runFile(run, 'parentAdapter');
  if (await statOf(parent)) return decodeAdapter(ggml, await readGguf(parent), base);
  return Adapter.create(readConfig(base), run.record.recipe);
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

interface Work {
  readonly batches: Batches;
  readonly validation: readonly Sequence[];
  readonly stepsDone: number;
  readonly validationsLeft: number;
}

async function estimateSeconds(model: Model, adapter: Adapter, plan: ExecutionPlan, work: Work, signal: AbortSignal) {
  const treesIn = (batch: readonly Sequence[]) => Array.from(treesOf(batch, plan.treeTokens), ({ tree }) => tree);
  const sampled = work.batches.sample(SAMPLED_BATCHES.forTime, work.stepsDone);
  if (sampled.length === 0) return 0;
  const trees = sampled.flatMap(treesIn);
  const speed = await measureSpeed(model, adapter, plan, trees, signal);
  const perStep = speed.update + sum(trees.map((tree) => speed.training(tree))) / sampled.length;
  const perValidation = sum(treesIn(work.validation).map((tree) => speed.scoring(tree)));
  return perStep * (work.batches.totalSteps - work.stepsDone) + perValidation * work.validationsLeft;
}

/** Loads the run, records its estimate, and hands it to `use`. */
export async function withPreparedRun<Result>(
  { workspace, run, compute }: { workspace: Workspace; run: Run; compute: Compute },
  context: JobContext,
  use: (training: Training) => Promise<Result>,
): Promise<Result> {
  const { recipe } = run.record;
  const notify = (message: string): void => context.report({ kind: 'notice', message });
  const weights = await readGguf(await baseFileOf(workspace, run));
  const split = splitItems(await encodeRows(run, weights.label, compute, context), recipe);
  const [batches, validation] = [new Batches(split.training, recipe), sequencesOf(split.validation)];
  if (recipe.validation && validation.length === 0)
    notify('There are too few different rows to hold any out for validation.');

  using device = await openDevice(compute);
  const room = roomOn(device, recipe.memoryLimit, await bytesOfOtherJobs());
  await removePartials(runFile(run, 'checkpoints'));
  const restored = await restoreLatest(run, device.ggml, weights, notify);
  const adapter = restored?.adapter ?? (await startingAdapter(run, device, weights));
  const start = restored?.progress ?? { step: 0, validationsSinceBest: 0, seconds: 0 };
  await expectFreeDisk(run.folder, CHECKPOINT_BYTES_PER_PARAMETER * adapter.parameters.length, 'A checkpoint');

  const { backend, name } = device.info;
  const deviceName = `${name} (${backend})`;
  const workload = {
    weights,
    config: readConfig(weights),
    targets: adapter.targets,
    backend,
    needsTransposes: device.needsTransposes,
  };
  const longest = sequencesOf(split.training).reduce((a, b) => (b.tokens.length > a.tokens.length ? b : a));
  const typical = [...batches.sample(SAMPLED_BATCHES.forMemory), [longest], validation];
  const fit = fitRun(workload, typical, room, run.record.device === deviceName ? run.record.plan : undefined);
  const { plan } = fit;

  const canSample = samplingBytes(workload) <= fit.spareBytes;
  if (recipe.samples > 0 && !canSample) notify('There is too little memory to show sample answers on the way.');
  const sampled = [...split.validation, ...split.training.slice(0, recipe.samples)].map(({ line }) => line);
  const sampler = await Sampler.of(run, weights.label, compute, canSample ? sampled : []);
  const memoryBytes = fit.memoryBytes + (sampler ? samplingBytes(workload) : 0);
  await using _memory = await claimMemory(`training ${run.id}`, memoryBytes, context);

  context.report({ kind: 'progress', label: 'Loading the model' });
  using model = new Model(device, weights, plan);
  const { totalSteps } = batches;
  const checksLeft = Math.ceil((totalSteps - start.step) / validationInterval(recipe, totalSteps));
  const work = { batches, validation, stepsDone: start.step, validationsLeft: checksLeft + Number(!restored) };
  context.report({ kind: 'progress', label: 'Timing a step' });
  const estimatedSeconds =
    (await estimateSeconds(model, adapter, plan, work, context.signal)) +
    checksLeft * ((await sampler?.sample(start.step, adapter, context)) ?? 0);
  const rows = { training: split.training.length, validation: split.validation.length };
  const heldOut = rows.validation + (run.record.heldOutRows ?? 0);
  const estimate = { memoryBytes, seconds: start.seconds + estimatedSeconds };
  await rewindMetrics(runFile(run, 'metrics'), start.step);
  await updateRun(run, { device: deviceName, plan, rows, totalSteps, estimate, best: start.best });
  context.report({
    kind: 'plan',
    message:
      `${counted(totalSteps - start.step, 'step')} on ${counted(rows.training, 'row')}${heldOut ? `, with ${heldOut} more held out,` : ''} ` +
      `will take about ${formatDuration(estimatedSeconds)} and ${formatBytes(memoryBytes)} on ${deviceName}.`,
  });

  using trainer = new Trainer(model, adapter, plan, restored?.state);
  const peakMemory = () => peakBytesOn(device);
  return await use({ run, trainer, batches, validation, sampler, start, estimatedSeconds, peakMemory });
}
