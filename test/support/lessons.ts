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
