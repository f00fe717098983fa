import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExtractedText } from '../../../../electron/lab/documents/document.ts';
import { isDoubtful, isGarbled } from '../../../../electron/lab/documents/extract/pdf/garbled.ts';
import { lineJoiner, normalised } from '../../../../electron/lab/documents/extract/pdf/layout/characters.ts';
import { compose } from '../../../../electron/lab/documents/extract/pdf/layout/compose.ts';
import { highlight } from '../../../../electron/lab/documents/extract/pdf/layout/highlight.ts';

const run = (text, x, y, rest = {}) => ({ text, x, y, angle: 0, size: 10, width: 5 * text.length, ...rest });
const page = (runs) => ({ width: 612, height: 792, runs });
/** Another word for each number, without digits, which could be taken for page numbers. */
const word = (number) => `q${String(number).replace(/\d/g, (digit) => 'abcdefghjk'[digit])}z`;
const wordsIn = (text) => text.match(/q[a-k]+z/g) ?? [];

const anywhere = fc.record({
  x: fc.oneof(fc.integer({ min: -20, max: 630 }), fc.constantFrom(72, 200, 320)),
  y: fc.oneof(
    fc.integer({ min: -20, max: 800 }),
    fc.nat(20).map((line) => 100 + 12 * line),
  ),
  width: fc.nat(240),
  size: fc.constantFrom(10, 10, 10, 6, 24),
  angle: fc.constantFrom(0, 0, 0, 0, 0.02, Math.PI / 2, -Math.PI, 0.8),
  monospace: fc.boolean(),
});

test('wherever words lie, each comes out once and on its own page', () => {
  const pages = fc.array(fc.array(anywhere, { maxLength: 80, size: 'max' }), { maxLength: 3 });
  const property = fc.property(pages, (places) => {
    let count = 0;
    const drawn = places.map((runs) =>
      page(runs.map((place) => ({ ...place, text: [0, 1, 2, 3].map(() => word(count++)).join(' ') }))),
    );
    const { text, pages } = ExtractedText.parse(compose(drawn));
    expect(pages.map((start, index) => wordsIn(text.slice(start, pages[index + 1])).sort())).toEqual(
      drawn.map(({ runs }) => runs.flatMap((it) => wordsIn(it.text)).sort()),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
});

test('columns of prose are read in order, in whatever order and at whatever angle their words are drawn', () => {
  const columns = fc.array(fc.record({ lines: fc.integer({ min: 5, max: 14 }), drop: fc.nat(11) }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(
    columns,
    fc.integer({ min: 9, max: 40 }),
    fc.double({ min: -3.1, max: 3.1, noNaN: true }),
    fc.boolean(),
    (shapes, gutter, angle, isAcross) => {
      let count = 0;
      const runs = shapes.flatMap(({ lines, drop }, column) =>
        Array.from({ length: 5 * lines }, (_, at) =>
          run(word(count++), 40 + column * (147 + gutter) + 30 * (at % 5), 200 + drop + 12 * Math.floor(at / 5), {
            width: 27,
          }),
        ),
      );
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const drawn = (isAcross ? runs.toSorted((a, b) => a.y - b.y) : runs).map((it) => ({
        ...it,
        angle,
        x: it.x * cos - it.y * sin,
        y: it.x * sin + it.y * cos,
      }));
      expect(wordsIn(compose([page(drawn)]).text)).toEqual(runs.map(({ text }) => text));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a hyphen at the end of a line stays only where it belongs to the word', () => {
  const join = lineJoiner(['a long-term lease of something', 'the harbour master', 'some other thing']);
  const pairs = [
    ['har-', 'bour'],
    ['long-', 'term'],
    ['some-', 'thing'],
    ['harbour-', 'master'],
    ['Anglo-', 'Saxon'],
    ['1990-', '1995'],
    ['ti\u00ad', 'de'],
    ['a -', 'b'],
    ['港', '口'],
    ['항구', '관리'],
  ];
  expect(pairs.map(([before, after]) => join(before, after))).toEqual([
    'harbour',
    'long-term',
    'something',
    'harbour-master',
    'Anglo-Saxon',
    '1990-1995',
    'tide',
    'a - b',
    '港口',
    '항구 관리',
  ]);
});

test('ligatures and look-alike ideographs become what people type, and other characters stay', () => {
  expect(normalised('o\ufb03ce \u2f08\u2ea0 \u2ed3\u2f24 \uf900 5 m² ½ ①，')).toBe(
    'office 人民 长大 \u8c48 5 m² ½ ①，',
  );
});

test("a footnote's mark does not become a digit, and a large initial begins its word", () => {
  const marked = [run('In 2020', 72, 200), run('1', 107, 196, { size: 7 })];
  expect(compose([page(marked)]).text).toBe('In 2020¹');
  const lines = ['he keeper counted all the boats', 'that came in before the evening'];
  const initial = [
    run('T', 72, 212, { size: 28, width: 18 }),
    ...lines.map((text, line) => run(text, 92, 200 + 12 * line)),
  ];
  expect(compose([page(initial)]).text).toBe(`T${lines.join(' ')}`);
});

test('text from right to left is read from the right', () => {
  expect(compose([page([run('עולם', 72, 200), run('שלום', 96, 200)])]).text).toBe('שלום עולם');
});

test('garbage is told from languages, numbers and tables of contents', () => {
  const sentence = 'The keeper counted the boats that came into the harbour before the evening tide';
  const shifted = (by) => sentence.replace(/\S/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + by));
  const isSuspect = (text) => isGarbled([run(text, 0, 0)]) || isDoubtful([run(text, 0, 0)]);
  expect([-96 + 13, -64, -29, 96, 0xe000].map(shifted).filter((text) => !isSuspect(text))).toEqual([]);
  const sound = [
    sentence,
    '港口的管理员每天傍晚都会清点进港的船只。'.repeat(3),
    'Смотритель считал лодки до вечернего прилива. '.repeat(2),
    '1,204.50 3.5% 17 '.repeat(9),
    `Boats ${'. '.repeat(60)} 4`,
  ];
  expect(sound.filter(isSuspect)).toEqual([]);
});

test('of a sentence that a page repeats, the cited one is highlighted', () => {
  const drawn = page([200, 300, 400].map((y) => run('The fee is due. No credit.', 72, y, { monospace: true })));
  const { text } = compose([drawn]);
  const boxesOf = (start) =>
    highlight(drawn, text, { start, end: start + 10 }).map(({ x, y, width }) =>
      [x * 612, y * 792, width * 612].map(Math.round),
    );
  expect([...text.matchAll(/No credit/g)].map(({ index }) => boxesOf(index))).toEqual(
    [191, 291, 391].map((y) => [[152, y, 50]]),
  );
});
