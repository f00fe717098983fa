import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { writeAtomically } from './files.ts';

/** The version of every record that this release writes. */
export const FORMAT = 1;

const Versioned = z.object({ format: z.number() });

/** Reads a JSON file from anywhere, saying what is wrong with it and what to do. */
export async function readJson<T>(file: string, schema: z.ZodType<T>, remedy: string): Promise<T> {
  // The decoder drops a byte order mark.
  const text = new TextDecoder().decode(await readFile(file));
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Error(`${file} is not valid JSON; ${remedy}.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.');
  throw new Error(`${file} has ${field ? `a missing or unsupported "${field}"` : 'the wrong content'}; ${remedy}.`);
}

export async function readRecord<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const remedy = 'restore it from a backup or delete it';
  const { format } = await readJson(file, Versioned, remedy);
  if (format > FORMAT) throw new Error(`${file} was written by a newer Whetstone; update this one to open it.`);
  return readJson(file, schema, remedy);
}

export const writeRecord = (file: string, record: object): Promise<void> =>
  writeAtomically(file, `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n`);
