// A compass search: each trial is a merge and an evaluation, so there are far too few for a fitted model to help.
import { at } from '../../../native/numbers.ts';
import type { Knob } from './knobs.ts';

export interface Outcome {
  readonly score: number;
  /** Decides between equal scores, of which few rows give many. */
  readonly loss: number;
}

export type Trial = Outcome & { readonly values: readonly number[] };

/** As shares of each range. */
const STEPS = [1 / 4, 1 / 8, 1 / 16, 1 / 32];
const ROUNDING = 1e-9;

const beats = (a: Outcome, b: Outcome): boolean =>
  Math.abs(a.score - b.score) > ROUNDING ? a.score > b.score : a.loss < b.loss;

function neighbour(knobs: readonly Knob[], values: readonly number[], direction: readonly number[], step: number) {
  return knobs.map(({ range: [low, high] }, index) => {
    const move = at(direction, index) * step * (high - low);
    return move ? Math.min(high, Math.max(low, Number((at(values, index) + move).toFixed(3)))) : at(values, index);
  });
}

/** The first trial is the knobs as they are, so the best is never worse than that. */
export async function climb(
  knobs: readonly Knob[],
  budget: number,
  measure: (values: readonly number[], index: number) => Promise<Outcome>,
): Promise<{ trials: Trial[]; best: Trial }> {
  const trials: Trial[] = [];
  const attempt = async (values: readonly number[]): Promise<Trial> => {
    trials.push({ values, ...(await measure(values, trials.length)) });
    return at(trials, trials.length - 1);
  };
  const single = knobs.map((_, turned) => knobs.map((__, index) => Number(index === turned)));
  const axes = knobs.length > 1 ? [knobs.map(() => 1), ...single] : single;
  const directions = axes.flatMap((axis) => [axis, axis.map((part) => -part)]);
  let best = await attempt(knobs.map(({ value }) => value));
  for (const step of STEPS) {
    for (let start; start !== best;) {
      start = best;
      for (const direction of directions) {
        const values = neighbour(knobs, best.values, direction, step);
        const isIdle = values.every((value, index) => value === 0 && at(knobs, index).name !== 't');
        if (trials.length === budget || isIdle || trials.some((trial) => trial.values.join() === values.join()))
          continue;
        const trial = await attempt(values);
        if (beats(trial, best)) best = trial;
      }
    }
  }
  return { trials, best };
}
