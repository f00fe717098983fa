// What a run's curves say, in plain words.
import { at } from '../../../native/numbers.ts';
import { mean } from '../evaluation/statistics.ts';
import type { Metric } from './metrics.ts';
import type { Recipe } from './recipe.ts';

export interface Finding {
  readonly kind:
    | 'diverging'
    | 'overfitting'
    | 'not-learning'
    | 'still-improving'
    | 'entropy-collapse'
    | 'no-signal'
    | 'reward-hacking'
    | 'gate-idle'
    | 'cut-off'
    | 'reward-failing';
  readonly title: string;
  readonly evidence: string;
  readonly remedy: string;
  /** The settings of a duplicate that follows the remedy. */
  readonly change?: Partial<Recipe>;
}

export interface Curves {
  readonly metrics: readonly Metric[];
  readonly lr: number;
  readonly totalSteps?: number;
  readonly startingLoss?: number;
}

/** Fewer steps than this are mostly the noise of single batches. */
const LEAST_STEPS = 12;
const STRETCHES = 6;

const figure = (loss: number): string => loss.toFixed(2);
const rate = (value: number): number => Number(value.toPrecision(1));

/** The mean loss of each sixth of the steps so far. */
function stretchLosses(metrics: readonly Metric[]): number[] {
  const edge = (index: number): number => Math.round((index * metrics.length) / STRETCHES);
  return Array.from({ length: STRETCHES }, (_, index) =>
    mean(metrics.slice(edge(index), edge(index + 1)).map(({ loss }) => loss)),
  );
}

export function findingsOf({ metrics, lr, totalSteps = Infinity, startingLoss }: Curves): Finding[] {
  if (metrics.length < LEAST_STEPS) return [];
  const losses = stretchLosses(metrics);
  const [now, lowest] = [at(losses, STRETCHES - 1), Math.min(...losses, startingLoss ?? Infinity)];
  if (now > 1.5 * lowest + 0.5) {
    const evidence = `The loss has climbed from ${figure(lowest)} to ${figure(now)}.`;
    const remedy = `Train again with a lower learning rate, such as ${rate(lr / 4)}.`;
    return [{ kind: 'diverging', title: 'Training is diverging', evidence, remedy }];
  }

  const checks = metrics.flatMap(({ step, validationLoss: loss }) => (loss === undefined ? [] : [{ step, loss }]));
  const [latest, previous] = [checks.at(-1), checks.at(-2)];
  const best = checks.reduce((a, b) => (b.loss < a.loss ? b : a), { step: 0, loss: Infinity });
  const isPastBest = (check?: { loss: number }): boolean => (check?.loss ?? 0) > 1.1 * best.loss + 0.02;
  if (latest && isPastBest(latest) && isPastBest(previous) && now < best.loss) {
    const evidence = `The validation loss was lowest at step ${best.step} (${figure(best.loss)}) and is now ${figure(latest.loss)}, while the training loss is ${figure(now)}.`;
    const remedy = `The model from step ${best.step} is the one kept. More varied examples would help more than more steps.`;
    return [{ kind: 'overfitting', title: 'The model is memorising its examples', evidence, remedy }];
  }

  const step = at(metrics, metrics.length - 1).step;
  const [from, to] = startingLoss !== undefined && latest ? [startingLoss, best.loss] : [at(losses, 0), now];
  if (step >= Math.min(totalSteps / 3, 300) && to > 0.95 * from && to > 0.1) {
    const evidence = `After ${step} steps the loss has gone from ${figure(from)} only to ${figure(to)}.`;
    const remedy = `Check that the answers follow from the prompts, then try a higher learning rate, such as ${rate(Math.max(2e-4, 3 * lr))}.`;
    return [{ kind: 'not-learning', title: 'The model is not learning', evidence, remedy }];
  }

  const earlier = checks.at(-3);
  if (step === totalSteps && earlier && best.step === step && best.loss < 0.9 * earlier.loss - 0.02) {
    const evidence = `The validation loss fell from ${figure(earlier.loss)} to ${figure(best.loss)} over the last ${step - earlier.step} steps.`;
    return [
      { kind: 'still-improving', title: 'It was still improving', evidence, remedy: 'More epochs may gain more.' },
    ];
  }
  return [];
}
