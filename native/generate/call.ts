import type { Sequence } from '../model/token-tree.ts';
import type { Random } from '../random.ts';
import type { Distribution } from './next-token.ts';

export interface Request {
  readonly prompt: Int32Array;
  /** Tokens that `steer` puts in count too. */
  readonly maxNewTokens: number;
  /** Its own, so that a reply does not depend on the others of its batch. */
  readonly random: Random;
  /** Sees the reply after each token that the model writes. It may end it, or give tokens for the model to read. */
  steer(reply: readonly number[]): 'end' | readonly number[];
}

export interface Decoding {
  /** Zero takes the likeliest token. */
  readonly temperature: number;
  readonly topP: number;
}

/** A prompt and what followed it. The mask is 1 where the model wrote the token, and 0 where it only read it. */
export interface Call extends Sequence {
  readonly promptLength: number;
  /** These two have a number for each token that the model wrote. */
  readonly logProbabilities: readonly number[];
  readonly entropies: readonly number[];
  readonly cutOff: boolean;
}

/** All the calls that lead to one reward. */
export type Trajectory = readonly Call[];

/** A call that is being written. */
export class OpenCall {
  readonly #reply: number[] = [];
  readonly #mask: number[] = [];
  readonly #logProbabilities: number[] = [];
  readonly #entropies: number[] = [];
  #ended = false;

  constructor(readonly request: Request) {}

  /** Gives the tokens to read before the next is written, and none when the call is over. */
  write(distribution: Distribution, { temperature, topP }: Decoding): number[] {
    const { request } = this;
    const { token, logProbability } =
      temperature === 0 ? distribution.likeliest() : distribution.draw(request.random, topP);
    this.#reply.push(token);
    this.#mask.push(1);
    this.#logProbabilities.push(logProbability);
    this.#entropies.push(distribution.entropy);
    const steering = request.steer(this.#reply);
    this.#ended = steering === 'end';
    if (steering === 'end') return [];
    for (const given of steering.slice(0, request.maxNewTokens - this.#reply.length)) {
      this.#reply.push(given);
      this.#mask.push(0);
    }
    return this.#reply.length < request.maxNewTokens ? [token, ...steering] : [];
  }

  close(): Call {
    const { prompt } = this.request;
    const tokens = new Int32Array(prompt.length + this.#reply.length);
    const mask = new Uint8Array(tokens.length);
    tokens.set(prompt);
    tokens.set(this.#reply, prompt.length);
    mask.set(this.#mask, prompt.length);
    return {
      tokens,
      mask,
      promptLength: prompt.length,
      logProbabilities: this.#logProbabilities,
      entropies: this.#entropies,
      cutOff: !this.#ended,
    };
  }
}
