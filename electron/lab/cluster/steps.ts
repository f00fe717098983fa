// Each step of a job, with the rows and the rate that it would have here.
import type { Sequence } from '../../../native/model/token-tree.ts';
import { at } from '../../../native/numbers.ts';
import type { BatchOrder } from '../training/curriculum.ts';
import type { FullRecipe } from '../training/defaults.ts';
import { stepSettings } from '../training/method.ts';
import { settingsAt, type Syllabus } from '../training/rl/course.ts';
import { PromptDraw } from '../training/rl/prompt-draw.ts';

/** The most that a round of dynamic sampling draws. */
const BATCHES_A_REFILL = 3;

export type Step = { readonly step: number; readonly learningRate: number; readonly phase?: number } & (
  | { readonly sequences: readonly Sequence[] }
  /** Places among the training rows. A round of dynamic sampling takes as many of its refill as it needs. */
  | { readonly prompts: readonly number[]; readonly refills: readonly (readonly number[])[] }
);

export function* supervisedSteps(batches: BatchOrder, recipe: FullRecipe): Generator<Step> {
  for (let step = 1; step <= batches.totalSteps; step++) {
    const { learningRate } = stepSettings(recipe, step, batches.totalSteps);
    yield { step, learningRate, sequences: batches.at(step) };
  }
}

export function* reinforcementSteps(syllabus: Syllabus): Generator<Step> {
  const { recipe, training, phases, warmUp } = syllabus;
  const paced = (step: number) => ({ step, learningRate: settingsAt(syllabus, step).learningRate });
  for (let step = 1; step <= recipe.sftSteps; step++) yield { ...paced(step), phase: 0, sequences: warmUp.at(step) };

  const tasks = training.map(({ task }) => task);
  const drawing = (phase: number, seed: number, count: number) => {
    const draw = new PromptDraw(tasks, { ...recipe, seed });
    let state = draw.begin(at(phases, phase));
    return (): number[] => {
      const next = draw.next(at(phases, phase), state, [], count);
      state = next.state;
      return next.drawn.map(({ row }) => row);
    };
  };
  for (const [index, { firstStep, lastStep }] of phases.entries()) {
    const nextBatch = drawing(index, recipe.seed, recipe.batch);
    // A queue of their own, so that the refills which go unused cost an epoch none of its rows.
    const nextRefill = drawing(index, recipe.seed + 1, BATCHES_A_REFILL * recipe.batch);
    for (let step = firstStep; step <= lastStep; step++) {
      const refills = Array.from({ length: recipe.resample }, nextRefill);
      yield { ...paced(step), phase: index + 1, prompts: nextBatch(), refills };
    }
  }
}
