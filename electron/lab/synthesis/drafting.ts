// The one loop of synthesis: takes leads from both sides of the split, has them written and checked, and stores the verdicts.
import { keyOf } from '../documents/asking/reading-cache.ts';
import { allOf, EarlyEnd } from './budget.ts';
import { orTooLong, type Candidate, type Sieve } from './checks/sieve.ts';
import { DEFAULT_COUNT } from './request.ts';
import type { Ending, Entry, Split } from './set-store.ts';
import type { Draft, Lead, Method, Studio } from './studio.ts';

/** The first batches are smaller, so that a small budget or count is not spent on drafts that never get a verdict. */
const LARGEST_BATCH = 16;
/** For servers, batches go on growing with the job. Not with the servers' limits, which may differ when it is resumed. */
const SERVED_BATCH = { share: 1 / 4, largest: 256 };
/** A writer that has none kept of so many drafts is too weak. */
const PATIENCE = 48;

export interface Ledger {
  /** Those of earlier goes. Their verdicts stand. */
  readonly entries: readonly Entry[];
  add(entries: readonly (Entry & { context: string })[]): Promise<void>;
}

interface Slot {
  readonly id: string;
  readonly split: Split;
  readonly lead: Lead;
}

function entryOf({ passages }: Studio, { id, draft, context, solved, rejected }: Candidate, split: Split) {
  const { kind, question, answer, text, details, quotations, origin } = draft;
  const quotes = new Map(
    quotations.map(({ passage, quote }) => [
      keyOf(passage.index, quote.start, quote.end),
      passages.evidence(passage, quote),
    ]),
  );
  const evidence = [...quotes.values(), ...(origin ? [origin] : [])];
  return { id, kind, split, question, answer, text, evidence, details, solved, rejected, context };
}

const written = (lead: Lead): Promise<Draft> =>
  lead
    .write()
    .catch((error: unknown) => ({ kind: '', question: '', answer: '', quotations: [], rejected: orTooLong(error) }));

/** A resumed job takes the same way again, which costs no call, and so ends where one that never stopped would. */
export async function draftAll(
  studio: Studio,
  method: Method,
  sieve: Sieve,
  ledger: Ledger,
  isServed = false,
): Promise<Ending> {
  const { count = DEFAULT_COUNT, holdOut } = studio.request;
  const verdicts = new Map(ledger.entries.map(({ id, rejected }) => [id, !rejected]));
  for (const entry of ledger.entries) if (!entry.rejected) sieve.repeats.add(entry);
  if ([...verdicts.values()].filter(Boolean).length >= count) return 'count';

  const open = new Map(
    (['train', 'held-out'] as const).map((split) => [split, method(studio, split)[Symbol.asyncIterator]()]),
  );
  const [kept, taken] = [{ train: 0, 'held-out': 0 }, new Set<string>()];

  async function nextBatch(size: number): Promise<Slot[]> {
    const [slots, hoped] = [[] as Slot[], { ...kept }];
    for (let turn = 0; turn < size && open.size > 0; turn++) {
      // At most every other turn, since the held-out sources may yield nothing.
      const isDue = turn % 2 === 1 && hoped['held-out'] < holdOut * (hoped.train + hoped['held-out'] + 1);
      const split = (isDue && open.has('held-out')) || !open.has('train') ? 'held-out' : 'train';
      const next = await open.get(split)?.next();
      if (!next || next.done) open.delete(split);
      else if (next.value && !taken.has(keyOf(next.value.key))) {
        taken.add(keyOf(next.value.key));
        slots.push({ id: keyOf(next.value.key), split, lead: next.value });
        hoped[split]++;
      }
    }
    return slots;
  }

  const largestBatch = (): number =>
    Math.max(LARGEST_BATCH, isServed ? Math.min(SERVED_BATCH.largest, Math.floor(SERVED_BATCH.share * taken.size)) : 0);

  try {
    for (let size = 2; open.size > 0; size = Math.min(largestBatch(), 2 * size)) {
      const slots = await nextBatch(size);
      const fresh = slots.filter(({ id }) => !verdicts.has(id));
      const candidates = await sieve.judge(
        await allOf(fresh.map(async ({ id, lead }) => ({ id, draft: await written(lead) }))),
      );
      await ledger.add(
        candidates.map((candidate, index) => entryOf(studio, candidate, fresh[index]?.split ?? 'train')),
      );
      for (const { id, rejected } of candidates) verdicts.set(id, !rejected);
      for (const { id, split } of slots) if (verdicts.get(id)) kept[split]++;
      const total = kept.train + kept['held-out'];
      if (total >= count) return 'count';
      if (total === 0 && taken.size >= PATIENCE) return 'weak';
    }
    return 'exhausted';
  } catch (error) {
    if (error instanceof EarlyEnd) return error.ending;
    throw error;
  } finally {
    for (const leads of open.values()) await leads.return?.();
  }
}
