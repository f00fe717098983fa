import type { Adapter } from '../model/adapter.ts';
import { LiveAdapter } from '../model/live-adapter.ts';
import { targetCount, treesOf, type Sequence } from '../model/token-tree.ts';
import { at, norm, sum } from '../numbers.ts';
import { adamW, newAdamWState, type AdamWState } from './adamw.ts';
import { BatchRunner, type Network } from './batch-runner.ts';
import { afterCleanStep, afterOverflow, INITIAL_LOSS_SCALE, type LossScale } from './loss-scale.ts';
import type { ExecutionPlan } from './plan.ts';

/** A loss over a batch: the sum of its sequences' losses, divided once. */
export interface Objective {
  readonly sequences: readonly Sequence[];
  readonly divisor: number;
  /** A sequence's loss, and its derivative by each token's negative log-probability. */
  weigh(sequence: number, logProbabilities: Float64Array): { loss: number; weights: ArrayLike<number> };
}

/** The mean negative log-probability over all predicted tokens of the batch. */
export const likelihood = (sequences: readonly Sequence[]): Objective => ({
  sequences,
  divisor: sum(sequences.map(targetCount)),
  weigh: (_, logProbabilities) => ({ loss: -sum(logProbabilities), weights: logProbabilities.map(() => 1) }),
});

/** With the adapter, all that the next step depends on. */
export interface TrainerState {
  readonly optimiser: AdamWState;
  lossScale: LossScale;
}

export interface StepSettings {
  readonly learningRate: number;
  readonly weightDecay: number;
  /** Zero turns clipping off. */
  readonly maxGradientNorm: number;
}

export class NonFiniteError extends Error {}

export class Trainer implements Disposable {
  readonly state: TrainerState;
  readonly #live: LiveAdapter;
  readonly #runner: BatchRunner;
  readonly #gradient: Float32Array;

  constructor(
    private readonly network: Network,
    readonly adapter: Adapter,
    private readonly plan: ExecutionPlan,
    state?: TrainerState,
  ) {
    this.state = state ?? { optimiser: newAdamWState(adapter.parameters.length), lossScale: INITIAL_LOSS_SCALE };
    this.#live = new LiveAdapter(network.device, adapter);
    this.#runner = new BatchRunner(network, plan, this.#live);
    this.#gradient = new Float32Array(adapter.parameters.length);
  }

  /** One update. If it throws, the adapter and the state are as they were. */
  async step(objective: Objective, settings: StepSettings, signal?: AbortSignal) {
    const { loss, gradient, factor, size, lossScale } = await this.#finiteGradient(objective, signal);
    const gradientNorm = size * factor;
    const clip = settings.maxGradientNorm > 0 ? Math.min(1, settings.maxGradientNorm / (gradientNorm + 1e-6)) : 1;
    adamW(this.adapter.parameters, gradient, this.state.optimiser, { ...settings, gradientFactor: factor * clip });
    this.state.lossScale = afterCleanStep(lossScale);
    this.#live.upload();
    return { loss, gradientNorm };
  }

  /** The loss and its gradient in the adapter's layout, with no update. */
  async gradient(objective: Objective): Promise<{ loss: number; gradient: Float32Array }> {
    const { loss, gradient, factor } = await this.#finiteGradient(objective);
    return { loss, gradient: gradient.map((value) => value * factor) };
  }

  meanLoss(sequences: readonly Sequence[], signal?: AbortSignal): Promise<number> {
    return meanLoss(this.#runner, sequences, this.plan, signal);
  }

  [Symbol.dispose](): void {
    this.#runner[Symbol.dispose]();
    this.#live[Symbol.dispose]();
  }

  /** An overflow repeats the batch at a smaller scale, so no batch is skipped. */
  async #finiteGradient(objective: Objective, signal?: AbortSignal) {
    let lossScale: LossScale | undefined = this.state.lossScale;
    for (; lossScale; lossScale = afterOverflow(lossScale)) {
      const loss = await this.#accumulate(objective, lossScale.factor, signal);
      const gradient = this.#gradient;
      this.#live.readGradients(gradient);
      const size = norm(gradient);
      const factor = 1 / (lossScale.factor * objective.divisor);
      if (Number.isFinite(size)) return { loss, gradient, size, factor, lossScale };
    }
    throw new NonFiniteError('The gradient is not a finite number.');
  }

  async #accumulate(objective: Objective, scale: number, signal?: AbortSignal): Promise<number> {
    if (!(objective.divisor > 0)) throw new Error('The batch has no token to train on.');
    let total = 0;
    this.#live.clearGradients();
    for (const { members, tree } of treesOf(objective.sequences, this.plan.treeTokens)) {
      const weigh = (logProbabilities: Float64Array[]) =>
        members.map((member, index) => {
          const { loss, weights } = objective.weigh(member, at(logProbabilities, index));
          if (!Number.isFinite(loss)) throw new NonFiniteError('The loss is not a finite number.');
          total += loss;
          return Float64Array.from(weights, (weight) => weight * scale);
        });
      await this.#runner.backward(tree, weigh, signal);
    }
    this.network.device.verify();
    return total / objective.divisor;
  }
}

/** Each sequence's negative log-probability, summed over its predicted tokens. */
export async function sequenceLosses(
  runner: BatchRunner,
  sequences: readonly Sequence[],
  plan: ExecutionPlan,
  signal?: AbortSignal,
): Promise<number[]> {
  const losses = sequences.map(() => 0);
  for (const { members, tree } of treesOf(sequences, plan.treeTokens)) {
    (await runner.score(tree, signal)).forEach((scores, index) => (losses[at(members, index)] = -sum(scores)));
  }
  if (!Number.isFinite(sum(losses))) throw new NonFiniteError('The loss is not a finite number.');
  return losses;
}

/** The mean negative log-probability over all predicted tokens. */
export const meanLoss = async (...input: Parameters<typeof sequenceLosses>): Promise<number> =>
  sum(await sequenceLosses(...input)) / sum(input[1].map(targetCount));
