import type { RawRow } from './raw-rows.ts';
import { readLines } from './text-stream.ts';

export const MAX_NESTING = 64;

export function nestsTooDeeply(value: unknown, depth = 0): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth >= MAX_NESTING || Object.values(value).some((item) => nestsTooDeeply(item, depth + 1));
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  value !== null && typeof value === 'object' && !Array.isArray(value);

function parseLine(line: number, text: string): RawRow {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    if (text.includes('}\r{'))
      return { line, message: 'its rows end in CR alone. Save the file with LF line endings.' };
    return { line, message: 'it is not valid JSON. Each line must hold one whole {...} object.' };
  }
  if (!isRecord(value))
    return { line, message: 'it is not a JSON object. Each line must hold one whole {...} object.' };
  if (nestsTooDeeply(value))
    return { line, message: `it nests more than ${MAX_NESTING} levels deep. Flatten or remove it.` };
  return { line, fields: value };
}

export async function* readJsonLines(file: string): AsyncGenerator<RawRow> {
  for await (const { line, text } of readLines(file)) {
    // Also drops a CR, and the byte order marks of files that were joined together.
    const trimmed = text.trim();
    if (trimmed) yield parseLine(line, trimmed);
  }
}
