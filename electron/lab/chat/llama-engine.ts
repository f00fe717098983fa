import type { LlamaContextSequence, Token } from 'node-llama-cpp';
import { listDevices } from '../../../native/ggml/device.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { commonPrefixLength } from '../../../native/numbers.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { ChatFormat } from './chat-format.ts';
import type { Habits } from './habits.ts';
import type { LanguageModel, Reply, ReplyOptions } from './language-model.ts';
import { THINK_CLOSE, THINK_OPEN } from './messages.ts';
import { ReplyText } from './reply-text.ts';
import { Vocabulary } from './vocabulary.ts';

const SMALLEST_CONTEXT = 2048;
const DEFAULT_NEW_TOKENS = { plain: 512, thinking: 4096 };
/** Qwen3's recommendation; greedy reasoning tends to loop. */
const THINKING_SAMPLING = { temperature: 0.6, topP: 0.95, topK: 20 };
/** A character has at most four bytes, so at most this many tokens. */
const TOKENS_PER_CHARACTER = 4;

/** A model and its adapter in llama.cpp. */
export class LlamaEngine implements AsyncDisposable {
  #sequence: LlamaContextSequence | undefined;

  private constructor(
    readonly vocabulary: Vocabulary,
    private readonly adapterFile: string | undefined,
    private readonly onGpu: boolean,
    private readonly threads: number,
  ) {}

  static async open({ file, adapterFile }: ResolvedModel, compute: Compute): Promise<LlamaEngine> {
    const runtime = await openRuntime(compute);
    const onGpu = compute.useGpu && listDevices(runtime).length > 1;
    const model = await runtime.llama
      .loadModel({ modelPath: file, gpuLayers: onGpu ? 'auto' : 0 })
      .catch((error: unknown) => {
        throw new Error(
          `llama.cpp cannot load ${file} (${describeFailure(error)}); download it again or choose another model.`,
        );
      });
    return new LlamaEngine(new Vocabulary(model), adapterFile, onGpu, runtime.threads);
  }

  speaking(habits: Habits): LanguageModel {
    const format = new ChatFormat(this.vocabulary, habits);
    return {
      thinks: format.thinks,
      reply: (conversation, options) => this.#generate(format.prompt(conversation), format.thinks, options),
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.vocabulary.model.dispose();
  }

  /** A context that grows with need, since a model's whole window can take more memory than its weights. */
  async #sequenceFor(length: number): Promise<LlamaContextSequence> {
    if (this.#sequence && this.#sequence.contextSize > length) return this.#sequence;
    await this.#sequence?.context.dispose();
    this.#sequence = undefined;
    const context = await this.vocabulary.model.createContext({
      contextSize: Math.max(SMALLEST_CONTEXT, Math.ceil(1.25 * length)),
      threads: this.threads,
      // On the CPU it accumulates in half precision.
      flashAttention: this.onGpu && 'auto',
      lora: this.adapterFile,
      failedCreationRemedy: false,
    });
    const strategy = (): never => {
      throw new Error('The conversation no longer fits in the context; start a new one.');
    };
    return (this.#sequence = context.getSequence({ contextShift: { strategy } }));
  }

  /** The sequence, holding as much of the prompt as an earlier call left there, and the rest of the prompt. */
  async #prepare(prompt: readonly number[], newTokens: number) {
    const sequence = await this.#sequenceFor(prompt.length + newTokens);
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
    const text = new ReplyText(vocabulary.decode(prompt.slice(-4)).trimEnd().endsWith(THINK_OPEN), options.onText);
    const all = [...prompt];
    let shown = all.length;
    const show = (always: boolean): void => {
      const piece = vocabulary.model.detokenize(
        all.slice(shown) as Token[],
        false,
        all.slice(Math.max(0, shown - 4), shown) as Token[],
      );
      if (piece.endsWith('\uFFFD') && !always && all.length - shown < TOKENS_PER_CHARACTER) return;
      shown = all.length;
      text.add(piece);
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
