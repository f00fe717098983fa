import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import OpenAI from 'openai';
import { tensorInMemory } from '../../native/ggml/tensor-source.ts';
import { tinyGguf, writeTinyFolder } from './tiny-models.ts';

export const clientOf = (baseURL, apiKey) => new OpenAI({ baseURL, apiKey, maxRetries: 0 });

export const asks = (content) => [{ role: 'user', content }];

const SIZES = { layers: 1, width: 32, heads: 1, keyHeads: 1, vocabulary: 288, contextLength: 32_768 };

/**
 * A Qwen3 whose next token depends on its last alone, so that it says what a test needs. Each of `chains` lists tokens
 * in their order, and any other token is followed by the end of the turn. A text of several letters becomes a token.
 */
export function recitingModel(chains) {
  const file = (folder) => path.join(folder, 'tokenizer.json');
  const tokenizer = JSON.parse(readFileSync(file(writeTinyFolder({ sizes: SIZES })), 'utf8'));
  const idOf = (text) => {
    const known =
      tokenizer.model.vocab[text === '\n' ? 'Ċ' : text] ??
      tokenizer.added_tokens.find(({ content }) => content === text)?.id;
    if (known !== undefined) return known;
    const last = tokenizer.added_tokens.at(-1);
    tokenizer.added_tokens.push({ ...last, id: last.id + 1, content: text });
    return last.id + 1;
  };
  const steps = chains.flatMap((chain) => chain.slice(1).map((next, index) => [idOf(chain[index]), idOf(next)]));
  const speakers = [...new Set(steps.map(([token]) => token))];
  /** The first column is for all the others. */
  const columnOf = (token) => speakers.indexOf(token) + 1;
  function change(tensor) {
    const [width, rows = 1] = tensor.shape;
    const values = new Float32Array(width * rows).fill(Number(tensor.name.includes('norm')));
    if (tensor.name.includes('embed_tokens'))
      for (let token = 0; token < rows; token++) values[token * width + columnOf(token)] = 1;
    if (tensor.name.includes('lm_head')) {
      values[idOf('<|im_end|>') * width] = 8;
      for (const [token, next] of steps) values[next * width + columnOf(token)] = 8;
    }
    return tensorInMemory(tensor, new Uint8Array(values.buffer));
  }
  const folder = writeTinyFolder({ tiedHead: false, change, sizes: { ...SIZES, vocabulary: 320 } });
  writeFileSync(file(folder), JSON.stringify(tokenizer));
  return tinyGguf({ folder });
}
