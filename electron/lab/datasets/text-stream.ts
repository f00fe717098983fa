import { createReadStream } from 'node:fs';
import { formatBytes } from '../wording.ts';

export const MAX_ROW_BYTES = 16e6;

function encodingOf(file: string, start: Buffer): string {
  if (start[0] === 0xff && start[1] === 0xfe) return 'utf-16le';
  if (start[0] === 0xfe && start[1] === 0xff) return 'utf-16be';
  if (start.subarray(0, 4096).includes(0) || /^(PAR1|%PDF-)/.test(start.toString('latin1', 0, 5))) {
    throw new Error(`${file} is not a text file; save it as CSV (UTF-8) or JSONL.`);
  }
  return 'utf-8';
}

/** The file's text in pieces, without its byte order mark. Bytes that are not text end it with their line. */
export async function* readText(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let line = 1;
  const linesIn = (text: string): number => text.split('\n').length - 1;
  const decode = (bytes?: Buffer): string => {
    try {
      const text = decoder?.decode(bytes, { stream: bytes !== undefined }) ?? '';
      line += linesIn(text);
      return text;
    } catch {
      // A piece may begin in the middle of a character.
      const lenient = bytes?.toString().replace(/^\uFFFD{1,3}/, '') ?? '';
      const where = line + linesIn(lenient.slice(0, lenient.indexOf('\uFFFD')));
      throw new Error(`${file} line ${where} is not UTF-8; save the file as UTF-8 (in Excel, "CSV UTF-8").`);
    }
  };
  for await (const bytes of createReadStream(file) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(encodingOf(file, bytes), { fatal: true });
    yield decode(bytes);
  }
  yield decode();
}

export const rowTooLarge = (file: string, line: number): Error =>
  new Error(
    `${file} line ${line} begins a row of over ${formatBytes(MAX_ROW_BYTES)}; check its line breaks and quotes, or split it.`,
  );

/** Splits on LF alone, since U+2028 and its kin are ordinary characters in JSON. */
export async function* readLines(
  file: string,
  maxLength = MAX_ROW_BYTES,
): AsyncGenerator<{ line: number; text: string }> {
  let [line, pending] = [1, ''];
  for await (const piece of readText(file)) {
    const parts = piece.split('\n');
    const rest = parts.pop() ?? '';
    for (const part of parts) {
      yield { line: line++, text: pending + part };
      pending = '';
    }
    pending += rest;
    if (pending.length > maxLength) throw rowTooLarge(file, line);
  }
  if (pending) yield { line, text: pending };
}

export async function readAllText(file: string): Promise<string> {
  let text = '';
  for await (const piece of readText(file)) text += piece;
  return text;
}
