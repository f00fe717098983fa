// The tensors that threads share out among themselves, through counters in shared memory.
import { setImmediate } from 'node:timers/promises';
import type { LibraryPaths } from '../../../native/ggml/binding.ts';
import type { Device } from '../../../native/ggml/device.ts';
import { mergeTensor, type TensorJob } from './merge-tensor.ts';

export const COUNTERS = { taken: 0, written: 1, equalWeights: 2 };

export interface WorkQueue {
  readonly libraries: LibraryPaths;
  readonly jobs: readonly TensorJob[];
  readonly counters: BigInt64Array;
}

/** Gives the count before. */
export const count = ({ counters }: WorkQueue, counter: keyof typeof COUNTERS, more = 0): number =>
  Number(Atomics.add(counters, COUNTERS[counter], BigInt(more)));

export async function workThrough(queue: WorkQueue, device: Device, onProgress?: () => void): Promise<void> {
  for (let job; (job = queue.jobs[count(queue, 'taken', 1)]);) {
    const equalWeights = mergeTensor(device, job, (bytes) => {
      count(queue, 'written', bytes);
      onProgress?.();
    });
    count(queue, 'equalWeights', Number(equalWeights));
    // Lets a request to stop come in.
    await setImmediate();
  }
}
