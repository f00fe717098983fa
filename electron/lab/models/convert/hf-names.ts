// How Hugging Face's names and row order differ from GGUF's.
import type { ModelConfig } from '../../../../native/model/config.ts';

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
