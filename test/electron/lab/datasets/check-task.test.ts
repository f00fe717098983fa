import { expect, test } from 'vitest';
import { checkWithModel } from '../../../../electron/lab/datasets/check-task.ts';
import { recordingContext, scratchFile } from '../../../support/scratch.ts';
import { PLAIN_TEMPLATE, tinyGguf } from '../../../support/tiny-models.ts';
import { linesOf } from './reading.ts';

test('rows that the limit on length cuts or leaves out are listed, and other bad rows are not among them', async () => {
  const long = 'word '.repeat(100);
  const data = scratchFile('a.csv', `prompt,answer\nQ,A\n${long},A\nQ,\nR,${long}\nS,A\n`);
  const file = await tinyGguf({ template: PLAIN_TEMPLATE });
  const { usable, problems, tokens } = await checkWithModel({ data, file, maxLength: 64 }, recordingContext());
  expect([usable, linesOf(problems), tokens.tooLong, tokens.shortenedRows]).toEqual([3, [3, 4], [3, 5], 1]);
});
