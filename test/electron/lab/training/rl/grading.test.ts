import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { advantagesOf, overlongPenalty } from '../../../../../electron/lab/training/rl/advantages.ts';
import { batchEntropy, nextGate, passGate } from '../../../../../electron/lab/training/rl/entropy-gate.ts';
import { gradeGroups, promptsToRefill } from '../../../../../electron/lab/training/rl/grading.ts';
import { withFailuresLast } from '../../../../../electron/lab/training/rl/rollouts.ts';
import { judgeSignal } from '../../../../../electron/lab/training/rl/signal.ts';
import { FIRST_STATE } from '../../../../../electron/lab/training/rl/state.ts';
import { sum } from '../../../../../native/numbers.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));

describe('advantages', () => {
  test("are in units of the group's spread, with Bessel's correction", () => {
    expect(advantagesOf([{ rewards: [1, 0, 0, 0] }], 'group')).toEqual([
      near([1.499997, -0.499999, -0.499999, -0.499999]),
    ]);
    expect(advantagesOf([{ rewards: [1, 0] }], 'group')).toEqual([near([0.707106, -0.707106])]);
    expect(advantagesOf([{ rewards: [1, 0] }], 'unscaled')).toEqual([[0.5, -0.5]]);
  });

  test("or of the task's", () => {
    const groups = [
      { task: 'qa', rewards: [1, 0] },
      { task: 'needle', rewards: [0.9, 0.7] },
      { task: 'qa', rewards: [1, 1] },
      { task: 'needle', rewards: [0.2, 0.4] },
    ];
    expect(advantagesOf(groups, 'task').flat()).toEqual(
      near([0.999998, -0.999998, 0.321633, -0.321633, 0, 0, -0.321633, 0.321633]),
    );
    expect(advantagesOf(groups, 'group')[1]).toEqual(near([0.707102, -0.707102]));
  });

  test('are finite, add up to nothing, and are exactly zero in a flat group', () => {
    const rewards = fc.array(
      fc.integer({ min: -30, max: 30 }).map((tenths) => tenths / 10),
      { minLength: 2 },
    );
    const property = fc.property(rewards, fc.constantFrom('group', 'task', 'unscaled'), (given, scale) => {
      const [mixed, flat] = advantagesOf([{ rewards: given }, { rewards: given.map(() => given[0]) }], scale);
      expect(sum(mixed)).toBeCloseTo(0, 6);
      expect(new Set(flat)).toEqual(new Set([0]));
    });
    fc.assert(property);
  });
});

test('the penalty for length grows over the last tokens before the limit', () => {
  const penalties = [80, 85, 90, 100].map((length) => overlongPenalty(length, { maxNewTokens: 100, overlong: 20 }));
  expect(penalties).toEqual([0, -0.25, -0.5, -1]);
  expect(overlongPenalty(100, { maxNewTokens: 100, overlong: 0 })).toBe(0);
});

describe('the entropy gate', () => {
  test('reads the mean over replies of their mean entropy', () => {
    expect(
      batchEntropy([
        [0.1, 0.3],
        [0.2, 0.6, 0.7],
      ]),
    ).toBeCloseTo(0.35, 9);
  });

  test('keeps its state between the bounds, and on them', () => {
    let gate = 'open';
    const closed = [0.2, 0.25, 0.26, 0.2, 0.15, 0.14, 0.2].map((entropy) => {
      gate = nextGate(gate, entropy, { low: 0.15, high: 0.25 });
      return gate === 'positive-only';
    });
    expect(closed).toEqual([false, false, true, true, true, false, false]);
  });

  test('calibrates its band on the first batches, and opens when it is turned off', () => {
    let state = FIRST_STATE;
    const states = [0.1, 9.9, 1, 1, 6.1, 3.4, 3.2, 7].map((entropy) => (state = passGate(state, entropy, 'auto')));
    expect(states.map(({ gate }) => gate[0]).join('')).toBe('ooooppop');
    expect([states[3].band, states[7].band]).toEqual([undefined, { low: expect.closeTo(3.3), high: 6 }]);
    expect(passGate(state, 7, 'off')).toMatchObject({ gate: 'open', band: undefined });
  });
});

const SETTINGS = { batch: 2, resample: 0, advantage: 'group', maxNewTokens: 100, overlong: 0, cutOff: 'train' };
const reply = (given) => ({ length: 10, cutOff: false, trajectory: [{ entropies: [0.1, 0.3] }], ...given });
const group = (...replies) => ({
  question: { maxNewTokens: 100 },
  replies: replies.map((given) => reply(typeof given === 'number' ? { reward: given } : given)),
});
const fates = (groups, gate, changes) =>
  gradeGroups(groups, gate, { ...SETTINGS, ...changes }).map(({ replies }) =>
    replies.map(({ fate, counts }) => (counts ? fate : `(${fate})`)).join(' '),
  );

describe('a graded batch', () => {
  test('is averaged over flat groups too', () => {
    expect(fates([group(1, 0), group(1, 1)], 'open')).toEqual(['trained trained', 'flat flat']);
  });

  test('holds only the better replies while the gate is closed, with their advantages unchanged', () => {
    const groups = [group(1, 0, 0, 0), group(1, 1)];
    expect(fates(groups, 'positive-only')).toEqual(['trained (gated) (gated) (gated)', '(flat) (flat)']);
    expect(gradeGroups(groups, 'positive-only', SETTINGS)[0].replies[0].advantage).toBeCloseTo(1.499997, 5);
  });

  test('drops flat groups under dynamic sampling, whatever their lengths, and then the surplus', () => {
    const groups = [group(1, { reward: 1, length: 95 }), group(1, 0), group(0, 0), group(0, 1), group(1, 0)];
    expect(fates(groups, 'open', { resample: 1, overlong: 20 })).toEqual([
      ...['(flat) (flat)', 'trained trained', '(flat) (flat)', 'trained trained', '(surplus) (surplus)'],
    ]);
    expect(fates(groups, 'open', { overlong: 20 })[0]).toBe('trained trained');
  });

  test('spares a worse reply of high entropy but not a better one, and may skip those cut off', () => {
    const unsure = { trajectory: [{ entropies: [0.2, 0.6, 0.7] }] };
    const groups = [group(1, { reward: 0, ...unsure }), group({ reward: 1, ...unsure }, { reward: 0, cutOff: true })];
    expect(fates(groups, 'open', { spareRepliesAbove: 0.4, cutOff: 'skip' })).toEqual([
      'trained spared',
      'trained (cut-off)',
    ]);
  });

  test('is penalised near the limit that a long prompt really has', () => {
    const cramped = { ...group({ reward: 1, length: 8 }, 1), question: { maxNewTokens: 10 } };
    const [{ replies }] = gradeGroups([cramped], 'open', { ...SETTINGS, overlong: 20 });
    expect(replies.map(({ penalty }) => penalty)).toEqual([0, -1]);
  });

  test('never prefers a reply on which the reward failed', () => {
    const scores = [{ reward: -0.5 }, { reward: 0, failure: 'threw' }, { reward: -0.1 }];
    expect(withFailuresLast(scores).map(({ reward }) => reward)).toEqual([-0.5, -0.5, -0.1]);
  });

  test('is refilled with as many prompts as its useful share calls for, up to three batches', () => {
    const [useful, flat] = [group(1, 0), group(0, 0)];
    const batches = [
      [useful, useful],
      [useful, flat],
      [flat, flat],
    ];
    expect(batches.map((groups) => promptsToRefill(groups, 2))).toEqual([0, 2, 6]);
  });
});

test.each([
  ['good', undefined, [group(1, 0), group(0, 0)]],
  ['weak', 12, [group(1, 0), group(0, 0), group(1, 1)]],
  // The batch as a whole has a healthy spread.
  ['none', 12, [group(1, 1), group(0, 0)]],
  ['solved', undefined, [group(1, 1), group(1, 1)]],
])('the signal is %s', (verdict, sftSteps, groups) => {
  const signal = judgeSignal(groups);
  expect([signal.verdict, signal.sftSteps]).toEqual([verdict, sftSteps]);
});

test('a reward of 1 is not success where 2 can be had', () => {
  expect(judgeSignal([group(1, 1)], { kind: 'sum', of: ['format', 'exact'] }).verdict).toBe('none');
});
