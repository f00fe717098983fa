// Choosing the questions that an agent is trained on.
import { ranges } from '../../../../native/numbers.ts';
import type { JobContext } from '../../jobs/events.ts';
import { RULES } from '../../rewards/rules.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Question } from './questions.ts';
import type { Rollouts } from './rollouts.ts';

export type Selection = Exclude<NonNullable<RlRecipe['select']>, 'off'>;

/** Chain-of-Agents keeps what a model seldom knows without tools, and IterResearch what it solves now and then. */
export const SELECTIONS = {
  'needs-tools': { samples: 32, keeps: (solved: number) => solved / 32 <= 0.3, those: 'need tools' },
  'sometimes-solved': {
    samples: 5,
    keeps: (solved: number) => solved >= 1 && solved <= 3,
    those: 'are solved 1 to 3 times in 5',
  },
} satisfies Record<Selection, unknown>;

/** Questions whose replies are held at once. */
const AT_ONCE = 8;

/** For each question, whether it stays. */
export async function select(
  questions: readonly Question[],
  selection: Selection,
  { rollouts, recipe, seeds }: { rollouts: Rollouts; recipe: RlRecipe; seeds: readonly number[] },
  { report }: JobContext,
): Promise<boolean[]> {
  const { samples: count, keeps } = SELECTIONS[selection];
  const { temperature, topP } = recipe;
  const stays: boolean[] = [];
  for (const { start, length } of ranges(questions.length, AT_ONCE)) {
    report({ kind: 'progress', label: 'Choosing the questions', done: start, total: questions.length });
    const some = questions.slice(start, start + length);
    const sampling = { count, temperature, topP, seeds: [...seeds, start], label: 'Sampling replies' };
    if (selection === 'sometimes-solved') {
      const groups = await rollouts.sample(some, sampling);
      stays.push(...groups.map(({ replies }) => keeps(replies.filter(({ reward }) => reward >= 1).length)));
      continue;
    }
    const unaided = some.map((question) => question.unaided?.() ?? question);
    const played = await rollouts.play(unaided, sampling);
    for (const [index, { reference }] of some.entries()) {
      const replies = played.slice(index * count, (index + 1) * count);
      stays.push(keeps(replies.filter(({ result }) => RULES.exact(result.text, reference)).length));
    }
  }
  return stays;
}
