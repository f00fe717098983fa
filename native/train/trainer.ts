import type { Adapter } from '../model/adapter.ts';
import { LiveAdapter } from '../model/live-adapter.ts';
import type { Network } from '../model/passes.ts';
import { targetCount, treesOf, type Sequence } from '../model/token-tree.ts';
import { at, NonFiniteError, sum } from '../numbers.ts';
import { AdamW, type AdamWState, type AdamWView } from './adamw.ts';
import { BatchRunner, type ScoreOptions } from './batch-runner.ts';
import { afterCleanStep, afterOverflow, INITIAL_LOSS_SCALE, type LossScale } from './loss-scale.ts';
import type { ExecutionPlan } from './plan.ts';

/** A loss over a batch: the sum of its sequences' losses, divided once. */
export interface Objective {
  readonly sequences: readonly Sequence[];
  readonly divisor: number;
  /** Divides the logits. */
  readonly temperature?: number;
  /** A sequence's loss, and its derivative by each token's negative log-probability. */
  weigh(sequence: number, logProbabilities: Float64Array): { loss: number; weights: ArrayLike<number> };
}

/** The mean negative log-probability over all predicted tokens of the batch. It is reported unweighted, as validation's is. */
export const likelihood = (sequences: readonly Sequence[]): Objective => ({
  sequences,
  divisor: sum(sequences.map(targetCount)),
  weigh: (sequence, logProbabilities) => ({
    loss: -sum(logProbabilities),
    weights: logProbabilities.map(() => 1).fill(at(sequences, sequence).firstWeight ?? 1, 0, 1),
  }),
});

/** With the adapter, all that the next step depends on. */
export interface TrainerState<Optimiser = AdamWState> {
  readonly optimiser: Optimiser;
  readonly lossScale: LossScale;
}

export interface StepSettings {
  readonly learningRate: number;
  readonly weightDecay: number;
  /** Zero turns clipping off. */
  readonly maxGradientNorm: number;
}

export class Trainer implements Disposable {
  /** The adapter on the device, always as of the last update. */
  readonly live: LiveAdapter;
  readonly #runner: BatchRunner;
  readonly #optimiser: AdamW;
  #lossScale: LossScale;
  #isHostBehind = false;

  constructor(
    private readonly network: Network,
    adapter: Adapter,
    private readonly plan: ExecutionPlan,
    state?: TrainerState,
  ) {
    this.live = new LiveAdapter(network.device, adapter);
    this.#runner = new BatchRunner(network, plan, this.live);
    this.#optimiser = new AdamW(network.device, this.live, state?.optimiser);
    this.#lossScale = state?.lossScale ?? INITIAL_LOSS_SCALE;
  }

  /** The adapter that it was given, brought up to date from the device. */
  currentAdapter(): Adapter {
    const { host, weights } = this.live;
    if (!this.#isHostBehind) return host;
    this.network.device.verify();
    weights.read(host.parameters);
    this.#isHostBehind = false;
    return host;
  }

  currentState(): TrainerState<AdamWView> {
    return { optimiser: this.#optimiser.view(), lossScale: this.#lossScale };
  }

  /** One update. If it throws, the adapter and the state are as they were. */
  async step(objective: Objective, settings: StepSettings, signal?: AbortSignal) {
    const { loss, factor, size, lossScale } = await this.#finiteGradient(objective, signal);
    const gradientNorm = size * factor;
    const clip = settings.maxGradientNorm > 0 ? Math.min(1, settings.maxGradientNorm / (gradientNorm + 1e-6)) : 1;
    this.#optimiser.update({ ...settings, gradientFactor: factor * clip });
    [this.#lossScale, this.#isHostBehind] = [afterCleanStep(lossScale), true];
    return { loss, gradientNorm };
  }

  /** The loss and its gradient in the adapter's layout, with no update. */
  async gradient(objective: Objective): Promise<{ loss: number; gradient: Float32Array }> {
    const { loss, factor } = await this.#finiteGradient(objective);
    return { loss, gradient: this.live.gradients.read().map((value) => value * factor) };
  }

  /** Several updates that count as one: if they throw, the adapter and the state are as before the first. */
  async allOrNone<Result>(updates: () => Promise<Result>): Promise<Result> {
    const [undo, lossScale] = [this.#optimiser.mark(), this.#lossScale];
    try {
      return await updates();
    } catch (error) {
      undo();
      [this.#lossScale, this.#isHostBehind] = [lossScale, true];
      throw error;
    }
  }

  /** Forgets the gradients so far, for a loss whose own are of another size. */
  restartOptimiser(): void {
    this.#optimiser.restart();
  }

  logProbabilities(sequences: readonly Sequence[], options?: ScoreOptions): Promise<Float64Array[]> {
    return scoreSequences(this.#runner, sequences, this.plan, options);
  }

  [Symbol.dispose](): void {
    this.#runner[Symbol.dispose]();
    this.#optimiser[Symbol.dispose]();
    this.live[Symbol.dispose]();
  }

  /** An overflow repeats the batch at a smaller scale, so no batch is skipped. */
  async #finiteGradient(objective: Objective, signal?: AbortSignal) {
    let lossScale: LossScale | undefined = this.#lossScale;
    for (; lossScale; lossScale = afterOverflow(lossScale)) {
      const loss = await this.#accumulate(objective, lossScale.factor, signal);
      const size = this.#optimiser.gradientNorm();
      this.network.device.verify();
      const factor = 1 / (lossScale.factor * objective.divisor);
      if (Number.isFinite(size)) return { loss, size, factor, lossScale };
    }
    throw new NonFiniteError('The gradient is not a finite number.');
  }

  async #accumulate(objective: Objective, scale: number, signal?: AbortSignal): Promise<number> {
    if (!(objective.divisor > 0)) throw new Error('The batch has no token to train on.');
    let total = 0;
    this.live.gradients.clear();
    for (const { members, tree } of treesOf(objective.sequences, this.plan)) {
      const weigh = (logProbabilities: Float64Array[]) =>
        members.map((member, index) => {
          const { loss, weights } = objective.weigh(member, at(logProbabilities, index));
          if (!Number.isFinite(loss)) throw new NonFiniteError('The loss is not a finite number.');
          total += loss;
          return Float64Array.from(weights, (weight) => weight * scale);
        });
      await this.#runner.backward(tree, weigh, { temperature: objective.temperature, signal });
    }
    return total / objective.divisor;
  }
}

/** The log-probability of each predicted token of each sequence. */
async function scoreSequences(
  runner: BatchRunner,
  sequences: readonly Sequence[],
  plan: ExecutionPlan,
  options?: ScoreOptions,
): Promise<Float64Array[]> {
  const all: Float64Array[] = sequences.map(() => new Float64Array());
  for (const { members, tree } of treesOf(sequences, plan)) {
    (await runner.score(tree, options)).forEach((scores, index) => (all[at(members, index)] = scores));
  }
  if (!Number.isFinite(sum(all.map(sum)))) throw new NonFiniteError('The loss is not a finite number.');
  return all;
}

/** Each sequence's negative log-probability, summed over its predicted tokens. */
export const sequenceLosses = async (
  runner: BatchRunner,
  sequences: readonly Sequence[],
  plan: ExecutionPlan,
  signal?: AbortSignal,
): Promise<number[]> => (await scoreSequences(runner, sequences, plan, { signal })).map((scores) => 0 - sum(scores));
