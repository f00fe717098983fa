import type { Weights } from '../../../../native/ggml/gguf-reader.ts';
import { elementCount } from '../../../../native/ggml/tensor-types.ts';
import { sum } from '../../../../native/numbers.ts';
import { QUANTISATIONS, type Quantisation } from '../quantisations.ts';

/** The types that llama.cpp's converter writes itself; its quantiser makes the mixtures, from F16. */
const PLAIN_TYPES = ['f32', 'f16', 'bf16', 'q8_0'] as const;

export const plainType = (quant: Quantisation) => PLAIN_TYPES.find((type) => type === quant);

/** The most that the weights take in this quantisation. */
export const bytesAs = ({ tensors }: Weights, quant: Quantisation): number =>
  (sum([...tensors.values()].map(({ shape }) => elementCount(shape))) * QUANTISATIONS[quant].bits) / 8;
