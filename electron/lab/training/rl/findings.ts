// What the curves of reinforcement learning say, in plain words.
import { at, sum } from '../../../../native/numbers.ts';
import { mean } from '../../evaluation/statistics.ts';
import { counted } from '../../wording.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Finding } from '../findings.ts';
import type { Metric } from '../metrics.ts';
import { CALIBRATION, nextGate, type EntropyBand, type Gate } from './entropy-gate.ts';
import { FLAT, isSolved, WARM_UP_STEPS } from './signal.ts';

export interface RlCurves {
  readonly metrics: readonly Metric[];
  readonly recipe: Pick<RlRecipe, 'reward' | 'lr' | 'kl' | 'maxNewTokens' | 'sftSteps' | 'group'>;
  readonly totalSteps?: number;
  readonly startingScore?: number;
}

/** Fewer steps than this are mostly the noise of single batches. */
const STRETCH = 5;
/** After these, a gate that has not acted is worth a word even before the end. */
const IDLE_STEPS = 30;
const COLLAPSE = { share: 0.2, entropy: 0.15 };

const figure = (value: number): string => value.toFixed(2);
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const rounded = (value: number): number => Number(value.toPrecision(2));

type Measure = 'reward' | 'entropy' | 'flatShare' | 'cutOffShare';

function stretchesOf(steps: readonly Metric[]) {
  const length = Math.max(STRETCH, Math.ceil(steps.length / 6));
  const meanOf = (some: readonly Metric[]) => (measure: Measure) => mean(some.map((metric) => metric[measure] ?? 0));
  return { length, first: meanOf(steps.slice(0, STRETCH)), now: meanOf(steps.slice(-length)) };
}

function lackOfSignal(steps: readonly Metric[], { recipe }: RlCurves): Finding | undefined {
  const { length, first, now } = stretchesOf(steps);
  const solved = isSolved(now('reward'), recipe.reward);
  const hasCollapsed = now('entropy') < Math.min(COLLAPSE.entropy, COLLAPSE.share * first('entropy'));
  if (hasCollapsed && !solved && now('flatShare') >= FLAT.most) {
    return {
      kind: 'entropy-collapse',
      title: 'The model has stopped exploring',
      evidence: `Entropy has collapsed from ${figure(first('entropy'))} to ${figure(now('entropy'))} at a reward of ${figure(now('reward'))}, and ${percent(now('flatShare'))} of the groups are flat. The gate curbs only rising entropy.`,
      remedy:
        'A lower learning rate or a higher temperature keeps replies varied for longer, and DAPO replaces flat groups.',
      change: { lr: rounded(recipe.lr / 2) },
    };
  }
  if (now('flatShare') < FLAT.nearlyAll) return undefined;
  const evidence = `Over the last ${length} steps, every reply earned the same in ${percent(now('flatShare'))} of the groups, at a mean reward of ${figure(now('reward'))}.`;
  const finding = { kind: 'no-signal', evidence } as const;
  if (solved)
    return { ...finding, title: 'Little is left to learn from these rows', remedy: 'Harder rows would teach more.' };
  return {
    ...finding,
    title: 'The reward gives no signal',
    remedy: 'A warm-up teaches the form of the answers. A reward with partial credit, or larger groups, also helps.',
    change: recipe.sftSteps > 0 ? { group: 2 * recipe.group } : { sftSteps: WARM_UP_STEPS },
  };
}

function rewardHacking(steps: readonly Metric[], { metrics, startingScore, recipe }: RlCurves): Finding | undefined {
  const scores = [startingScore ?? [], metrics.flatMap(({ validationScore }) => validationScore ?? [])].flat();
  const { first, now } = stretchesOf(steps);
  const best = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const hasFallen =
    scores.length > 2 && scores.slice(-2).every((score) => score < best - 0.1 * Math.max(1, Math.abs(best)));
  if (!hasFallen || now('reward') < first('reward') + 0.1) return undefined;
  return {
    kind: 'reward-hacking',
    title: 'The reward rises while the held-out score falls',
    evidence: `The reward has gone from ${figure(first('reward'))} to ${figure(now('reward'))}, and the held-out score from ${figure(best)} to ${figure(at(scores, scores.length - 1))}.`,
    remedy:
      'Read the rollouts for a shortcut that the reward allows. More rows, or a KL penalty, hold the model back from memorising.',
    change: { kl: Math.max(0.02, 2 * recipe.kl) },
  };
}

function gatedSteps(entropies: readonly number[], band: EntropyBand): number {
  let gate: Gate = 'open';
  return entropies.filter((entropy) => (gate = nextGate(gate, entropy, band)) === 'positive-only').length;
}

function idleGate(steps: readonly Metric[], { totalSteps }: RlCurves): Finding | undefined {
  const { step, band } = at(steps, steps.length - 1);
  const isDue = steps.length >= IDLE_STEPS || (step === totalSteps && steps.length >= 2 * CALIBRATION.batches);
  if (!band || !isDue || steps.some(({ gate }) => gate === 'positive-only')) return undefined;
  const entropies = steps.map(({ entropy = 0 }) => entropy);
  const sorted = entropies.toSorted((a, b) => a - b);
  const quantile = (share: number): number => at(sorted, Math.floor(share * (sorted.length - 1)));
  const would = { low: rounded(quantile(0.5)), high: rounded(quantile(0.8)) };
  const gated = would.low < would.high ? gatedSteps(entropies, would) : 0;
  const finding = {
    kind: 'gate-idle',
    title: 'The entropy gate never acted',
    evidence: `It closes above ${rounded(band.high)}, and entropy lay between ${rounded(quantile(0))} and ${rounded(quantile(1))}. That does no harm.`,
  } as const;
  if (gated === 0) return { ...finding, remedy: 'Entropy was too steady for any band to act on.' };
  const remedy = `A band of ${would.low} to ${would.high} would have closed it for ${gated} of these ${steps.length} steps.`;
  return { ...finding, remedy, change: { entropyBand: [would.low, would.high] } };
}

function cutOff(steps: readonly Metric[], { recipe: { maxNewTokens } }: RlCurves): Finding | undefined {
  const share = stretchesOf(steps).now('cutOffShare');
  if (share < 0.5) return undefined;
  return {
    kind: 'cut-off',
    title: 'Most replies are cut off',
    evidence: `${percent(share)} of the latest replies met the limit of ${counted(maxNewTokens, 'token')}.`,
    remedy: 'Allow more tokens, or teach shorter replies with a warm-up.',
    change: { maxNewTokens: 2 * maxNewTokens },
  };
}

function failingReward(steps: readonly Metric[]): Finding | undefined {
  const failed = steps.filter(({ rewardFailures }) => rewardFailures);
  if (failed.length === 0) return undefined;
  return {
    kind: 'reward-failing',
    title: 'The reward fails on some replies',
    evidence: `It threw or hung ${counted(sum(failed.map(({ rewardFailures = 0 }) => rewardFailures)), 'time')}, last at step ${at(failed, failed.length - 1).step}. Such a reply ranks last in its group.`,
    remedy: "That step's rollouts show the row and the reason.",
  };
}

export function rlFindingsOf(curves: RlCurves): Finding[] {
  const steps = curves.metrics.filter(({ reward }) => reward !== undefined);
  const finders = steps.length < STRETCH ? [] : [lackOfSignal, rewardHacking, cutOff, idleGate];
  return [failingReward, ...finders].flatMap((find) => find(steps, curves) ?? []);
}
