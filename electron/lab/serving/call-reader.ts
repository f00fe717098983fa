// Tool calls in the form that Qwen and Hermes write. A grammar has held the model to it, so nothing here can be malformed.
import type { Piece } from './completion.ts';

export const CALL_OPEN = '<tool_call>';
export const CALL_CLOSE = '</tool_call>';
export const BEFORE_NAME = '{"name": "';
export const AFTER_NAME = '", "arguments": ';

/** Reads names and arguments out of calls as they arrive. */
export class CallReader {
  count = 0;
  /** Between arguments: what has been written since the last. */
  #between: string | undefined = '';
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(private readonly emit: (piece: Piece) => void) {}

  add(text: string): void {
    let written = '';
    const flush = (): void => {
      if (written) this.emit({ part: 'arguments', text: written });
      written = '';
    };
    for (const character of text) {
      if (this.#between !== undefined) this.#seekName(this.#between + character);
      else if (this.#isArgument(character)) written += character;
      else {
        flush();
        this.#between = '';
      }
    }
    flush();
  }

  #seekName(between: string): void {
    this.#between = between;
    if (!between.endsWith(AFTER_NAME)) return;
    this.count++;
    [this.#between, this.#depth] = [undefined, 0];
    const name = between.slice(between.lastIndexOf(BEFORE_NAME) + BEFORE_NAME.length, -AFTER_NAME.length);
    this.emit({ part: 'call', text: name });
  }

  /** False for the brace that closes the call. */
  #isArgument(character: string): boolean {
    if (this.#escaped) this.#escaped = false;
    else if (character === '\\') this.#escaped = true;
    else if (character === '"') this.#inString = !this.#inString;
    else if (!this.#inString) this.#depth += Number(character === '{') - Number(character === '}');
    return this.#depth >= 0;
  }
}
