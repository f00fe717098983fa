import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { RULES } from './rules.ts';
import type { SettledReward } from './settle.ts';
import type { Attempt, Score } from './spec.ts';
import type { Term } from './terms.ts';

export interface Scorer extends AsyncDisposable {
  score(attempt: Attempt, signal?: AbortSignal): Promise<Score>;
}

export function openScorer(settled: SettledReward, _compute: Compute, _context: JobContext): Promise<Scorer> {
  const valueOf = (term: Term, attempt: Attempt, components: Score['components']): number => {
    if ('of' in term) {
      const values = term.of.map((inner) => (inner.weight ?? 1) * valueOf(inner, attempt, components));
      return term.kind === 'max' ? Math.max(...values) : values.reduce((total, value) => total + value);
    }
    if (term.kind !== 'exact' && term.kind !== 'contains' && term.kind !== 'f1')
      throw new Error(`A reward of the kind ${term.kind} cannot be scored; choose exact, contains or f1.`);
    return (components[term.name] = RULES[term.kind](attempt.text, attempt.reference));
  };
  return Promise.resolve({
    score(attempt) {
      const components = {};
      return Promise.resolve({ reward: valueOf(settled.term, attempt, components), components });
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  });
}
