import { expect, test } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { estimateShare, passAt } from '../../../../electron/lab/evaluation/statistics.ts';
import { estimateReward } from '../../../../electron/lab/evaluation/statistics.ts';
import { mockServer } from '../../../support/mock-server.ts';
import { jsonLines, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

const { api } = createService({ workspace: { root: scratchFolder() } });

test('pass@k of 3 right samples in 10 is as published', () => {
  expect([1, 2, 5, 8].map((k) => passAt(k, 10, 3))).toEqual(
    [0.3, 0.533333, 0.916667, 1].map((value) => expect.closeTo(value, 5)),
  );
});

test("an interval follows the reward's range, and may lie below 0", () => {
  const { low, high } = estimateShare([0, 0, 0, 1]);
  expect(estimateReward([-2, -2, -2, 1], { low: -2, high: 1 })).toEqual({
    value: -1.25,
    low: expect.closeTo(3 * low - 2),
    high: expect.closeTo(3 * high - 2),
  });
  // The mean is -2, its standard error 1/sqrt(3), and Student's t 4.303.
  expect(estimateReward([-1, -2, -3], { low: -Infinity, high: Infinity })).toEqual({
    value: -2,
    low: expect.closeTo(-4.484),
    high: expect.closeTo(0.484),
  });
});

test("a server is scored by any reward, and the judge does not see a row's document", async () => {
  const [model, judge] = [await mockServer(() => 'seven'), await mockServer(() => 'Yes')];
  const rows = [
    { context: 'A long report.', question: 'How many?', answer: '7' },
    { question: 'Spell 7.', answer: 'seven' },
    { text: 'Plain text.' },
  ];
  const reward = { kind: 'sum', of: ['hybrid', { kind: 'number', weight: -1 }] };
  const request = { model: model.address, judge: judge.address, data: scratchFile('rows.jsonl', jsonLines(rows)) };
  const notices = [];
  const result = await finished(api.evaluate({ ...request, reward, samples: 2 }), ({ message }) =>
    notices.push(message),
  );
  expect(result).toMatchObject({ score: 1, loss: null, reward, components: { contains: 0.5, judge: 1, number: 0 } });
  expect(result.passAt.map(({ score }) => score)).toEqual([1, 1]);
  expect(result.rows.map(({ failure }) => failure)).toEqual([undefined, expect.stringMatching(/no single number/)]);
  expect(notices.join()).toMatch(/line 3: it has no reply in words.*failed on 1 row, first at line 2/);
  expect(JSON.stringify(model.requests)).toContain('A long report.');
  expect(JSON.stringify(judge.requests)).toMatch(/^(?!.*A long report).*How many\?/);
});

test('a reward is tried on written replies in a worker', async () => {
  const attempts = ['ab', 'abc'].map((text) => ({
    line: 1,
    question: '',
    reference: '',
    text,
    tokens: 1,
    cutOff: false,
  }));
  const reward = { kind: 'script', code: 'const reward = ({ answer }) => -answer.length' };
  expect((await finished(api.rewards.try({ reward, attempts }))).map((score) => score.reward)).toEqual([-2, -3]);
});
