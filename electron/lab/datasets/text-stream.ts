import { createReadStream } from 'node:fs';
import { isAscii } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { UsageError } from '../errors.ts';
import { formatBytes, quoted } from '../wording.ts';
import { MAX_ROW_BYTES } from './raw-rows.ts';

const SAMPLE_BYTES = 200_000;
const REPLACEMENT = '\uFFFD';

/** What Excel and Notepad write, in any country. The detector errs less with these than with all that it knows. */
const LIKELY_ENCODINGS = [
  ...['utf-16', 'utf-16-le', 'utf-16-be', 'utf-32', 'cp874', 'cp932', 'cp949', 'gb18030', 'big5', 'macroman'],
  ...[0, 1, 2, 3, 4, 5, 6, 7, 8].map((digit) => `windows-125${digit}`),
];

export class NotTextError extends Error {}

export const readBytes = (file: string, start: number, length: number): Promise<Buffer> =>
  buffer(createReadStream(file, { start, end: start + length - 1 }));

/** A few damaged bytes spoil their own rows, and do not make UTF-8 into something else. */
function isMostlyUtf8(sample: Buffer): boolean {
  const beyondAscii = new TextDecoder().decode(sample, { stream: true }).replace(/[^\u0080-\uFFFF]+/g, '');
  const damaged = beyondAscii.split(REPLACEMENT).length - sample.toString('latin1').split('\xEF\xBF\xBD').length;
  return !sample.includes(0) && 2 * damaged <= beyondAscii.length;
}

async function detectEncoding(file: string, position: number): Promise<string> {
  const sample = await readBytes(file, position, SAMPLE_BYTES);
  if (isMostlyUtf8(sample)) return 'utf-8';
  const { detect } = await import('jschardet');
  const { encoding } = detect(sample, { detectEncodings: ['utf-8', ...LIKELY_ENCODINGS] });
  if (!encoding) throw new NotTextError(`${file} is not a text file; save it as CSV, XLSX, JSON or Parquet.`);
  return encoding.toLowerCase().replace(/-(?=[lb]e$)|-sig$/, '');
}

/** A file of text, in the encoding given or else the one detected at its first bytes that are not ASCII. */
export class TextFile {
  #encoding: string | undefined;
  #damaged = false;

  constructor(
    readonly file: string,
    encoding?: string,
  ) {
    this.#encoding = encoding;
  }

  get encoding(): string {
    return this.#encoding ?? 'utf-8';
  }

  /** The text in pieces, without its byte order mark. */
  async *pieces(): AsyncGenerator<string> {
    let decode: ((bytes?: Buffer) => string) | undefined;
    let position = 0;
    for await (const bytes of createReadStream(this.file) as AsyncIterable<Buffer>) {
      if (!isAscii(bytes) || (position === 0 && bytes.includes(0)))
        this.#encoding ??= await detectEncoding(this.file, position);
      if (this.#encoding) decode ??= await this.#decoder(this.#encoding);
      position += bytes.length;
      yield decode ? decode(bytes) : bytes.toString('latin1');
    }
    if (decode) yield decode();
  }

  /** Enough of the text to tell its form by. */
  async start(): Promise<string> {
    let text = '';
    for await (const piece of this.pieces()) if ((text += piece).trimStart().length > 30_000) break;
    return text;
  }

  /** What is wrong with this part of the text, if bytes in it could not be decoded. */
  damageIn(text: string): string | undefined {
    if (!this.#damaged || !text.includes(REPLACEMENT)) return undefined;
    return `it has bytes that are not ${this.encoding}. Retype it, or name the file's encoding with --encoding.`;
  }

  /** Splits on LF alone, since U+2028 and its kin are ordinary characters in JSON. */
  async *lines(maxLength = MAX_ROW_BYTES): AsyncGenerator<{ line: number; text: string }> {
    let [line, pending] = [1, ''];
    for await (const piece of this.pieces()) {
      const parts = piece.split('\n');
      const rest = parts.pop() ?? '';
      for (const part of parts) {
        yield { line: line++, text: pending + part };
        pending = '';
      }
      pending += rest;
      if (pending.length > maxLength) throw rowTooLarge(this.file, line);
    }
    if (pending) yield { line, text: pending };
  }

  async #decoder(encoding: string): Promise<(bytes?: Buffer) => string> {
    const { default: iconv } = await import('iconv-lite');
    if (/^(hex|base64)$/i.test(encoding) || !iconv.encodingExists(encoding))
      throw new UsageError(`${quoted(encoding)} is not an encoding; give one such as utf-8 or windows-1252.`);
    const decoder = iconv.getDecoder(encoding);
    // UTF-8 may hold the replacement character in its own right, so only a strict reading tells damage.
    const strict = /^utf-?8$/i.test(encoding) ? new TextDecoder('utf-8', { fatal: true }) : undefined;
    return (bytes) => {
      const text = (bytes ? decoder.write(bytes) : decoder.end()) ?? '';
      try {
        if (strict) strict.decode(bytes, { stream: bytes !== undefined });
        else this.#damaged ||= text.includes(REPLACEMENT);
      } catch {
        this.#damaged = true;
      }
      return text;
    };
  }
}

export const rowTooLarge = (file: string, line: number): Error =>
  new Error(
    `${file} line ${line} begins a row of over ${formatBytes(MAX_ROW_BYTES)}; check its line breaks and quotes, or split it.`,
  );

/** The lines of a file of our own, which is UTF-8. */
export const readLines = (file: string, maxLength = MAX_ROW_BYTES): AsyncGenerator<{ line: number; text: string }> =>
  new TextFile(file, 'utf-8').lines(maxLength);

export async function readAllText(file: string): Promise<string> {
  const source = new TextFile(file);
  let text = '';
  for await (const piece of source.pieces()) text += piece;
  if (source.damageIn(text)) throw new Error(`${file} has bytes that are not ${source.encoding}; save it as UTF-8.`);
  return text;
}
