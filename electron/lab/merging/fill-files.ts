// Fills files that are already laid out, on all cores.
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { openOneCore } from '../../../native/ggml/device.ts';
import type { Runtime } from '../../../native/ggml/runtime.ts';
import type { FileLayout } from '../../../native/ggml/tensor-source.ts';
import { byteSize, elementCount } from '../../../native/ggml/tensor-types.ts';
import { sum } from '../../../native/numbers.ts';
import { installedFile } from '../installation.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import { counted } from '../wording.ts';
import type { TensorJob } from './merge-tensor.ts';
import { count, COUNTERS, workThrough, type WorkQueue } from './work-queue.ts';

/** A thread takes as long to start as this many values take to merge. */
const VALUES_PER_THREAD = 2 ** 22;
const BYTES_PER_THREAD = 200e6;

export async function beginFile(file: string, { header, bytes }: FileLayout): Promise<void> {
  const handle = await open(file, 'w');
  try {
    await handle.writeFile(header);
    await handle.truncate(bytes);
  } finally {
    await handle.close();
  }
}

async function help(queue: WorkQueue): Promise<void> {
  const thread = new Worker(installedFile('dist', 'electron', 'lab', 'merging', 'thread.js'), { workerData: queue });
  const [failure] = (await once(thread, 'message')) as [string | undefined];
  if (failure !== undefined) throw new Error(failure);
}

export async function fillFiles(runtime: Runtime, tensors: readonly TensorJob[], context: JobContext): Promise<void> {
  const sizeOf = ({ shape }: TensorJob): number => elementCount(shape);
  const threads = Math.min(runtime.threads, Math.ceil(sum(tensors.map(sizeOf)) / VALUES_PER_THREAD));
  await using _memory = await claimMemory('a merge', threads * BYTES_PER_THREAD, context);
  const counters = new BigInt64Array(new SharedArrayBuffer(8 * Object.keys(COUNTERS).length));
  // The largest first, so that no thread is left alone with one at the end.
  const jobs = tensors.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const queue = { libraries: runtime.libraries, jobs, counters };
  const progress = progressReporter(
    context,
    'Merging',
    sum(jobs.map(({ to, shape }) => byteSize(to.type, shape))),
    'bytes',
  );
  const failures: unknown[] = [];
  const stopAll = (error: unknown): void => {
    failures.push(error);
    count(queue, 'taken', jobs.length);
  };
  const helpers = Array.from({ length: threads - 1 }, () => help(queue).catch(stopAll));
  using device = openOneCore(runtime.ggml);
  await workThrough(queue, device, () => {
    context.signal.throwIfAborted();
    progress(count(queue, 'written'));
  }).catch(stopAll);
  await Promise.all(helpers);
  if (failures.length > 0) throw failures[0];
  const faint = count(queue, 'equalWeights');
  if (faint === 0) return;
  const message = `SCE gave the models equal weights in ${counted(faint, 'tensor')}, where their changes are below its fixed threshold, as after short LoRA runs; to weigh them yourself, use ties.`;
  context.report({ kind: 'notice', message });
}
