// A tiny random model whose replies are short, and now and then hold a memory. With bytes alone it would take hundreds
// of steps to learn to spell the tags, and until then a memory agent's replies all earn the same.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readWhole, tensorInMemory } from '../../native/ggml/tensor-source.ts';
import { tinyGguf, writeTinyFolder } from './tiny-models.ts';

const TAGS = ['<memory>', '</memory>'];
/** After the bytes and Qwen3's own special tokens. */
const FIRST_ID = 283;
const END_OF_TURN = 259;
const FAVOURED = [END_OF_TURN, FIRST_ID, FIRST_ID + 1];

/** The first value of every embedding is the same, and serves the head as a bias. */
const BIASED = {
  'model.embed_tokens.weight': (value, _, column) => (column === 0 ? 4 : value),
  'lm_head.weight': (value, token, column) => (FAVOURED.includes(token) ? 0.6 * Number(column === 0) : value),
};

function biased(tensor) {
  const [change, [width]] = [BIASED[tensor.name], tensor.shape];
  if (!change) return tensor;
  const values = new Float32Array(Uint8Array.from(readWhole(tensor)).buffer);
  const changed = values.map((value, index) => change(value, Math.floor(index / width), index % width));
  return tensorInMemory(tensor, new Uint8Array(changed.buffer));
}

export function taggingModel() {
  const sizes = { layers: 1, heads: 1, keyHeads: 1, contextLength: 8192 };
  const folder = writeTinyFolder({ tiedHead: false, change: biased, sizes });
  const file = path.join(folder, 'tokenizer.json');
  const tokenizer = JSON.parse(readFileSync(file, 'utf8'));
  const last = tokenizer.added_tokens.at(-1);
  tokenizer.added_tokens.push(...TAGS.map((content, index) => ({ ...last, id: FIRST_ID + index, content })));
  writeFileSync(file, JSON.stringify(tokenizer));
  return tinyGguf({ folder });
}
