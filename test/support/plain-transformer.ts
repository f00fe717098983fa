// A Llama written the slow, obvious way, with one softmax over all keys at whatever distances it is given.
import { dequantise } from '../../native/ggml/quantise.ts';
import { slices } from '../../native/ggml/tensor-source.ts';
import { runtime } from './engine.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);
const plus = (a, b) => a.map((value, index) => value + b[index]);

function softmax(logits) {
  const top = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - top));
  const total = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / total);
}

/** The log-probability of each token after the first. */
export function plainScores(config, weights, tokens, { distance = (i, j) => i - j, factor = 1 } = {}) {
  const { layers, heads, keyHeads, headSize, normEpsilon, ropeBase } = config;
  const matrix = (name) => {
    const source = weights.tensors.get(`${name}.weight`);
    const values = [...slices(source)].flatMap((slice) => [...dequantise(runtime.ggml, source.type, slice)]);
    const [width, count = 1] = source.shape;
    return times(count, (row) => values.slice(row * width, (row + 1) * width));
  };
  const project = (name, xs) => {
    const rows = matrix(name);
    return xs.map((x) => rows.map((row) => dot(row, x)));
  };
  const normed = (name, xs) => {
    const [gain] = matrix(name);
    return xs.map((x) =>
      x.map((value, index) => (gain[index] * value) / Math.sqrt(dot(x, x) / x.length + normEpsilon)),
    );
  };
  const turned = (x, by) =>
    x.map((value, index) => {
      const angle = by * ropeBase ** (-(index - (index % 2)) / headSize);
      return value * Math.cos(angle) + (index % 2 ? x[index - 1] : -x[index + 1]) * Math.sin(angle);
    });
  const part = (x, head) => x.slice(head * headSize, (head + 1) * headSize);

  const embedding = matrix('token_embd');
  let hidden = tokens.map((token) => embedding[token]);
  for (let layer = 0; layer < layers; layer++) {
    const input = normed(`blk.${layer}.attn_norm`, hidden);
    const [queries, keys, values] = ['q', 'k', 'v'].map((name) => project(`blk.${layer}.attn_${name}`, input));
    const mixed = queries.map((query, i) =>
      times(heads, (head) => {
        const shared = Math.floor((head * keyHeads) / heads);
        const logit = (j) => dot(turned(part(query, head), distance(i, j)), part(keys[j], shared));
        const shares = softmax(times(i + 1, (j) => (factor * logit(j)) / Math.sqrt(headSize)));
        return times(headSize, (at) =>
          shares.reduce((sum, share, j) => sum + share * values[j][shared * headSize + at], 0),
        );
      }).flat(),
    );
    const middle = project(`blk.${layer}.attn_output`, mixed).map((x, i) => plus(x, hidden[i]));
    const [gates, ups] = ['gate', 'up'].map((name) =>
      project(`blk.${layer}.ffn_${name}`, normed(`blk.${layer}.ffn_norm`, middle)),
    );
    const gated = gates.map((gate, i) => gate.map((value, at) => (value * ups[i][at]) / (1 + Math.exp(-value))));
    hidden = project(`blk.${layer}.ffn_down`, gated).map((x, i) => plus(x, middle[i]));
  }
  const logits = project('token_embd', normed('output_norm', hidden));
  return tokens.slice(1).map((token, i) => Math.log(softmax(logits[i])[token]));
}
