import { createHash } from 'node:crypto';
import { LlamaGrammarEvaluationState, TokenBias, type Token } from 'node-llama-cpp';
import { commonPrefixLength } from '../../../../native/numbers.ts';
import { countSampler } from '../../chat/spent-samplers.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import type { Drawing, TokenSource, Watching } from '../../chat/write-reply.ts';
import type { Draw } from '../completion.ts';
import { Refusal } from '../refusal.ts';
import type { Rounds } from './rounds.ts';
import type { Slot, Slots } from './slots.ts';

/** Room is taken for this many new tokens at a time, since most replies end long before their limit. */
const STRETCH = 512;
/** Of a prompt, in one round: the others get a token in between. */
const READ_AT_ONCE = 256;

/** What the replies of one model share. */
export interface Batch {
  readonly vocabulary: Vocabulary;
  readonly window: number;
  readonly slots: Slots;
  readonly rounds: Rounds;
}

let lastTicket = 0;

/** llama.cpp's seeds have 32 bits, and each stretch of each choice needs its own. */
const seedFrom = (...parts: number[]): number =>
  createHash('sha256').update(parts.join()).digest().readUInt32LE() >>> 1;

/** One reply's place in the batch. It can lose its slot between any two tokens, and then reads its text again. */
export class Seat implements TokenSource, Disposable {
  readonly vocabulary: Vocabulary;
  readonly window: number;
  /** Of the prompt, those that a slot held already. */
  cachedTokens: number | undefined;
  /** The tokens that it has given. */
  readonly drawn: Token[] = [];
  readonly #ticket = ++lastTicket;
  #slot: Slot | undefined;

  constructor(
    private readonly batch: Batch,
    private readonly draw: Draw,
    private readonly choice: number,
  ) {
    ({ vocabulary: this.vocabulary, window: this.window } = batch);
  }

  async *continuation(prompt: readonly number[], drawing: Drawing, { signal }: Watching): AsyncGenerator<number> {
    const { slots, rounds } = this.batch;
    const [text, end] = [[...prompt] as Token[], prompt.length + drawing.count];
    const sampling = await this.#sampling(drawing);
    while (text.length < end) {
      const length = Math.min(end, text.length + STRETCH);
      const slot = await this.#slotFor(text, length, signal);
      if (!(await this.#read(slot, text, length, signal))) continue;
      const seed = seedFrom(drawing.seed ?? Math.random(), this.choice, text.length);
      countSampler(this.vocabulary.model);
      const tokens = slot.sequence.evaluate(text.slice(slot.sequence.nextTokenIndex), { ...sampling, seed });
      try {
        do {
          const { value: token } = await rounds.step(slot.place, () => tokens.next());
          if (token === undefined) throw new Error('The model gave no token; try again.');
          text.push(token);
          this.drawn.push(token);
          yield token;
        } while (text.length < length && slots.mayKeep(length));
      } finally {
        await tokens.return();
      }
    }
  }

  [Symbol.dispose](): void {
    if (this.#slot) this.batch.slots.giveBack(this.#slot);
    this.#slot = undefined;
  }

  async #slotFor(tokens: readonly number[], length: number, signal: AbortSignal | undefined): Promise<Slot> {
    const [{ slots }, held] = [this.batch, this.#slot];
    if (held && slots.mayKeep(length)) return held;
    this.#slot = undefined;
    return (this.#slot = await slots.take({ ticket: this.#ticket, tokens, length }, signal, held));
  }

  /** Brings the slot to within one round of the text's end. False if it was recalled on the way. */
  async #read({ place, sequence }: Slot, text: readonly Token[], length: number, signal: AbortSignal | undefined) {
    const { slots, rounds } = this.batch;
    const shared = commonPrefixLength(text.slice(0, -1), sequence.contextTokens);
    // A hybrid model's state can only go on, or start afresh.
    const kept = sequence.needsCheckpoints && shared < sequence.nextTokenIndex ? 0 : shared;
    await sequence.adaptStateToTokens(text.slice(0, kept), false);
    this.cachedTokens ??= kept;
    for (let start = sequence.nextTokenIndex; text.length - start > READ_AT_ONCE; start += READ_AT_ONCE) {
      signal?.throwIfAborted();
      if (!slots.mayKeep(length)) return false;
      const part = text.slice(start, start + READ_AT_ONCE);
      countSampler(this.vocabulary.model);
      await rounds.step(place, () => sequence.evaluateWithoutGeneratingNewTokens(part));
    }
    return true;
  }

  async #sampling({ temperature, topP, topK, grammar }: Drawing) {
    const [{ model }, { draw, drawn }] = [this.vocabulary, this];
    const { presencePenalty = 0, frequencyPenalty = 0, repeatPenalty: penalty = 1 } = draw;
    const tokenBias = TokenBias.for(model);
    for (const [token, logit] of draw.bias ?? []) tokenBias.set(token as Token, { logit });
    const rules =
      grammar === undefined
        ? undefined
        : await model.llama.createGrammar({ grammar }).catch(() => {
            const fault = 'A schema refers to itself before it says anything, or repeats what may be empty';
            throw new Refusal(null, `${fault}, which cannot be enforced; simplify it.`);
          });
    const isPenalised = presencePenalty !== 0 || frequencyPenalty !== 0 || penalty !== 1;
    return {
      ...{ temperature, topP: draw.topP ?? topP, topK: draw.topK ?? topK, minP: draw.minP, tokenBias },
      repeatPenalty: isPenalised
        ? { punishTokens: () => drawn, penalty, presencePenalty, frequencyPenalty }
        : undefined,
      grammarEvaluationState: rules && new LlamaGrammarEvaluationState({ model, grammar: rules }),
      yieldEogToken: true,
    };
  }
}
