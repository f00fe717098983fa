import type { Problem } from './example.ts';

/** A row as its file holds it, or why it could not be read. */
export type RawRow = { readonly line: number; readonly fields: Readonly<Record<string, unknown>> } | Problem;
