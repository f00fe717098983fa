import type { Device } from '../../../native/ggml/device.ts';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { readConfig } from '../../../native/model/config.ts';
import { Model } from '../../../native/model/model.ts';
import { buildTree, packSequences, type Sequence } from '../../../native/model/token-tree.ts';
import { at, sum } from '../../../native/numbers.ts';
import type { ExecutionPlan } from '../../../native/train/plan.ts';
import { measureSpeed } from '../../../native/train/speed.ts';
import { NonFiniteError, Trainer } from '../../../native/train/trainer.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder, type Item } from '../datasets/encode.ts';
import { Example } from '../datasets/example.ts';
import { ProblemList } from '../datasets/read-examples.ts';
import { readLines } from '../datasets/text-stream.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { hostMemory } from '../devices/host-memory.ts';
import { FinalError, isAbort } from '../errors.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { counted, formatBytes, formatDuration, listed } from '../wording.ts';
import { expectFreeDisk, removePartials, statOf } from '../workspace/files.ts';
import { joinLock } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Batches, sequencesOf, splitItems } from './curriculum.ts';
import { fitRun, type Room } from './fit.ts';
import { readMetrics, rewindMetrics } from './metrics.ts';
import { baseFileOf, openRun, runFile, updateRun, type Run } from './run-store.ts';
import { restoreLatest } from './snapshot.ts';
import { train, validationInterval } from './training-loop.ts';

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
  for await (const { text } of readLines(runFile(run, 'rows'), Infinity)) {
    context.signal.throwIfAborted();
    for (const item of encoder.encode(Example.parse(JSON.parse(text)), problems)) items.push(item);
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

function roomOn({ info }: Device, memoryLimit: number | undefined): Room {
  return {
    residentBytes: process.memoryUsage.rss(),
    freeHostBytes: hostMemory().freeBytes,
    freeDeviceBytes: info.backend === 'cpu' ? Infinity : info.freeBytes,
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
  const treesOf = (batch: readonly Sequence[]) =>
    packSequences(batch, plan.treeTokens).map(({ members }) => buildTree(members.map((member) => at(batch, member))));
  const sampled = work.batches.sample(SAMPLED_BATCHES.forTime, work.stepsDone);
  if (sampled.length === 0) return 0;
  const trees = sampled.flatMap(treesOf);
  const speed = await measureSpeed(model, adapter, plan, trees, signal);
  const perStep = speed.update + sum(trees.map((tree) => speed.training(tree))) / sampled.length;
  const perValidation = sum(treesOf(work.validation).map((tree) => speed.scoring(tree)));
  return perStep * (work.batches.totalSteps - work.stepsDone) + perValidation * work.validationsLeft;
}

async function prepareAndTrain(workspace: Workspace, run: Run, compute: Compute, context: JobContext) {
  const { recipe } = run.record;
  const notify = (message: string): void => context.report({ kind: 'notice', message });
  const weights = await readGguf(await baseFileOf(workspace, run));
  const split = splitItems(await encodeRows(run, weights.label, compute, context), recipe);
  const [batches, validation] = [new Batches(split.training, recipe), sequencesOf(split.validation)];
  if (recipe.validation && validation.length === 0)
    notify('There are too few different rows to hold any out for validation.');

  using device = await openDevice(compute);
  const room = roomOn(device, recipe.memoryLimit);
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
  const samples = [...batches.sample(SAMPLED_BATCHES.forMemory), [longest], validation];
  const { plan, memoryBytes } = fitRun(
    workload,
    samples,
    room,
    run.record.device === deviceName ? run.record.plan : undefined,
  );

  context.report({ kind: 'progress', label: 'Loading the model' });
  using model = new Model(device, weights, plan);
  const { totalSteps } = batches;
  const validationsLeft =
    Math.ceil((totalSteps - start.step) / validationInterval(recipe, totalSteps)) + Number(!restored);
  const work = { batches, validation, stepsDone: start.step, validationsLeft };
  const estimatedSeconds = await estimateSeconds(model, adapter, plan, work, context.signal);
  const rows = { training: split.training.length, validation: split.validation.length };
  const estimate = { memoryBytes, seconds: start.seconds + estimatedSeconds };
  await rewindMetrics(runFile(run, 'metrics'), start.step);
  await updateRun(run, { device: deviceName, plan, rows, totalSteps, estimate, best: start.best });
  context.report({
    kind: 'plan',
    message:
      `${counted(totalSteps - start.step, 'step')} on ${counted(rows.training, 'row')}${rows.validation ? `, with ${rows.validation} more held out,` : ''} ` +
      `will take about ${formatDuration(estimatedSeconds)} and ${formatBytes(memoryBytes)} on ${deviceName}.`,
  });

  using trainer = new Trainer(model, adapter, plan, restored?.state);
  const peakMemory = () => peakBytesOn(device);
  return await train({ run, trainer, batches, validation, start, estimatedSeconds, peakMemory }, context);
}

async function explainNonFinite(run: Run): Promise<Error> {
  const last = (await readMetrics(runFile(run, 'metrics'))).at(-1);
  return new FinalError(
    last
      ? `The loss stopped being a number after step ${last.step}, so training has diverged; start again with a --lr below ${run.record.recipe.lr}.`
      : `The loss is not a number before any training, so the weights of ${run.record.parent ?? run.record.base.name} are damaged; download or convert them again.`,
  );
}

/** Trains a run that the service has created and locked, from its latest checkpoint if it has one. */
export async function trainRun(
  { workspace, id, compute }: { workspace: Workspace; id: string; compute: Compute },
  outer: JobContext,
) {
  const run = await openRun(workspace, id);
  const release = await joinLock(runFile(run, 'lock'));
  const context = collectingNotices(outer, (message) => {
    if (!run.record.notices.includes(message)) run.record.notices.push(message);
  });
  try {
    const status = await prepareAndTrain(workspace, run, compute, context).catch(async (error: unknown) => {
      if (isAbort(error)) return 'stopped' as const;
      throw error instanceof NonFiniteError ? await explainNonFinite(run) : error;
    });
    const { best, startingLoss, totalSteps } = run.record;
    const steps = (await readMetrics(runFile(run, 'metrics'))).at(-1)?.step ?? 0;
    if (status === 'completed' && best && startingLoss !== undefined && best.loss >= startingLoss) {
      context.report({
        kind: 'notice',
        message: 'The validation loss never fell below its start; try a lower --lr or more rows.',
      });
    }
    await updateRun(run, { status, stoppedEarly: status === 'completed' && steps !== totalSteps });
  } finally {
    await release();
  }
}
