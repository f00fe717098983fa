import type { Metric } from '../../electron/api/contract.ts';
import { bytes, count, duration } from '../shared/format.ts';

export interface Measure {
  readonly title: string;
  readonly of: (metric: Metric) => number;
  readonly write: (value: number) => string;
  /** It varies from batch to batch, so smoothing applies. */
  readonly noisy?: boolean;
}

const figure = (value: number): string => String(Number(value.toPrecision(3)));
const orZero = (write: Measure['write']) => (value: number) => (value === 0 ? '0' : write(value));

export const LOSS: Measure = { title: 'Loss', of: ({ loss }) => loss, write: figure, noisy: true };

export const OTHER_MEASURES: readonly Measure[] = [
  {
    title: 'Learning rate',
    of: ({ learningRate }) => learningRate,
    write: orZero((rate) => Number(rate.toPrecision(2)).toExponential()),
  },
  { title: 'Gradient norm', of: ({ gradientNorm }) => gradientNorm, write: figure, noisy: true },
  { title: 'Tokens a second', of: ({ tokens, seconds }) => tokens / seconds, write: count, noisy: true },
  { title: 'Memory', of: ({ memoryBytes }) => memoryBytes, write: orZero(bytes) },
  { title: 'Time left', of: ({ secondsLeft }) => secondsLeft, write: orZero(duration) },
];

export function columnOf(metrics: readonly Metric[], of: Measure['of']): Float64Array {
  const column = new Float64Array(metrics.length);
  metrics.forEach((metric, index) => (column[index] = of(metric)));
  return column;
}
