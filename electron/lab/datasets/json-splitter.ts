// Finds where each row of a JSON document begins and ends, and leaves parsing it to JSON.parse. Unlike a streaming
// parser, this knows the row's line, and goes on after a row that is broken.

export interface JsonItem {
  readonly line: number;
  /** The keys that lead to its list, joined by dots. */
  readonly path: string;
  readonly text: string;
}

interface Capture {
  readonly line: number;
  readonly column: number;
  /** The closing brackets that it still owes. */
  readonly owed: string[];
  /** What earlier pieces held of it. */
  text: string;
}

const CLOSING: Readonly<Record<string, string>> = { '{': '}', '[': ']' };
const STRING_EVENT = /["\\\n]/g;
/** Between rows, these begin a comment, or the fence around JSON that was copied from a chat. */
export const REMARK_SIGNS = '/#`';
const LONGEST_KEY = 200;
/** Lists of rows are not looked for deeper than this. */
const DEEPEST_LIST = 64;

export class JsonSplitter {
  line = 1;
  /** How many values have begun at the top of the file. */
  topValues = 0;
  /** The lists and objects around the rows, each object with its latest key. */
  readonly #around: { isList: boolean; key: string }[] = [];
  #capture: Capture | undefined;
  #string: { text: string; escaped: boolean } | undefined;
  #isInRemark = false;
  #lastString = '';
  #lastSign = '';
  /** Relative to the piece in hand. */
  #lineStart = 0;

  /** With `opensObjects`, an object outside any list is not a row, but is searched for lists. */
  constructor(private readonly opensObjects: boolean) {}

  /** The row that has begun and not ended. */
  get pending(): Pick<JsonItem, 'line' | 'text'> | undefined {
    return this.#capture;
  }

  /** Whether every list and object around the rows has been closed. */
  get isClosed(): boolean {
    return this.#around.length === 0;
  }

  push(piece: string): JsonItem[] {
    const items: JsonItem[] = [];
    let from = 0;
    const finish = (end: number): void => {
      const { line, text } = this.#capture ?? { line: 0, text: '' };
      items.push({ line, path: this.#path(), text: text + piece.slice(from, end) });
      this.#capture = undefined;
    };
    for (let index = 0; index < piece.length; index++) {
      if (this.#string) {
        index = this.#skipString(piece, index, this.#string);
        if (piece[index] !== '\n') continue;
      }
      const sign = piece.charAt(index);
      this.#isInRemark = sign !== '\n' && (this.#isInRemark || (!this.#capture && REMARK_SIGNS.includes(sign)));
      if (this.#isInRemark || sign === ' ' || sign === '\t' || sign === '\r' || sign === '\uFEFF') continue;
      if (this.#endsBefore(sign, index)) finish(index);
      if (sign === '\n') {
        this.line++;
        this.#lineStart = index + 1;
        continue;
      }
      if (!this.#capture && this.#beginsRow(sign)) {
        this.#capture = { line: this.line, column: index - this.#lineStart, owed: [], text: '' };
        from = index;
      }
      if (sign === '"') this.#string = { text: '', escaped: false };
      else if (this.#capture && this.#closesRow(sign, this.#capture.owed)) finish(index + 1);
      this.#lastSign = sign;
    }
    if (this.#capture) this.#capture.text += piece.slice(from);
    this.#lineStart -= piece.length;
    return items;
  }

  end(): JsonItem[] {
    return this.#capture ? [{ line: this.#capture.line, path: this.#path(), text: this.#capture.text }] : [];
  }

  #path(): string {
    return this.#around.flatMap(({ isList, key }) => (isList ? [] : [key])).join('.');
  }

  /** Gives the place of the string's end. A string that lacks its quote ends with its line. */
  #skipString(piece: string, start: number, string: { text: string; escaped: boolean }): number {
    STRING_EVENT.lastIndex = start + Number(string.escaped);
    let event = STRING_EVENT.exec(piece);
    while (event?.[0] === '\\' && event.index < piece.length - 1) {
      STRING_EVENT.lastIndex = event.index + 2;
      event = STRING_EVENT.exec(piece);
    }
    const end = event?.index ?? piece.length;
    string.escaped = event?.[0] === '\\';
    if (!this.#capture) this.#lastString = string.text = (string.text + piece.slice(start, end)).slice(0, LONGEST_KEY);
    if (event && !string.escaped) this.#string = undefined;
    return end;
  }

  #endsBefore(sign: string, index: number): boolean {
    if (!this.#capture) return false;
    const { owed, column } = this.#capture;
    if (owed.length === 0) return ',]\n{'.includes(sign);
    // No object can begin where a key is due. In line with this row's start, it is the next row, and this one lacks its end.
    return sign === '{' && owed.at(-1) === '}' && this.#lastSign !== ':' && index - this.#lineStart === column;
  }

  /** Follows the structure around the rows. */
  #beginsRow(sign: string): boolean {
    const inner = this.#around.at(-1);
    if (sign === ',') return false;
    if (!inner) this.topValues++;
    if (inner && sign === (inner.isList ? ']' : '}')) this.#around.pop();
    else if (inner?.isList) return true;
    else if (sign === '[' || (sign === '{' && this.opensObjects)) {
      if (this.#around.length < DEEPEST_LIST) this.#around.push({ isList: sign === '[', key: '' });
    } else if (!inner) return true;
    else if (sign === ':') inner.key = this.#lastString;
    return false;
  }

  #closesRow(sign: string, owed: string[]): boolean {
    const closing = CLOSING[sign];
    if (closing) owed.push(closing);
    if (sign !== '}' && sign !== ']') return false;
    // A bracket also closes those that were left open just inside it.
    const opened = owed.at(-1) === sign ? owed.length - 1 : owed.at(-2) === sign ? owed.length - 2 : -1;
    if (opened >= 0) owed.length = opened;
    return opened === 0;
  }
}
