// The positions that an adapter was trained with, where they are not its base's own.
import { z } from 'zod';
import type { Weights } from '../ggml/gguf-reader.ts';
import { asRead, type GgufMetadata } from '../ggml/gguf-writer.ts';
import { architectureOf } from './config.ts';

export const RetunedRope = z.object({
  base: z.number().positive(),
  /** The longest that base and adapter have been trained to, so never less than the base alone was. */
  trainedLength: z.number().int().positive(),
});
export type RetunedRope = z.infer<typeof RetunedRope>;

export const TRAINED_LENGTH_KEY = 'whetstone.trained_length';
const BASE_KEY = 'whetstone.rope_base';

/** A checkpoint's `dual_chunk_attention_config`, for which GGUF has no keys of its own. */
export const DUAL_CHUNK_KEYS = {
  size: 'whetstone.dual_chunk.size',
  local: 'whetstone.dual_chunk.local',
  originalLength: 'whetstone.dual_chunk.original_length',
} as const;

/** As an adapter stores it. */
export const ropeMetadata = (rope: RetunedRope | undefined): GgufMetadata =>
  rope ? { [BASE_KEY]: { float: rope.base }, [TRAINED_LENGTH_KEY]: rope.trainedLength } : {};

export const readRope = (metadata: Weights['metadata']): RetunedRope | undefined =>
  RetunedRope.safeParse({ base: metadata[BASE_KEY], trainedLength: metadata[TRAINED_LENGTH_KEY] }).data;

/** As a whole model stores it, if such an adapter was fused into it. */
export const fusedRope = (weights: Weights): RetunedRope | undefined =>
  readRope({ ...weights.metadata, [BASE_KEY]: weights.metadata[`${architectureOf(weights)}.rope.freq_base`] });

/** The keys of a whole model that change. Its declared length only ever grows. */
export function retunedSettings(weights: Weights, rope: RetunedRope | undefined): GgufMetadata {
  if (!rope) return {};
  const key = (name: string): string => `${architectureOf(weights)}.${name}`;
  const declared = Number(weights.metadata[key('context_length')] ?? 0);
  const yarnFrom = key('rope.scaling.original_context_length');
  return {
    [key('rope.freq_base')]: { float: rope.base },
    [key('context_length')]: Math.max(declared, rope.trainedLength),
    // Where YaRN names no length of its own it starts from the declared one, and must not move with it.
    ...(weights.metadata[key('rope.scaling.type')] === 'yarn' && {
      [yarnFrom]: Number(weights.metadata[yarnFrom] ?? declared),
    }),
    [TRAINED_LENGTH_KEY]: rope.trainedLength,
  };
}

/** The same tensors, with settings in which `readConfig` finds these positions. */
export const withRope = <Base extends Weights>(weights: Base, rope: RetunedRope | undefined): Base =>
  rope ? { ...weights, metadata: { ...weights.metadata, ...asRead(retunedSettings(weights, rope)) } } : weights;
