import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withRlDefaults } from '../../../../../electron/lab/training/defaults.ts';
import { gradeGroups } from '../../../../../electron/lab/training/rl/grading.ts';
import { inLockstep } from '../../../../../electron/lab/training/rl/lockstep.ts';
import { updatePolicy } from '../../../../../electron/lab/training/rl/update.ts';
import { sum } from '../../../../../native/numbers.ts';

/** Makes a call of each of these lengths, after a pause. */
const player =
  (lengths, pause = 0) =>
  async (write) => {
    for (const maxNewTokens of lengths) {
      await setTimeout(pause);
      await write({ prompt: Int32Array.of(0), maxNewTokens });
    }
    return lengths.length;
  };

const callOf = ({ maxNewTokens: length }) => ({
  mask: Uint8Array.of(0, ...Array(length).fill(1)),
  logProbabilities: Array(length).fill(-1),
  entropies: Array(length).fill(1),
});

test('calls that wait together are one batch, in an order that timing does not change', async () => {
  const rounds = [];
  const played = await inLockstep([player([1, 2], 5), player([]), player([3, 4, 5])], (round) => {
    rounds.push(round.map(({ maxNewTokens }) => maxNewTokens));
    return Promise.resolve(round.map(callOf));
  });
  expect(rounds).toEqual([[1, 3], [2, 4], [5]]);
  expect(played.map(({ result, trajectory }) => [result, trajectory.length])).toEqual([
    [2, 2],
    [0, 0],
    [3, 3],
  ]);
});

test('a failure of the policy or of one trajectory ends them all', async () => {
  const stopped = () => Promise.reject(new Error('stopped'));
  await expect(inLockstep([player([1]), player([1, 2])], stopped)).rejects.toThrow('stopped');
  let rounds = 0;
  const writeAll = (round) => Promise.resolve(round.map(callOf)).finally(() => rounds++);
  await expect(inLockstep([player([1, 2, 3]), (write) => player([1])(write).then(stopped)], writeAll)).rejects.toThrow(
    'stopped',
  );
  expect(rounds).toBe(1);
});

test('every call of a trajectory has its advantage, and the loss is the mean over all their tokens', async () => {
  const recipe = withRlDefaults({ method: 'grpo' });
  const played = await inLockstep([player([3, 4, 2]), player([5, 5, 1])], (round) =>
    Promise.resolve(round.map(callOf)),
  );
  const replies = played.map(({ trajectory }, index) => ({ trajectory, reward: 1 - index, length: 1 }));
  const advantages = [];
  const trainer = {
    logProbabilities: () => Promise.resolve(Array(6).fill([])),
    step(objective) {
      advantages.push(...objective.sequences.map(({ advantage }) => advantage));
      const losses = objective.sequences.map((call, index) => objective.weigh(index, call.logProbabilities).loss);
      return Promise.resolve({ loss: sum(losses) / objective.divisor, gradientNorm: 0 });
    },
  };
  const { loss, trainedTokens } = await updatePolicy(
    trainer,
    gradeGroups([{ question: recipe, replies }], 'open', recipe),
    recipe,
    {},
  );
  expect(advantages).toEqual([1, 1, 1, -1, -1, -1].map((sign) => expect.closeTo(sign * 0.707106, 5)));
  expect([loss, trainedTokens]).toEqual([expect.closeTo(0.070711, 5), 20]);
});
