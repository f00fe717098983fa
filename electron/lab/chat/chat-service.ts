import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { DeviceChoice } from '../devices/compute.ts';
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
  ...Habits.shape,
  ...Sampling.shape,
});

/** Answers one message at a time, and keeps the latest models loaded until another job wants their memory. */
export class ChatService {
  /** The one used longest ago first. */
  readonly #workers = new Map<string, JobWorker>();
  readonly #queue = new JobQueue();

  constructor(private readonly workspace: Workspace) {}

  reply(request: z.infer<typeof ChatRequest>, context: JobContext): Promise<Reply> {
    return this.#queue.run(async () => {
      const model = await resolveSpeaker(this.workspace, request.model, context);
      const sampling = { seed: randomInt(2 ** 31), ...Sampling.parse(request) };
      const [habits, compute] = [mergeHabits(model.habits, request), { useGpu: request.device === 'auto' }];
      const { messages, strength } = request;
      if ('url' in model)
        return new ServerModel(model, habits).reply({ messages }, { ...sampling, ...streamingTo(context) });
      const worker = await this.#workerFor(JSON.stringify([model.file, model.adapterFile, request.device]));
      return worker.run('reply', { model, compute, habits, messages, sampling, strength }, context);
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
