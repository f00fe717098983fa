import { isDeepStrictEqual } from 'node:util';
import { LlamaGrammarEvaluationState, TokenBias, type LlamaContextSequence, type Token } from 'node-llama-cpp';
import { listDevices } from '../../../native/ggml/device.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { commonPrefixLength } from '../../../native/numbers.ts';
import { CHECKPOINTS, llamaBatch, usesFlashAttention, windowBytes, withSpare } from '../context/costs.ts';
import { asOverrides, positionSettings } from '../context/positions.ts';
import { readsAlike, type Route } from '../context/route.ts';
import { traitsOf } from '../context/traits.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { claimMemory, type MemoryClaim } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { createAtomically } from '../workspace/files.ts';
import type { Turn } from './chat-format.ts';
import { engineBytes, WORKING_BYTES } from './engine-bytes.ts';
import { Engine, type Drawing, type Watching } from './engine.ts';
import { Vocabulary } from './vocabulary.ts';

export const SMALLEST_CONTEXT = 2048;

/** Added to logits: more than any two of them differ by. */
const DECISIVE_BIAS = 200;

/** A prompt's last tokens open the reply, and the next turn's prompt may word that otherwise. */
const REWORDED_ENDING = 16;

const CHECKPOINT_EVERY = 8192;

const CACHE_TYPES = { f16: 'F16', q8_0: 'Q8_0', q4_0: 'Q4_0' } as const;

/** A model and its adapter in llama.cpp. */
export class LlamaEngine extends Engine {
  #sequence: LlamaContextSequence | undefined;
  #strength = 1;
  /** How the sequence's tokens were split when `likeliest` read them. */
  #pieces: readonly (readonly number[])[] = [];
  /** The lengths that a hybrid model can go back to. The binding tells only the latest. */
  #checkpoints: number[] = [];

  private constructor(
    vocabulary: Vocabulary,
    route: Route | undefined,
    private readonly adapterFile: string | undefined,
    private readonly onGpu: boolean,
    private readonly threads: number,
    private readonly memory: MemoryClaim,
  ) {
    super(vocabulary, route);
  }

  /** Waits for its share of the memory budget. */
  static async open(
    { name, file, adapterFile, rope }: Pick<ResolvedModel, 'name' | 'file' | 'adapterFile' | 'rope'>,
    compute: Compute,
    context?: JobContext,
    route?: Route,
  ): Promise<LlamaEngine> {
    const runtime = await openRuntime(compute);
    const onGpu = compute.useGpu && listDevices(runtime).length > 1;
    const weights = (rope ?? route) && (await readGguf(file));
    const bytes = weights && route ? windowBytes(traitsOf(weights), route, onGpu) : await engineBytes(file);
    const memory = await claimMemory(name, bytes, context);
    const metadataOverrides = weights && asOverrides(positionSettings(weights, rope, route));
    const kvType = CACHE_TYPES[route?.kvType ?? 'f16'];
    const fitted = route ? { fitContext: { contextSize: withSpare(route.capacity) } } : 'auto';
    const model = await runtime.llama
      .loadModel({
        modelPath: file,
        gpuLayers: onGpu ? fitted : 0,
        metadataOverrides,
        /* eslint-disable @typescript-eslint/no-deprecated -- the only way to a quantised cache, marked so as a warning */
        experimentalDefaultContextKvCacheKeyType: kvType,
        experimentalDefaultContextKvCacheValueType: kvType,
        /* eslint-enable @typescript-eslint/no-deprecated */
      })
      .catch(async (error: unknown) => {
        await memory[Symbol.asyncDispose]();
        throw new Error(
          `llama.cpp cannot load ${file} (${describeFailure(error)}); download it again or choose another model.`,
        );
      });
    return new LlamaEngine(new Vocabulary(model), route, adapterFile, onGpu, runtime.threads, memory);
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

  async [Symbol.asyncDispose](): Promise<void> {
    await this.vocabulary.model.dispose();
    await this.memory[Symbol.asyncDispose]();
  }

  protected async *continuation(prompt: readonly number[], drawing: Drawing, watching: Watching) {
    const { count, grammar, ...sampling } = drawing;
    const { model } = this.vocabulary;
    const { sequence, unread } = await this.#prepare(prompt, count, watching);
    const grammarEvaluationState =
      grammar === undefined
        ? undefined
        : new LlamaGrammarEvaluationState({ model, grammar: await model.llama.createGrammar({ grammar }) });
    yield* sequence.evaluate(unread, { ...sampling, grammarEvaluationState, yieldEogToken: true });
  }

  async #dropContext(): Promise<void> {
    await this.#sequence?.context.dispose();
    this.#sequence = undefined;
  }

  /** A context that grows with need, since a model's whole window can take more memory than its weights. */
  async #sequenceFor(length: number): Promise<LlamaContextSequence> {
    if (this.#sequence && this.#sequence.contextSize > length) return this.#sequence;
    await this.#dropContext();
    const {
      vocabulary: { model },
      adapterFile: filePath,
    } = this;
    const [contextSize, kvType] = [Math.max(SMALLEST_CONTEXT, withSpare(length)), this.route?.kvType ?? 'f16'];
    const flash = usesFlashAttention(kvType, this.onGpu);
    const heads = Math.max(1, ...[model.fileInfo.architectureMetadata.attention?.head_count ?? []].flat());
    const context = await model.createContext({
      contextSize,
      batchSize: llamaBatch(heads, flash, contextSize),
      threads: this.threads,
      flashAttention: flash && (kvType !== 'f16' || 'auto'),
      lora: filePath && this.#strength !== 0 ? { adapters: [{ filePath, scale: this.#strength }] } : undefined,
      failedCreationRemedy: false,
    });
    await this.memory.resize(model.size + Math.max(WORKING_BYTES, context.memoryUsage.ram + context.memoryUsage.vram));
    const strategy = (): never => {
      throw new Error('The conversation no longer fits in the context; start a new one.');
    };
    return (this.#sequence = context.getSequence({
      contextShift: { strategy },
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
