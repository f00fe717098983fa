import { add, assign, getRows } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import { mixRows, mulMat } from '../ggml/products.ts';
import { indices, type Tensor } from '../ggml/tensor.ts';
import { blockLength, byteSize, isQuantised, type TensorType } from '../ggml/tensor-types.ts';
import { columns, cont, transposed } from '../ggml/views.ts';
import { at, ranges, sum, type Range } from '../numbers.ts';

/** Outputs transposed at once. This bounds the floats that a vocabulary's matrix takes on the way. */
export const SLAB_ROWS = 12_288;

/** Never fewer than 8 bits: a second coarse rounding would bend the gradient. */
function copyType(type: TensorType, slab: Range): TensorType {
  if (!isQuantised(type)) return type;
  return slab.length % blockLength('q8_0') === 0 ? 'q8_0' : 'f16';
}

export const transposedCopyBytes = (type: TensorType, [inputs = 1, outputs = 1]: readonly number[]): number =>
  sum(ranges(outputs, SLAB_ROWS).map((slab) => byteSize(copyType(type, slab), [slab.length, inputs])));

/** A frozen [inputs, outputs] matrix of any stored type. */
export class Matrix {
  readonly #slabs: Range[];
  readonly #copies: Tensor[] | undefined;

  /** With a pool, the transpose is stored there; without, it is made again at each use. */
  constructor(
    readonly weights: Tensor,
    copyPool?: Pool,
  ) {
    const [inputs, outputs] = weights.shape;
    this.#slabs = ranges(outputs, SLAB_ROWS);
    this.#copies =
      copyPool && this.#slabs.map((slab) => copyPool.declare(copyType(weights.type, slab), [slab.length, inputs]));
  }

  /** Statements that fill the stored transpose from the weights. */
  fillCopies(): Tensor[] {
    return (this.#copies ?? []).map((copy, index) => assign(copy, this.#transpose(at(this.#slabs, index))));
  }

  forward(x: Tensor): Tensor {
    return mulMat(this.weights, x);
  }

  backward(dy: Tensor): Tensor {
    const throughTransposes = this.#slabs
      .map((slab, index) => {
        const part = this.#slabs.length === 1 ? dy : cont(columns(dy, slab));
        return mulMat(this.#copies?.[index] ?? this.#transpose(slab), part);
      })
      .reduce(add);
    return mixRows(this.weights, dy, throughTransposes);
  }

  #transpose({ start, length }: Range): Tensor {
    return transposed(getRows(this.weights, indices(Int32Array.from({ length }, (_, row) => start + row))));
  }
}
