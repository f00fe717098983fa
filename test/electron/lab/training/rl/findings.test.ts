import { expect, test } from 'vitest';
import { rlFindingsOf } from '../../../../../electron/lab/training/rl/findings.ts';

const recipe = { lr: 2e-4, kl: 0, maxNewTokens: 32, sftSteps: 0, group: 8 };
const healthy = { reward: 0.5, entropy: 0.8, flatShare: 0.2, cutOffShare: 0, gate: 'open' };

/** `change` gets how far the run has come, from 0 to 1. */
function findings(change, more = {}, length = 20) {
  const metrics = Array.from({ length }, (_, index) => ({
    step: index + 1,
    ...healthy,
    ...change(index / (length - 1), index),
  }));
  return rlFindingsOf({ metrics, recipe, totalSteps: 20, ...more });
}

test('a run that learns has no findings, and neither has its warm-up', () => {
  expect(findings((done) => ({ reward: 0.2 + 0.6 * done, entropy: 1 - 0.7 * done, validationScore: done }))).toEqual(
    [],
  );
  expect(findings(() => ({ reward: undefined, flatShare: undefined }))).toEqual([]);
});

test('flat groups are no signal at a low reward, with a warm-up as the cure, and success at a high one', () => {
  expect(findings(() => ({ reward: 0, flatShare: 1 }), {}, 5)).toMatchObject([
    { kind: 'no-signal', change: { sftSteps: 12 } },
  ]);
  const solved = findings((done) => ({ reward: 0.98, flatShare: 0.9, entropy: done < 0.3 ? 1 : 0.01 }));
  expect(solved.map(({ title, change }) => [title, change])).toEqual([
    ['Little is left to learn from these rows', undefined],
  ]);
});

test('a collapse of entropy is named as what the gate cannot help', () => {
  const [finding] = findings((done) => (done < 0.5 ? {} : { entropy: 0.01, flatShare: 1, reward: 0.1 }));
  expect(finding).toMatchObject({ kind: 'entropy-collapse', evidence: expect.stringContaining('only rising entropy') });
});

test('a reward that rises while the held-out score falls is named, but not one bad validation', () => {
  const scored = (scores) => (done, index) => ({
    reward: done,
    validationScore: index % 5 === 4 ? scores[(index - 4) / 5] : undefined,
  });
  expect(findings(scored([0.6, 0.5, 0.4, 0.3]), { startingScore: 0.5 })).toMatchObject([{ kind: 'reward-hacking' }]);
  expect(findings(scored([0.6, 0.7, 0.7, 0.3]), { startingScore: 0.5 })).toEqual([]);
});

test('a gate that never acted is told with a band that would have', () => {
  const wave = (_, index) => ({ entropy: 0.5 + (index % 10) / 10, band: { low: 2, high: 4 } });
  expect(findings(wave)).toMatchObject([
    {
      kind: 'gate-idle',
      change: { entropyBand: [0.9, 1.2] },
      remedy: expect.stringContaining('for 4 of these 20 steps'),
    },
  ]);
  expect(findings(wave, { totalSteps: 99 })).toEqual([]);
  expect(findings((...at) => ({ ...wave(...at), gate: at[1] === 3 ? 'positive-only' : 'open' }))).toEqual([]);
});

test('cut-off replies and a failing reward are named', () => {
  expect(findings((_, index) => ({ cutOffShare: 0.8, rewardFailures: index === 6 ? 3 : 0 }))).toMatchObject([
    { kind: 'reward-failing', evidence: expect.stringContaining('3 times, last at step 7') },
    { kind: 'cut-off', change: { maxNewTokens: 64 } },
  ]);
});
