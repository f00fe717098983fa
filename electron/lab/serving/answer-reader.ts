import type { Steering } from '../chat/write-reply.ts';
import { BEFORE_NAME, CALL_OPEN, CallReader } from './call-reader.ts';
import type { AnswerForm, Finish, Piece } from './completion.ts';
import { grammarAfterOpening, grammarFromStart } from './grammar/answer-form.ts';
import { TextUntil } from './text-until.ts';

/** The line breaks before a call are not part of the words. */
const OPENINGS = ['\n\n', '\n', ''].map((breaks) => breaks + CALL_OPEN);

/** Sorts a reply into pieces as it is written. It ends the words at a stop string, and holds a call to its grammar. */
export class AnswerReader implements Steering {
  grammar: string | undefined;
  isOver = false;
  readonly readsControls: boolean;
  #phase: 'undecided' | 'words' | 'calls';
  readonly #words: TextUntil;
  readonly #calls: CallReader;
  /** The white space at the end of the reasoning so far, which is dropped if nothing follows. */
  #space = '';

  constructor(
    private readonly form: AnswerForm,
    private readonly stops: readonly string[],
    private readonly emit: (piece: Piece) => void,
  ) {
    this.grammar = grammarFromStart(form);
    this.readsControls = form.isJson || form.calls !== 'never';
    this.#phase = this.grammar ? 'undecided' : 'words';
    this.#words = new TextUntil(form.calls === 'may' && !this.grammar ? [...stops, ...OPENINGS] : stops);
    this.#calls = new CallReader(emit);
  }

  addReasoning(piece: string): void {
    const text = this.#space + piece;
    const kept = text.trimEnd();
    this.#space = text.slice(kept.length);
    if (kept) this.emit({ part: 'reasoning', text: kept });
  }

  addAnswer(piece: string): void {
    const text = this.#phase === 'undecided' ? piece.trimStart() : piece;
    if (!text || this.isOver) return;
    if (this.#phase === 'undecided') this.#phase = text.startsWith('<') ? 'calls' : 'words';
    if (this.#phase === 'calls') this.#calls.add(text);
    else this.#addWords(text);
  }

  finish(cutOff: boolean): void {
    this.#say(this.#words.flush());
    const whole: Finish = this.#calls.count > 0 ? 'tool_calls' : 'stop';
    this.emit({ part: 'end', finish: cutOff && !this.isOver ? 'length' : whole });
  }

  #addWords(piece: string): void {
    const { text, found } = this.#words.add(piece);
    this.#say(text);
    if (!found) return;
    const { mark, rest } = found;
    if (this.stops.includes(mark)) this.isOver = true;
    else if (BEFORE_NAME.startsWith(rest.trimStart())) {
      // Where the tag is no token of its own, the token that ends it may reach into the call.
      this.grammar = grammarAfterOpening(this.form, rest.trimStart());
      this.#phase = 'calls';
      this.#calls.add(rest);
    } else {
      this.#say(mark);
      this.#addWords(rest);
    }
  }

  #say(text: string): void {
    if (text) this.emit({ part: 'content', text });
  }
}
