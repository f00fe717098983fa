// From the fields of a recipe's inputs to its request, and from that to its command line.
import { parse } from 'yaml';
import type { Api, InputOf, RecipeCheck, RecipeInput } from '../../electron/api/contract.ts';

export type RecipeRequest = InputOf<Api['recipes']['run']>;

/** Inputs of these names are models that only speak, so a server will do. */
export const SPEAKERS = ['writer', 'teacher', 'judge', 'checker'];
/** The command has an option for each of these. */
const NAMED = ['model', 'writer', 'teacher', 'judge', 'library'];

export const isModel = ({ name }: RecipeInput): boolean => name === 'model' || SPEAKERS.includes(name);

type Typed = ReadonlyMap<string, string>;

/** It takes a library, and neither it nor the command that started it names any documents. */
export function wantsLibrary(inputs: readonly RecipeInput[], typed: Typed): boolean {
  const [library, documents] = ['library', 'documents'].map((name) => inputs.find((input) => input.name === name));
  return library?.default === null && (!documents || (documents.default === null && !typed.get('documents')));
}

/** The inputs that have a field of their own. */
export const fieldsOf = (inputs: readonly RecipeInput[], typed: Typed): RecipeInput[] =>
  inputs.filter(({ name }) => !wantsLibrary(inputs, typed) || (name !== 'library' && name !== 'documents'));

export const written = (value: unknown): string =>
  value === null || typeof value === 'string' ? (value ?? '') : JSON.stringify(value);

/** As YAML, like the file. A path or a sentence stays as it was typed, whatever colons and hashes it holds. */
function valueOf(input: RecipeInput, text: string): unknown {
  if (isModel(input)) return text;
  if (input.name === 'documents' && !text.startsWith('[')) return [text];
  try {
    const value: unknown = parse(text, { maxAliasCount: 0, logLevel: 'error' });
    const isMeant = /^[[{"']/.test(text) || (typeof value !== 'string' && /^\S+$/.test(text));
    return isMeant ? value : text;
  } catch {
    // The check says what the setting takes.
    return text;
  }
}

export function requestOf(
  { source, size, inputs }: Pick<RecipeCheck, 'source' | 'size' | 'inputs'>,
  typed: Typed,
  library: string | undefined,
): RecipeRequest {
  const given = fieldsOf(inputs, typed).flatMap((input) => {
    const text = typed.get(input.name)?.trim();
    return text ? [[input.name, valueOf(input, text)] as const] : [];
  });
  return {
    source,
    size,
    inputs: { ...(wantsLibrary(inputs, typed) && library && { library }), ...Object.fromEntries(given) },
  };
}

/** What follows `whetstone`. */
export function wordsOf({ source, size, inputs = {} }: RecipeRequest): string[] {
  const options = Object.entries(inputs).flatMap(([name, value]) =>
    NAMED.includes(name) ? [`--${name}`, written(value)] : ['--set', `${name}=${JSON.stringify(value)}`],
  );
  return ['recipes', 'run', source, ...(size ? ['--size', size] : []), ...options];
}
