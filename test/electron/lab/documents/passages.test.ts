import fc from 'fast-check';
import { expect, test } from 'vitest';
import { headingAt, pageAt } from '../../../../electron/lab/documents/document.ts';
import { estimateTokens, passagesOf, sentencesOf } from '../../../../electron/lab/documents/passages.ts';

const cut = (text, ranges = sentencesOf(text)) => ranges.map(({ start, end }) => text.slice(start, end));
const pieces = ['Word ', 'word ', '. ', '.', '\n', '\n\n', '。', '字', '😀', '1.', '?" ', ' ', 'x'.repeat(700)];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 60 }).map((parts) => parts.join(''));

test.each([
  ['He left. She stayed! Why? "No." Then rain.', ['He left.', 'She stayed!', 'Why?', '"No."', 'Then rain.']],
  ['Dr. J. Smith paid $3.50, e.g. for tea. No. 4 won.', ['Dr. J. Smith paid $3.50, e.g. for tea.', 'No. 4 won.']],
  ['12.3. Fees are due.\n4. Term', ['12.3. Fees are due.', '4. Term']],
  ['It closed in 1999. Then it opened.', ['It closed in 1999.', 'Then it opened.']],
  ['他走了。她说：“好！”然后呢', ['他走了。', '她说：“好！”', '然后呢']],
  ['a | 1\nb | 2', ['a | 1', 'b | 2']],
])('%j is cut at its sentences', (text, sentences) => expect(cut(text)).toEqual(sentences));

test('a line that was only broken to fit a width ends no sentence', () => {
  const wrapped = 'The tenant shall keep the garden and the fences in good\norder at all times.';
  expect(cut(`Garden\n${wrapped}\nRent is due.`)).toEqual(['Garden', wrapped, 'Rent is due.']);
});

test.each(['380 euros a year.', '$380 a year.', '`rent` in the table.', '[the rent](rent.md).'])(
  'a wide line goes on with %j, but not with a numbered item',
  (rest) => {
    const line = `${'The tenant and the heirs of the tenant, '.repeat(3)}shall pay`;
    expect(cut(`${line}\n${rest}`)).toHaveLength(1);
    expect(cut(`${line}\n2. ${rest}`)[0]).toBe(line);
  },
);

test('sentences hold all but the white space, once, and none is long or splits a character', () => {
  fc.assert(
    fc.property(texts, (text) => {
      const sentences = cut(text);
      expect(sentences.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      for (const sentence of sentences) {
        expect(sentence).toMatch(/^\S(.*\S)?$/su);
        expect(sentence.isWellFormed()).toBe(true);
        expect(estimateTokens(sentence)).toBeLessThan(202);
      }
    }),
  );
});

test('passages leave nothing out, and overlap by one sentence at most', () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 300 }), fc.boolean(), (text, size, overlap) => {
      let end = 0;
      for (const passage of passagesOf(text, size, { overlap })) {
        expect(passage.end).toBeGreaterThan(end);
        if (passage.start >= end) expect(text.slice(end, passage.start).trim()).toBe('');
        else expect(overlap && sentencesOf(text)).toContainEqual({ start: passage.start, end });
        end = passage.end;
      }
      expect(text.slice(end).trim()).toBe('');
    }),
  );
});

test('an offset lies on the last page and under the last heading that began by then', () => {
  const document = { pages: [0, 10, 10, 30], headings: [{ start: 5, title: 'Fees' }] };
  expect([0, 9, 10, 29, 30].map((offset) => pageAt(document, offset))).toEqual([1, 1, 3, 3, 4]);
  expect([4, 5].map((offset) => headingAt(document, offset))).toEqual([undefined, 'Fees']);
  expect(pageAt({ pages: [] }, 3)).toBeUndefined();
});
