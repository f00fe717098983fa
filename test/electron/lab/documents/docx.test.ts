import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pageAt } from '../../../../electron/lab/documents/document.ts';
import { numeral } from '../../../../electron/lab/documents/extract/numerals.ts';
import { definition, inList, level, list, paragraph, read, run, style, wordFile } from './word-files.ts';

const readWord = async (...content) => read('contract.docx', await wordFile(...content));
const linesOf = async (...content) => (await readWord(...content)).text.split(/\n+/);

const CLAUSES = definition(
  0,
  level(0, 'decimal', '%1.'),
  level(1, 'decimal', '%1.%2'),
  level(2, 'lowerLetter', '(%3)'),
);

/** What stands before paragraphs in these lists and levels. */
async function labels(numbering, ...places) {
  const lines = await linesOf(
    places.map((place) => paragraph('x', inList(...place))),
    { numbering },
  );
  return lines.map((line) => line.replace(/ ?x$/, '')).join(' ');
}

describe('clause numbers', () => {
  test('a level begins again under each new clause above it', async () => {
    const places = [0, 1, 1, 2, 2, 1, 2, 0, 1].map((depth) => [1, depth]);
    expect(await labels([CLAUSES, list(1, 0)], ...places)).toBe('1. 1.1 1.2 (a) (b) 1.3 (a) 2. 2.1');
  });

  test('a level that was skipped counts as used', async () => {
    expect(await labels([CLAUSES, list(1, 0)], [1, 1], [1, 0])).toBe('1.1 2.');
  });

  test('lists of one definition go on from each other, unless one is told to begin again', async () => {
    const again = list(3, 0, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>');
    expect(await labels([CLAUSES, list(1, 0), list(2, 0), again], [1], [2], [3], [3], [3, 1])).toBe('1. 2. 7. 8. 8.1');
  });

  test('a list may replace a level, and list 0 is no list', async () => {
    const schedule = list(2, 0, `<w:lvlOverride w:ilvl="0">${level(0, 'upperLetter', 'Schedule %1')}</w:lvlOverride>`);
    expect(await labels([CLAUSES, list(1, 0), schedule], [2], [0], [2, 1])).toBe('Schedule A  A.1');
  });

  test('legal numbering turns Roman numerals into digits, and a level may never begin again', async () => {
    const articles = definition(
      0,
      level(0, 'upperRoman', 'Article %1'),
      level(1, 'decimalZero', 'Section %1.%2', '<w:lvlRestart w:val="0"/><w:isLgl/>'),
    );
    expect(await labels([articles, list(1, 0)], [1], [1, 1], [1], [1, 1])).toBe(
      'Article I Section 1.01 Article II Section 2.02',
    );
  });

  test('numbers and headings come through styles, those they are based on, and list styles', async () => {
    const { text, headings } = await readWord(
      ['Top', 'Sub', 'Mine', 'Top'].map((id) => paragraph(id, `<w:pStyle w:val="${id}"/>`)),
      {
        styles: [
          style('Top', '<w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr>'),
          style('Sub', '<w:basedOn w:val="Top"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr>'),
          style('Mine', '<w:basedOn w:val="Sub"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>'),
          style('Outline', `<w:basedOn w:val="Outline"/><w:pPr>${inList(1)}</w:pPr>`),
        ],
        numbering: [
          definition(
            0,
            level(0, 'decimal', '%1', '<w:pStyle w:val="Top"/>'),
            level(1, 'decimal', '%1.%2', '<w:pStyle w:val="Sub"/>'),
          ),
          definition(1, '<w:numStyleLink w:val="Outline"/>'),
          list(1, 0),
          list(2, 1),
        ],
      },
    );
    expect(text).toBe('1 Top\n\n1.1 Sub\n\n1.2 Mine\n\n2 Top');
    expect(headings).toEqual([
      { start: 0, level: 1, title: '1 Top' },
      { start: 7, level: 2, title: '1.1 Sub' },
      { start: 26, level: 1, title: '2 Top' },
    ]);
  });

  test.each([
    [28, 'lowerLetter', 'bb'],
    [1994, 'upperRoman', 'MCMXCIV'],
    [112, 'ordinal', '112th'],
    [22, 'ordinal', '22nd'],
    [21, 'ordinalText', 'Twenty-first'],
    [40, 'ordinalText', 'Fortieth'],
    [12, 'chineseCounting', '十二'],
    [105, 'chineseCountingThousand', '一百零五'],
    [110, 'japaneseCounting', '百十'],
    [2e9, 'upperLetter', '2000000000'],
    [3, 'constructor', '3'],
  ])('%d in %s is %s', (count, kind, shown) => expect(numeral(count, kind)).toBe(shown));

  test('no two numbers of a list look alike', () => {
    const kinds = fc.constantFrom(
      'lowerRoman',
      'upperLetter',
      'ordinalText',
      'chineseCountingThousand',
      'japaneseCounting',
    );
    const counts = fc.uniqueArray(fc.integer({ min: 1, max: 4100 }), { minLength: 50, maxLength: 200 });
    fc.assert(
      fc.property(kinds, counts, (kind, all) => new Set(all.map((count) => numeral(count, kind))).size === all.length),
    );
  });
});

test('tracked changes are read as accepted, and a deleted clause takes no number', async () => {
  const deleted = (text) => `<w:del><w:r><w:delText>${text}</w:delText></w:r></w:del>`;
  const gone = `${inList(1)}<w:rPr><w:del/></w:rPr>`;
  const body = [
    paragraph(`${run('Pay in ')}${deleted('30')}<w:ins>${run('45')}</w:ins>${run(' days.')}`, inList(1)),
    paragraph(deleted('No refunds.'), gone),
    paragraph('Notice is ', gone),
    paragraph(`<w:moveFrom>${run('oral')}</w:moveFrom><w:moveTo>${run('written.')}</w:moveTo>`, inList(1)),
    paragraph('Signed', `<w:pPrChange><w:pPr>${inList(1)}</w:pPr></w:pPrChange>`),
  ];
  expect(await linesOf(body, { numbering: [CLAUSES, list(1, 0)] })).toEqual([
    '1. Pay in 45 days.',
    '2. Notice is written.',
    'Signed',
  ]);
});

test('notes are numbered as they are met, and follow their paragraph', async () => {
  const refer = (kind, id) => `<w:r><w:${kind}Reference w:id="${id}"/></w:r>`;
  const note = (kind, id, text) => `<w:${kind} w:id="${id}">${paragraph(text)}</w:${kind}>`;
  const body = [
    paragraph(run('Rent') + refer('footnote', 9)),
    paragraph(run('Term') + refer('footnote', 2) + refer('endnote', 2)),
  ];
  const parts = {
    footnotes: [
      note('footnote', 2, 'Five years.'),
      note('footnote', 9, 'Without tax.'),
      note('footnote', 4, 'Unused.'),
    ],
    endnotes: note('endnote', 2, 'See the Act.'),
  };
  expect(await linesOf(body, parts)).toEqual([
    'Rent[^1]',
    '[^1]: Without tax.',
    'Term[^2][^i]',
    '[^2]: Five years.',
    '[^i]: See the Act.',
  ]);
});

const cell = (content, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(content)}</w:tc>`;
const table = (...rows) => `<w:tbl>${rows.map((cells) => `<w:tr>${cells.join('')}</w:tr>`).join('')}</w:tbl>`;

test("a table's rows carry its bold header, and a merged cell stands in each", async () => {
  const fees = table(
    ['Site', 'Fee'].map((name) => cell(run(name, '<w:b/>'))),
    [cell('Leeds', '<w:vMerge w:val="restart"/>'), cell('10')],
    [cell('', '<w:vMerge/>'), cell('20')],
    ['<w:trPr><w:del/></w:trPr>', cell('York'), cell('30')],
  );
  const parties = table([cell('Buyer'), cell('Acme')], [cell('Seller'), cell('Bolt')]);
  expect(await linesOf([fees, parties])).toEqual([
    'Site | Fee',
    'Site: Leeds | Fee: 10',
    'Site: Leeds | Fee: 20',
    'Buyer | Acme',
    'Seller | Bolt',
  ]);
});

test("a header may be bold by the table's style, if the table uses that", async () => {
  const styles = style('Grid', '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr></w:tblStylePr>');
  const looking = (look) =>
    table([cell('Site'), cell('Fee')], [cell('York'), cell('5')]).replace(
      '<w:tr>',
      `<w:tblPr><w:tblStyle w:val="Grid"/><w:tblLook w:val="${look}"/></w:tblPr>$&`,
    );
  expect(await linesOf(['04A0', '0480'].map(looking), { styles })).toEqual([
    'Site | Fee',
    'Site: York | Fee: 5',
    'Site | Fee',
    'York | 5',
  ]);
});

test('a text box is read once, a field by its result, and hidden text not at all', async () => {
  const box = `<w:txbxContent>${paragraph('Draft')}</w:txbxContent>`;
  const field = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
  const body = paragraph(
    `<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>` +
      `${run('See ')}${field('begin')}<w:r><w:instrText>REF a</w:instrText></w:r>${field('separate')}${run('4.2')}${field('end')}` +
      run(' secret', '<w:vanish/>'),
  );
  const parts = { header: paragraph('Ref. AB-12'), footer: paragraph('Page 1 of 9') };
  expect(await linesOf(`<w:sdt><w:sdtContent>${body}</w:sdtContent></w:sdt>`, parts)).toEqual([
    'See 4.2',
    'Draft',
    'Ref. AB-12',
  ]);
});

test('powers, fractions and symbols keep their meaning', async () => {
  const half =
    '<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>';
  const content = `${run('10')}${run('3', '<w:vertAlign w:val="superscript"/>')}<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>${half}`;
  expect(await linesOf(paragraph(content))).toEqual(['10^3≥1/2']);
});

test('words that are crossed out are marked so', async () => {
  expect(await linesOf(paragraph(run('30 ', '<w:strike/>') + run('45 days')))).toEqual(['~~30~~ 45 days']);
  expect((await read('a.html', '<p><s>30</s> 45 days')).text).toBe('~~30~~ 45 days');
});

test('pages turn where Word recorded it, once for each break', async () => {
  const [recorded, typed] = ['<w:r><w:lastRenderedPageBreak/></w:r>', '<w:r><w:br w:type="page"/></w:r>'];
  const document = await readWord([
    paragraph(run('one ') + recorded + run('two')),
    paragraph(typed),
    paragraph(recorded + run('three')),
    table([cell(recorded + run('four')), cell(recorded + run('also'))]),
    paragraph(typed + run('five')),
  ]);
  const words = ['one', 'two', 'three', 'four', 'also', 'five'];
  expect(words.map((word) => pageAt(document, document.text.indexOf(word)))).toEqual([1, 2, 3, 4, 4, 5]);
  expect((await readWord(paragraph(run('one') + typed + run('later')))).pages).toEqual([]);
});
