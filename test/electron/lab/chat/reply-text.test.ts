import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyText } from '../../../../electron/lab/chat/reply-text.ts';

test.each([
  ['a < b </thin', false, undefined, 'a < b </thin'],
  ['<thi', false, undefined, '<thi'],
  ['<think>\nR <b>\n</think>\n\nA', false, 'R <b>', 'A'],
  ['R\n</think>\n\nA </think>', true, 'R', 'A </think>'],
  ['<think>\nthe answer is 4 </th', false, 'the answer is 4 </th', ''],
])('%j is parted the same way however it arrives', (reply, opened, reasoning, answer) => {
  const property = fc.property(fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (sizes) => {
    const streamed = { reasoning: '', answer: '' };
    const text = new ReplyText(opened, (part, piece) => (streamed[part] += piece));
    for (let start = 0; start < reply.length;) text.add(reply.slice(start, (start += sizes.next().value)));
    text.finish();
    expect([text.reasoning, text.answer]).toEqual([reasoning, answer]);
    expect([streamed.reasoning.trim(), streamed.answer]).toEqual([reasoning ?? '', answer]);
  });
  fc.assert(property, { numRuns: 30 });
});
