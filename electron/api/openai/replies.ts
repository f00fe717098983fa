// Pieces of replies in the protocol's shapes, whole and as chunks.
import { randomBytes } from 'node:crypto';
import type { Finish, Piece, Usage } from '../../lab/serving/completion.ts';

export const newId = (prefix: string): string => prefix + randomBytes(12).toString('hex');

export const usageOf = ({ promptTokens, cachedTokens, newTokens, reasoningTokens }: Usage) => ({
  prompt_tokens: promptTokens,
  completion_tokens: newTokens,
  total_tokens: promptTokens + newTokens,
  prompt_tokens_details: { cached_tokens: cachedTokens },
  completion_tokens_details: { reasoning_tokens: reasoningTokens },
});

export interface Choice {
  /** Takes a piece in, and gives what a stream says of it. */
  add(piece: Piece): object[];
  whole(): object;
}

export interface ReplyKind {
  readonly idPrefix: string;
  readonly object: string;
  readonly chunkObject: string;
  readonly Choice: new (index: number) => Choice;
}

class ChatChoice implements Choice {
  #isBegun = false;
  #content = '';
  #reasoning = '';
  readonly #calls: { id: string; type: 'function'; function: { name: string; arguments: string } }[] = [];
  #finish: Finish | null = null;

  constructor(private readonly index: number) {}

  add(piece: Piece): object[] {
    const chunk = (delta: object) => ({ index: this.index, delta, logprobs: null, finish_reason: this.#finish });
    const opening = this.#isBegun ? [] : [chunk({ role: 'assistant', content: '' })];
    this.#isBegun = true;
    return [...opening, chunk(this.#deltaOf(piece))];
  }

  whole(): object {
    const hasCalls = this.#calls.length > 0;
    const message = {
      role: 'assistant',
      content: hasCalls ? this.#content || null : this.#content,
      refusal: null,
      reasoning_content: this.#reasoning || undefined,
      tool_calls: hasCalls ? this.#calls : undefined,
    };
    return { index: this.index, message, logprobs: null, finish_reason: this.#finish };
  }

  #deltaOf(piece: Piece): object {
    const calls = this.#calls;
    switch (piece.part) {
      case 'content':
        this.#content += piece.text;
        return { content: piece.text };
      case 'reasoning':
        this.#reasoning += piece.text;
        return { reasoning_content: piece.text };
      case 'call':
        calls.push({ id: newId('call_'), type: 'function', function: { name: piece.text, arguments: '' } });
        return { tool_calls: [{ index: calls.length - 1, ...calls.at(-1) }] };
      case 'arguments':
        for (const latest of calls.slice(-1)) latest.function.arguments += piece.text;
        return { tool_calls: [{ index: calls.length - 1, function: { arguments: piece.text } }] };
      case 'end':
        this.#finish = piece.finish;
        return {};
    }
  }
}

class PlainChoice implements Choice {
  #text = '';
  #finish: Finish | null = null;

  constructor(private readonly index: number) {}

  add(piece: Piece): object[] {
    const text = piece.part === 'end' ? '' : piece.text;
    this.#text += text;
    if (piece.part === 'end') this.#finish = piece.finish;
    return [{ ...this.whole(), text }];
  }

  whole(): object {
    return { index: this.index, text: this.#text, logprobs: null, finish_reason: this.#finish };
  }
}

export const CHAT: ReplyKind = {
  idPrefix: 'chatcmpl-',
  object: 'chat.completion',
  chunkObject: 'chat.completion.chunk',
  Choice: ChatChoice,
};

export const PLAIN: ReplyKind = {
  idPrefix: 'cmpl-',
  object: 'text_completion',
  chunkObject: 'text_completion',
  Choice: PlainChoice,
};
