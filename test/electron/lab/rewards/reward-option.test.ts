import { expect, test } from 'vitest';
import { rewardOption } from '../../../../electron/lab/rewards/reward-option.ts';
import { scratchFile } from '../../../support/scratch.ts';

test('a reward is a name, YAML, JSON or a file', async () => {
  const reward = { kind: 'sum', of: ['f1', { kind: 'regex', pattern: 'a.js' }] };
  const yaml = 'kind: sum\r\nof:\r\n  - f1\r\n  - {kind: regex, pattern: a.js}\r\n';
  const json = JSON.stringify(reward, null, '\t');
  for (const text of [yaml, json, scratchFile('mine.YML', `\ufeff${yaml}`), scratchFile('{mine}.json', json)])
    expect(await rewardOption(text)).toEqual(reward);
  expect(await rewardOption('hybrid')).toBe('hybrid');
  expect(await rewardOption(scratchFile('mine.js', 'a: b'))).toEqual({ kind: 'script', code: 'a: b' });
});

test.each([
  ['exatc', /^--reward must be one of exact, contains, .*hybrid\.$/],
  ['{kind: nubmer}', /^--reward \(kind\) must be one of exact, .*script, sum, max\.$/],
  ['{part: boxed}', /^--reward \(kind\) is missing\.$/],
  ['{kind: regex}', /^--reward \(pattern\) is missing\.$/],
  ['{kind: f1, part: box}', /^--reward \(part\) must be one of all, boxed, last-number\.$/],
  ['{kind: sum, of: []}', /^--reward \(of\) must not be empty\.$/],
  ['{kind: sum, of: [f1, f2]}', /^--reward \(of > item 2\) must be one of exact/],
  ['{kind: sum, of: [f1, {kind: number, tolerance: 1%}]}', /^--reward \(of > item 2 > tolerance\) must be a number\.$/],
  [
    '{kind: max, of: [{kind: sum, of: [{kind: f1, wieght: 2}]}]}',
    /\(of > item 1 > of > item 1 > wieght\) is not a setting/,
  ],
  ['{kind: sum, of: [f1', /not valid YAML or JSON at line 1/],
  ['&self {kind: json, schema: *self}', /has a YAML alias/],
  ['reward.py', /must be one of/],
])('%s is refused with its place', async (text, message) => {
  await expect(rewardOption(text)).rejects.toThrow(message);
});
