import { sum } from '../numbers.ts';
import { fillUniform, seededRandom } from '../random.ts';
import { LINEAR_NAMES, linearName, linearShapes, type ModelConfig } from './config.ts';

/** One adapted matrix. Both factors are stored as `rank` rows, so `up` is the transpose of LoRA's B. */
export interface AdapterTarget {
  /** The base's tensor, as GGUF names it. */
  readonly name: string;
  readonly inputs: number;
  readonly outputs: number;
  readonly rank: number;
}

export interface Factors {
  readonly target: AdapterTarget;
  readonly down: Float32Array;
  readonly up: Float32Array;
}

/** An alpha of zero means no scaling, as in llama.cpp. */
export const loraScale = (alpha: number, rank: number): number => (alpha === 0 ? 1 : alpha / rank);

export const parameterCount = (targets: readonly AdapterTarget[]): number =>
  sum(targets.map(({ inputs, outputs, rank }) => (inputs + outputs) * rank));

export function allLinearTargets(config: ModelConfig, rank: number): AdapterTarget[] {
  const shapes = linearShapes(config);
  return Array.from({ length: config.layers }, (_, layer) =>
    LINEAR_NAMES.map((name) => ({
      name: linearName(layer, name),
      inputs: shapes[name][0],
      outputs: shapes[name][1],
      rank,
    })),
  ).flat();
}

/** LoRA weights on the host, as one vector. Gradients and the optimiser's moments share its layout. */
export class Adapter {
  readonly parameters: Float32Array;

  constructor(
    readonly architecture: string,
    readonly targets: readonly AdapterTarget[],
    readonly alpha: number,
  ) {
    this.parameters = new Float32Array(parameterCount(targets));
  }

  /** Changes nothing until it is trained: A is uniform within 1/sqrt(inputs) and B is zero, as in PEFT. */
  static create(config: ModelConfig, { rank, alpha, seed }: { rank: number; alpha: number; seed: number }): Adapter {
    const adapter = new Adapter(config.architecture, allLinearTargets(config, rank), alpha);
    const random = seededRandom(seed);
    for (const { target, down } of adapter.factors()) fillUniform(down, 1 / Math.sqrt(target.inputs), random);
    return adapter;
  }

  scaleOf({ rank }: AdapterTarget): number {
    return loraScale(this.alpha, rank);
  }

  /** Views of a vector in this adapter's layout. */
  factors(vector = this.parameters): Factors[] {
    let offset = 0;
    const take = (length: number): Float32Array => vector.subarray(offset, (offset += length));
    return this.targets.map((target) => ({
      target,
      down: take(target.inputs * target.rank),
      up: take(target.outputs * target.rank),
    }));
  }
}
