// GRPO (arXiv 2402.03300), DAPO (2503.14476) and GSPO (2507.18071), each as a weight on every token's log-probability.
import { targetCount, type Sequence } from '../model/token-tree.ts';
import { at, sum } from '../numbers.ts';
import type { Objective } from './trainer.ts';

export interface PolicySettings {
  /** GSPO takes one ratio for a whole call. */
  readonly ratio: 'token' | 'sequence';
  readonly clipLow: number;
  readonly clipHigh: number;
  /** The weight of the divergence from the reference. */
  readonly kl: number;
  readonly importance: 'token' | 'sequence' | 'token-mask' | 'sequence-mask' | 'off';
  readonly importanceCap: number;
  readonly aggregation: 'token' | 'sequence' | 'constant';
  readonly maxNewTokens: number;
  readonly temperature: number;
}

type PerToken = ArrayLike<number>;

/** One call of a trajectory. */
export interface PolicySample extends Sequence {
  readonly advantage: number;
  /** The trained tokens of its whole trajectory. */
  readonly trajectoryTokens: number;
  /** As the sampler reported them. */
  readonly logProbabilities: PerToken;
  /** From the trainer, under the weights that sampled it. Absent while those are still the current ones. */
  readonly old?: PerToken;
  readonly reference?: PerToken;
  /** True where negative gradient clipping leaves the token alone. */
  readonly spared?: readonly boolean[];
}

/** Keeps an exponential finite. */
const bounded = (exponent: number): number => Math.max(-20, Math.min(20, exponent));

const differences = (a: PerToken, b: PerToken): number[] => Array.from(a, (value, index) => value - at(b, index));

/** Schulman's k3 estimate of the divergence from the reference, and its derivative by the log-probability. */
export function divergence(logProbability: number, reference: number) {
  const gap = bounded(reference - logProbability);
  return { value: Math.expm1(gap) - gap, slope: -Math.expm1(gap) };
}

/** Truncated importance sampling, for a sampler that differs from the trainer. */
export function importanceWeights(
  old: PerToken,
  sampler: PerToken,
  { importance, importanceCap }: Pick<PolicySettings, 'importance' | 'importanceCap'>,
): number[] {
  const gaps = differences(old, sampler);
  if (importance === 'off') return gaps.map(() => 1);
  const whole = sum(gaps);
  return gaps.map((gap) => {
    const weight = Math.exp(bounded(importance.startsWith('sequence') ? whole : gap));
    if (weight <= importanceCap) return weight;
    return importance.endsWith('mask') ? 0 : importanceCap;
  });
}

/** The sum of a call's token losses, with each one's derivative by its negative log-probability. */
export function policyLoss(sample: PolicySample, current: PerToken, settings: PolicySettings) {
  const { advantage, old = current, reference, spared } = sample;
  const gaps = differences(current, old);
  const meanGap = sum(gaps) / gaps.length;
  const importance = importanceWeights(old, sample.logProbabilities, settings);
  const [low, high] = [1 - settings.clipLow, 1 + settings.clipHigh];
  let [loss, clipped] = [0, 0];
  const weights = gaps.map((gap, index) => {
    if (spared?.[index]) return 0;
    const ratio = Math.exp(bounded(settings.ratio === 'sequence' ? meanGap : gap));
    const allowed = advantage > 0 ? Math.min(ratio, high) : Math.max(ratio, low);
    const gain = at(importance, index) * advantage * allowed;
    const isClipped = advantage !== 0 && allowed !== ratio;
    const penalty = reference ? divergence(at(current, index), at(reference, index)) : { value: 0, slope: 0 };
    loss += settings.kl * penalty.value - gain;
    clipped += Number(isClipped);
    return (isClipped ? 0 : gain) - settings.kl * penalty.slope;
  });
  return { loss, weights, clipped };
}

/** What an update is averaged over, also the trajectories that have no gradient and need not be computed. */
export interface UpdateSize {
  readonly trajectories: number;
  readonly tokens: number;
}

export interface PolicyObjective extends Objective {
  /** Of each sample, once the objective has been computed. */
  readonly seen: readonly { readonly logProbabilities: Float64Array; readonly clipped: number }[];
}

export function policyObjective(
  samples: readonly PolicySample[],
  settings: PolicySettings,
  size: UpdateSize = { trajectories: samples.length, tokens: sum(samples.map(targetCount)) },
): PolicyObjective {
  const { aggregation, maxNewTokens, temperature } = settings;
  const seen: PolicyObjective['seen'][number][] = [];
  return {
    sequences: samples,
    temperature,
    seen,
    divisor: aggregation === 'constant' ? size.trajectories * maxNewTokens : size.tokens,
    weigh(index, logProbabilities) {
      const sample = at(samples, index);
      const { loss, weights, clipped } = policyLoss(sample, logProbabilities, settings);
      // Relative to the mean length, so that weights stay near 1, where the loss scale expects them.
      const share = aggregation === 'sequence' ? size.tokens / size.trajectories / sample.trajectoryTokens : 1;
      seen[index] = { logProbabilities, clipped };
      return { loss: share * loss, weights: weights.map((weight) => share * weight) };
    },
  };
}
