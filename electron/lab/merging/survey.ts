// How far each input has moved and how much they disagree, layer by layer, from a sample of each matrix's rows.
import type { Device } from '../../../native/ggml/device.ts';
import { blockBytes, blockLength, isQuantised, type TensorType } from '../../../native/ggml/tensor-types.ts';
import { LINEAR_NAMES, linearName } from '../../../native/model/config.ts';
import { at, dot } from '../../../native/numbers.ts';
import { scratchScope } from './arithmetic/scratch.ts';
import { differences, type Stack } from './arithmetic/slices.ts';
import { operandOf, type OpenInput } from './open-inputs.ts';
import { readerOf } from './operand.ts';

export interface Movement {
  readonly model: string;
  /** For each layer, the size of its change as a share of the size of its weights. */
  readonly byLayer: readonly number[];
}

export interface Survey {
  /** What the changes are measured from. */
  readonly anchor: string;
  readonly movements: readonly Movement[];
  /** For each layer, the share of the weights that several models changed where they went opposite ways. */
  readonly conflict?: readonly number[];
}

const SAMPLED_ROWS = 32;

/** The error of rounding to this type, as a share of the weights' size. Fitted to ggml's types on normal values. */
export const roundingNoise = (type: TensorType): number =>
  isQuantised(type) ? 1.8 * 2 ** ((-8 * blockBytes(type)) / blockLength(type)) : 0;

function countClashes(deltas: Stack): [shared: number, opposed: number] {
  let [shared, opposed] = [0, 0];
  for (let i = 0; i < at(deltas, 0).length; i++) {
    let [up, down] = [0, 0];
    for (const delta of deltas) {
      up += Number((delta[i] ?? 0) > 0);
      down += Number((delta[i] ?? 0) < 0);
    }
    shared += Number(up + down > 1);
    opposed += Number(up > 0 && down > 0);
  }
  return [shared, opposed];
}

/** Sums of squares. Inputs that share a file share its rounding too, so that cancels. */
function measureLayer(device: Device, anchor: OpenInput, others: readonly OpenInput[], layer: number) {
  const totals = { size: 0, shared: 0, opposed: 0, each: others.map(() => ({ change: 0, noise: 0 })) };
  for (const name of LINEAR_NAMES) {
    using _scope = scratchScope();
    const operands = [anchor, ...others].flatMap((input) => operandOf(input, linearName(layer, name)) ?? []);
    const { stored } = at(operands, 0);
    const length = Math.min(SAMPLED_ROWS, at(stored.shape, 1));
    const range = { start: (layer * SAMPLED_ROWS) % (at(stored.shape, 1) - length + 1), length };
    const { base, deltas } = differences(operands.map((operand) => readerOf(device, anchor.config, operand)(range)));
    const [size, [shared, opposed]] = [dot(base, base), countClashes(deltas)];
    totals.size += size;
    totals.shared += shared;
    totals.opposed += opposed;
    for (const [index, own] of totals.each.entries()) {
      const { file, type } = at(operands, index + 1).stored;
      own.change += dot(at(deltas, index), at(deltas, index));
      if (file !== stored.file) own.noise += size * (roundingNoise(type) ** 2 + roundingNoise(stored.type) ** 2);
    }
  }
  return totals;
}

export const isRounded = ({ weights }: OpenInput): boolean =>
  [...weights.tensors.values()].some(({ type }) => isQuantised(type));

export function surveyInputs(
  device: Device,
  anchor: OpenInput,
  parents: readonly OpenInput[],
  notice: (message: string) => void,
): Survey {
  const others = parents.filter((parent) => parent !== anchor);
  const depth = others.length === 0 ? 0 : Math.min(...[anchor, ...others].map(({ config }) => config.layers));
  const layers = Array.from({ length: depth }, (_, layer) => measureLayer(device, anchor, others, layer));
  const movements = others.map(({ label }, index) => {
    const total = (key: 'change' | 'noise') => layers.reduce((sum, { each }) => sum + at(each, index)[key], 0);
    // What is measured is the true change and the noise together.
    if (total('noise') > total('change') / 2) {
      notice(
        `Quantisation noise is at least as large as the true difference between ${label} and ${anchor.label}, so much of what is merged is noise; use F16 or BF16 weights, or adapters on one base.`,
      );
    }
    return { model: label, byLayer: layers.map(({ each, size }) => Math.sqrt(at(each, index).change / (size || 1))) };
  });
  const conflict = others.length > 1 ? layers.map(({ shared, opposed }) => opposed / (shared || 1)) : undefined;
  return { anchor: anchor.label, movements, conflict };
}
