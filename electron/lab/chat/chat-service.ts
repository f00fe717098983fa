import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { JobQueue } from '../jobs/queue.ts';
import { resolveModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Habits, mergeHabits } from './habits.ts';
import { Sampling, type Reply } from './language-model.ts';
import { Message } from './messages.ts';

export const ChatRequest = z.strictObject({
  model: z.string().min(1),
  messages: z.array(Message).min(1),
  device: DeviceChoice.default('auto'),
  ...Habits.shape,
  ...Sampling.shape,
});

/** Answers one message at a time, and keeps the last model loaded between them. */
export class ChatService {
  readonly #worker = new JobWorker();
  readonly #queue = new JobQueue();
  #loaded: string | undefined;

  constructor(private readonly workspace: Workspace) {}

  reply(request: z.infer<typeof ChatRequest>, context: JobContext): Promise<Reply> {
    return this.#queue.run(async () => {
      const model = await resolveModel(this.workspace, request.model, context);
      const wanted = JSON.stringify([model.file, model.adapterFile, request.device]);
      if (wanted !== this.#loaded) await this.#worker.close();
      this.#loaded = wanted;
      const sampling = { seed: randomInt(2 ** 31), ...Sampling.parse(request) };
      const [habits, compute] = [mergeHabits(model.habits, request), { useGpu: request.device === 'auto' }];
      return this.#worker.run('reply', { model, compute, habits, messages: request.messages, sampling }, context);
    }, context.signal);
  }

  close(): Promise<void> {
    return this.#worker.close();
  }
}
