import { expect, it } from 'vitest';
import { Pool } from '../../../native/ggml/pool.ts';
import { floats } from '../../../native/ggml/tensor.ts';
import { fillUniform, seededRandom } from '../../../native/random.ts';
import { dot, sum } from '../../../native/numbers.ts';
import { Cache } from '../../../native/window/cache.ts';
import { Span } from '../../../native/window/span.ts';
import { openCpu, tinyConfig } from '../../support/engine.ts';

const config = tinyConfig('llama', { layers: 1 });
const { heads, keyHeads, headSize } = config;
const [start, length, block] = [160, 48, 16];
const random = seededRandom(7);
const noise = (count) => fillUniform(new Float32Array(count * headSize), 1, random);
const [query, key, value] = [
  noise(heads * length),
  noise(keyHeads * (start + length)),
  noise(keyHeads * (start + length)),
];
const row = (all, index) => all.subarray(index * headSize, (index + 1) * headSize);
const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

function sharesOf(head, i, keys) {
  const powers = keys.map((j) => Math.exp(dot(row(query, i * heads + head), row(key, j * keyHeads + (head >> 1)))));
  return powers.map((power) => power / sum(powers));
}

function inSpan(portable, use) {
  using device = openCpu({ portable });
  using cache = new Cache(device, config, 'f32', start + length);
  using pool = new Pool(device);
  const declare = (...sizes) => pool.declare('f32', sizes);
  const stored = {
    total: { mixed: declare(headSize, heads * length), logSum: declare(1, heads * length) },
    mixed: declare(heads * headSize, length),
    mass: declare(1, start + length),
  };
  pool.commit();
  const all = (values) => floats(values, [keyHeads * headSize, start + length]);
  device.run(cache.write(0, { key: all(key), value: all(value) }, { start: 0, length: start + length }, 0));
  const rotation = { pairsHalves: false, base: 1e4, stretch: 1 };
  const span = new Span({ config, rotation, cache, factor: 1, tileScores: 2 ** 11 }, { start, length });
  use(device, span, floats(query, [heads * headSize, length]), stored);
}

it.each([false, true])('attends to exactly the keys picked for each head and block (portable: %s)', (portable) => {
  const picked = (head, first) => range(16 * (head + 1)).map((index) => (7 * index + first + head) % start);
  const gatherers = range(heads).map((head) => (_, starts) => ({
    count: 16 * (head + 1),
    lists: starts.map((first) => Int32Array.from(picked(head, first))),
  }));
  inSpan(portable, (device, span, queries, { total, mixed }) => {
    const steps = [...span.attend(0, { query: queries, mixed }, total, { block, gatherers })];
    device.run(steps.flatMap(({ statements }) => statements));
    const gaps = mixed.read().map((actual, cell) => {
      const [at, head, i] = [cell % headSize, Math.floor(cell / headSize) % heads, Math.floor(cell / headSize / heads)];
      const keys = [...picked(head, start + i - (i % block)), ...range(i + 1, start)];
      const terms = sharesOf(head, i, keys).map((share, n) => share * row(value, keys[n] * keyHeads + (head >> 1))[at]);
      return Math.abs(actual - sum(terms));
    });
    expect(Math.max(...gaps)).toBeLessThan(1e-5);
  });
});

it.each([false, true])("sums each key's probability over a head's queries (portable: %s)", (portable) => {
  inSpan(portable, (device, span, queries, { mass }) => {
    device.run(span.survey(0, queries, 2, mass));
    const shares = range(length).map((i) => sharesOf(2, i, range(start + i + 1)));
    const gaps = mass.read().map((actual, j) => Math.abs(actual - sum(shares.map((all) => all[j] ?? 0))));
    expect(Math.max(...gaps)).toBeLessThan(1e-5);
  });
});
