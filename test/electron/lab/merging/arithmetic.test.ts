import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyRule } from '../../../../electron/lab/merging/arithmetic/rule.ts';
import { runKernel, scratchFloats } from '../../../../electron/lab/merging/arithmetic/scratch.ts';
import { atRandom, largest } from '../../../../electron/lab/merging/arithmetic/selection.ts';
import { Slices } from '../../../../electron/lab/merging/arithmetic/slices.ts';
import { mergeTaskVectors } from '../../../../electron/lab/merging/arithmetic/task-vectors.ts';
import { depthOf, ruleFor, valueAt } from '../../../../electron/lab/merging/parameters.ts';
import { ranges, sum } from '../../../../native/numbers.ts';

const [B, W1, W2] = [
  [1, 1, 1, 1],
  [1.4, 0.8, 1.1, 1.0],
  [1.2, 1.6, 0.7, 1.1],
];

function floats(values) {
  const array = scratchFloats(values.length);
  array.set(values);
  return array;
}

const cut = (values, size) =>
  ranges(values.length, size).map(({ start, length }) => floats(values.slice(start, start + length)));

const stacksOf = (tensors, size = 3, small = true) =>
  new Slices(function* () {
    for (const { start, length } of ranges(tensors[0].length, size))
      yield tensors.map((values) => floats(values.slice(start, start + length)));
  }, small);

const joined = (slices) => Array.from(slices, (values) => [...values]).flat();
const near = (values) => values.map((value) => expect.closeTo(value, 5));

function merge(method, tensors, { weights = tensors.map(() => 1), size, small, ...shared } = {}) {
  const members = weights.map((weight, index) => ({ label: `model ${index}`, parameters: { weight } }));
  const site = { name: 'tensor', depth: 0, size: tensors[0].length };
  const rule = ruleFor({ method, members, shared: [shared], seeds: [0] }, site);
  const { merged, equalWeights } = applyRule(rule, stacksOf(tensors, size, small));
  return { values: joined(merged), equalWeights };
}

describe('the worked examples', () => {
  const weights = [1, 0.5];
  test.each([
    ['linear', [W1, W2], { weights: [1, 3] }, [1.25, 1.4, 0.8, 1.075]],
    ['linear', [W1, W2], { weights: [1, 3], normalize: 0 }, [5, 5.6, 3.2, 4.3]],
    ['slerp', [W1, W2], { t: 0.25 }, [1.369705, 1.016975, 1.013964, 1.040593]],
    [
      'slerp',
      [
        [1, 2],
        [2, 4],
      ],
      { t: 0.5 },
      [1.5, 3],
    ],
    [
      'slerp',
      [
        [0, 0],
        [0, 2],
      ],
      { t: 0.5 },
      [0, 1.414214],
    ],
    ['task_arithmetic', [B, W1, W2], { weights }, [1.5, 1.1, 0.95, 1.05]],
    ['ties', [B, W1, W2], { weights }, [1.333333, 1.6, 0.7, 1.1]],
    ['ties', [B, W1, W2], { weights, density: 0.5 }, [1.4, 1.6, 0.7, 1]],
    ['sce', [B, W1, W2], {}, [1.259155, 1.6, 0.7, 1.1]],
    ['sce', [B, W1, W2], { select_topk: 0.5 }, [1, 1.6, 0.7, 1]],
    ['sce', [B, W1], {}, W1],
    ['sce', [B, W1], { select_topk: 0.9 }, B],
    ['sce', [B, B, B], { select_topk: 0.5 }, B],
  ])('%s of %j with %j', (method, tensors, settings, expected) => {
    const { values, equalWeights } = merge(method, tensors, settings);
    expect(values).toEqual(near(expected));
    expect(equalWeights).toBeFalsy();
  });

  test.each([
    [false, [1.466667, 1.280952, 1, 1.085714]],
    [true, [1.466667, 1.514286, 1, 1.085714]],
  ])('DARE with given masks, voting: %s', (votes, expected) => {
    const masks = [floats([1, 1, 0, 0]), floats([0, 1, 0, 1])];
    const vectors = masks.map((mask, index) => ({ weight: weights[index], select: () => () => () => mask }));
    const rule = { vectors, votes, normalize: false, rescale: true, lambda: 1 };
    expect(joined(mergeTaskVectors(stacksOf([B, W1, W2], 4), rule))).toEqual(near(expected));
  });

  test('SCE weighs faint changes equally, and says so', () => {
    const faint = [B, W1, W2].map((values) => values.map((value) => 0.001 * (value - 1)));
    const { values, equalWeights } = merge('sce', faint);
    expect(values.map((value) => 1000 * value)).toEqual(near([0.3, 0.6, -0.3, 0.1]));
    expect(equalWeights).toBe(true);
  });

  test('a gradient is spread over the layers, and a single layer takes its end', () => {
    const at = (index, layers) => valueAt([0, 1, 0.5], { name: 'tensor', depth: depthOf(index, layers) });
    expect([0, 1, 2, 3, 4].map((index) => at(index, 5))).toEqual([0, 0.5, 1, 0.75, 0.5]);
    expect(at(0, 1)).toBe(0.5);
  });
});

test('the first filter that matches wins, and with none the next level is asked', () => {
  const own = {
    weight: [
      { filter: 'mlp', value: 2 },
      { filter: 'mlp.up', value: 3 },
    ],
  };
  const shared = [{ weight: [{ filter: 'attn', value: [4, 6] }] }, { weight: 7, normalize: 0 }];
  const settings = { method: 'linear', members: [{ label: 'a', parameters: own }], shared, seeds: [] };
  const weightOf = (name) => ruleFor(settings, { name, depth: 0.5, size: 4 }).factors[0];
  expect(['mlp.up_proj', 'self_attn.q_proj', 'norm'].map(weightOf)).toEqual([2, 5, 7]);
});

test.each([
  ['linear', { weights: [1, -1] }, /add up to zero/],
  ['linear', { weights: [1, undefined] }, /needs "weight" for model 1/],
  ['slerp', {}, /needs "t"/],
  ['ties', { density: 0.2 }, /"density" of 0.2 keeps nothing/],
  ['dare_ties', { density: 0 }, /"density" of 0 keeps nothing/],
])('%s refuses %j', (method, settings, message) => {
  expect(() => merge(method, [W1, W2], settings)).toThrow(message);
});

const value = fc.oneof(fc.float({ min: -4, max: 4, noNaN: true }), fc.constantFrom(0, -0, 1, -1, 1 + 2 ** -20));

test('selection keeps what a stable sort would, whatever the slices and the ties', () => {
  fc.assert(
    fc.property(
      fc.array(value, { minLength: 1, maxLength: 60 }),
      fc.nat(),
      fc.integer({ min: 1, max: 20 }),
      (values, draw, size) => {
        const count = draw % (values.length + 1);
        const order = [...values.keys()].sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
        const selection = largest(cut(values, size), () => count);
        const expected = values.map((_, index) => Number(order.indexOf(index) < count));
        for (let pass = 0; pass < 2; pass++) expect(joined(cut(values, size).map(selection()))).toEqual(expected);
      },
    ),
  );
});

test('a tensor that is read anew in each pass merges as one that is held', () => {
  const tensor = fc.array(value, { minLength: 12, maxLength: 12 });
  const method = fc.constantFrom('ties', 'dare_ties', 'dare_linear', 'sce', 'slerp');
  fc.assert(
    fc.property(method, fc.tuple(tensor, tensor, tensor), fc.integer({ min: 1, max: 11 }), (name, three, size) => {
      const settings = { weights: [0.7, -0.4], density: 0.5, rescale: 1, select_topk: 0.5, t: 0.3 };
      const tensors = name === 'slerp' ? three.slice(1) : three;
      const whole = merge(name, tensors, { ...settings, size: 12 }).values;
      expect(merge(name, tensors, { ...settings, size, small: false }).values).toEqual(near(whole));
    }),
    { numRuns: 60 },
  );
});

test('TIES equals its definition at any length, whatever the memory held before', () => {
  const step = fc.integer({ min: -8, max: 8 }).map((count) => count / 4);
  fc.assert(
    fc.property(fc.array(fc.tuple(step, step, step), { minLength: 1, maxLength: 23 }), (columns) => {
      for (const used of new Slices(() => [scratchFloats(1000)])) used.fill(NaN);
      const weights = [1, 0.5];
      const expected = columns.map(([base, ...tuned]) => {
        const changes = tuned.map((value, index) => weights[index] * (value - base));
        const agrees = changes.map((change) => Number(sum(changes) >= 0 ? change > 0 : change < 0));
        const agreed = (values) => sum(values.map((value, index) => value * agrees[index]));
        return base + agreed(changes) / (agreed(weights) || 1);
      });
      const tensors = [0, 1, 2].map((index) => columns.map((column) => column[index]));
      expect(merge('ties', tensors, { weights, size: 7 }).values).toEqual(near(expected));
    }),
  );
});

test('slices that are not held share their memory, and a kernel takes no other', () => {
  const places = Array.from(stacksOf([B], 2, false), ([values]) => values.byteOffset);
  expect(places).toEqual([places[0], places[0]]);
  expect(() => runKernel('mass', Float32Array.of(1))).toThrow(/outside its memory/);
});

test('random masks have their density, and are independent of each other and of their neighbours', () => {
  const size = 200_000;
  const [a, b] = [1, 2].map((key) => atRandom(0.3, key)()(new Float32Array(size)));
  expect(sum(a) / size).toBeCloseTo(0.3, 2);
  expect(sum(a.map((kept, index) => kept & b[index])) / size).toBeCloseTo(0.09, 2);
  expect(sum(a.map((kept, index) => kept & a[index + 1])) / size).toBeCloseTo(0.09, 2);
});
