import type { Archive, XmlHandlers } from '../../archive.ts';
import { unescaped } from './cell-text.ts';

/** Gathers the text of a value, or of a string's runs without their phonetic guides. */
export class TextGatherer implements XmlHandlers {
  #text: string | undefined;
  #isInText = false;
  #isInGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.#isInGuide = true;
    this.#isInText = (name === 't' || name === 'v') && !this.#isInGuide;
    if (this.#isInText) this.#text ??= '';
  }

  text(text: string): void {
    if (this.#isInText) this.#text = (this.#text ?? '') + text;
  }

  close(name: string): void {
    if (name === 'rPh') this.#isInGuide = false;
    this.#isInText = false;
  }

  take(): string | undefined {
    const text = this.#text;
    this.#text = undefined;
    return text;
  }
}

const BLOCK_STRINGS = 256;

/**
 * The workbook's table of texts, read only as far as cells have asked. It is held as UTF-8 outside the JavaScript heap,
 * where the same strings take over twice the memory.
 */
export class SharedStrings implements AsyncDisposable {
  readonly #blocks: { bytes: Buffer; ends: Uint32Array }[] = [];
  #latest: string[] = [];
  readonly #parsing: AsyncGenerator<void> | undefined;

  constructor(
    private readonly archive: Archive,
    part: string | undefined,
  ) {
    const gatherer = new TextGatherer();
    if (part === undefined) return;
    this.#parsing = archive.parse(part, {
      open: (name) => gatherer.open(name),
      text: (text) => gatherer.text(text),
      close: (name) => (name === 'si' ? this.#add(unescaped(gatherer.take() ?? '')) : gatherer.close(name)),
    });
  }

  #add(text: string): void {
    if (this.#latest.push(text) < BLOCK_STRINGS) return;
    const pieces = this.#latest.map((string) => Buffer.from(string));
    let end = 0;
    this.#blocks.push({
      bytes: Buffer.concat(pieces),
      ends: Uint32Array.from(pieces, ({ length }) => (end += length)),
    });
    this.#latest = [];
  }

  async readUpTo(index: number): Promise<void> {
    while (index >= this.#blocks.length * BLOCK_STRINGS + this.#latest.length)
      if ((await this.#parsing?.next())?.done ?? true) throw this.archive.damaged();
  }

  /** The rest is read for the checksum, which covers the strings that were used too. */
  async verify(): Promise<void> {
    while (this.#parsing && !(await this.#parsing.next()).done);
  }

  at(index: number): string {
    const [block, place] = [this.#blocks[Math.floor(index / BLOCK_STRINGS)], index % BLOCK_STRINGS];
    return block?.bytes.toString('utf8', block.ends[place - 1], block.ends[place]) ?? this.#latest[place] ?? '';
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#parsing?.return(undefined);
  }
}
