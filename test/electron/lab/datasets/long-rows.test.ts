import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LONG_TASKS } from '../../../../electron/lab/datasets/long/request.ts';
import { longRows } from '../../../../electron/lab/datasets/long/rows.ts';
import { prose } from '../../../support/lessons.ts';

const count = (text) => text.split(/\s+/).filter(Boolean).length;
const ruler = { text: count, row: ({ context, question, answer }) => 20 + count(`${context} ${question} ${answer}`) };
const made = (texts, wanted) => [
  ...longRows(texts, { tokens: [600], rows: 8, tasks: LONG_TASKS, seed: 0, ...wanted }, ruler),
];

const flat = (text) => text.replace(/\s+/g, ' ');
const quotedIn = (question) => /"(.*)"/s.exec(question)[1];

/** Each works its answer out from the row alone, or checks it against the documents. */
const PROOFS = {
  fill({ context, answer }, texts) {
    const [before, after, ...more] = context.split('[MISSING]');
    const around = flat(before.split('\n\n').at(-1) + answer + after.split('\n\n')[0]);
    expect(more).toEqual([]);
    expect(texts.some((text) => flat(text).includes(around))).toBe(true);
    expect(context).not.toContain(answer);
  },
  keyword({ context, question, answer }) {
    const word = quotedIn(question).toLowerCase();
    expect(context.split('\n\n').filter((text) => text.toLowerCase().includes(word))).toEqual([answer]);
  },
  position({ context, question, answer }) {
    const paragraphs = context.split('\n\n');
    const places = paragraphs.flatMap((text, place) => (flat(text).includes(quotedIn(question)) ? [place] : []));
    expect(places.map((place) => paragraphs[place + (question.includes('just before') ? -1 : 1)])).toEqual([answer]);
  },
  reorder({ context, answer }, texts) {
    const parts = context.split(/\[Part \d\]\n/).slice(1);
    const labels = answer.split(', ');
    expect(labels.toSorted()).toEqual(parts.map((_, index) => String(index + 1)));
    const restored = flat(labels.map((label) => parts[label - 1]).join(' ')).trim();
    expect(texts.some((text) => flat(text).includes(restored))).toBe(true);
  },
};

test('every answer is the only right one, and three rows in four of each task fill their length', () => {
  const documents = fc.array(fc.integer({ min: 1, max: 150 }), { maxLength: 4 });
  const property = fc.property(fc.nat(), documents, fc.integer({ min: 512, max: 1500 }), (seed, sizes, length) => {
    const texts = [250, ...sizes].map((sentences, index) => prose(sentences, seed + index));
    const rows = made(texts, { seed, tokens: [length], rows: 16 });
    for (const row of rows) {
      PROOFS[row.task](row, texts);
      expect(row.tokens).toBe(ruler.row(row));
    }
    for (const task of LONG_TASKS) {
      const shares = rows.filter((row) => row.task === task).map(({ tokens }) => tokens / length);
      expect(shares.filter((share) => share >= 0.9 && share <= 1)).toHaveLength(3);
      expect(shares.filter((share) => share <= 0.5)).toHaveLength(1);
    }
  });
  fc.assert(property, { numRuns: 20 });
});

test('text that repeats itself is asked about only where it does not', () => {
  const text = Array.from({ length: 30 }, (_, index) => `${prose(8, 1)}\n\n${prose(2, index + 2)}`).join('\n\n');
  for (const row of made([text], { tasks: ['keyword', 'position'], rows: 24 })) PROOFS[row.task](row);
});

test('text without spaces has keywords and anchors too', () => {
  const sentence = (n) =>
    Array.from({ length: 9 }, (_, i) => String.fromCharCode(0x4e00 + (((n * 9 + i) * 7) % 20_000)));
  const places = ['北京', '上海', '经济', '历史', '科学', '音乐', '森林', '医院'];
  const text = Array.from({ length: 200 }, (_, n) => `${places[n / 25] ?? ''}，${sentence(n).join('')}。`).join('');
  const byCharacter = { text: ({ length }) => length, row: (row) => Object.values(row).join('').length };
  const rows = [...longRows([text], { tokens: [600], rows: 4, tasks: ['keyword', 'position'], seed: 0 }, byCharacter)];
  for (const row of rows) PROOFS[row.task](row);
});

test('the seed decides the rows, and none comes twice', () => {
  const texts = [prose(120, 1)];
  const rows = made(texts, { rows: 60 });
  expect(made(texts, { rows: 60 })).toEqual(rows);
  expect(made(texts, { rows: 60, seed: 1 })).not.toEqual(rows);
  expect(new Set(rows.map(({ context, question }) => context + question)).size).toBe(60);
});

test.each([
  [[prose(20, 1)], {}, /have about \d+ tokens, too few for a row of 600; add documents, or lower --tokens/],
  [[], {}, /about 0 tokens/],
  [['It is all the same. '.repeat(400)], { tasks: ['keyword'] }, /no more keyword rows .* only one paragraph has/],
  [Array.from({ length: 99 }, (_, seed) => prose(1, seed)), { tasks: ['reorder'] }, /leave reorder out of --tasks/],
])('documents that cannot give the rows are refused: %#', (texts, wanted, message) => {
  expect(() => made(texts, wanted)).toThrow(message);
});
