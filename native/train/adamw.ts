// AdamW (arXiv 1711.05101) with PyTorch's constants. Weights, gradients and moments never leave the device for it.
import type { Device } from '../ggml/device.ts';
import { adamWStep, assign, scale, sqr, sumRows } from '../ggml/ops.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { floats } from '../ggml/tensor.ts';
import { AdapterVector } from '../model/adapter-vector.ts';
import type { LiveAdapter } from '../model/live-adapter.ts';
import { at, sum } from '../numbers.ts';

export interface AdamWState {
  readonly steps: number;
  readonly firstMoment: Float32Array;
  readonly secondMoment: Float32Array;
}

/** The moments as they lie on the device, for a checkpoint that never holds them whole. Until the next update. */
export type AdamWView = Pick<AdamWState, 'steps'> &
  Readonly<Record<'firstMoment' | 'secondMoment', Pick<AdapterVector, 'read' | 'pieces'>>>;

export interface AdamWStep {
  readonly learningRate: number;
  readonly weightDecay: number;
  /** Applied to the gradient first: clipping and averaging. */
  readonly gradientFactor: number;
}

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;

export const newAdamWState = (size: number): AdamWState => ({
  steps: 0,
  firstMoment: new Float32Array(size),
  secondMoment: new Float32Array(size),
});

export class AdamW implements Disposable {
  #steps: number;
  readonly #first: AdapterVector;
  readonly #second: AdapterVector;
  readonly #pool: Pool;
  /** For each slice of the gradient, the sum of the squares of each row. */
  readonly #squares: readonly StoredTensor[];

  constructor(
    private readonly device: Device,
    private readonly live: LiveAdapter,
    state?: AdamWState,
  ) {
    this.#steps = state?.steps ?? 0;
    this.#first = new AdapterVector(device, live.host);
    this.#second = new AdapterVector(device, live.host);
    this.#pool = new Pool(device);
    this.#squares = live.gradients.slices.map(({ shape }) => this.#pool.declare('f32', [shape[1]]));
    this.#pool.commit();
    if (!state) return;
    this.#first.write(state.firstMoment);
    this.#second.write(state.secondMoment);
  }

  /** The last sums are the host's, since a device may be built to assume that all numbers are finite. */
  gradientNorm(): number {
    const { slices } = this.live.gradients;
    this.device.run(slices.map((slice, index) => assign(at(this.#squares, index), sumRows(sqr(slice)))));
    return Math.sqrt(sum(this.#squares.map((squares) => sum(squares.read()))));
  }

  update({ learningRate, weightDecay, gradientFactor }: AdamWStep): void {
    this.#steps++;
    const corrections = [BETA_1, BETA_2].map((beta) => 1 / (1 - beta ** this.#steps));
    const settings = floats(Float32Array.of(learningRate, BETA_1, BETA_2, EPSILON, weightDecay, ...corrections));
    this.device.run(
      this.live.weights.slices.map((weights, index) => {
        const of = ({ slices }: AdapterVector) => at(slices, index);
        return adamWStep(
          weights,
          scale(of(this.live.gradients), gradientFactor),
          of(this.#first),
          of(this.#second),
          settings,
        );
      }),
    );
  }

  /** Forgets the gradients so far. */
  restart(): void {
    this.#steps = 0;
    this.#first.clear();
    this.#second.clear();
  }

  view(): AdamWView {
    return { steps: this.#steps, firstMoment: this.#first, secondMoment: this.#second };
  }

  /** Gives the function that undoes all updates from now on. */
  mark(): () => void {
    const slices = [this.live.weights, this.#first, this.#second].flatMap((vector) => vector.slices);
    const [steps, copies] = [this.#steps, slices.map((slice) => slice.read())];
    return () => {
      this.#steps = steps;
      slices.forEach((slice, index) => slice.write(at(copies, index)));
    };
  }

  [Symbol.dispose](): void {
    for (const part of [this.#first, this.#second, this.#pool]) part[Symbol.dispose]();
  }
}
