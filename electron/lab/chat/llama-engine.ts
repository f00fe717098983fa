import { isDeepStrictEqual } from 'node:util';
import { TokenBias, type LlamaContextSequence, type Token } from 'node-llama-cpp';
import { listDevices } from '../../../native/ggml/device.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { commonPrefixLength } from '../../../native/numbers.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { claimMemory, type MemoryClaim } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { ChatFormat, type Turn } from './chat-format.ts';
import { engineBytes, WORKING_BYTES } from './engine-bytes.ts';
import type { Habits } from './habits.ts';
import {
  DEFAULT_NEW_TOKENS,
  THINKING_SAMPLING,
  type LanguageModel,
  type Reply,
  type ReplyOptions,
} from './language-model.ts';
import { THINK_CLOSE } from './messages.ts';
import { opensReasoning, ReplyText } from './reply-text.ts';
import { Vocabulary } from './vocabulary.ts';

export const SMALLEST_CONTEXT = 2048;

/** Added to logits: more than any two of them differ by. */
const DECISIVE_BIAS = 200;

/** A model and its adapter in llama.cpp. */
export class LlamaEngine implements AsyncDisposable {
  #sequence: LlamaContextSequence | undefined;
  #strength = 1;
  /** How the sequence's tokens were split when `likeliest` read them. */
  #pieces: readonly (readonly number[])[] = [];

  private constructor(
    readonly vocabulary: Vocabulary,
    private readonly adapterFile: string | undefined,
    private readonly onGpu: boolean,
    private readonly threads: number,
    private readonly memory: MemoryClaim,
  ) {}

  /** Waits for its share of the memory budget. */
  static async open(
    { name, file, adapterFile }: Pick<ResolvedModel, 'name' | 'file' | 'adapterFile'>,
    compute: Compute,
    context?: JobContext,
  ): Promise<LlamaEngine> {
    const runtime = await openRuntime(compute);
    const onGpu = compute.useGpu && listDevices(runtime).length > 1;
    const memory = await claimMemory(name, await engineBytes(file), context);
    const model = await runtime.llama
      .loadModel({ modelPath: file, gpuLayers: onGpu ? 'auto' : 0 })
      .catch(async (error: unknown) => {
        await memory[Symbol.asyncDispose]();
        throw new Error(
          `llama.cpp cannot load ${file} (${describeFailure(error)}); download it again or choose another model.`,
        );
      });
    return new LlamaEngine(new Vocabulary(model), adapterFile, onGpu, runtime.threads, memory);
  }

  /** 0 is the base, and 1 the adapter as it was trained. llama.cpp fixes it for each context. */
  async setAdapterStrength(strength: number): Promise<void> {
    if (strength !== this.#strength) await this.#dropContext();
    this.#strength = strength;
  }

  speaking(habits: Habits): LanguageModel {
    const format = new ChatFormat(this.vocabulary, habits);
    return {
      thinks: format.thinks,
      reply: (conversation, options) => this.#generate(format.prompt(conversation), format.thinks, options),
    };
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

  /** Of each token of the reply. */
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

  /** Makes a context of this length, with as many of the tokens as a saved state holds, and says how many that is. */
  async restore(tokens: readonly number[], length: number, stateFile?: string): Promise<number> {
    const sequence = await this.#sequenceFor(length, length + 1);
    this.#pieces = [];
    // llama.cpp refuses a state that is cut short or of another shape, and the tokens are then read again.
    if (stateFile)
      await sequence.loadStateFromFile(stateFile, { acceptRisk: true }).catch(() => sequence.clearHistory());
    await sequence.adaptStateToTokens(tokens as Token[], false);
    return sequence.nextTokenIndex;
  }

  /** Reads one more batch of the tokens given to `restore`, and says how many it then holds. */
  async readOn(tokens: readonly number[]): Promise<number> {
    const sequence = await this.#sequenceFor(tokens.length);
    const { nextTokenIndex: start, context } = sequence;
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + context.batchSize) as Token[]);
    return sequence.nextTokenIndex;
  }

  async save(stateFile: string): Promise<void> {
    await this.#sequence?.saveStateToFile(stateFile);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.vocabulary.model.dispose();
    await this.memory[Symbol.asyncDispose]();
  }

  async #dropContext(): Promise<void> {
    await this.#sequence?.context.dispose();
    this.#sequence = undefined;
  }

  /** A context that grows with need, since a model's whole window can take more memory than its weights. */
  async #sequenceFor(length: number, size = Math.ceil(1.25 * length)): Promise<LlamaContextSequence> {
    if (this.#sequence && this.#sequence.contextSize > length) return this.#sequence;
    await this.#dropContext();
    const {
      vocabulary: { model },
      adapterFile: filePath,
    } = this;
    const context = await model.createContext({
      contextSize: Math.max(SMALLEST_CONTEXT, size),
      threads: this.threads,
      // On the CPU it accumulates in half precision.
      flashAttention: this.onGpu && 'auto',
      lora: filePath && this.#strength !== 0 ? { adapters: [{ filePath, scale: this.#strength }] } : undefined,
      failedCreationRemedy: false,
    });
    await this.memory.resize(model.size + Math.max(WORKING_BYTES, context.memoryUsage.ram + context.memoryUsage.vram));
    const strategy = (): never => {
      throw new Error('The conversation no longer fits in the context; start a new one.');
    };
    return (this.#sequence = context.getSequence({ contextShift: { strategy } }));
  }

  /** The sequence, holding as much of the prompt as an earlier call left there, and the rest of the prompt. */
  async #prepare(prompt: readonly number[], newTokens: number) {
    const sequence = await this.#sequenceFor(prompt.length + newTokens);
    this.#pieces = [];
    const shared = Math.min(prompt.length - 1, commonPrefixLength<number>(prompt, sequence.contextTokens));
    await sequence.adaptStateToTokens(prompt.slice(0, shared) as Token[], false);
    return { sequence, unread: prompt.slice(sequence.nextTokenIndex) as Token[] };
  }

  async #generate(prompt: number[], thinks: boolean, options: ReplyOptions): Promise<Reply> {
    const { vocabulary } = this;
    const window = vocabulary.contextLength;
    if (prompt.length >= window) {
      throw new Error(`The prompt has ${prompt.length} tokens and the model reads at most ${window}; shorten it.`);
    }
    const limit = Math.min(
      options.maxNewTokens ?? DEFAULT_NEW_TOKENS[thinks ? 'thinking' : 'plain'],
      window - prompt.length,
    );
    const defaults = thinks ? THINKING_SAMPLING : { temperature: 0, topP: 1, topK: 0 };
    const sampling = { ...defaults, temperature: options.temperature ?? defaults.temperature, seed: options.seed };
    const text = new ReplyText(opensReasoning(vocabulary, prompt), options.onText);
    const all = [...prompt];
    let shown = all.length;
    const show = (always: boolean): void => {
      const piece = vocabulary.decodeSpan(all, shown, all.length);
      if (piece.endsMidCharacter && !always) return;
      shown = all.length;
      text.add(piece.text);
    };
    const count = (): number => all.length - prompt.length;
    const overBudget = (): boolean => text.isReasoning && count() >= (options.thinkingBudget ?? Infinity);

    let ended = false;
    while (!ended && count() < limit) {
      const { sequence, unread } = await this.#prepare(all, limit - count());
      for await (const token of sequence.evaluate(unread, { ...sampling, yieldEogToken: true })) {
        options.signal?.throwIfAborted();
        ended = vocabulary.endsReply(token);
        if (ended) break;
        all.push(token);
        show(false);
        if (count() >= limit || overBudget()) break;
      }
      if (!ended && overBudget()) all.push(...vocabulary.encode(`\n${THINK_CLOSE}\n\n`));
      show(true);
    }
    text.finish();
    return { text: text.answer, reasoning: text.reasoning, cutOff: !ended, tokens: count() };
  }
}
