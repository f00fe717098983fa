import { expect, test } from 'vitest';
import { gradeGroups, withCopies } from '../../../../../electron/lab/training/rl/grading.ts';
import { seededRandom } from '../../../../../native/random.ts';

const SETTINGS = { batch: 4, resample: 0, refill: 'copies', advantage: 'group', maxNewTokens: 9, overlong: 0 };

/** The rewards of the groups that an update is averaged over. */
function trainedOn(...rewards) {
  const groups = rewards.map((some) => ({
    question: { maxNewTokens: 9 },
    replies: some.map((reward) => ({ reward, length: 1, trajectory: [{ entropies: [0.1] }] })),
  }));
  return withCopies(gradeGroups(groups, 'open', SETTINGS), SETTINGS.batch, seededRandom(0))
    .filter(({ replies }) => replies.some(({ counts }) => counts))
    .map(({ replies }) => replies.map(({ reward }) => reward).join(''));
}

test('copies of the other groups take the places of flat ones', () => {
  expect(trainedOn([1, 1], [1, 0], [0, 0], [0, 0])).toEqual(['10', '10', '10', '10']);
  expect(trainedOn([0, 1], [1, 0], [1, 1], [2, 0])).toEqual(['01', '10', '20', expect.stringMatching(/01|10|20/)]);
  expect(trainedOn([1, 1], [0, 0])).toEqual([]);
});
