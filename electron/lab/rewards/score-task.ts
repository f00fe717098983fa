import { spread } from '../chat/server-work.ts';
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
  let done = 0;
  return await spread(attempts, scorer.width, async (attempt) => {
    const score = await scorer.score(attempt, context.signal);
    progress(++done);
    return score;
  });
}
