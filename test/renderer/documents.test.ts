import fc from 'fast-check';
import { expect, test } from 'vitest';
import { percent } from '../../electron/lab/documents/asking/coverage.ts';
import { findWords, markOf, partAt, partsOf } from '../../renderer/documents/text-parts.ts';
import { nameFor, plainly, share, withMarkers } from '../../renderer/documents/wording.ts';

test('a share is 100% only when all was read, and 0% only when nothing was', () => {
  const parts = [0, 1e-6, 0.0018, 0.028, 0.29, 0.999, 1];
  expect(parts.map(share)).toEqual(['0%', '0.0001%', '0.2%', '3%', '29%', '99%', '100%']);
  expect(parts.map(share)).toEqual(parts.map(percent));
});

test('only a marker that has a citation becomes one, and no text is lost', () => {
  expect(withMarkers('a [1][2] b [3] [0] [01] x[1]', 2)).toEqual(['a ', 0, 1, ' b ', '[3]', ' [0] [01] x[1]']);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('[', ']', '0', '1', '2', ' ') }), fc.nat(12), (text, citations) => {
      const parts = withMarkers(text, citations).map((part) => (typeof part === 'number' ? `[${part + 1}]` : part));
      expect(parts.join('')).toBe(text);
    }),
  );
});

test('a text without pages is shown in short parts that split neither a character nor the passage', () => {
  const pieces = fc.array(fc.tuple(fc.constantFrom('a', '😀', 'word ', 'line\n', '字'), fc.nat(9000)), {
    maxLength: 8,
  });
  fc.assert(
    fc.property(pieces, fc.nat(), fc.nat(2000), (runs, place, length) => {
      const text = runs.map(([piece, times]) => piece.repeat(times)).join('');
      const start = place % (text.length + 1);
      const mark = { start, end: Math.min(text.length, start + length) };
      const starts = partsOf({ text, pages: [] }, mark);
      const parts = starts.map((from, index) => text.slice(from, starts[index + 1]));
      expect(parts.join('') === text).toBe(true);
      expect(parts.every((part) => part.length < 10_000 && part.isWellFormed())).toBe(true);
      expect(starts[partAt(starts, mark.start) + 1] ?? Infinity).toBeGreaterThanOrEqual(mark.end);
    }),
  );
});

test('a passage lies on the page that holds it, not on an empty one before', () => {
  expect(partAt([0, 10, 10, 20], 10)).toBe(2);
});

test('words are found as they are typed, across a line break, and again from the start', () => {
  const text = 'Clause 4(a) [x]\nApplies. clause 4(a)';
  expect(findWords(text, '[X] applies')).toEqual({ start: 12, end: 23 });
  expect([1, 26].map((from) => findWords(text, 'clause 4(a)', from).start)).toEqual([25, 0]);
  expect([findWords(text, '.*'), findWords(text, ' ')]).toEqual([undefined, undefined]);
});

test('in a changed text a citation is marked where its words are now, or nowhere', () => {
  const citation = { start: 0, end: 3, quote: 'fee', version: 'old' };
  expect(markOf({ text: 'a fee', version: 'new' }, citation)).toEqual({ start: 2, end: 5 });
  expect(markOf({ text: 'a sum', version: 'new' }, citation)).toBeUndefined();
});

test('a dropped library is named after its file or folder, unlike any other', () => {
  expect(nameFor(['/cases/Smith.pdf'], ['smith', 'Smith 2'])).toBe('Smith 3');
  expect(nameFor(['C:\\cases\\a.pdf', 'C:\\cases\\b.pdf'], [])).toBe('cases');
  expect([nameFor(['/notes 2026.1/'], []), nameFor(['/'], [])]).toEqual(['notes 2026.1', 'Documents']);
});

test('messages offer nothing that the screen lacks', () => {
  expect(plainly('If it looks wrong, save it as UTF-8 or use --encoding.')).toBe(
    'If it looks wrong, save it as UTF-8.',
  );
});
