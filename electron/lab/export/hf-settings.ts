// Rebuilds a Hugging Face folder's settings from a GGUF: the converter's work, backwards.
import { z } from 'zod';
import type { Ggml } from '../../../native/ggml/binding.ts';
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { dequantise } from '../../../native/ggml/quantise.ts';
import { readWhole } from '../../../native/ggml/tensor-source.ts';
import type { TensorType } from '../../../native/ggml/tensor-types.ts';
import { readConfig, type ModelConfig } from '../../../native/model/config.ts';
import { at } from '../../../native/numbers.ts';
import { TOKEN_TYPES } from '../chat/token-types.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import { dualChunkConfigOf } from '../models/convert/dual-chunk.ts';
import { llama3Factors, Rope } from '../models/convert/hf-config.ts';
import { SPLITTERS } from '../models/convert/hf-tokenizer.ts';

const CLASSES = { llama: 'LlamaForCausalLM', qwen2: 'Qwen2ForCausalLM', qwen3: 'Qwen3ForCausalLM' };
export const DTYPES: Partial<Record<TensorType, string>> = { f32: 'float32', f16: 'float16', bf16: 'bfloat16' };

const unwritable = ({ label }: Weights, what: string): Error =>
  new Error(`${label} has ${what} that cannot be written for transformers; export it as gguf, or its adapter as peft.`);

/** A GGUF holds 1e-6 as the float32 nearest to it. */
const tidy = (value: number): number => Number(value.toPrecision(7));

function ropeScaling(ggml: Ggml, base: Weights, config: ModelConfig) {
  const { ropeStretch: factor, yarnFrom } = config;
  const stored = base.tensors.get('rope_freqs.weight');
  if (!stored) {
    if (factor === 1) return null;
    return { rope_type: yarnFrom ? 'yarn' : 'linear', factor, original_max_position_embeddings: yarnFrom };
  }
  // A GGUF keeps only the result of Llama 3's formula, so its usual settings are tried against that.
  const factors = dequantise(ggml, stored.type, readWhole(stored));
  const rope = Rope.parse({
    rope_type: 'llama3',
    factor: Math.max(...factors),
    original_max_position_embeddings: 8192,
  });
  const fits = llama3Factors(config, rope).every((value, pair) => Math.abs(value / at(factors, pair) - 1) < 1e-3);
  if (!fits || factor !== 1) throw unwritable(base, 'a scaling of positions');
  return rope;
}

export function hfConfig(ggml: Ggml, base: Weights, type: TensorType) {
  const config = readConfig(base);
  return {
    architectures: [CLASSES[config.architecture]],
    model_type: config.architecture,
    num_hidden_layers: config.layers,
    hidden_size: config.width,
    intermediate_size: config.mlpWidth,
    num_attention_heads: config.heads,
    num_key_value_heads: config.keyHeads,
    head_dim: config.headSize,
    vocab_size: config.vocabulary,
    max_position_embeddings: config.contextLength,
    hidden_act: 'silu',
    rms_norm_eps: tidy(config.normEpsilon),
    rope_theta: config.ropeBase,
    rope_scaling: ropeScaling(ggml, base, config),
    dual_chunk_attention_config: dualChunkConfigOf(base),
    attention_bias: base.tensors.has('blk.0.attn_q.bias'),
    mlp_bias: base.tensors.has('blk.0.ffn_up.bias'),
    tie_word_embeddings: !base.tensors.has('output.weight'),
    torch_dtype: DTYPES[type],
  };
}

const tokenId = z.number().optional();

const StoredTokenizer = z.object({
  model: z.literal('gpt2'),
  pre: z.string(),
  tokens: z.array(z.string()),
  token_type: z.array(z.number()),
  merges: z.array(z.string()),
  bos_token_id: tokenId,
  eos_token_id: tokenId,
  unknown_token_id: tokenId,
  padding_token_id: tokenId,
});

function addingToken(token: string, id: number) {
  const start = { SpecialToken: { id: token, type_id: 0 } };
  const text = (name: string) => ({ Sequence: { id: name, type_id: 0 } });
  return {
    type: 'TemplateProcessing',
    single: [start, text('A')],
    pair: [start, text('A'), start, text('B')],
    special_tokens: { [token]: { id: token, ids: [id], tokens: [token] } },
  };
}

export const addedToken = (id: number, content: string, special: boolean) => ({
  id,
  content,
  single_word: false,
  lstrip: false,
  rstrip: false,
  normalized: false,
  special,
});

export function hfTokenizer(base: Weights, vocabulary: Vocabulary) {
  const keys = Object.keys(StoredTokenizer.shape).map((key) => [key, base.metadata[`tokenizer.ggml.${key}`]]);
  const stored = StoredTokenizer.safeParse(Object.fromEntries(keys)).data;
  const steps = stored && SPLITTERS.get(stored.pre);
  if (!steps) throw unwritable(base, 'a kind of tokenizer');
  const types = stored.token_type;
  // The rest only pad the embedding.
  const tokens = stored.tokens.slice(0, types.findLastIndex((type) => type !== TOKEN_TYPES.unused) + 1);
  const textOf = (id: number | undefined): string | null => (id === undefined ? null : (tokens[id] ?? null));
  const added = tokens.flatMap((content, id) => {
    if (types[id] === TOKEN_TYPES.normal || types[id] === TOKEN_TYPES.unused) return [];
    return [addedToken(id, content, types[id] !== TOKEN_TYPES.userDefined)];
  });
  const { bos, shouldPrependBosToken } = vocabulary.model.tokens;
  const tokenizer = {
    version: '1.0',
    added_tokens: added,
    normalizer: null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: steps },
    post_processor: shouldPrependBosToken && bos !== null ? addingToken(at(tokens, bos), bos) : null,
    decoder: steps.at(-1),
    model: {
      type: 'BPE',
      // source: LLAMA_VOCAB_PRE_TYPE_LLAMA3 in llama-vocab.cpp
      ignore_merges: stored.pre === 'llama-bpe',
      vocab: Object.fromEntries(tokens.map((text, id) => [text, id])),
      merges: stored.merges,
    },
  };
  const settings = {
    tokenizer_class: 'PreTrainedTokenizerFast',
    model_input_names: ['input_ids', 'attention_mask'],
    model_max_length: vocabulary.contextLength,
    clean_up_tokenization_spaces: false,
    add_bos_token: shouldPrependBosToken,
    bos_token: textOf(stored.bos_token_id),
    eos_token: textOf(stored.eos_token_id),
    unk_token: textOf(stored.unknown_token_id),
    pad_token: textOf(stored.padding_token_id),
  };
  const { bos_token_id, eos_token_id, padding_token_id: pad_token_id } = stored;
  const endIds = [
    ...new Set([vocabulary.endOfSequence, ...added.map(({ id }) => id).filter((id) => vocabulary.endsReply(id))]),
  ];
  return { tokenizer, settings, ids: { bos_token_id, eos_token_id, pad_token_id }, endIds };
}
