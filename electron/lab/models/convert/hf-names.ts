// How Hugging Face's names and row order differ from GGUF's.
import { tensorInMemory, type TensorSource } from '../../../../native/ggml/tensor-source.ts';
import { byteSize } from '../../../../native/ggml/tensor-types.ts';
import type { ModelConfig } from '../../../../native/model/config.ts';
import { at, roundUp } from '../../../../native/numbers.ts';

/** In an exported folder: the system prompt and thinking mode of its training. */
export const HABITS_FILE = 'whetstone.json';

const OUTER_MODULES: Readonly<Record<string, string>> = {
  token_embd: 'model.embed_tokens',
  output_norm: 'model.norm',
  output: 'lm_head',
};

const LAYER_MODULES: Readonly<Record<string, string>> = {
  attn_norm: 'input_layernorm',
  attn_q: 'self_attn.q_proj',
  attn_k: 'self_attn.k_proj',
  attn_v: 'self_attn.v_proj',
  attn_output: 'self_attn.o_proj',
  attn_q_norm: 'self_attn.q_norm',
  attn_k_norm: 'self_attn.k_norm',
  ffn_norm: 'post_attention_layernorm',
  ffn_gate: 'mlp.gate_proj',
  ffn_up: 'mlp.up_proj',
  ffn_down: 'mlp.down_proj',
};

export function hfName(ggufName: string): string | undefined {
  const [, layer, module = '', kind] = /^(?:blk\.(\d+)\.)?(\w+)\.(weight|bias)$/.exec(ggufName) ?? [];
  const name = (layer === undefined ? OUTER_MODULES : LAYER_MODULES)[module];
  return name && `${layer === undefined ? '' : `model.layers.${layer}.`}${name}.${kind}`;
}

/**
 * For each output of a tensor in GGUF, its place in Hugging Face's; undefined where the order is the same.
 * llama.cpp's Llama rotates neighbours where transformers rotates the two halves of a head.
 */
export function hfOutputOrder({ architecture, headSize }: ModelConfig, ggufName: string) {
  if (architecture !== 'llama' || !/\.attn_[qk]\./.test(ggufName)) return undefined;
  return (output: number): number => {
    const within = output % headSize;
    return output - within + (within >> 1) + (within % 2) * (headSize / 2);
  };
}

/** A tensor under its GGUF name, with its outputs moved from the other format's order into this one's. */
export function inOrderOf(format: 'gguf' | 'hf', config: ModelConfig, source: TensorSource): TensorSource {
  const order = hfOutputOrder(config, source.name);
  if (!order) return source;
  const { type, shape } = source;
  const size = byteSize(type, shape) / at(shape, shape.length - 1);
  // Outputs move within their head. A bias holds them all in its one row.
  const step = shape.length === 1 ? 1 : config.headSize;
  const readRows: TensorSource['readRows'] = ({ start, length }) => {
    const first = start - (start % step);
    const original = source.readRows({ start: first, length: roundUp(start + length, step) - first });
    const moved = new Uint8Array(original.length);
    for (let output = 0; output < original.length / size; output++) {
      const [from, to] = format === 'gguf' ? [order(output), output] : [output, order(output)];
      moved.set(original.subarray(from * size, (from + 1) * size), to * size);
    }
    return tensorInMemory(source, moved).readRows({ start: start - first, length });
  };
  return { ...source, readRows };
}
