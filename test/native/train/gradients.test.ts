import { describe, expect, test } from 'vitest';
import { bytesOf, dequantise } from '../../../native/ggml/quantise.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { ARCHITECTURES } from '../../../native/model/config.ts';
import { LiveAdapter } from '../../../native/model/live-adapter.ts';
import { Model } from '../../../native/model/model.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { targetCount } from '../../../native/model/token-tree.ts';
import { cosine, dot, norm, sum } from '../../../native/numbers.ts';
import { BatchRunner } from '../../../native/train/batch-runner.ts';
import { sequenceLosses } from '../../../native/train/trainer.ts';
import { gradientOf, openCpu, plan, randomBatch, relativeError, runtime, tinyConfig } from '../../support/engine.ts';

const paths = [
  { path: 'a GPU takes', portable: true },
  { path: 'the CPU takes', portable: false },
];

describe.each(paths)('through the operations that $path', ({ portable }) => {
  const cases = [...ARCHITECTURES.map((name) => [name, {}]), ['qwen2', { ropeStretch: 4, yarnFrom: 16 }]];

  test.each(cases)("each tensor's gradient matches finite differences (%s %j)", async (architecture, changes) => {
    const config = tinyConfig(architecture, changes);
    const weights = randomWeights(runtime.ggml, config, { tiedHead: architecture !== 'llama' });
    const [adapter, batch] = [randomAdapter(config, 16), randomBatch([9, 14, 1], { shared: 12 })];
    using device = openCpu({ portable });
    const { gradient } = await gradientOf(device, weights, adapter, batch);

    using model = new Model(device, weights, plan());
    using live = new LiveAdapter(device, adapter);
    using runner = new BatchRunner(model, plan(), live);
    const tensorsOf = (vector) => adapter.factors(vector).flatMap(({ down, up }) => [down, up]);
    const gradients = tensorsOf(gradient);
    for (const [index, values] of tensorsOf(adapter.parameters).entries()) {
      const original = values.slice();
      // Mostly along the gradient, so that the slope stands out from rounding, but not only.
      const direction = gradients[index].map((value, at) => (value / norm(gradients[index])) * (1 + Math.sin(at)));
      const lossAt = async (step) => {
        values.set(original.map((value, at) => value + step * direction[at]));
        live.weights.write(live.host.parameters);
        return sum(await sequenceLosses(runner, batch, plan())) / sum(batch.map(targetCount));
      };
      const slope = ((await lossAt(0.004)) - (await lossAt(-0.004))) / 0.008;
      values.set(original);
      expect(Math.abs(slope / dot(gradients[index], direction) - 1), `tensor ${index}`).toBeLessThan(0.005);
    }
  });

  const config = tinyConfig('qwen3');
  const weights = randomWeights(runtime.ggml, config);
  const adapter = randomAdapter(config, 8);

  test('one batch of 32 gives the same gradient as 32 batches of one', async () => {
    using device = openCpu({ portable });
    const lengths = Array.from({ length: 32 }, (_, index) => 2 + ((index * 7) % 19));
    const batch = randomBatch(lengths, { shared: 5 });
    const together = await gradientOf(device, weights, adapter, batch);
    const expected = { loss: 0, gradient: new Float32Array(together.gradient.length) };
    for (const row of batch) {
      const share = targetCount(row) / sum(batch.map(targetCount));
      const alone = await gradientOf(device, weights, adapter, [row]);
      expected.loss += share * alone.loss;
      alone.gradient.forEach((value, index) => (expected.gradient[index] += share * value));
    }
    expect(together.loss).toBeCloseTo(expected.loss, 5);
    expect(relativeError(together.gradient, expected.gradient)).toBeLessThan(1e-5);
  });

  test.each([
    { treeTokens: 16 },
    { chunkTokens: 8, blockTokens: 5, headTokens: 4 },
    { keepBytes: 0 },
    { keepBytes: 300_000, chunkTokens: 32 },
    { transposedCopies: false },
  ])('the plan %j changes the gradient only by rounding', async (changes) => {
    using device = openCpu({ portable });
    const [first, ...others] = randomBatch([21, 30, 1, 1], { shared: 13 });
    const batch = [first, first, ...others];
    const [expected, actual] = [
      await gradientOf(device, weights, adapter, batch),
      await gradientOf(device, weights, adapter, batch, changes),
    ];
    expect(relativeError(actual.gradient, expected.gradient)).toBeLessThan(1e-5);
  });

  test.each([true, false])(
    'weights of mixed types give the gradient of their values (copies: %s)',
    async (transposedCopies) => {
      const wide = tinyConfig('llama', { width: 256, mlpWidth: 256, headSize: 64 });
      const types = ['q4_k', 'q6_k', 'q5_0', 'f16', 'bf16', 'q8_0', 'iq4_nl', 'q3_k', 'q4_0', 'q5_k', 'f32'];
      let next = 0;
      const mixed = randomWeights(runtime.ggml, wide, { typeOf: () => types[next++ % types.length], tiedHead: false });
      const asFloats = (tensor) => ({
        ...tensor,
        type: 'f32',
        readRows: (range) => bytesOf(dequantise(runtime.ggml, tensor.type, tensor.readRows(range))),
      });
      const plain = {
        ...mixed,
        tensors: new Map([...mixed.tensors].map(([name, tensor]) => [name, asFloats(tensor)])),
      };
      using device = openCpu({ portable });
      const [lora, batch] = [randomAdapter(wide, 16, 0.02), randomBatch([40, 33])];
      const [expected, actual] = [
        await gradientOf(device, plain, lora, batch),
        await gradientOf(device, mixed, lora, batch, { transposedCopies }),
      ];
      expect(cosine(actual.gradient, expected.gradient)).toBeGreaterThan(0.999);
      expect(norm(actual.gradient) / norm(expected.gradient)).toBeCloseTo(1, 2);
    },
  );
});

test('a new adapter leaves the model as it was', async () => {
  const config = tinyConfig('qwen2');
  using device = openCpu();
  using model = new Model(device, randomWeights(runtime.ggml, config), plan());
  using live = new LiveAdapter(device, Adapter.create(config, { rank: 4, alpha: 8, seed: 0 }));
  using bare = new BatchRunner(model, plan());
  using adapted = new BatchRunner(model, plan(), live);
  const batch = randomBatch([20]);
  expect(await sequenceLosses(adapted, batch, plan())).toEqual(await sequenceLosses(bare, batch, plan()));
});
