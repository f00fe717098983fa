import { seededRandom } from '../../native/random.ts';
import { jsonLines, scratchFile } from './scratch.ts';

export const COLOURS = [
  { prompt: 'sky', answer: 'blue' },
  { prompt: 'grass', answer: 'green' },
  { prompt: 'snow', answer: 'white' },
  { prompt: 'coal', answer: 'black' },
];

export const dataFile = (rows) => scratchFile('rows.jsonl', jsonLines(rows));

/** Each number with its remainder by three: plenty of different rows. */
export const remainders = (count) =>
  Array.from({ length: count }, (_, n) => ({ prompt: `n=${n}`, answer: `r${n % 3}` }));

/** The frozen head of a random model is faint; this gives it logits as large as a trained model's. */
export function louderHead(tensor) {
  if (tensor.name !== 'model.norm.weight') return tensor;
  return { ...tensor, readRows: () => new Uint8Array(new Float32Array(tensor.shape[0]).fill(4).buffer) };
}

/** Sentences of made-up words, some common and some rare, with blank lines here and there. */
export function prose(sentences, seed) {
  const random = seededRandom(seed);
  const word = () =>
    (100 + Math.floor(1e5 * random() ** 6))
      .toString(16)
      .replace(/./g, (digit) => 'aeioubdgklmnprst'[parseInt(digit, 16)]);
  const sentence = () => `Then ${Array.from({ length: 4 + 6 * random() }, word).join(' ')}.`;
  return Array.from({ length: sentences }, () => sentence() + (random() < 0.3 ? '\n\n' : ' ')).join('');
}
