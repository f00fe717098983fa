import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Model } from '../../../native/model/model.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { targetCount } from '../../../native/model/token-tree.ts';
import { sum } from '../../../native/numbers.ts';
import { divergence, importanceWeights, policyLoss, policyObjective } from '../../../native/train/policy-loss.ts';
import { likelihood, Trainer } from '../../../native/train/trainer.ts';
import {
  meanLoss,
  openCpu,
  plan,
  randomBatch,
  relativeError,
  runtime,
  stateOf,
  tinyConfig,
} from '../../support/engine.ts';

const GRPO = {
  ...{ ratio: 'token', clipLow: 0.2, clipHigh: 0.2, kl: 0, importance: 'off', importanceCap: 2 },
  ...{ aggregation: 'token', maxNewTokens: 4, temperature: 1 },
};
const GSPO = { ...GRPO, ratio: 'sequence', clipLow: 3e-4, clipHigh: 4e-4, aggregation: 'sequence' };

const near = (values) => values.map((value) => (Array.isArray(value) ? near(value) : expect.closeTo(value, 5)));

/** Calls whose log-probabilities have moved by `gaps` since they were sampled. Slopes are of the loss by them. */
function lossOf(calls, settings, size) {
  const samples = calls.map(({ gaps, ...rest }) => ({
    mask: Uint8Array.of(0, ...gaps.map(() => 1)),
    trajectoryTokens: gaps.length,
    ...{ old: gaps.map(() => -1), logProbabilities: gaps.map(() => -1) },
    ...rest,
  }));
  const objective = policyObjective(samples, settings, size);
  const parts = calls.map(({ gaps }, index) =>
    objective.weigh(
      index,
      Float64Array.from(gaps, (gap) => gap - 1),
    ),
  );
  return {
    loss: sum(parts.map(({ loss }) => loss)) / objective.divisor,
    slopes: parts.map(({ weights }) => weights.map((weight) => -weight / objective.divisor)),
    clipped: objective.seen.map(({ clipped }) => clipped),
  };
}

const X = [
  { advantage: 1, gaps: [0.3, -0.1] },
  { advantage: -1, gaps: [-0.4, 0.1, 0.2] },
];
const still = (advantage, length, more) => ({ advantage, gaps: Array(length).fill(0), ...more });

test('each token of batch X has its clipped loss', () => {
  const alone = X.flatMap(({ advantage, gaps }) => gaps.map((gap) => lossOf([{ advantage, gaps: [gap] }], GRPO).loss));
  expect(alone).toEqual(near([-1.2, -0.904837, 0.8, 1.105171, 1.221403]));
});

test.each([
  ['sequence', -0.005114],
  ['token', 0.204347],
  ['constant', 0.127717],
])('batch X aggregated by %s gives %d', (aggregation, loss) => {
  expect(lossOf(X, { ...GRPO, aggregation }).loss).toBeCloseTo(loss, 5);
});

test("DAPO's higher clip lets a rewarded token rise further", () => {
  expect(lossOf(X, { ...GRPO, clipHigh: 0.28 })).toEqual({
    loss: expect.closeTo(0.188347, 5),
    slopes: near([
      [0, -0.180967],
      [0, 0.221034, 0.244281],
    ]),
    clipped: [1, 1],
  });
});

test('GSPO clips a reply as a whole', () => {
  const none = near([
    [0, 0],
    [0, 0, 0],
  ]);
  expect(lossOf(X, GSPO)).toEqual({ loss: expect.closeTo(-0.00035, 7), slopes: none, clipped: [2, 3] });
  expect(lossOf([X[0], { advantage: -1, gaps: [-0.1, 0.1, 0.3] }], GSPO)).toMatchObject({
    loss: expect.closeTo(0.052385, 5),
    slopes: near([[0, 0], Array(3).fill(0.184195)]),
  });
});

test('before any update GSPO is GRPO with a mean over sequences', () => {
  const batch = [still(1, 2), still(-0.5, 3)];
  expect(lossOf(batch, GSPO)).toEqual(lossOf(batch, { ...GRPO, aggregation: 'sequence' }));
});

test('the divergence from the reference is k3', () => {
  expect(divergence(-1, -1.5)).toEqual({ value: expect.closeTo(0.106531, 5), slope: expect.closeTo(0.393469, 5) });
});

test.each([
  ['token', 2, [1.105171, 2, 0.606531]],
  ['token-mask', 2, [1.105171, 0, 0.606531]],
  ['sequence', 2, Array(3).fill(1.822119)],
  ['sequence', 1.5, Array(3).fill(1.5)],
  ['sequence-mask', 1.5, [0, 0, 0]],
  ['off', 2, [1, 1, 1]],
])('importance sampling by %s with a cap of %d', (importance, importanceCap, weights) => {
  expect(importanceWeights([-1, -0.5, -2], [-1.1, -1.5, -1.5], { importance, importanceCap })).toEqual(near(weights));
});

test('importance weights scale the reward term and leave the divergence alone', () => {
  const sample = { advantage: 1, old: [-1], logProbabilities: [-1.5], reference: [-1.5] };
  const { loss } = policyLoss(sample, [-1], { ...GRPO, importance: 'token', kl: 1 });
  expect(loss).toBeCloseTo(0.106531 - Math.exp(0.5), 5);
});

test('spared tokens, and replies that are not computed, stay in the divisor', () => {
  expect(lossOf([still(1, 2), still(-1, 3)], GRPO).loss).toBeCloseTo(0.2, 5);
  expect(lossOf([still(1, 2), still(-1, 3, { spared: [false, false, true] })], GRPO).loss).toBeCloseTo(0, 5);
  expect(lossOf([still(1, 2)], GRPO, { trajectories: 2, tokens: 5 }).loss).toBeCloseTo(-0.4, 5);
});

test('all calls of a trajectory share its advantage, and count as one in a mean over sequences', () => {
  const callsOf = (advantage, lengths) =>
    lengths.map((length) => still(advantage, length, { trajectoryTokens: sum(lengths) }));
  const calls = [...callsOf(0.707106, [3, 4, 2]), ...callsOf(-0.707106, [5, 5, 1])];
  const size = { trajectories: 2, tokens: 20 };
  expect(lossOf(calls, GRPO, size).loss).toBeCloseTo(0.070711, 5);
  expect(lossOf(calls, { ...GRPO, aggregation: 'sequence' }, size).loss).toBeCloseTo(0, 9);
});

test("the warm-up's loss for probabilities 0.5 and 0.25 is 1.039721", () => {
  const objective = likelihood([{ mask: Uint8Array.of(0, 1, 1) }]);
  expect(objective.weigh(0, Float64Array.of(0.5, 0.25).map(Math.log)).loss / objective.divisor).toBeCloseTo(
    1.039721,
    5,
  );
});

test('the weights are the derivatives of the loss', () => {
  const hundredths = (limit) => fc.integer({ min: -limit, max: limit }).map((value) => value / 100 + 1e-3 * Math.PI);
  const call = fc.record({
    advantage: hundredths(200),
    gaps: fc.array(hundredths(50), { minLength: 1, maxLength: 4 }),
  });
  const method = fc.constantFrom(GRPO, GSPO, { ...GRPO, aggregation: 'constant', importance: 'token' });
  fc.assert(
    fc.property(fc.array(call, { minLength: 1, maxLength: 3 }), method, (given, settings) => {
      const at = (nudge) => {
        const [first, ...others] = given.map((one) => ({ ...one, reference: one.gaps.map(() => -1.2) }));
        return lossOf([{ ...first, gaps: first.gaps.with(0, first.gaps[0] + nudge) }, ...others], {
          ...settings,
          kl: 0.1,
        });
      };
      expect(at(0).slopes[0][0]).toBeCloseTo((at(1e-7).loss - at(-1e-7).loss) / 2e-7, 5);
    }),
    { seed: 1 },
  );
});

async function withTrainer(changes, use) {
  using device = openCpu();
  const config = tinyConfig('qwen3');
  using model = new Model(device, randomWeights(runtime.ggml, config), plan(changes));
  using trainer = new Trainer(model, randomAdapter(config, 8), plan(changes));
  return await use(trainer);
}

const GROUP = randomBatch([6, 9, 4, 7], { shared: 40 }).map(({ tokens, mask }, index) => {
  const sequence = { tokens, mask: mask.fill(1, 40) };
  const trajectoryTokens = targetCount(sequence);
  return {
    ...sequence,
    trajectoryTokens,
    advantage: index ? -0.5 : 1.5,
    logProbabilities: Array(trajectoryTokens).fill(-5),
  };
});
const STEP = { learningRate: 1e-3, weightDecay: 0, maxGradientNorm: 1 };

test.each([GRPO, GSPO])(
  'a prompt computed once gives the gradient of one computed for each reply ($ratio)',
  async (method) => {
    const settings = { ...method, temperature: 0.7 };
    const size = { trajectories: 4, tokens: 26 };
    await withTrainer({}, async (trainer) => {
      const shared = await trainer.gradient(policyObjective(GROUP, settings));
      const separate = new Float32Array(shared.gradient.length);
      for (const sample of GROUP) {
        const { gradient } = await trainer.gradient(policyObjective([sample], settings, size));
        gradient.forEach((value, index) => (separate[index] += value));
      }
      expect(relativeError(shared.gradient, separate)).toBeLessThan(1e-5);
    });
  },
);

test('an update makes the rewarded reply likelier, and the others less likely', () =>
  withTrainer({}, async (trainer) => {
    const scores = async () => (await trainer.logProbabilities(GROUP)).map(sum);
    const before = await scores();
    await trainer.step(policyObjective(GROUP, GRPO), STEP);
    expect((await scores()).map((score, index) => score > before[index])).toEqual([true, false, false, false]);
  }));

test('updates that count as one leave nothing behind when a later one is stopped', () =>
  withTrainer({}, async (trainer) => {
    const everything = async () =>
      structuredClone([stateOf(trainer), trainer.currentAdapter().parameters, await meanLoss(trainer, GROUP)]);
    const before = await everything();
    const updates = async () => {
      await trainer.step(policyObjective(GROUP, GRPO), STEP);
      await trainer.step(policyObjective(GROUP, GRPO), STEP, AbortSignal.abort());
    };
    await expect(trainer.allOrNone(updates)).rejects.toThrow('abort');
    expect(await everything()).toEqual(before);
  }));

test('a span that was only read counts neither in the loss nor in its divisor', () => {
  // With an advantage of -1 and no clip, each token's loss is its ratio.
  const call = { advantage: -1, gaps: [0.2, 0.4, 0.6].map(Math.log), mask: Uint8Array.of(0, 1, 1, 0, 0, 1) };
  expect(lossOf([call], { ...GRPO, clipLow: 1 }).loss).toBeCloseTo(0.4, 9);
});
