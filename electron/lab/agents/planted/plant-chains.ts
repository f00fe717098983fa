// Plants chains of facts in copies of the user's documents, to score or to train a researcher.
import { setImmediate } from 'node:timers/promises';
import type { Random } from '../../../../native/random.ts';
import { SEARCHED } from '../../documents/asking/plan.ts';
import { textOf, type Corpus } from '../../documents/document.ts';
import { searcherByWords } from '../../documents/search/search.ts';
import type { JobContext } from '../../jobs/events.ts';
import { writeAtomically } from '../../workspace/files.ts';
import type { Search } from '../tools/search.ts';
import { chainMaker, type Chain, type ChainShape } from './chains.ts';
import { weave } from './weave.ts';

/** For each chain that is wanted, since a search may find one too easily, or not at all. */
export const SPARE = 1.5;

export interface Woven {
  readonly corpus: Corpus;
  readonly search: Search;
  /** Those of each shape, or undefined where one search for the question finds the last fact of several. */
  readonly chains: readonly (Chain | undefined)[];
}

/** Writes the copies into the folder. */
export async function plantChains(
  original: Corpus,
  shapes: readonly ChainShape[],
  { folder, random }: { folder: string; random: Random },
  { signal, report }: JobContext,
): Promise<Woven> {
  report({ kind: 'progress', label: 'Planting facts' });
  const made = shapes.map(chainMaker(random));
  const sentences = made.flatMap((chain) => chain.sentences);
  const corpus = weave(original, sentences, folder, random);
  for (const { file, text } of corpus.documents) await writeAtomically(file, text);
  const search = searcherByWords(corpus);
  const chains: (Chain | undefined)[] = [];
  for (const chain of made) {
    await setImmediate(undefined, { signal });
    const last = chain.hops.length > 1 && chain.hops.at(-1)?.sentence;
    const found = last ? await search(chain.question, SEARCHED.lookup.passages) : [];
    chains.push(last && found.some((span) => textOf(corpus, span).includes(last)) ? undefined : chain);
  }
  return { corpus, search, chains };
}

export const questionRow = ({ question, answer }: Chain) => ({ question, answer });
