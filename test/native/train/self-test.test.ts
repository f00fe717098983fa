// A process holds one build of ggml, and the other files load the one without a GPU.
// @vitest-environment-options {"alone": "self-test"}
import { describe, expect, test } from 'vitest';
import { Device, listDevices } from '../../../native/ggml/device.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { ARCHITECTURES } from '../../../native/model/config.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { cosine } from '../../../native/numbers.ts';
import { selfTest } from '../../../native/train/self-test.ts';

// Before the helpers, which would load the build for the CPU alone.
const runtime = await openRuntime({ useGpu: true });
const { gradientOf, openCpu, randomBatch, tinyConfig } = await import('../../support/engine.ts');
const devices = listDevices(runtime);
const [gpu, cpu] = [devices.find(({ backend }) => backend !== 'cpu'), devices.at(-1)];

test('the CPU passes', async () => {
  using device = openCpu();
  expect(await selfTest(runtime, device)).toMatchObject({ passed: true });
});

test.each([
  ['its backward rotation turns the wrong way', (ggml) => ({ ropeBack: ggml.rope })],
  [
    'its softmax is too sharp',
    (ggml) => ({ softMax: (context, x, mask, factor) => ggml.softMax(context, x, mask, 1.3 * factor, 0) }),
  ],
  [
    'its optimiser goes uphill',
    (ggml) => ({
      adamW: (context, weights, gradient, ...rest) =>
        ggml.adamW(context, weights, ggml.scale(context, gradient, -1, 0), ...rest),
    }),
  ],
  [
    'it reads the wrong part of a distribution, which only sampling does',
    (ggml) => ({ download: (tensor, into, _, size) => ggml.download(tensor, into, 0, size) }),
  ],
])('a device fails when %s', async (_, fault) => {
  using faulty = new Device({ ...runtime, ggml: { ...runtime.ggml, ...fault(runtime.ggml) } }, cpu);
  expect(await selfTest(runtime, faulty)).toMatchObject({ passed: false });
});

test.runIf(process.env.WHETSTONE_EXPECT_GPU)('the GPU that this machine was given is found', () => {
  expect(gpu).toBeDefined();
});

describe.runIf(gpu)(`on ${gpu?.name ?? 'a GPU'}`, () => {
  // A software driver first compiles every shader, which takes minutes on a busy machine.
  test('the self-test passes', { timeout: 600_000 }, async () => {
    using device = new Device(runtime, gpu);
    expect(await selfTest(runtime, device)).toMatchObject({ passed: true });
  });

  test.each(ARCHITECTURES)("%s has the CPU's loss and gradient", async (architecture) => {
    const config = tinyConfig(architecture, { width: 256, mlpWidth: 512, headSize: 64, vocabulary: 1024 });
    const weights = randomWeights(runtime.ggml, config, { typeOf: () => 'q8_0', tiedHead: false });
    const [adapter, batch] = [randomAdapter(config, 16, 0.02), randomBatch([30, 27, 1], { shared: 20 })];
    using onGpu = new Device(runtime, gpu);
    using onCpu = openCpu();
    const tiles = { blockTokens: 64, headTokens: 64 };
    const [actual, expected] = [
      await gradientOf(onGpu, weights, adapter, batch, tiles),
      await gradientOf(onCpu, weights, adapter, batch, tiles),
    ];
    expect(actual.loss / expected.loss).toBeCloseTo(1, 2);
    expect(cosine(actual.gradient, expected.gradient)).toBeGreaterThan(0.999);
  });
});
