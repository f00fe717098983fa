import { expect, test } from 'vitest';
import { inSteps, referenceIn, stepsIn } from '../../../../electron/lab/agents/recorded.ts';
import { researchSettings } from '../../../../electron/lab/agents/settings.ts';
import { questionOf } from '../../../../electron/lab/rewards/attempt.ts';
import { answering, searching } from './scripted-agent.ts';

const settings = researchSettings({});
const rowOf = (...turns) => ({ messages: [['user', 'Who?'], ...turns].map(([role, content]) => ({ role, content })) });
const [call, end] = [searching('a'), answering('Ada')];
const withResult = (role, content, last = end) => rowOf(['assistant', call], [role, content], ['assistant', last]);

test.each([
  ["a server's log", withResult('user', ' <result>\nIt is Ada.\n</result>')],
  ["a tool's turn in tags", withResult('tool', '<observation>It is Ada.</observation>')],
  ['one reply', rowOf(['assistant', `${call} <result>\nIt is Ada.\n</result>${end}`])],
  ['an answer without its box', withResult('tool', 'It is Ada.', '<think>Done.</think><answer>Ada</answer>')],
])('%s teaches the same steps', (_, row) => {
  expect(stepsIn(row, settings)).toEqual(stepsIn(withResult('tool', 'It is Ada.'), settings));
  expect(questionOf(inSteps(row))).toBe('Who?');
  expect(referenceIn(row.messages.at(-1).content)).toBe('Ada');
});
