import { expect, test } from 'vitest';
import { surveyData } from '../../electron/lab/datasets/check.ts';
import { previewData } from '../../electron/lab/datasets/preview.ts';
import { guessRoles, optionsFor } from '../../renderer/data/columns.ts';
import { scratchFile } from '../support/scratch.ts';

async function firstRow(text, asFields, chosenRoles) {
  const data = scratchFile('a.csv', text);
  const preview = await previewData({ data });
  const options = optionsFor(preview.columns, chosenRoles ?? guessRoles(preview, asFields), { asFields });
  if (typeof options === 'string') return options;
  const { examples } = await surveyData({ data, ...options }, new AbortController().signal);
  return examples[0].messages.map(({ content }) => content);
}

test('to extract fields, every column but the prompt and an identifier is one', async () => {
  const text =
    'Order ID,Message,City,Count\n1,Please send two lamps to Leeds,Leeds,2\n2,I would like one chair in York,York,1\n';
  expect(await firstRow(text, true)).toEqual(['Please send two lamps to Leeds', '{"City":"Leeds","Count":"2"}']);
});

test('several prompt columns are each put under their name, whatever that holds', async () => {
  expect(await firstRow('Size {cm},Body,Team\n4,{x},a\n', false, ['prompt', 'prompt', 'answer'])).toEqual([
    'Size {cm}: 4\nBody: {x}',
    'a',
  ]);
});

test('what is still to be chosen is said', async () => {
  expect(await firstRow('a,b\n1,2\n', false, ['prompt', 'ignore'])).toContain('as Answer');
  expect(await firstRow('a,b\n1,2\n', false, ['speaker', 'message'])).toContain('Conversation, Speaker and Message');
});
