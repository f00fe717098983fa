// Sentence-transformers of the BERT kind, such as MiniLM, BGE and E5, as llama.cpp wants them.
import path from 'node:path';
import { z } from 'zod';
import type { GgufMetadata } from '../../../../native/ggml/gguf-writer.ts';
import type { TensorSource } from '../../../../native/ggml/tensor-source.ts';
import { TOKEN_TYPES } from '../../chat/token-types.ts';
import { unlessMissing } from '../../errors.ts';
import { statOf } from '../../workspace/files.ts';
import { readJson } from '../../workspace/records.ts';
import { POOLING, PREFIX_KEYS } from '../embedding.ts';
import { readFolderTensors } from '../safetensors.ts';

export const POOLING_FILE = '1_Pooling/config.json';
const REMEDY = 'use a GGUF of this model';

const count = z.number().int().positive();

const Config = z.object({
  num_hidden_layers: count.max(1024),
  hidden_size: count,
  intermediate_size: count,
  num_attention_heads: count,
  vocab_size: count.max(2 ** 20),
  max_position_embeddings: count,
  type_vocab_size: count.default(2),
  layer_norm_eps: z.number().positive().default(1e-12),
  hidden_act: z.literal('gelu').optional(),
  position_embedding_type: z.literal('absolute').optional(),
});
type Config = z.infer<typeof Config>;

const Modules = z.array(z.object({ type: z.string() }));
const Prompts = z.object({ prompts: z.record(z.string(), z.string()).default({}) });

const Tokenizer = z.object({
  added_tokens: z.array(z.object({ content: z.string(), special: z.boolean() })).default([]),
  normalizer: z.object({ lowercase: z.boolean().default(true), strip_accents: z.boolean().nullish() }).nullish(),
  model: z.object({ type: z.string().default('WordPiece'), vocab: z.unknown() }),
});

/** Sentence-transformers lists its steps in this file. */
export const isEmbeddingFolder = async (folder: string): Promise<boolean> =>
  !!(await statOf(path.join(folder, 'modules.json')));

async function readPooling(folder: string, label: string): Promise<number> {
  const modules = await readJson(path.join(folder, 'modules.json'), Modules, 'download it again');
  const extra = modules.find(({ type }) => !/\.(Transformer|Pooling|Normalize)$/.test(type));
  if (extra)
    throw new Error(`${label} has a step, ${extra.type}, that cannot be converted; choose another embedding model.`);
  const settings = await readJson(
    path.join(folder, POOLING_FILE),
    z.record(z.string(), z.unknown()),
    'download it again',
  );
  const modes = Object.keys(settings).filter((key) => key.startsWith('pooling_mode_') && settings[key] === true);
  const mode =
    typeof settings.pooling_mode === 'string' ? settings.pooling_mode : modes.join().replace('pooling_mode_', '');
  if (/^mean(_tokens)?$/.test(mode)) return POOLING.mean;
  if (/^cls(_token)?$/.test(mode)) return POOLING.first;
  throw new Error(`${label} pools its tokens in a way that cannot be converted; choose another embedding model.`);
}

async function readWordPieces(folder: string, label: string, size: number): Promise<GgufMetadata> {
  const {
    added_tokens: added,
    normalizer,
    model,
  } = await readJson(path.join(folder, 'tokenizer.json'), Tokenizer, REMEDY);
  const ids = z.record(z.string(), z.number().int().min(0).lt(size)).safeParse(model.vocab).data;
  if (model.type !== 'WordPiece' || !ids || ['[CLS]', '[SEP]', '[UNK]'].some((token) => !(token in ids)))
    throw new Error(`${label} has a kind of tokenizer that cannot be converted; ${REMEDY}.`);
  const special = new Set(added.filter((token) => token.special).map(({ content }) => content));
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = new Int32Array(size).fill(TOKEN_TYPES.unused);
  for (const [text, id] of Object.entries(ids)) {
    // llama.cpp marks the pieces that begin a word, where WordPiece marks those that do not.
    tokens[id] = special.has(text) ? text : text.startsWith('##') ? text.slice(2) : `\u2581${text}`;
    types[id] = special.has(text) ? TOKEN_TYPES.control : TOKEN_TYPES.normal;
  }
  const lowercase = normalizer?.lowercase ?? false;
  return {
    'tokenizer.ggml.model': 'bert',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.bos_token_id': ids['[CLS]'],
    'tokenizer.ggml.seperator_token_id': ids['[SEP]'],
    'tokenizer.ggml.unknown_token_id': ids['[UNK]'],
    'tokenizer.ggml.padding_token_id': ids['[PAD]'],
    'tokenizer.ggml.mask_token_id': ids['[MASK]'],
    'tokenizer.ggml.normalizer.lowercase': lowercase,
    'tokenizer.ggml.normalizer.strip_accents': normalizer?.strip_accents ?? lowercase,
  };
}

/** Needs no weights, so a model that cannot be converted is refused before they are downloaded. */
export async function readBertSettings(
  folder: string,
  label = folder,
): Promise<{ config: Config; metadata: GgufMetadata }> {
  const file = (name: string): string => path.join(folder, name);
  const { model_type: kind } = await readJson(
    file('config.json'),
    z.object({ model_type: z.string() }),
    'download it again',
  );
  if (kind !== 'bert')
    throw new Error(
      `${label} is an embedding model of the architecture "${kind}", and only "bert" ones can be converted; ${REMEDY}.`,
    );
  const config = await readJson(file('config.json'), Config, REMEDY);
  const { prompts } = await unlessMissing(
    readJson(file('config_sentence_transformers.json'), Prompts, REMEDY),
    Prompts.parse({}),
  );
  const metadata = {
    'general.architecture': 'bert',
    'bert.block_count': config.num_hidden_layers,
    'bert.context_length': config.max_position_embeddings,
    'bert.embedding_length': config.hidden_size,
    'bert.feed_forward_length': config.intermediate_size,
    'bert.attention.head_count': config.num_attention_heads,
    'bert.attention.layer_norm_epsilon': { float: config.layer_norm_eps },
    'bert.attention.causal': false,
    'bert.pooling_type': await readPooling(folder, label),
    'tokenizer.ggml.token_type_count': config.type_vocab_size,
    [PREFIX_KEYS.query]: prompts.query,
    [PREFIX_KEYS.passage]: prompts.document ?? prompts.passage,
    ...(await readWordPieces(folder, label, config.vocab_size)),
  };
  return { config, metadata };
}

/** GGUF's name, Hugging Face's, and the shape of the weight. */
function modulesOf(config: Config): [string, string, number[]][] {
  const { hidden_size: width, intermediate_size: inner } = config;
  const inLayer: [string, string, number[]][] = [
    ['attn_q', 'attention.self.query', [width, width]],
    ['attn_k', 'attention.self.key', [width, width]],
    ['attn_v', 'attention.self.value', [width, width]],
    ['attn_output', 'attention.output.dense', [width, width]],
    ['attn_output_norm', 'attention.output.LayerNorm', [width]],
    ['ffn_up', 'intermediate.dense', [width, inner]],
    ['ffn_down', 'output.dense', [inner, width]],
    ['layer_output_norm', 'output.LayerNorm', [width]],
  ];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, layer) =>
    inLayer.map(([ours, theirs, shape]): [string, string, number[]] => [
      `blk.${layer}.${ours}`,
      `encoder.layer.${layer}.${theirs}`,
      shape,
    ]),
  );
  return [
    ['token_embd', 'embeddings.word_embeddings', [width, config.vocab_size]],
    ['position_embd', 'embeddings.position_embeddings', [width, config.max_position_embeddings]],
    ['token_types', 'embeddings.token_type_embeddings', [width, config.type_vocab_size]],
    ['token_embd_norm', 'embeddings.LayerNorm', [width]],
    ...layers.flat(),
  ];
}

/** Every tensor of such a model, by both of its names. */
export const bertTensors = (config: Config) =>
  modulesOf(config).flatMap(([ours, theirs, shape]) => [
    { name: `${ours}.weight`, original: `${theirs}.weight`, shape },
    ...(theirs.endsWith('_embeddings')
      ? []
      : [{ name: `${ours}.bias`, original: `${theirs}.bias`, shape: shape.slice(-1) }]),
  ]);

export async function readBertFolder(folder: string): Promise<{ metadata: GgufMetadata; tensors: TensorSource[] }> {
  const { config, metadata } = await readBertSettings(folder);
  const stored = new Map(
    (await readFolderTensors(folder)).map((tensor) => [tensor.name.replace(/^bert\./, ''), tensor]),
  );
  const tensors = bertTensors(config).map(({ name, original, shape }) => {
    const source = stored.get(original);
    if (source?.shape.join() === shape.join()) return { ...source, name };
    throw new Error(`${folder} lacks ${original} in the shape that config.json implies; download the model again.`);
  });
  return { metadata, tensors };
}
