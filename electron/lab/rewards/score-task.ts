import type { Compute } from '../devices/compute.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { openScorer } from './scorer.ts';
import type { SettledReward } from './settle.ts';
import type { Attempt, Score } from './spec.ts';

interface ScoreInput {
  readonly reward: SettledReward;
  readonly attempts: readonly Attempt[];
  readonly compute: Compute;
}

export async function scoreAttempts({ reward, attempts, compute }: ScoreInput, context: JobContext): Promise<Score[]> {
  await using scorer = await openScorer(reward, compute, context);
  const progress = progressReporter(context, 'Scoring', attempts.length);
  const scores: Score[] = [];
  for (const attempt of attempts) {
    progress(scores.length);
    scores.push(await scorer.score(attempt, context.signal));
  }
  return scores;
}
