import { expect, test } from 'vitest';
import { surveyData } from '../../../../electron/lab/datasets/check.ts';
import { scratchFile } from '../../../support/scratch.ts';
import { workbook } from './workbooks.ts';

const sheet = (name, header, ...prompts) => ({ name, rows: [header, ...prompts.map((prompt) => [prompt, 'x'])] });
const OWN = ['Mail', 'Desk'];
const data = scratchFile('a.xlsx', await workbook([sheet('Test', OWN, 'b', 'z'), sheet('Train', OWN, 'a', 'b', 'c')]));

test.each([
  ['another sheet of the data', { heldOutSheet: 'Test' }],
  [
    'a workbook whose sheet has another name',
    { heldOut: scratchFile('b.xlsx', await workbook([sheet('One', OWN, 'b')])) },
  ],
  ['a file with the usual column names', { heldOut: scratchFile('b.csv', 'prompt,answer\nb,x\n') }],
])('held-out rows may be %s', async (_, heldOut) => {
  const source = { data, sheet: 'Train', promptColumn: 'Mail', answerColumn: 'Desk', ...heldOut };
  const { overlap } = await surveyData(source, new AbortController().signal);
  expect(overlap).toEqual({ count: 1, lines: [{ line: 3, sameAs: 2 }] });
});
