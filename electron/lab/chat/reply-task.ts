import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Habits } from './habits.ts';
import type { Reply, Sampling } from './language-model.ts';
import { LlamaEngine } from './llama-engine.ts';
import type { Message } from './messages.ts';

interface ReplyInput {
  readonly model: ResolvedModel;
  readonly compute: Compute;
  readonly habits: Habits;
  readonly messages: Message[];
  readonly sampling: Sampling;
}

/** Stays loaded for the conversation's next turn. The service starts a new worker for another model. */
let engine: LlamaEngine | undefined;

export async function reply(
  { model, compute, habits, messages, sampling }: ReplyInput,
  context: JobContext,
): Promise<Reply> {
  engine ??= await LlamaEngine.open(model, compute);
  return engine
    .speaking(habits)
    .reply(
      { messages },
      { ...sampling, signal: context.signal, onText: (part, text) => context.report({ kind: 'text', part, text }) },
    );
}
