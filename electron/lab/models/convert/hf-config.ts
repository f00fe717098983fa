import path from 'node:path';
import { z } from 'zod';
import { ARCHITECTURES, isTrainable, type ModelConfig } from '../../../../native/model/config.ts';
import { statOf } from '../../workspace/files.ts';
import { readJson } from '../../workspace/records.ts';
import { isEmbeddingFolder, readBertSettings } from './bert.ts';
import { DualChunkConfig } from './dual-chunk.ts';

const count = z.number().int().positive();

export const Rope = z.object({
  rope_type: z.enum(['default', 'linear', 'yarn', 'llama3']).optional(),
  type: z.enum(['default', 'linear', 'yarn', 'llama3']).optional(),
  rope_theta: z.number().positive().optional(),
  factor: z.number().positive().default(1),
  original_max_position_embeddings: count.optional(),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
});

const Config = z.object({
  num_hidden_layers: count.max(1024),
  hidden_size: count,
  intermediate_size: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  vocab_size: count.max(2 ** 20),
  max_position_embeddings: count,
  rms_norm_eps: z.number().positive().default(1e-6),
  hidden_act: z.literal('silu').optional(),
  use_sliding_window: z.literal(false).nullish(),
  quantization_config: z.null().optional(),
  tie_word_embeddings: z.boolean().default(false),
  rope_theta: z.number().positive().nullish(),
  rope_scaling: Rope.nullish(),
  rope_parameters: Rope.nullish(),
  dual_chunk_attention_config: DualChunkConfig.nullish(),
});

/** Llama 3 slows its long wavelengths by `factor`, and blends those in between. */
export function llama3Factors({ headSize, ropeBase }: ModelConfig, rope: z.infer<typeof Rope>): Float32Array {
  const { factor, low_freq_factor: low, high_freq_factor: high } = rope;
  return Float32Array.from({ length: headSize / 2 }, (_, pair) => {
    const turns = (rope.original_max_position_embeddings ?? 8192) / (2 * Math.PI * ropeBase ** ((2 * pair) / headSize));
    const unchanged = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return 1 / ((1 - unchanged) / factor + unchanged);
  });
}

export async function readFolderConfig(folder: string, label = folder) {
  const file = path.join(folder, 'config.json');
  if (!(await statOf(file))) {
    throw new Error(`${label} has no config.json; give a Hugging Face model folder, or a .gguf file itself.`);
  }
  const { model_type: architecture } = await readJson(file, z.object({ model_type: z.string() }), 'download it again');
  if (!isTrainable(architecture)) {
    throw new Error(
      `${label} has the architecture "${architecture}", which cannot be converted or trained; choose a ${ARCHITECTURES.join(', ')} model.`,
    );
  }
  const settings = await readJson(file, Config, "use the model's plain, unquantised release, or a GGUF of it");
  const rope = settings.rope_parameters ?? settings.rope_scaling ?? Rope.parse({});
  const scaling = rope.rope_type ?? rope.type;
  const heads = settings.num_attention_heads;
  const config: ModelConfig = {
    architecture,
    layers: settings.num_hidden_layers,
    width: settings.hidden_size,
    mlpWidth: settings.intermediate_size,
    heads,
    keyHeads: settings.num_key_value_heads ?? heads,
    headSize: settings.head_dim ?? (architecture === 'qwen3' ? 128 : settings.hidden_size / heads),
    vocabulary: settings.vocab_size,
    contextLength: settings.max_position_embeddings,
    normEpsilon: settings.rms_norm_eps,
    ropeBase: rope.rope_theta ?? settings.rope_theta ?? 10_000,
    ropeStretch: scaling === 'linear' || scaling === 'yarn' ? rope.factor : 1,
    yarnFrom:
      scaling === 'yarn' ? (rope.original_max_position_embeddings ?? settings.max_position_embeddings) : undefined,
  };
  const frequencyFactors = scaling === 'llama3' ? llama3Factors(config, rope) : undefined;
  return {
    config,
    tiedHead: settings.tie_word_embeddings,
    frequencyFactors,
    dualChunk: settings.dual_chunk_attention_config,
  };
}

/** Refuses a folder that cannot be converted, by its settings alone. */
export async function expectConvertible(folder: string, label = folder): Promise<void> {
  await ((await isEmbeddingFolder(folder)) ? readBertSettings : readFolderConfig)(folder, label);
}
