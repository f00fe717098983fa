// What a model's file says about reading long texts.
import { z } from 'zod';
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { architectureOf } from '../../../native/model/config.ts';
import { DUAL_CHUNK_KEYS, TRAINED_LENGTH_KEY, type RetunedRope } from '../../../native/model/retuned-rope.ts';
import type { DualChunk } from '../../../native/window/dual-chunk.ts';
import { countBytes, countParameters } from '../models/layout.ts';
import { whyNotTrainable } from '../models/summary.ts';

const count = z.number().int().positive();

const DualChunkRule = z
  .object({ size: count, local: z.number().int().nonnegative(), originalLength: z.number().optional() })
  .refine(({ size, local }) => local < size);

export const Traits = z.object({
  architecture: z.string(),
  weightBytes: z.number(),
  /** Those that one token meets: not all of a mixture of experts. */
  activeParameters: z.number(),
  trainedLength: z.number(),
  /** The model's own settings. */
  dualChunk: DualChunkRule.optional(),
  /** Its file stretches the positions already, so YaRN cannot be added. */
  isStretched: z.boolean(),
  /** Whether the engine in `native/` can load it. */
  runsNatively: z.boolean(),
  /** Layers that keep keys and values. */
  attendingLayers: z.number(),
  /** What a hybrid model's other layers keep, whatever the length. */
  stateBytes: z.number(),
  heads: z.number(),
  keyHeads: z.number(),
  headSize: z.number(),
  width: z.number(),
  mlpWidth: z.number(),
});
export type Traits = z.infer<typeof Traits>;

/** source: `dual_chunk_attention_config` of Qwen2.5-7B-Instruct-1M and 14B, which stock GGUF files drop */
const QWEN_1M = { size: 262_144, local: 8192, originalLength: 262_144 };
const QWEN_TRAINED = 32_768;

/** Qwen's files declare room for the reply, for YaRN or for dual chunk attention on top of what was trained. */
function trainedAs(architecture: string, declared: number, ropeBase: number): [number, DualChunk?] {
  if (architecture === 'qwen2' && declared >= 1e6) return [QWEN_1M.originalLength, QWEN_1M];
  const isPadded =
    architecture === 'qwen2' ? ropeBase <= 1e6 : /^qwen3(moe)?$/.test(architecture) && declared === 40_960;
  return [isPadded ? Math.min(declared, QWEN_TRAINED) : declared];
}

export function traitsOf(weights: Weights): Traits {
  const { metadata } = weights;
  const architecture = architectureOf(weights);
  // Some architectures give a number for each layer.
  const setting = (name: string): number =>
    Math.max(0, ...[metadata[`${architecture}.${name}`] ?? 0].flat().map(Number));
  const tensors = [...weights.tensors.values()];
  const experts = countParameters(tensors.filter(({ name }) => name.includes('_exps.')));
  const unusedShare = 1 - setting('expert_used_count') / (setting('expert_count') || 1);
  const [layers, heads] = [setting('block_count'), setting('attention.head_count') || 1];
  const attendingLayers = Math.floor(layers / (setting('full_attention_interval') || 1));
  const [inner, state] = [setting('ssm.inner_size'), setting('ssm.state_size')];
  const convolved = Math.max(0, setting('ssm.conv_kernel') - 1) * (inner + 2 * setting('ssm.group_count') * state);

  const declared = setting('context_length');
  const isStretched = metadata[`${architecture}.rope.scaling.type`] !== 'none' && setting('rope.scaling.factor') > 1;
  const [guessed, known] = isStretched ? [declared] : trainedAs(architecture, declared, setting('rope.freq_base'));
  const own = Object.entries(DUAL_CHUNK_KEYS).map(([name, key]) => [name, metadata[key]]);
  const stated = DualChunkRule.safeParse(Object.fromEntries(own)).data;
  return {
    ...{ architecture, isStretched, attendingLayers, heads },
    weightBytes: countBytes(tensors),
    activeParameters: countParameters(tensors) - unusedShare * experts,
    trainedLength: count.safeParse(metadata[TRAINED_LENGTH_KEY]).data ?? (stated?.originalLength || guessed),
    dualChunk: stated ?? known,
    runsNatively: !whyNotTrainable(weights),
    stateBytes: 4 * (layers - attendingLayers) * (inner * state + convolved),
    keyHeads: setting('attention.head_count_kv') || heads,
    headSize: setting('attention.key_length') || setting('embedding_length') / heads,
    width: setting('embedding_length'),
    mlpWidth: setting('expert_used_count') * setting('expert_feed_forward_length') || setting('feed_forward_length'),
  };
}

/** With an adapter that was trained for length. */
export const retuned = (traits: Traits, rope: RetunedRope | undefined): Traits =>
  rope ? { ...traits, trainedLength: rope.trainedLength } : traits;
