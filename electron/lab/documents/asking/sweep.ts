// The model weighs every chunk, and then the sentences of the chunks that stand out. Code keeps the evidence.
import { at, ranges } from '../../../../native/numbers.ts';
import type { Span } from '../document.ts';
import { cutCorpus } from '../passages.ts';
import { floorFor, standings, STANDS_OUT, TELLING, type Evidence } from './evidence.ts';
import type { Inquiry } from './inquiry.ts';
import { wantsEverything } from './intent.ts';
import { CHUNK_TOKENS, FEW_CHUNKS } from './plan.ts';
import { questionAbout } from './prompts.ts';
import { exchangeFor, surprises, trialOf, weigh } from './relevance.ts';
import { headed, sentencesIn } from './sentences.ts';
import { watch } from './watch.ts';

/** Chunks that share one pass. */
const BATCH = 3;
/** Those that match the question's words are read first, so that stopping early loses least. */
const SEARCHED_FIRST = 200;
/** Chunks whose sentences are weighed for one fact, at most. */
const MOST_SIFTED = 24;
/** For a list, sifting goes on until this many chunks in a row give nothing. */
const PATIENCE = 6;
/** Chunks that may be sifted anew for an answer so far. */
const SIFTED_AFTER_STOP = 4;

function matchesFirst(chunks: readonly Span[], matches: readonly Span[]): Span[] {
  const holding = matches.flatMap(
    ({ document, start }) => chunks.find((chunk) => chunk.document === document && chunk.end > start) ?? [],
  );
  return [...new Set([...holding, ...chunks])];
}

/** The log-probability of the question after each chunk that is read. */
async function screen(inquiry: Inquiry, chunks: readonly Span[]): Promise<Map<Span, number>> {
  const { corpus, intent, notebook, request, coverage } = inquiry;
  const scores = new Map<Span, number>();
  if (chunks.length === 0) return scores;
  const exchange = (chunk: Span) => questionAbout(headed(corpus, chunk), intent.probe);
  const [known, unknown]: [Span[], Span[]] = [[], []];
  for (const chunk of chunks) (notebook.has(exchange(chunk)) ? known : unknown).push(chunk);
  const matches = request.soFar ? [] : await inquiry.search(intent.probe, SEARCHED_FIRST);
  const isUnknown = new Set(unknown);
  const toRead = request.soFar ? [] : matchesFirst(chunks, matches).filter((chunk) => isUnknown.has(chunk));
  const read = async (some: readonly Span[]): Promise<void> => {
    (await surprises(inquiry, some.map(exchange))).forEach((surprise, index) => scores.set(at(some, index), -surprise));
    coverage.add(some);
  };
  await read(known);
  const show = watch(inquiry, 'Reading', chunks.length, known.length);
  const outstanding = (): Span[] => {
    const standing = standings([...scores.values()]);
    return [...scores.keys()].filter((_, index) => scores.size > FEW_CHUNKS.all && at(standing, index) > STANDS_OUT);
  };
  for (const { start, length } of ranges(toRead.length, BATCH)) {
    await read(toRead.slice(start, start + length));
    show(scores.size, outstanding);
  }
  return scores;
}

/** For each document, if there is to be a row for each, and otherwise one list: the sentences that may be evidence. */
export async function sweep(inquiry: Inquiry, perFile: boolean): Promise<Evidence[][]> {
  const { corpus, intent, notebook, request } = inquiry;
  const chunks = cutCorpus(corpus, CHUNK_TOKENS, { overlap: true });
  const groups = perFile ? corpus.documents.map((): Span[] => []) : [chunks];
  if (perFile) for (const chunk of chunks) at(groups, chunk.document).push(chunk);
  // So few chunks would all be sifted anyway, and that reads them.
  const few = FEW_CHUNKS[perFile ? 'ofFile' : 'all'];
  const scores = await screen(inquiry, groups.filter((group) => group.length > few).flat());
  const floor = floorFor(await trialOf(inquiry));
  const isList = !perFile && wantsEverything(intent);

  const queues = groups.map((group) => {
    if (group.length <= few) return { queue: group, certain: group.length };
    const score = (chunk: Span): number => scores.get(chunk) ?? 0;
    const queue = group.filter((chunk) => scores.has(chunk)).sort((a, b) => score(b) - score(a));
    const outstanding = standings(queue.map(score)).filter((standing) => standing > STANDS_OUT).length;
    const certain = Math.min(
      queue.length,
      Math.max(FEW_CHUNKS.all, isList ? outstanding : Math.min(MOST_SIFTED, outstanding)),
    );
    return { queue: isList ? queue : queue.slice(0, certain), certain };
  });
  const total = queues.reduce((count, { queue }) => count + queue.length, 0);
  const show = watch(inquiry, 'Weighing sentences', total);
  const found = groups.map(() => new Map<string, Evidence>());
  let [done, allowance] = [0, SIFTED_AFTER_STOP];
  for (const [group, { queue, certain }] of queues.entries()) {
    let [barren, best] = [0, 0];
    for (const [place, chunk] of queue.entries()) {
      if (place >= certain && barren >= PATIENCE) break;
      const sentences = sentencesIn(corpus, chunk);
      const isNew = sentences.some((sentence) => !notebook.has(exchangeFor(inquiry, sentence)));
      // After a stop, only a chunk that has been read is looked into.
      if (isNew && request.soFar && !(scores.has(chunk) && allowance-- > 0)) {
        inquiry.coverage.isCutShort = true;
        continue;
      }
      const candidates = (await weigh(inquiry, sentences)).filter(({ explains }) => explains >= floor);
      for (const one of candidates) at(found, group).set(`${one.document} ${one.start}`, one);
      best = Math.max(best, ...candidates.map(({ explains }) => explains));
      barren = candidates.some(({ explains }) => explains >= Math.max(TELLING, best / 2)) ? 0 : barren + 1;
      show(++done, () => found.flatMap((candidates) => [...candidates.values()]));
    }
  }
  return found.map((candidates) => [...candidates.values()]);
}
