import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { sum } from '../../../native/numbers.ts';
import type { Habits } from '../chat/habits.ts';
import { LoadedModel, type ModelFiles } from '../chat/loaded-model.ts';
import { writeReply } from '../chat/write-reply.ts';
import { usesFlashAttention } from '../context/costs.ts';
import type { Traits } from '../context/traits.ts';
import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { bytesOfOtherJobs, memoryUse } from '../jobs/memory-budget.ts';
import { AnswerReader } from './answer-reader.ts';
import { Rounds } from './batch/rounds.ts';
import { Seat, type Batch } from './batch/seat.ts';
import type { Room } from './batch/shape.ts';
import { Slots } from './batch/slots.ts';
import { FREE_FORM, type Completion, type Piece, type Usage } from './completion.ts';
import { chatPrompt, expectBiasPossible, plainPrompts, type Prompt } from './prompts.ts';
import { tooLong } from './refusal.ts';

export interface Serving {
  readonly model: ModelFiles & { readonly habits: Habits };
  readonly traits: Traits;
  /** The most tokens of a prompt and its reply. */
  readonly window: number;
  readonly parallel: number;
  readonly compute: Compute;
}

/** A model in llama.cpp that writes many replies at once. */
export class ServedModel implements AsyncDisposable {
  private constructor(
    private readonly loaded: LoadedModel,
    private readonly batch: Batch,
  ) {}

  static async open({ model, traits, window, parallel, compute }: Serving, job: JobContext): Promise<ServedModel> {
    const loaded = await LoadedModel.open(model, compute, job);
    const measureRoom = async (): Promise<Room> => {
      const bytes = (await memoryUse()).budgetBytes - (await bytesOfOtherJobs());
      return { traits, parallel, bytes };
    };
    const flash = usesFlashAttention('f16', loaded.onGpu);
    const slots = new Slots(await measureRoom(), measureRoom, ({ sequences, length }) =>
      loaded.createContext({ sequences, contextSize: length, flash, kvType: 'f16', strength: 1 }),
    );
    return new ServedModel(loaded, { vocabulary: loaded.vocabulary, window, slots, rounds: new Rounds() });
  }

  async complete(completion: Completion, habits: Habits, job: JobContext): Promise<Usage> {
    const [{ vocabulary, window }, { input, choices }] = [this.batch, completion];
    const isPlain = 'prompts' in input;
    const prompts = isPlain ? plainPrompts(vocabulary, input) : [chatPrompt(vocabulary, habits, input)];
    const longest = Math.max(...prompts.map(({ tokens }) => tokens.length));
    if (longest >= window) throw tooLong(isPlain ? 'prompt' : 'messages', `${longest} tokens`, window);
    expectBiasPossible(vocabulary, completion.draw);

    // One choice that fails ends the others, and all must have left the batch before the model may be unloaded.
    const failure = new AbortController();
    const stop = (): void => failure.abort(job.signal.reason);
    job.signal.throwIfAborted();
    job.signal.addEventListener('abort', stop);
    setMaxListeners(0, failure.signal);
    const writing = prompts
      .flatMap((prompt) => Array.from({ length: choices }, () => prompt))
      .map((prompt, choice) =>
        this.#write(prompt, choice, completion, { ...job, signal: failure.signal }).catch((error: unknown) => {
          failure.abort(error);
          throw error;
        }),
      );
    await Promise.allSettled(writing);
    job.signal.removeEventListener('abort', stop);
    failure.signal.throwIfAborted();
    const written = await Promise.all(writing);
    const firsts = written.filter((_, choice) => choice % choices === 0);
    return {
      promptTokens: sum(prompts.map(({ tokens }) => tokens.length)),
      cachedTokens: sum(firsts.map(({ cachedTokens }) => cachedTokens)),
      newTokens: sum(written.map(({ newTokens }) => newTokens)),
      reasoningTokens: sum(written.map(({ reasoningTokens }) => reasoningTokens)),
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.loaded[Symbol.asyncDispose]();
  }

  async #write(prompt: Prompt, choice: number, completion: Completion, { signal, report }: JobContext) {
    const { input, stops, draw, maxTokens = Infinity } = completion;
    const chat = 'conversation' in input ? input : undefined;
    const emit = (piece: Piece): void => report({ kind: 'piece', choice, piece });
    const reader = new AnswerReader(chat?.form ?? FREE_FORM, stops, emit);
    using seat = new Seat(this.batch, draw, choice);
    let reasoningTokens = 0;
    if (prompt.echo) emit({ part: 'content', text: prompt.echo });
    // These ask for variety, which greedy decoding would ignore. Many clients send the idle values unasked.
    const samples = completion.choices > 1 || (draw.topP ?? 1) < 1 || Boolean(draw.topK) || Boolean(draw.minP);
    const { cutOff, tokens } = await writeReply(seat, prompt.tokens, prompt.thinks, {
      signal,
      steering: reader,
      verbatim: !chat,
      maxNewTokens: maxTokens,
      thinkingBudget: chat?.thinking?.budget,
      temperature: draw.temperature ?? (samples && !prompt.thinks ? 1 : undefined),
      seed: draw.seed ?? randomInt(2 ** 31),
      onText(part, text) {
        if (part === 'answer') return reader.addAnswer(text);
        reader.addReasoning(text);
        reasoningTokens = seat.drawn.length;
      },
    });
    reader.finish(cutOff);
    return {
      cachedTokens: seat.cachedTokens ?? 0,
      newTokens: tokens,
      reasoningTokens: Math.min(tokens, reasoningTokens),
    };
  }
}
