// A checkpoint's settings for dual chunk attention, between config.json and a GGUF.
import { z } from 'zod';
import type { Weights } from '../../../../native/ggml/gguf-reader.ts';
import type { GgufMetadata } from '../../../../native/ggml/gguf-writer.ts';
import { DUAL_CHUNK_KEYS } from '../../../../native/model/retuned-rope.ts';

const count = z
  .number()
  .int()
  .positive()
  .max(2 ** 31);

/** config.json's `dual_chunk_attention_config`. source: the defaults of vLLM's dual chunk attention */
export const DualChunkConfig = z
  .object({
    chunk_size: count.default(8192),
    local_size: count.default(1024),
    original_max_position_embeddings: count.optional(),
  })
  .refine(({ chunk_size, local_size }) => local_size < chunk_size, 'local_size must be below chunk_size');
type DualChunkConfig = z.infer<typeof DualChunkConfig>;

export const dualChunkMetadata = (config: DualChunkConfig | null | undefined): GgufMetadata => ({
  [DUAL_CHUNK_KEYS.size]: config?.chunk_size,
  [DUAL_CHUNK_KEYS.local]: config?.local_size,
  [DUAL_CHUNK_KEYS.originalLength]: config?.original_max_position_embeddings,
});

export const dualChunkConfigOf = ({ metadata }: Weights): DualChunkConfig | undefined =>
  metadata[DUAL_CHUNK_KEYS.size] === undefined
    ? undefined
    : DualChunkConfig.safeParse({
        chunk_size: metadata[DUAL_CHUNK_KEYS.size],
        local_size: metadata[DUAL_CHUNK_KEYS.local],
        original_max_position_embeddings: metadata[DUAL_CHUNK_KEYS.originalLength],
      }).data;
