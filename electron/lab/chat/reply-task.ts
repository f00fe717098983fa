import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { isMemoryWanted } from '../jobs/memory-budget.ts';
import { JobQueue } from '../jobs/queue.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Habits } from './habits.ts';
import { streamingTo, type Reply, type Sampling } from './language-model.ts';
import { LlamaEngine } from './llama-engine.ts';
import type { Message } from './messages.ts';

interface ReplyInput {
  readonly model: ResolvedModel;
  readonly compute: Compute;
  readonly habits: Habits;
  readonly messages: Message[];
  readonly sampling: Sampling;
  readonly strength: number;
}

const IDLE = { lookEvery: 400, unloadAfter: 600_000 };

/** Stays loaded for the conversation's next turn. The service starts a new worker for another model. */
let engine: LlamaEngine | undefined;
let lastUsed = 0;
const turns = new JobQueue();

async function unloadIfUnneeded(): Promise<void> {
  if (!engine || (performance.now() - lastUsed < IDLE.unloadAfter && !(await isMemoryWanted()))) return;
  await engine[Symbol.asyncDispose]();
  engine = undefined;
}

setInterval(() => {
  if (turns.size === 0) void turns.run(unloadIfUnneeded, new AbortController().signal);
}, IDLE.lookEvery).unref();

export function reply(input: ReplyInput, context: JobContext): Promise<Reply> {
  const { model, compute, habits, messages, sampling, strength } = input;
  return turns.run(async () => {
    engine ??= await LlamaEngine.open(model, compute, context);
    await engine.setAdapterStrength(strength);
    return engine
      .speaking(habits)
      .reply({ messages }, { ...sampling, ...streamingTo(context) })
      .finally(() => (lastUsed = performance.now()));
  }, context.signal);
}
