// QwenLong-L1.5's task-balanced batches.
import { at, sum } from '../../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../../native/random.ts';
import type { QueuePlace } from './state.ts';

export interface Task {
  readonly rows: readonly number[];
  readonly weight: number;
}

/**
 * Each task's places in a batch. Those left over go round the tasks, heaviest first, and each turn goes on where the
 * last one ended: always starting again would never train a task too light for a place of its own.
 */
export function taskCounts(batch: number, tasks: readonly Task[], turn = 0): number[] {
  if (batch > sum(tasks.map(({ rows }) => rows.length))) throw new RangeError('A batch is larger than its data.');
  const whole = sum(tasks.map(({ weight }) => weight));
  const counts = tasks.map(({ rows, weight }) => Math.min(rows.length, Math.floor((batch * weight) / whole + 1e-9)));
  const heaviestFirst = [...tasks.keys()].sort((a, b) => at(tasks, b).weight - at(tasks, a).weight);
  let left = batch - sum(counts);
  for (let place = turn * left; left > 0; place++) {
    const task = at(heaviestFirst, place % tasks.length);
    if (at(counts, task) === at(tasks, task).rows.length) continue;
    counts[task] = at(counts, task) + 1;
    left--;
  }
  return counts;
}

/** The next rows of a shuffled queue, which is shuffled anew when it holds too few. */
export function takeRows(rows: readonly number[], place: QueuePlace, count: number, seeds: readonly number[]) {
  const { round, taken } = place.taken + count > rows.length ? { round: place.round + 1, taken: 0 } : place;
  return {
    rows: shuffled(rows, seededRandom(...seeds, round)).slice(taken, taken + count),
    place: { round, taken: taken + count },
  };
}
