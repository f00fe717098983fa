import { expect, test } from 'vitest';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { estimateMemory } from '../../../native/train/plan.ts';
import { gradientOf, openCpu, plan, randomBatch, runtime, tinyConfig } from '../../support/engine.ts';

const TILES = { chunkTokens: 256, blockTokens: 64, headTokens: 64 };

async function deviceBytes(config, length, changes, portable = false) {
  const weights = randomWeights(runtime.ggml, config, { typeOf: () => 'q8_0' });
  const adapter = randomAdapter(config, 16, 0.01);
  using device = openCpu({ portable });
  const chosen = { ...TILES, transposedCopies: device.needsTransposes, ...changes };
  await gradientOf(device, weights, adapter, randomBatch([length]), chosen);
  const workload = {
    weights,
    config,
    targets: adapter.targets,
    backend: 'cpu',
    needsTransposes: device.needsTransposes,
  };
  const estimate = estimateMemory(workload, plan(chosen), { nodes: length, targets: length / 2, depth: length });
  return { actual: device.peakBytes, estimated: estimate.deviceBytes };
}

test('memory is linear in the length', async () => {
  const [short, middle, long] = [
    await deviceBytes(tinyConfig('qwen2'), 1024, { keepBytes: 0 }),
    await deviceBytes(tinyConfig('qwen2'), 2048, { keepBytes: 0 }),
    await deviceBytes(tinyConfig('qwen2'), 4096, { keepBytes: 0 }),
  ].map(({ actual }) => actual);
  // A quadratic term would bring this towards 4.
  expect((long - middle) / (middle - short)).toBeCloseTo(2, 1);
});

test.each([
  ['qwen3', 512, {}, false],
  ['qwen3', 512, {}, true],
  ['llama', 1536, { keepBytes: 0 }, false],
  ['llama', 1536, { keepBytes: 0 }, true],
  ['qwen2', 512, { keepBytes: 8e6, transposedCopies: false }, true],
])(
  "the estimate is close to the device's buffers (%s, %i tokens, %j, portable: %s)",
  async (architecture, length, changes, portable) => {
    const config = tinyConfig(architecture, { layers: 6, width: 256, mlpWidth: 768, headSize: 64, vocabulary: 8192 });
    const { actual, estimated } = await deviceBytes(config, length, changes, portable);
    expect(Math.abs(estimated / actual - 1)).toBeLessThan(0.15);
  },
);
