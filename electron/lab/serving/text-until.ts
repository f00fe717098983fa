import { pendingLength } from '../chat/reply-text.ts';

export interface Scanned {
  /** Can no longer be part of a mark. */
  readonly text: string;
  readonly found?: { readonly mark: string; readonly rest: string };
}

/** Passes text on until one of the marks, however the text is cut into pieces. */
export class TextUntil {
  #held = '';

  constructor(private readonly marks: readonly string[]) {}

  add(piece: string): Scanned {
    const text = this.#held + piece;
    // The mark that ends first is the one that a letter at a time would have met.
    const [first] = this.marks
      .map((mark) => ({ mark, start: text.indexOf(mark) }))
      .filter(({ start }) => start >= 0)
      .sort((a, b) => a.start + a.mark.length - (b.start + b.mark.length) || a.start - b.start);
    if (first) {
      this.#held = '';
      const { mark, start } = first;
      return { text: text.slice(0, start), found: { mark, rest: text.slice(start + mark.length) } };
    }
    const free = text.length - Math.max(0, ...this.marks.map((mark) => pendingLength(text, mark)));
    this.#held = text.slice(free);
    return { text: text.slice(0, free) };
  }

  /** What was held back in case it became a mark. */
  flush(): string {
    const held = this.#held;
    this.#held = '';
    return held;
  }
}
