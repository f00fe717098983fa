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

/** llama.cpp's file types, in its order. @huggingface/gguf has them too, but loading it slows every command. */
const FILE_TYPES =
  `f32 f16 q4_0 q4_1 q4_1_some_f16 q4_2 q4_3 q8_0 q5_0 q5_1 q2_k q3_k_s q3_k_m q3_k_l q4_k_s q4_k_m q5_k_s q5_k_m q6_k
  iq2_xxs iq2_xs q2_k_s iq3_xs iq3_xxs iq1_s iq4_nl iq3_s iq3_m iq2_s iq2_m iq4_xs iq1_m bf16 q4_0_4_4 q4_0_4_8 q4_0_8_8
  tq1_0 tq2_0 mxfp4_moe nvfp4 q1_0 q2_0`.split(/\s+/);

export const quantisationName = (fileType: number): string | undefined => FILE_TYPES[fileType];
