import type { ReplyOptions } from './language-model.ts';
import { THINK_CLOSE, THINK_OPEN } from './messages.ts';
import type { Vocabulary } from './vocabulary.ts';

/** Some templates write the opening tag for the model. */
export const opensReasoning = (vocabulary: Vocabulary, prompt: readonly number[] | Int32Array): boolean =>
  vocabulary.decode(prompt.slice(-4)).trimEnd().endsWith(THINK_OPEN);

/** How much of the text's end could be the beginning of the tag. */
export function pendingLength(text: string, tag: string): number {
  let length = Math.min(text.length, tag.length - 1);
  while (length > 0 && !text.endsWith(tag.slice(0, length))) length--;
  return length;
}

/**
 * Sorts a reply into reasoning and answer as it arrives, holding back only what may yet turn out to be a tag.
 * With `verbatim`, all of it is the answer.
 */
export class ReplyText {
  reasoning: string | undefined;
  answer = '';
  #phase: 'opening' | 'reasoning' | 'answer';
  #pending = '';

  constructor(
    openedByPrompt: boolean,
    private readonly onText: ReplyOptions['onText'],
    { verbatim = false } = {},
  ) {
    this.#phase = verbatim ? 'answer' : openedByPrompt ? 'reasoning' : 'opening';
  }

  get isReasoning(): boolean {
    return this.#phase === 'reasoning';
  }

  add(text: string): void {
    this.#pending += text;
    if (this.#phase === 'opening') {
      const start = this.#pending.trimStart();
      if (start.length < THINK_OPEN.length && THINK_OPEN.startsWith(start)) return;
      this.#phase = start.startsWith(THINK_OPEN) ? 'reasoning' : 'answer';
      if (this.isReasoning) this.#pending = start.slice(THINK_OPEN.length);
    }
    if (this.isReasoning) {
      const close = this.#pending.indexOf(THINK_CLOSE);
      this.#release(close < 0 ? this.#pending.length - pendingLength(this.#pending, THINK_CLOSE) : close);
      if (close < 0) return;
      this.#pending = this.#pending.slice(THINK_CLOSE.length);
      this.#phase = 'answer';
    }
    this.#release(this.#pending.length);
  }

  finish(): void {
    this.#release(this.#pending.length);
    this.reasoning = this.reasoning?.trim();
  }

  #release(length: number): void {
    let text = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    if (this.isReasoning) {
      if (!this.reasoning) text = text.trimStart();
      this.reasoning = (this.reasoning ?? '') + text;
    } else {
      if (!this.answer && this.reasoning !== undefined) text = text.replace(/^\n+/, '');
      this.answer += text;
    }
    if (text) this.onText?.(this.isReasoning ? 'reasoning' : 'answer', text);
  }
}
