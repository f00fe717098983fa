import { isDeepStrictEqual } from 'node:util';
import { LlamaGrammarEvaluationState, TokenBias } from 'node-llama-cpp';
import type { GbnfJsonObjectSchema, LlamaContextSequence, Token } from 'node-llama-cpp';
import { commonPrefixLength } from '../../../native/numbers.ts';
import { CHECKPOINTS, usesFlashAttention, withSpare } from '../context/costs.ts';
import { readsAlike, type Route } from '../context/route.ts';
import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { createAtomically } from '../workspace/files.ts';
import type { Turn } from './chat-format.ts';
import { Engine, type Drawing, type Watching } from './engine.ts';
import { LoadedModel, NO_SHIFTING, type ModelFiles } from './loaded-model.ts';
import { countSampler } from './spent-samplers.ts';

export const SMALLEST_CONTEXT = 2048;

/** Added to logits: more than any two of them differ by. */
const DECISIVE_BIAS = 200;

/** A prompt's last tokens open the reply, and the next turn's prompt may word that otherwise. */
const REWORDED_ENDING = 16;

const CHECKPOINT_EVERY = 8192;

/** A model and its adapter in llama.cpp. */
export class LlamaEngine extends Engine {
  /** For many short prompts: flash attention reads them faster on the CPU too, and its rounding grows only with length. */
  favoursSpeed = false;
  #sequence: LlamaContextSequence | undefined;
  #strength = 1;
  /** How the sequence's tokens were split when `likeliest` read them. */
  #pieces: readonly (readonly number[])[] = [];
  /** The lengths that a hybrid model can go back to. The binding tells only the latest. */
  #checkpoints: number[] = [];

  private constructor(
    private readonly loaded: LoadedModel,
    route: Route | undefined,
  ) {
    super(loaded.vocabulary, route);
  }

  /** Waits for its share of the memory budget. */
  static async open(model: ModelFiles, compute: Compute, context?: JobContext, route?: Route): Promise<LlamaEngine> {
    return new LlamaEngine(await LoadedModel.open(model, compute, context, route), route);
  }

  adopt(route: Route | undefined): boolean {
    const isAlike = readsAlike(route, this.route);
    if (isAlike) this.route = route;
    return isAlike;
  }

  async setAdapterStrength(strength: number): Promise<void> {
    if (strength !== this.#strength) await this.#dropContext();
    this.#strength = strength;
  }

  /**
   * Which of these tokens is likeliest to follow the pieces of a prompt. Rounding depends on how a prompt is split, so
   * only whole pieces are kept from the call before, and the result never depends on that call.
   */
  async likeliest(pieces: readonly (readonly number[])[], tokens: readonly number[]): Promise<number> {
    const sequence = await this.#sequenceFor(pieces.flat().length + 1);
    const kept = pieces.findIndex(
      (piece, index) => index === pieces.length - 1 || !isDeepStrictEqual(piece, this.#pieces[index]),
    );
    const start = pieces.slice(0, kept).flat();
    await sequence.adaptStateToTokens(start as Token[], false);
    this.#pieces = [];
    // A new context holds nothing, and a recurrent model cannot go back.
    const isHeld = sequence.nextTokenIndex === start.length;
    if (!isHeld) await sequence.clearHistory();
    for (const piece of pieces.slice(isHeld ? kept : 0, -1))
      await sequence.evaluateWithoutGeneratingNewTokens(piece as Token[]);
    const tokenBias = TokenBias.for(this.vocabulary.model).set(tokens as Token[], { logit: DECISIVE_BIAS });
    for await (const token of sequence.evaluate(pieces.at(-1) as Token[], { temperature: 0, tokenBias })) {
      this.#pieces = pieces;
      if (tokens.includes(token)) return token;
      break;
    }
    throw new Error('The model gives no probabilities, so its weights are damaged; download it again.');
  }

  async logProbabilities({ prompt, reply }: Turn): Promise<number[]> {
    const { sequence, unread } = await this.#prepare(prompt, reply.length);
    const tokens = [...unread, ...(reply.slice(0, -1) as Token[])];
    const first = unread.length - 1;
    const results = await sequence.controlledEvaluate(
      tokens.map((token, index) => (index < first ? token : [token, { generateNext: { probabilities: true } }])),
    );
    return reply.map((token, index) =>
      Math.log(results[first + index]?.next.probabilities?.get(token as Token) || Number.MIN_VALUE),
    );
  }

  async restore(tokens: readonly number[], length: number, stateFile?: string): Promise<number> {
    const sequence = await this.#sequenceFor(length);
    if (stateFile) {
      // Loading alone would leave a hybrid model's checkpoints of the text before.
      await this.#rewind(sequence, []);
      // llama.cpp refuses a state that is cut short or of another shape, and the tokens are then read again.
      await sequence.loadStateFromFile(stateFile, { acceptRisk: true }).catch(() => sequence.clearHistory());
    }
    await this.#rewind(sequence, tokens);
    await this.#takeCheckpoint(sequence);
    return sequence.nextTokenIndex;
  }

  async readOn(tokens: readonly number[]): Promise<number> {
    const sequence = await this.#sequenceFor(tokens.length);
    const { nextTokenIndex: start, context } = sequence;
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + context.batchSize) as Token[]);
    const isDue = sequence.nextTokenIndex - (this.#checkpoints.at(-1) ?? 0) >= CHECKPOINT_EVERY;
    if (isDue || sequence.nextTokenIndex === tokens.length) await this.#takeCheckpoint(sequence);
    return sequence.nextTokenIndex;
  }

  save(stateFile: string): Promise<void> {
    return createAtomically(stateFile, async (partial) => {
      await this.#sequence?.saveStateToFile(partial);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.loaded[Symbol.asyncDispose]();
  }

  protected async *continuation(prompt: readonly number[], drawing: Drawing, watching: Watching) {
    const { count, grammar, schema, ...sampling } = drawing;
    const { model } = this.vocabulary;
    const { sequence, unread } = await this.#prepare(prompt, count, watching);
    const rules = await (grammar === undefined
      ? schema && model.llama.createGrammarForJsonSchema(schema as GbnfJsonObjectSchema)
      : model.llama.createGrammar({ grammar }));
    const grammarEvaluationState = rules && new LlamaGrammarEvaluationState({ model, grammar: rules });
    yield* sequence.evaluate(unread, { ...sampling, grammarEvaluationState, yieldEogToken: true });
  }

  async #dropContext(): Promise<void> {
    await this.#sequence?.context.dispose();
    this.#sequence = undefined;
  }

  /** A context that grows with need, since a model's whole window can take more memory than its weights. */
  async #sequenceFor(length: number): Promise<LlamaContextSequence> {
    // Every evaluation asks for its sequence first.
    countSampler(this.vocabulary.model);
    if (this.#sequence && this.#sequence.contextSize > length) return this.#sequence;
    await this.#dropContext();
    const [contextSize, kvType] = [Math.max(SMALLEST_CONTEXT, withSpare(length)), this.route?.kvType ?? 'f16'];
    const flash =
      usesFlashAttention(kvType, this.loaded.onGpu) || (this.favoursSpeed && contextSize === SMALLEST_CONTEXT);
    const context = await this.loaded.createContext({ contextSize, flash, kvType, strength: this.#strength });
    return (this.#sequence = context.getSequence({
      contextShift: NO_SHIFTING,
      checkpoints: { max: CHECKPOINTS, interval: false },
    }));
  }

  /** Leaves no more than the sequence shares with these tokens. A hybrid model can go back only to a checkpoint. */
  async #rewind(sequence: LlamaContextSequence, tokens: readonly number[]): Promise<void> {
    this.#pieces = [];
    const shared = commonPrefixLength<number>(tokens, sequence.contextTokens);
    this.#checkpoints = this.#checkpoints.filter((length) => length <= shared);
    const isStuck =
      sequence.needsCheckpoints && shared < Math.min(sequence.nextTokenIndex, sequence.stateCellsStartIndex + 1);
    const kept = isStuck ? (this.#checkpoints.at(-1) ?? 0) : shared;
    await sequence.adaptStateToTokens(tokens.slice(0, kept) as Token[], false);
  }

  async #takeCheckpoint(sequence: LlamaContextSequence): Promise<void> {
    await sequence.takeCheckpoint();
    this.#checkpoints = [...new Set([...this.#checkpoints, sequence.nextTokenIndex])].slice(-CHECKPOINTS);
  }

  /** The sequence, holding all of the prompt but its last batch, and that batch. */
  async #prepare(prompt: readonly number[], newTokens: number, { signal, onRead }: Watching = {}) {
    const sequence = await this.#sequenceFor(prompt.length + newTokens);
    await this.#rewind(sequence, prompt.slice(0, -1));
    const [beginning, lastBatch] = sequence.needsCheckpoints
      ? [prompt.slice(0, -REWORDED_ENDING), REWORDED_ENDING]
      : [prompt, sequence.context.batchSize];
    while (prompt.length - sequence.nextTokenIndex > lastBatch) {
      signal?.throwIfAborted();
      const held = await this.readOn(beginning);
      onRead?.(held, prompt.length);
    }
    return { sequence, unread: prompt.slice(sequence.nextTokenIndex) as Token[] };
  }
}
