import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Model } from '../../../native/model/model.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { NonFiniteError, cosine, norm } from '../../../native/numbers.ts';
import { newAdamWState } from '../../../native/train/adamw.ts';
import { afterCleanStep, INITIAL_LOSS_SCALE } from '../../../native/train/loss-scale.ts';
import { learningRateAt } from '../../../native/train/schedule.ts';
import { likelihood, Trainer } from '../../../native/train/trainer.ts';
import {
  afterAdamW,
  meanLoss,
  openCpu,
  plan,
  randomBatch,
  runtime,
  stateOf,
  tinyConfig,
} from '../../support/engine.ts';

const config = tinyConfig('llama');
const batch = randomBatch([12, 17]);
const settings = { learningRate: 1e-2, weightDecay: 0, maxGradientNorm: 1 };

async function withTrainer(use, { type = 'f32', lossScale = INITIAL_LOSS_SCALE } = {}) {
  using device = openCpu({ portable: true });
  using model = new Model(device, randomWeights(runtime.ggml, config, { typeOf: () => type }), plan());
  const adapter = randomAdapter(config, 8);
  using trainer = new Trainer(model, adapter, plan(), {
    optimiser: newAdamWState(adapter.parameters.length),
    lossScale,
  });
  return await use(trainer);
}

test('AdamW takes the steps of its formula', () => {
  const after = (...gradients) =>
    afterAdamW(
      [1, 0],
      gradients.map((value) => [value, 0]),
      { learningRate: 0.1, weightDecay: 0.5, gradientFactor: 0.5 },
    );
  expect([...after(4)]).toEqual([expect.closeTo(0.95 - 0.1, 5), 0]);
  // m = (0.18 - 0.1) / 0.19 and v = (0.003996 + 0.001) / 0.001999
  expect(after(4, -2)[0]).toBeCloseTo(0.85 * 0.95 - (0.1 * 0.421053) / Math.sqrt(2.49925), 5);
});

test('AdamW reaches every parameter of an adapter that takes several slices', () => {
  const size = 2 ** 22 + 1500;
  const after = afterAdamW(new Float32Array(size), [new Float32Array(size).fill(3)], {
    learningRate: 1,
    weightDecay: 0,
    gradientFactor: 1,
  });
  expect(after.every((value) => Math.abs(value + 1) < 1e-4)).toBe(true);
});

test('updates that count as one are undone together', () =>
  withTrainer(async (trainer) => {
    await trainer.step(likelihood(batch), settings);
    const held = () => structuredClone([trainer.currentAdapter().parameters, stateOf(trainer)]);
    const before = held();
    const updates = async () => {
      await trainer.step(likelihood(batch), settings);
      expect(held()).not.toEqual(before);
      await trainer.step(likelihood(batch), settings, AbortSignal.abort());
    };
    await expect(trainer.allOrNone(updates)).rejects.toThrow('aborted');
    expect(held()).toEqual(before);
  }));

test('the rate rises to its peak, then falls, and is never zero', () => {
  const schedule = { peak: 1, totalSteps: 5, warmupSteps: 1, decay: 'linear' };
  expect([1, 2, 3, 4, 5].map((step) => learningRateAt(step, schedule))).toEqual([0.5, 1, 0.75, 0.5, 0.25]);
  expect(learningRateAt(4, { ...schedule, decay: 'cosine' })).toBeCloseTo(0.5);
  const decays = fc.constantFrom('linear', 'cosine', 'constant');
  const property = fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(59), decays, (totalSteps, warmup, decay) => {
    const rates = Array.from({ length: totalSteps }, (_, index) =>
      learningRateAt(index + 1, { peak: 2, totalSteps, warmupSteps: warmup % totalSteps, decay }),
    );
    expect([Math.min(...rates) > 0, Math.max(...rates)]).toEqual([true, 2]);
  });
  fc.assert(property);
});

test('the gradient is clipped before the optimiser sees it, and its true norm is reported', () =>
  withTrainer(async (trainer) => {
    const { gradient } = await trainer.gradient(likelihood(batch));
    const { gradientNorm } = await trainer.step(likelihood(batch), { ...settings, maxGradientNorm: 0.01 });
    expect(gradientNorm).toBeCloseTo(norm(gradient), 4);
    expect(norm(stateOf(trainer).optimiser.firstMoment)).toBeCloseTo(0.1 * 0.01, 6);
  }));

test('a first token of weight 3 pulls as two more copies of it would, and leaves the loss as it was', () =>
  withTrainer(async (trainer) => {
    const [row] = batch;
    const first = { ...row, mask: row.mask.slice().fill(0, row.mask.indexOf(1, 1) + 1) };
    const weighted = await trainer.gradient(likelihood([{ ...row, firstWeight: 3 }]));
    const copied = await trainer.gradient({ ...likelihood([row, first, first]), divisor: likelihood([row]).divisor });
    expect(norm(weighted.gradient.map((value, index) => value - copied.gradient[index]))).toBeLessThan(
      1e-4 * norm(copied.gradient),
    );
    expect(weighted.loss).toBeCloseTo(await meanLoss(trainer, [row]), 5);
  }));

test('a negative weight makes its tokens less likely, and a positive one likelier', () =>
  withTrainer(async (trainer) => {
    const losses = async () => [await meanLoss(trainer, [batch[0]]), await meanLoss(trainer, [batch[1]])];
    const before = await losses();
    const weigh = (index, scores) => ({ loss: 0, weights: scores.map(() => (index === 0 ? 1 : -1)) });
    await trainer.step({ sequences: batch, divisor: 1, weigh }, { ...settings, learningRate: 1e-3 });
    expect((await losses()).map((loss, index) => Math.sign(loss - before[index]))).toEqual([-1, 1]);
  }));

test('an overflow in half precision lowers the scale and repeats the batch', async () => {
  const stepAt = (factor) =>
    withTrainer(async (trainer) => ({ ...(await trainer.step(likelihood(batch), settings)), ...stateOf(trainer) }), {
      type: 'f16',
      lossScale: { factor, cleanSteps: 0 },
    });
  const [calm, overflowing] = [await stepAt(256), await stepAt(2 ** 24)];
  expect(overflowing.lossScale.factor).toBeLessThan(2 ** 20);
  expect(overflowing.gradientNorm).toBeCloseTo(calm.gradientNorm, 2);
});

test('a batch of millions of tokens loses no precision in Q8_0', () =>
  withTrainer(
    async (trainer) => {
      const small = await trainer.gradient(likelihood(batch));
      const huge = await trainer.gradient({ ...likelihood(batch), divisor: 1e7 });
      expect(cosine(huge.gradient, small.gradient)).toBeGreaterThan(0.99999);
    },
    { type: 'q8_0' },
  ));

test('the scale grows back after clean steps, up to a limit', () => {
  const after = (steps) => Array.from({ length: steps }).reduce(afterCleanStep, { factor: 1, cleanSteps: 0 }).factor;
  expect([49, 50, 100, 5000].map(after)).toEqual([1, 2, 4, 4096]);
});

test('a loss that is not a number, or a stop, changes nothing', () =>
  withTrainer(async (trainer) => {
    const before = structuredClone([trainer.currentAdapter().parameters, stateOf(trainer)]);
    const broken = { ...likelihood(batch), weigh: (_, scores) => ({ loss: NaN, weights: scores }) };
    await expect(trainer.step(broken, settings)).rejects.toThrow(NonFiniteError);
    await expect(trainer.step(likelihood(batch), settings, AbortSignal.abort())).rejects.toThrow('aborted');
    expect([trainer.currentAdapter().parameters, stateOf(trainer)]).toEqual(before);
  }));

test('a token outside the vocabulary is an error, not an abort', () =>
  withTrainer((trainer) =>
    expect(meanLoss(trainer, randomBatch([50], { vocabulary: 10_000 }))).rejects.toThrow('outside'),
  ));
