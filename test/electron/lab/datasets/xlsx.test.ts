import { describe, expect, test } from 'vitest';
import { contentsOf, linesOf, pairs, preview, read } from './reading.ts';
import { workbook, workbookParts, zipOf } from './workbooks.ts';

const HEADER = ['prompt', 'answer'];
const sheet = (rows, more = {}) => ({ name: 'Data', rows, ...more });
const readSheet = async (rows, more, options) => read('a.xlsx', await workbook([sheet(rows, more)]), options);
const shown = async (cell, options) =>
  (await pairs('a.xlsx', await workbook([sheet([HEADER, ['Q', cell]])], options)))[0][1];

describe('a cell reads as Excel shows it', () => {
  test.each([
    [{ value: 42 }, '42'],
    [{ value: 0 }, '0'],
    [{ value: 0.1 + 0.2 }, '0.3'],
    [{ value: 4006381333931 }, '4006381333931'],
    [{ value: 7, format: '00000' }, '00007'],
    [{ value: 1.5, format: 2 }, '1.50'],
    [{ value: 0.256, format: 9 }, '26%'],
    [{ value: -1234.5, format: '#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]' }, '-1,234.50 €'],
    [{ value: 12, format: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)' }, '$12.00'],
    [{ value: 45_351, format: 14 }, '2024-02-29'],
    [{ value: 45_351.75, format: 'dd/mm/yyyy h:mm AM/PM' }, '29/02/2024 6:00 PM'],
    [{ value: 1.5, format: 46 }, '36:00:00'],
    [{ value: 3, format: '0;0;0;0;0;"' }, '3'],
    [{ type: 'd', value: '2024-02-29T18:00:00', format: 'd mmm yyyy hh:mm' }, '29 Feb 2024 18:00'],
    [{ type: 'b', value: 0 }, 'FALSE'],
    [{ xml: '<f>1+1</f><v>2</v>' }, '2'],
    [{ type: 'str', xml: '<f>UPPER("a")</f><v>A</v>' }, 'A'],
    [{ type: 'inlineStr', xml: '<is><r><t>a </t></r><r><t>&amp; b</t></r></is>' }, 'a & b'],
    [{ shared: '<r><rPr><b/></rPr><t>東</t></r>\n<r><t>京</t></r><rPh><t>トウキョウ</t></rPh>' }, '東京'],
    ['a_x000D_\nb _x005F_x0041_', 'a\nb _x0041_'],
  ])('%j is %j', async (cell, text) => expect(await shown(cell)).toBe(text));

  test('the 1904 system moves dates, and leaves durations and numbers', async () => {
    const cells = [{ value: 43_889, format: 14 }, { value: 1.5, format: 46 }, { value: 43_889 }];
    expect(await Promise.all(cells.map((cell) => shown(cell, { date1904: true })))).toEqual([
      '2024-02-29',
      '36:00:00',
      '43889',
    ]);
  });
});

test('an error, or a formula without a value, spoils its row only in a column that is used', async () => {
  const error = { type: 'e', value: '#N/A' };
  const report = await readSheet([
    [...HEADER, 'note'],
    ['a', error],
    ['b', { xml: '<f>A1</f><v/>' }],
    ['c', 'd', error],
    [{ type: 'str', xml: '<f>""</f><v></v>' }],
  ]);
  expect(contentsOf(report)).toEqual([['c', 'd']]);
  expect(report.problems).toEqual([
    { line: 2, message: 'the "answer" cell shows the error #N/A. Correct it or remove the row.' },
    { line: 3, message: expect.stringContaining('never calculated') },
  ]);
});

test('a table is found under its title, and a merged cell counts for each of its rows', async () => {
  const report = await readSheet(
    [
      ['Messages'],
      [],
      [null, ...HEADER],
      [null, 'a', 'x'],
      [null, 'b'],
      [],
      [null, 'c', 'y', null, 'note'],
      [null, 'd'],
    ],
    { merges: ['A1:C1', 'C4:C6'] },
  );
  expect(contentsOf(report)).toEqual([
    ['a', 'x'],
    ['b', 'x'],
    ['c', 'y'],
  ]);
  expect([linesOf(report.examples), linesOf(report.problems)]).toEqual([[4, 5, 7], [8]]);
});

test('every row of a long sheet has its own strings', async () => {
  const rows = Array.from({ length: 3000 }, (_, row) => [`é${row % 2990}`, `a${row % 2990}`]);
  const { usable, duplicates } = await readSheet([HEADER, ...rows]);
  expect([usable, duplicates.count, duplicates.lines[0]]).toEqual([3000, 10, { line: 2992, sameAs: 2 }]);
});

describe('sheets', () => {
  const table = (name, state) => sheet([HEADER, ['Q', name]], { name, state });
  const SHEETS = [table('Old', 'hidden'), sheet([['Read me first']], { name: 'Notes' }), table('May'), table('June')];

  test.each([
    [undefined, 'May'],
    ['june', 'June'],
    ['3', 'June'],
    ['Old', 'Old'],
  ])('asking for %j reads %j', async (asked, name) => {
    const report = await read('a.xlsx', await workbook(SHEETS), { sheet: asked });
    expect([report.sheet, contentsOf(report)]).toEqual([name, [['Q', name]]]);
  });

  test('the others are named, in the report, the preview and a refusal', async () => {
    const bytes = await workbook(SHEETS);
    expect((await read('a.xlsx', bytes)).notices[0]).toContain('only "May" is read; --sheet chooses "Notes", "June"');
    expect(await preview('a.xlsx', bytes)).toMatchObject({ sheets: ['Notes', 'May', 'June'], guess: { sheet: 'May' } });
    await expect(read('a.xlsx', bytes, { sheet: '4' })).rejects.toThrow('choose one of "Notes", "May", "June"');
  });
});

describe('refusals', () => {
  const COMPOUND = Buffer.from('d0cf11e0a1b11ae1', 'hex');
  const parts = workbookParts([sheet([HEADER, ['Question', 'A']])]);

  async function statingSize(part, size) {
    const bytes = await zipOf(parts);
    // In the central directory, an entry's unpacked size is 22 bytes before its name.
    bytes.writeUInt32LE(size, bytes.lastIndexOf(part) - 22);
    return bytes;
  }

  test.each([
    ['a.xls', () => COMPOUND, 'Excel 97-2003'],
    ['a.xlsx', () => COMPOUND, 'protected by a password'],
    ['a.numbers', () => '', 'Numbers document'],
    ['a.xlsx', () => zipOf({ 'content.xml': '' }), 'OpenDocument'],
    ['a.zip', () => zipOf({ 'a.csv': '' }), 'unpack it first'],
    ['a.xlsx', async () => (await zipOf(parts)).subarray(0, 900), 'damaged or incomplete'],
    ['a.xlsx', () => zipOf({ ...parts, 'xl/sharedStrings.xml': '<sst/>' }), 'damaged or incomplete'],
    ['a.xlsx', () => statingSize('xl/worksheets/0.xml', 3e9), 'unpacks to over 2.0 GB of cells'],
    ['a.xlsx', () => statingSize('xl/sharedStrings.xml', 3e8), 'unpacks to over 250 MB of text'],
    ['a.xlsx', () => statingSize('xl/worksheets/0.xml', 10), 'damaged or incomplete'],
    ['a.xlsx', () => workbook([sheet([])]), 'has no rows'],
  ])('%s, case %#, is refused with its cause', async (name, make, message) =>
    expect(read(name, await make())).rejects.toThrow(message),
  );

  test('a changed byte is noticed', async () => {
    const bytes = await zipOf(parts, { compress: false });
    bytes.write('X', bytes.indexOf('Question'));
    await expect(read('a.xlsx', bytes)).rejects.toThrow('damaged');
  });
});
