import { randomInt } from 'node:crypto';
import type { LlamaModel, Token } from 'node-llama-cpp';
import { z } from 'zod';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import type { Compute } from '../devices/compute.ts';
import { TOKEN_TYPES } from './token-types.ts';

/** Marks where text must be cut before it is tokenised. Random non-characters, so that no text holds it. */
const SEAM = String.fromCharCode(...Array.from({ length: 16 }, () => 0xfdd0 + randomInt(32)));

/** A character has at most four bytes, so at most this many tokens. */
const TOKENS_PER_CHARACTER = 4;

const Tokens = z.object({ tokens: z.array(z.string()), token_type: z.array(z.number()) });

function anyOf(texts: readonly string[]): RegExp {
  const longestFirst = texts.toSorted((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|') || '(?!)', 'g');
}

/** A model's tokens and chat template, through llama.cpp. */
export class Vocabulary implements AsyncDisposable {
  readonly template: string | undefined;
  /** Tokens that shape a conversation, such as `<|im_end|>`. */
  readonly #control: RegExp;
  /** Those, and the tags that a model writes itself, such as `<think>`. */
  readonly #special: RegExp;
  readonly #specialIds = new Map<string, number>();

  /** `trainedLength` is for an adapter that takes the model past the context that it declares. */
  constructor(
    readonly model: LlamaModel,
    private readonly trainedLength = 0,
  ) {
    const { tokenizer } = model.fileInfo.metadata;
    const { tokens, token_type: types } = Tokens.catch({ tokens: [], token_type: [] }).parse(tokenizer.ggml);
    const control: string[] = [];
    tokens.forEach((text, id) => {
      const isControl = types[id] === TOKEN_TYPES.control || types[id] === TOKEN_TYPES.unknown;
      const isTag = types[id] === TOKEN_TYPES.userDefined && /^[<[].+[>\]]$/.test(text);
      if ((isControl || isTag) && text.length > 1) this.#specialIds.set(text, id);
      if (isControl && text.length > 1) control.push(text);
    });
    this.template = tokenizer.chat_template;
    this.#control = anyOf(control);
    this.#special = anyOf([...this.#specialIds.keys()]);
  }

  /** Loads no weights. */
  static async open(file: string, compute: Compute, trainedLength?: number): Promise<Vocabulary> {
    const { llama } = await openRuntime(compute);
    const model = await llama.loadModel({ modelPath: file, vocabOnly: true, gpuLayers: 0 }).catch(() => {
      throw new Error(`llama.cpp cannot read the tokenizer in ${file}; download or convert the model again.`);
    });
    return new Vocabulary(model, trainedLength);
  }

  /** Makes sure that `encode` reads this text as text, whatever tokens it spells. */
  quote(text: string, { keepTags = false } = {}): string {
    return text.replace(
      keepTags ? this.#control : this.#special,
      (token) => token.slice(0, -1) + SEAM + token.slice(-1),
    );
  }

  unquote(text: string): string {
    return text.replaceAll(SEAM, '');
  }

  encode(text: string): number[] {
    return text
      .split(SEAM)
      .flatMap((piece, index) => this.model.tokenize(piece, true, index ? 'trimLeadingSpace' : undefined));
  }

  /** The tokens that begin a sequence, with the model's start token if it wants one. */
  encodeFromStart(text: string): number[] {
    const tokens = this.encode(text);
    const { bos, shouldPrependBosToken } = this.model.tokens;
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  decode(tokens: Iterable<number>): string {
    return this.model.detokenize([...tokens] as Token[], true);
  }

  /** What the tokens from `start` to `end` add to the text before them. */
  decodeSpan(tokens: readonly number[] | Int32Array, start: number, end: number, { controls = false } = {}) {
    const part = (from: number, to: number) => [...tokens.slice(Math.max(0, from), to)] as Token[];
    const text = this.model.detokenize(part(start, end), controls, part(start - TOKENS_PER_CHARACTER, start));
    return { text, endsMidCharacter: text.endsWith('\uFFFD') && end - start < TOKENS_PER_CHARACTER };
  }

  endsReply(token: number): boolean {
    return this.model.isEogToken(token as Token);
  }

  /** From the file, since llama.cpp does not read it when it loads no weights. */
  get contextLength(): number {
    const declared = this.model.fileInfo.architectureMetadata.context_length ?? this.model.trainContextSize;
    return Math.max(declared, this.trainedLength);
  }

  get endOfSequence(): number {
    const { eos } = this.model.tokens;
    if (eos === null) throw new Error('The model names no end-of-sequence token; download or convert it again.');
    return eos;
  }

  specialId(text: string): number | undefined {
    return this.#specialIds.get(text);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.model.dispose();
  }
}
