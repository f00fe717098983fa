// The blocks that treat each token by itself.
import * as ops from '../ggml/ops.ts';
import { accumulate, add, mul, scale } from '../ggml/ops.ts';
import { mixRows, mulMat, sumOuterProducts } from '../ggml/products.ts';
import type { Tensor } from '../ggml/tensor.ts';
import type { Lora } from './live-adapter.ts';
import type { Matrix } from './matrix.ts';
import type { Differentiable, Tape } from './tape.ts';

export interface Linear {
  readonly matrix: Matrix;
  readonly bias?: Tensor;
  readonly lora?: Lora;
}

/** y = W x + b + s B A x */
export function linear(tape: Tape, x: Tensor, { matrix, bias, lora }: Linear): Differentiable {
  const frozen = bias ? add(matrix.forward(x), bias) : matrix.forward(x);
  if (!lora) return { output: frozen, backward: (dy) => matrix.backward(dy) };
  const { weights, gradients } = lora;
  const narrow = tape.keep(scale(mulMat(weights.down, x), lora.scale));
  return {
    output: add(frozen, lora.widen?.(mulMat(weights.down, x)) ?? mixRows(weights.up, narrow)),
    backward(dy) {
      const dNarrow = scale(mulMat(weights.up, dy), lora.scale);
      tape.updates.push(
        accumulate(gradients.up, sumOuterProducts(dy, narrow)),
        accumulate(gradients.down, sumOuterProducts(x, dNarrow)),
      );
      return add(matrix.backward(dy), mixRows(weights.down, dNarrow));
    },
  };
}

/** y = x / rms(x) * gain */
export function rmsNorm(x: Tensor, gain: Tensor, epsilon: number): Differentiable {
  return {
    output: mul(ops.rmsNorm(x, epsilon), gain),
    backward: (dy) => ops.rmsNormBack(mul(dy, gain), x, epsilon),
  };
}

/** y = down(silu(gate x) * up x) */
export function gatedMlp(tape: Tape, x: Tensor, weights: Record<'gate' | 'up' | 'down', Linear>): Differentiable {
  const [gate, up] = [linear(tape, x, weights.gate), linear(tape, x, weights.up)];
  const [gates, values] = [tape.keep(gate.output), tape.keep(up.output)];
  const down = linear(tape, ops.swiglu(gates, values), weights.down);
  return {
    output: down.output,
    backward(dy) {
      const dHidden = down.backward(dy);
      return add(gate.backward(ops.siluBack(mul(dHidden, values), gates)), up.backward(ops.swiglu(gates, dHidden)));
    },
  };
}
