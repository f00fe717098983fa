// Which prompts come next. It all follows from the seed and a small state, which checkpoints hold.
import { at } from '../../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../../native/random.ts';
import type { RlRecipe } from '../defaults.ts';
import { balanceByDifficulty, drawHardRows } from './difficulty.ts';
import type { Phase } from './phases.ts';
import type { DrawState, RlState } from './state.ts';
import { takeRows, taskCounts, type Task } from './task-balance.ts';

/** Keeps the run's random streams apart. The first two are a supervised run's. */
export const STREAMS = {
  queue: 3,
  carry: 4,
  mix: 5,
  bins: 6,
  reply: 7,
  validation: 8,
  probe: 9,
  survey: 10,
  selection: 11,
  copies: 12,
};

export interface Drawn {
  readonly row: number;
  readonly carried: boolean;
}

type Drawing = Pick<RlRecipe, 'seed' | 'group' | 'carry' | 'taskBalance' | 'difficultyBins'>;

export class PromptDraw {
  constructor(
    /** Of each training row. */
    private readonly taskNames: readonly (string | undefined)[],
    private readonly recipe: Drawing,
  ) {}

  /** With the mean reward of each of the phase's rows, they are balanced by difficulty within each task. */
  begin(phase: Phase, scores?: readonly number[]): DrawState {
    const start = { phase: phase.limit, bins: this.recipe.difficultyBins, turns: 0, queues: [] };
    if (!scores) return start;
    const scoreOf = new Map(phase.rows.map((row, index) => [row, at(scores, index)]));
    const random = seededRandom(this.recipe.seed, STREAMS.bins, phase.firstStep);
    const chosen = [...this.#byTask(phase.rows).values()].flatMap((rows) =>
      balanceByDifficulty(
        rows.map((row) => scoreOf.get(row) ?? 0),
        this.recipe.difficultyBins,
        random,
      ).map((index) => at(rows, index)),
    );
    return { ...start, chosen };
  }

  /** `earlier` is the rows of earlier phases, each with its mean reward. Gives fewer where the phase has fewer. */
  next(phase: Phase, state: DrawState, earlier: RlState['meanRewards'], count: number) {
    const { seed, carry, group } = this.recipe;
    const { turns } = state;
    const random = (stream: number) => seededRandom(seed, stream, phase.firstStep, turns);
    // A share too small for one place in every batch gets one in some.
    const places = Math.floor((turns + 1) * carry * count) - Math.floor(turns * carry * count);
    const carried = drawHardRows(earlier, places, group, random(STREAMS.carry));
    const pool = state.chosen ?? phase.rows;
    const tasks = this.#tasksOf(pool);
    const taken = taskCounts(Math.min(pool.length, count - carried.length), tasks, turns).map((wanted, task) =>
      takeRows(at(tasks, task).rows, state.queues[task] ?? { round: 0, taken: 0 }, wanted, [seed, STREAMS.queue, task]),
    );
    const drawn: Drawn[] = [
      ...taken.flatMap(({ rows }) => rows).map((row) => ({ row, carried: false })),
      ...carried.map((row) => ({ row, carried: true })),
    ];
    return {
      drawn: shuffled(drawn, random(STREAMS.mix)),
      state: { ...state, turns: turns + 1, queues: taken.map(({ place }) => place) },
    };
  }

  #byTask(rows: readonly number[]): Map<string, number[]> {
    const tasks = new Map<string, number[]>();
    for (const row of rows) {
      const name = this.taskNames[row] ?? '';
      const members = tasks.get(name) ?? [];
      members.push(row);
      tasks.set(name, members);
    }
    return tasks;
  }

  #tasksOf(rows: readonly number[]): Task[] {
    const { taskBalance } = this.recipe;
    if (taskBalance === 'off') return [{ rows, weight: 1 }];
    const weights = new Map(taskBalance === 'equal' ? [] : Object.entries(taskBalance));
    return [...this.#byTask(rows)].map(([name, members]) => ({ rows: members, weight: weights.get(name) ?? 1 }));
  }
}
