import type { ControlledEvaluateInputItem, LlamaContextSequence, Token } from 'node-llama-cpp';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { commonPrefixLength } from '../../../native/numbers.ts';
import { LlamaEngine } from '../chat/llama-engine.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Distribution } from './drift.ts';

/** Enough for nearly all of the probability; the whole vocabulary would cost more than the model does. */
const LIKELIEST = { temperature: 1, topK: 64, topP: 1, minP: 0 };

/** A model in llama.cpp, asked for tokens and probabilities where chat gives only text. */
export class Probe implements AsyncDisposable {
  private constructor(
    readonly vocabulary: Vocabulary,
    private readonly sequence: LlamaContextSequence,
    private readonly engine: LlamaEngine,
  ) {}

  static async open(model: ResolvedModel, compute: Compute, contextSize: number, job: JobContext): Promise<Probe> {
    const engine = await LlamaEngine.open(model, compute, job);
    const { threads } = await openRuntime(compute);
    const context = await engine.vocabulary.model.createContext({
      contextSize,
      threads,
      flashAttention: false,
      lora: model.adapterFile,
      failedCreationRemedy: false,
    });
    const strategy = (): never => {
      throw new Error('A prompt is longer for the export than for the model; export it again as gguf.');
    };
    return new Probe(engine.vocabulary, context.getSequence({ contextShift: { strategy } }), engine);
  }

  /** The greedy answer, with the token that ends it if that comes in time. */
  async answer(prompt: readonly number[], limit: number): Promise<number[]> {
    const tokens: number[] = [];
    for await (const token of this.sequence.evaluate(await this.#rewind(prompt), {
      temperature: 0,
      yieldEogToken: true,
    })) {
      if (tokens.push(token) === limit || this.vocabulary.endsReply(token)) break;
    }
    return tokens;
  }

  /** What the model would have said at each token of the answer. */
  async distributions(prompt: readonly number[], answer: readonly number[]): Promise<Distribution[]> {
    const unread = await this.#rewind(prompt);
    const input = [...unread, ...(answer.slice(0, -1) as Token[])].map((token, index): ControlledEvaluateInputItem =>
      index < unread.length - 1 ? token : [token, { generateNext: { probabilities: true, options: LIKELIEST } }],
    );
    const outputs = await this.sequence.controlledEvaluate(input);
    return answer.map((_, index) => outputs[unread.length - 1 + index]?.next.probabilities ?? new Map());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.engine[Symbol.asyncDispose]();
  }

  /** Keeps what the sequence holds of the prompt, and gives the rest. */
  async #rewind(prompt: readonly number[]): Promise<Token[]> {
    const shared = Math.min(prompt.length - 1, commonPrefixLength<number>(prompt, this.sequence.contextTokens));
    await this.sequence.adaptStateToTokens(prompt.slice(0, shared) as Token[], false);
    return prompt.slice(this.sequence.nextTokenIndex) as Token[];
  }
}
