import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { sum } from '../../../native/numbers.ts';
import { circumstancesHere } from '../context/planner.ts';
import { WindowOptions } from '../context/route.ts';
import { chooseCompute, DeviceChoice, type Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { JobQueue } from '../jobs/queue.ts';
import { resolveSpeaker } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Habits, mergeHabits } from './habits.ts';
import { Sampling, streamingTo, type Reply } from './language-model.ts';
import { Message } from './messages.ts';
import { ServerModel } from './server-model.ts';

/** Scales the adapter: 0 is the base alone. */
export const Strength = z.number().min(0).max(2).default(1);

/** For two models side by side. */
const KEPT_MODELS = 2;

export const ChatRequest = z.strictObject({
  model: z.string().min(1),
  messages: z.array(Message).min(1),
  strength: Strength,
  device: DeviceChoice.default('auto'),
  ...WindowOptions.shape,
  ...Habits.shape,
  ...Sampling.shape,
});

/** Answers one message at a time, and keeps the latest models loaded until another job wants their memory. */
export class ChatService {
  /** The one used longest ago first. */
  readonly #workers = new Map<string, JobWorker>();
  /** Where a worker computes, once its device has had the self-test. */
  readonly #tested = new WeakMap<JobWorker, Compute>();
  readonly #queue = new JobQueue();

  constructor(private readonly workspace: Workspace) {}

  reply(request: z.infer<typeof ChatRequest>, context: JobContext): Promise<Reply> {
    return this.#queue.run(async () => {
      const [{ workspace }, { messages, strength, device }] = [this, request];
      const speaker = await resolveSpeaker(workspace, request.model, context);
      const sampling = { seed: randomInt(2 ** 31), ...Sampling.parse(request) };
      const habits = mergeHabits(speaker.habits, request);
      if ('url' in speaker)
        return new ServerModel(speaker, habits).reply({ messages }, { ...sampling, ...streamingTo(context) });
      // The base alone has its own positions.
      const model = strength === 0 ? { ...speaker, rope: undefined } : speaker;
      const worker = await this.#workerFor(JSON.stringify([model.file, model.adapterFile, model.rope, device]));
      const [circumstances, window] = [await circumstancesHere(workspace, model, device), WindowOptions.parse(request)];
      // Only our own engine needs the self-test. No token is shorter than a byte.
      const bytes = sum([habits.system, ...messages].map((part) => Buffer.byteLength(JSON.stringify(part ?? ''))));
      const mayBeNative =
        window.sparse === true || window.extend === 'dca' || bytes > circumstances.traits.trainedLength / 2;
      if (mayBeNative && !this.#tested.has(worker))
        this.#tested.set(worker, await chooseCompute(workspace, worker, device, context));
      const compute = this.#tested.get(worker) ?? { useGpu: device === 'auto' };
      const conversation = { habits, messages, sampling, strength };
      return worker.run('reply', { workspace, model, compute, circumstances, window, ...conversation }, context);
    }, context.signal);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.close()));
  }

  async #workerFor(key: string): Promise<JobWorker> {
    const worker = this.#workers.get(key) ?? new JobWorker();
    this.#workers.delete(key);
    this.#workers.set(key, worker);
    for (const [oldKey, old] of [...this.#workers].slice(0, -KEPT_MODELS)) {
      this.#workers.delete(oldKey);
      await old.close();
    }
    return worker;
  }
}
