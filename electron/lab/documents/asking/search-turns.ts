import { JobQueue } from '../../jobs/queue.ts';
import type { Searcher } from '../search/search.ts';

const turns = new JobQueue();

/** For work that runs side by side. A search by meaning loads a model and adds to its files, so one runs at a time. */
export const takingTurns =
  (search: Searcher): Searcher =>
  (query, limit) =>
    turns.run(() => search(query, limit), new AbortController().signal);
