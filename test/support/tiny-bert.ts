import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bertTensors } from '../../electron/lab/models/convert/bert.ts';
import { encodeSafetensors } from '../../electron/lab/models/safetensors.ts';
import { bytesOf } from '../../native/ggml/quantise.ts';
import { tensorInMemory } from '../../native/ggml/tensor-source.ts';
import { bytesOfPieces, scratchFolder } from './scratch.ts';

const SPECIAL = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];
const WIDTH = 32;

/**
 * A sentence-transformer whose layer changes nothing, and in which the words of one group have one vector. So it knows
 * exactly the synonyms that it is given.
 */
export function writeTinyBert(synonyms = [], settings = {}) {
  const folder = scratchFolder();
  const words = [...SPECIAL, ...synonyms.flat()];
  const config = {
    model_type: 'bert',
    num_hidden_layers: 1,
    hidden_size: WIDTH,
    intermediate_size: WIDTH,
    num_attention_heads: 1,
    vocab_size: words.length,
    max_position_embeddings: 512,
    type_vocab_size: 2,
  };
  const tensors = bertTensors(config).map(({ name, original, shape }) => {
    const values = new Float32Array(shape.reduce((a, b) => a * b)).fill(Number(name.endsWith('norm.weight')));
    if (name === 'token_embd.weight')
      words.forEach((word, id) => {
        const group = synonyms.findIndex((same) => same.includes(word));
        if (group >= 0) values.set([1, -1], id * WIDTH + 2 * group);
      });
    return tensorInMemory({ name: original, type: 'f32', shape }, bytesOf(values));
  });
  const files = {
    'config.json': { ...config, ...settings },
    'modules.json': ['Transformer', 'Pooling'].map((step) => ({ type: `sentence_transformers.models.${step}` })),
    '1_Pooling/config.json': { pooling_mode_mean_tokens: true, pooling_mode_cls_token: false },
    'tokenizer.json': {
      added_tokens: SPECIAL.map((content) => ({ content, special: true })),
      normalizer: { lowercase: true },
      model: { type: 'WordPiece', vocab: Object.fromEntries(words.map((word, id) => [word, id])) },
    },
  };
  mkdirSync(path.join(folder, '1_Pooling'));
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), JSON.stringify(content));
  writeFileSync(path.join(folder, 'model.safetensors'), bytesOfPieces(encodeSafetensors(tensors)));
  return folder;
}
