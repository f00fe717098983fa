import type { Metric } from '../../electron/api/contract.ts';
import { bytes, count, duration, figure } from '../shared/format.ts';

/** A number that steps may have. */
export interface Column {
  /** No two columns have the same. */
  readonly key: string;
  readonly of: (metric: Metric) => number | undefined;
}

export interface Measure extends Column {
  readonly title: string;
  /** What it is, for someone who has never trained a model. */
  readonly meaning?: string;
  readonly write: (value: number) => string;
  /** It varies from batch to batch, so smoothing applies. */
  readonly noisy?: boolean;
  /** Not every step has it, and its line goes on across those that do not. */
  readonly occasional?: boolean;
  readonly look?: 'dots';
}

/** Measured on the validation rows, now and then and before the first step. */
export interface Check extends Measure {
  readonly start: 'startingLoss' | 'startingScore';
}

type NumberKey = { [Key in keyof Metric]-?: Metric[Key] extends number | undefined ? Key : never }[keyof Metric];

const field = (key: NumberKey): Column => ({ key, of: (metric) => metric[key] });
const orZero = (write: Measure['write']) => (value: number) => (value === 0 ? '0' : write(value));
const share = (value: number): string => `${figure(100 * value)}%`;

export const LOSS: Measure = {
  key: 'loss',
  // The loss of reinforcement learning says nothing of how it goes, and would not compare.
  of: ({ loss, reward }) => (reward === undefined ? loss : undefined),
  title: 'Loss',
  meaning: 'How surprised the model is by the right answers. Lower is better.',
  write: figure,
  noisy: true,
};
export const VALIDATION_LOSS: Check = {
  ...field('validationLoss'),
  title: 'Validation',
  write: figure,
  start: 'startingLoss',
};

export const MACHINE_MEASURES: readonly Measure[] = [
  {
    ...field('learningRate'),
    title: 'Learning rate',
    write: orZero((rate) => Number(rate.toPrecision(2)).toExponential()),
  },
  { ...field('gradientNorm'), title: 'Gradient norm', write: figure, noisy: true },
  { key: 'speed', of: ({ tokens, seconds }) => tokens / seconds, title: 'Tokens a second', write: count, noisy: true },
  { ...field('memoryBytes'), title: 'Memory', write: orZero(bytes) },
  { ...field('secondsLeft'), title: 'Time left', write: orZero(duration) },
];

export const REWARD: Measure = {
  ...field('reward'),
  title: 'Reward',
  meaning: 'What the model’s replies earn. Higher is better, if the score on held-out questions rises too.',
  write: figure,
  noisy: true,
};
export const HELD_OUT_SCORE: Check = {
  ...field('validationScore'),
  title: 'Held-out score',
  write: figure,
  start: 'startingScore',
};

/** Never smoothed, since the gate acts on each step's own value. */
export const ENTROPY: Measure = {
  ...field('entropy'),
  title: 'Entropy',
  meaning: 'How unsure the model is of its next word. Near zero it has stopped exploring; too high, it rambles.',
  write: figure,
};
export const BAND_LOW: Column = { key: 'band low', of: ({ band }) => band?.low };
export const BAND_HIGH: Column = { key: 'band high', of: ({ band }) => band?.high };
export const GATE_CLOSED: Column = { key: 'gate', of: ({ gate }) => (gate === 'positive-only' ? 1 : undefined) };

export const ROLLOUT_MEASURES: readonly Measure[] = [
  {
    ...field('replyLength'),
    title: 'Reply length',
    meaning: 'The tokens in an average reply.',
    write: figure,
    noisy: true,
  },
  {
    ...field('kl'),
    title: 'Drift (KL)',
    meaning: 'How far it has moved from the base model.',
    write: figure,
    occasional: true,
    look: 'dots',
  },
  {
    ...field('flatShare'),
    title: 'Flat groups',
    meaning: 'Questions whose replies all earned the same, and taught nothing.',
    write: share,
    noisy: true,
  },
  {
    ...field('clippedShare'),
    title: 'Clipped tokens',
    meaning: 'Tokens held back, so that no step changes the model too much.',
    write: share,
    noisy: true,
  },
  {
    ...field('cutOffShare'),
    title: 'Cut-off replies',
    meaning: 'Replies that reached the limit on length before they ended.',
    write: share,
    noisy: true,
  },
];

export const BREAKDOWNS = {
  taskRewards: { title: 'Reward by task', meaning: 'Whether one kind of question gains at the cost of another.' },
  componentRewards: { title: 'Reward by part', meaning: 'What each check gives, before the checks are combined.' },
} as const;
export type Breakdown = keyof typeof BREAKDOWNS;

export const partOf = (breakdown: Breakdown, name: string): Measure => ({
  key: `${breakdown} ${name}`,
  of: (metric) => metric[breakdown]?.[name],
  title: name,
  write: figure,
  noisy: true,
  occasional: true,
});
