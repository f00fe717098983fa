// An inverted index of one document. It is a few flat arrays, so that loading it costs no more than reading its file.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ExtractedText, Range, SourceDocument } from '../document.ts';
import { keepBeside, versionFolder } from '../library/text-cache.ts';
import { estimateTokens, passagesOf } from '../passages.ts';
import { termReader } from './terms.ts';

/** Raise it when passages or terms change. */
export const INDEX_VERSION = 1;
const INDEX_FILE = `words-${INDEX_VERSION}.bin`;
const PASSAGE_TOKENS = 120;
/** A shorter section, such as a title above its first subtitle, joins the next. */
const SHORTEST_SECTION = 20;

const Numbers = z.custom<Uint32Array>((value) => value instanceof Uint32Array);

const WordIndex = z.object({
  /** Of each passage. Its length counts terms. */
  starts: Numbers,
  ends: Numbers,
  lengths: Numbers,
  /** Sorted. */
  terms: z.custom<string[]>(Array.isArray),
  /** Where each term's postings begin, and where the last one's end. */
  offsets: Numbers,
  /** Pairs: a passage, and how often the term is in it. */
  postings: Numbers,
});
export type WordIndex = z.infer<typeof WordIndex>;

/** None runs over a heading, and each has the titles that it stands under. */
export function* titledPassages({ text, headings }: ExtractedText): Generator<Range & { titles: string[] }> {
  let [from, above] = [0, [] as typeof headings];
  for (const heading of [...headings, undefined]) {
    const to = heading?.start ?? text.length;
    if (!heading || estimateTokens(text, { start: from, end: to }) >= SHORTEST_SECTION) {
      const titles = above.map(({ title }) => title);
      for (const { start, end } of passagesOf(text.slice(from, to), PASSAGE_TOKENS))
        yield { start: from + start, end: from + end, titles };
      from = to;
    }
    if (heading) above = [...above.filter(({ level }) => level < heading.level), heading];
  }
}

export function buildIndex(document: ExtractedText, termsOf = termReader()): WordIndex {
  const [starts, ends, lengths]: [number[], number[], number[]] = [[], [], []];
  const lists = new Map<string, number[]>();
  for (const { start, end, titles } of titledPassages(document)) {
    const passage = starts.length;
    const terms = termsOf(`${titles.join('\n')}\n${document.text.slice(start, end)}`);
    for (const term of terms) {
      const list = lists.get(term);
      if (!list) lists.set(term, [passage, 1]);
      else if (list[list.length - 2] === passage) list[list.length - 1] = at(list, list.length - 1) + 1;
      else list.push(passage, 1);
    }
    starts.push(start);
    ends.push(end);
    lengths.push(terms.length);
  }
  const terms = [...lists.keys()].sort();
  const offsets = new Uint32Array(terms.length + 1);
  terms.forEach((term, index) => (offsets[index + 1] = at(offsets, index) + (lists.get(term)?.length ?? 0)));
  const postings = new Uint32Array(at(offsets, terms.length));
  terms.forEach((term, index) => postings.set(lists.get(term) ?? [], offsets[index]));
  return {
    starts: new Uint32Array(starts),
    ends: new Uint32Array(ends),
    lengths: new Uint32Array(lengths),
    terms,
    offsets,
    postings,
  };
}

export function postingsOf({ terms, offsets, postings }: WordIndex, term: string): Uint32Array {
  const place = terms.indexOf(term);
  return place < 0 ? new Uint32Array() : postings.subarray(offsets[place], offsets[place + 1]);
}

export async function indexOf(
  workspace: Workspace,
  document: SourceDocument,
  build: () => WordIndex,
): Promise<WordIndex> {
  const file = path.join(versionFolder(workspace, document.version), INDEX_FILE);
  const kept = await readFile(file)
    .then((bytes) => WordIndex.parse(deserialize(bytes)))
    .catch(() => undefined);
  if (kept) return kept;
  const index = build();
  await keepBeside(workspace, document.version, INDEX_FILE, serialize(index));
  return index;
}
