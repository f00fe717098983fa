// The entry point of a thread that helps with a merge.
import { parentPort, workerData } from 'node:worker_threads';
import { bindGgml } from '../../../native/ggml/binding.ts';
import { openOneCore } from '../../../native/ggml/device.ts';
import { describeFailure } from '../errors.ts';
import { workThrough, type WorkQueue } from './work-queue.ts';

const queue = workerData as WorkQueue;
try {
  using device = openOneCore(bindGgml(queue.libraries));
  await workThrough(queue, device);
  parentPort?.postMessage(undefined);
} catch (error) {
  parentPort?.postMessage(describeFailure(error));
}
