import { UsageError } from '../errors.ts';

/** What a model can be converted to, with llama.cpp's number for the file type and the most bits a weight takes. */
export const QUANTISATIONS = {
  f32: { fileType: 0, bits: 32 },
  f16: { fileType: 1, bits: 16 },
  bf16: { fileType: 32, bits: 16 },
  q8_0: { fileType: 7, bits: 8.5 },
  q6_k: { fileType: 18, bits: 8.5 },
  q5_k_m: { fileType: 17, bits: 7 },
  q5_k_s: { fileType: 16, bits: 7 },
  q5_0: { fileType: 8, bits: 7 },
  q4_k_m: { fileType: 15, bits: 6.5 },
  q4_k_s: { fileType: 14, bits: 6.5 },
  q4_0: { fileType: 2, bits: 6 },
  q3_k_m: { fileType: 12, bits: 6 },
} as const;

export type Quantisation = keyof typeof QUANTISATIONS;

export const DEFAULT_QUANTISATION = 'q8_0' satisfies Quantisation;

const NAMES = Object.keys(QUANTISATIONS) as Quantisation[];

export function parseQuantisation(text: string): Quantisation {
  const found = NAMES.find((name) => name === text.toLowerCase());
  if (!found) throw new UsageError(`A model cannot be converted to "${text}"; choose one of ${NAMES.join(', ')}.`);
  return found;
}
