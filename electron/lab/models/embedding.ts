// Embedding models, which turn a text into a vector for search and can do nothing else.
import { UsageError } from '../errors.ts';

/** llama.cpp's numbers for how one vector is made of a text's tokens. */
export const POOLING = { mean: 1, first: 2, last: 3 };

/** In a GGUF: what its makers put before a question, and before a passage. */
export const PREFIX_KEYS = { query: 'whetstone.query_prefix', passage: 'whetstone.passage_prefix' };

/** For files that do not say. */
const KNOWN_PREFIXES = [
  {
    family: /qwen3.embedding/i,
    query: 'Instruct: Given a question, retrieve passages that answer the question\nQuery:',
    passage: '',
  },
  { family: /\be5.(small|base|large)(?!.instruct)/i, query: 'query: ', passage: 'passage: ' },
];

export function prefixesFor(
  name: string,
  metadata: Readonly<Record<string, unknown>>,
): Record<'query' | 'passage', string> {
  const known = KNOWN_PREFIXES.find(({ family }) => family.test(`${name} ${String(metadata['general.name'])}`));
  const prefix = (role: 'query' | 'passage'): string => {
    const stated = metadata[PREFIX_KEYS[role]];
    return stated && typeof stated === 'string' ? stated : (known?.[role] ?? '');
  };
  return { query: prefix('query'), passage: prefix('passage') };
}

export const onlyEmbeds = (name: string): Error =>
  new UsageError(
    `${name} is an embedding model, which serves search and cannot write or be trained; choose an instruct model.`,
  );
