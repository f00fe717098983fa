import { expect, test } from 'vitest';
import { carryOver } from '../../../../electron/lab/cluster/carry-over.ts';
import { checkScores } from '../../../../electron/lab/cluster/score-check.ts';

const carried = (settings) => carryOver({ model: 'm', data: 'd', method: 'grpo', ...settings });
const script = { kind: 'script', code: 'function reward() { return 1; }', name: 'mine' };

test('a plain supervised run leaves nothing behind', () => {
  expect(carried({ method: 'sft' }).leftBehind).toEqual([]);
});

test.each([
  [{}, 'entropy gate', { entropyBand: 'off' }],
  [{ spareTokensAbove: 0 }, 'Negative gradient clipping', { spareTokensAbove: undefined }],
  [{ thinkingBudget: 0 }, 'thinking budget', { thinkingBudget: undefined }],
  [{ phases: [10, 20] }, 'hard prompts', { carry: 0, phases: [10, 20] }],
  [{ difficultyBins: 3 }, 'difficulty', { difficultyBins: 0 }],
  [{ refill: 'copies' }, 'copies', { refill: undefined }],
  [{ reward: 'hybrid', judge: 'http://host/v1#judge' }, 'asks a judge', { reward: 'contains', judge: undefined }],
  [{ method: 'sft', goal: 'reward', reward: script }, 'scored by exact', { reward: undefined }],
])('%j is named, and the recipe says what is trained instead', (settings, named, instead) => {
  const { recipe, leftBehind } = carried(settings);
  expect(leftBehind.join('\n')).toContain(named);
  expect(Object.keys(instead).map((key) => recipe[key])).toEqual(Object.values(instead));
  expect(carryOver(recipe).leftBehind.join('\n')).not.toContain(named);
});

test('a sum loses only the checks that cannot run there, at any depth', () => {
  const number = { kind: 'number', weight: 2 };
  const { recipe, leftBehind } = carried({
    reward: { kind: 'sum', of: [number, { kind: 'max', of: [script, 'tests'] }] },
  });
  expect(recipe.reward).toEqual({ kind: 'sum', of: [number] });
  expect(leftBehind.filter((sentence) => sentence.startsWith('The check'))).toHaveLength(2);
});

test.each([
  [{ reward: 'judge' }, 'asks a judge'],
  [{ reward: { kind: 'sum', of: [script, 'format', { kind: 'exact', weight: -1 }] } }, 'check "mine"'],
  [{ agent: 'memory' }, 'only in Whetstone'],
])('%j would be meaningless there', (settings, reason) => {
  expect(() => carried(settings)).toThrow(reason);
});

test.each([
  [1.001, 0.5, 'same'],
  [1.001, 0, 'close'],
  [1.1, 0.5, 'close'],
  [1.3, 0.5, 'differs'],
])('a loss of %d and a score of %d, against 1 and 0.5, is %s', (loss, score, verdict) => {
  const rows = [{ output: 'a' }, { output: 'c' }];
  expect(checkScores({ loss: 1, score: 0.5, outputs: ['a\n', 'b'] }, { loss, score, rows })).toMatchObject({
    verdict,
    sameAnswers: 1,
  });
});
