import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { createAtomically } from './files.ts';

/** The version of every record that this release writes. */
export const FORMAT = 1;

const Versioned = z.object({ format: z.number() });

/** Reads a JSON file from anywhere, saying what is wrong with it and what to do. */
export const readJson = async <T>(file: string, schema: z.ZodType<T>, remedy: string): Promise<T> =>
  understand(file, await parseFile(file, remedy), schema, remedy);

async function parseFile(file: string, remedy: string): Promise<unknown> {
  // The decoder drops a byte order mark.
  const text = new TextDecoder().decode(await readFile(file));
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${file} is not valid JSON; ${remedy}.`);
  }
}

function understand<T>(file: string, value: unknown, schema: z.ZodType<T>, remedy: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join('.');
  throw new Error(`${file} has ${field ? `a missing or unsupported "${field}"` : 'the wrong content'}; ${remedy}.`);
}

export async function readRecord<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const remedy = 'restore it from a backup or delete it';
  const value = await parseFile(file, remedy);
  const { format } = understand(file, value, Versioned, remedy);
  if (format > FORMAT) throw new Error(`${file} was written by a newer Whetstone; update this one to open it.`);
  return understand(file, value, schema, remedy);
}

/** `mode` holds from the first byte, for a record with a secret. */
export const writeRecord = (file: string, record: object, mode?: number): Promise<void> =>
  createAtomically(file, (partial) =>
    writeFile(partial, `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n`, { mode }),
  );
