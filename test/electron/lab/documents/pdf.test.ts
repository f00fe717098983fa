import { truncateSync } from 'node:fs';
import { constants, deflateRawSync } from 'node:zlib';
import { PDFHexString, PDFName } from 'pdf-lib';
import { expect, test } from 'vitest';
import { pageAt } from '../../../../electron/lab/documents/document.ts';
import { readPdf } from '../../../../electron/lab/documents/extract/pdf/read-pdf.ts';
import { HEIGHT, pdfBytes, pdfFile, WIDTH, wrapped } from '../../../support/pdfs.ts';
import { recordingContext, scratchFile } from '../../../support/scratch.ts';

const read = async (pages, options) => readPdf(await pdfFile(pages, options), recordingContext());
const prose = (name, sentences = 6) =>
  Array.from(
    { length: sentences },
    (_, index) =>
      `The ${name} keeper counted ${index + 2} boats that came into the harbour before the evening tide had turned.`,
  ).join(' ');
const column = (text, x, options) => wrapped(text, { x, y: 200, width: 225, ...options });
const acrossThePage = (texts) => texts.toSorted((a, b) => a.y - b.y || a.x - b.x);
const rows = (cells, lefts, y = 200) =>
  cells.flatMap((row, line) => row.flatMap((text, at) => (text ? [{ text, x: lefts[at], y: y + 18 * line }] : [])));

test.each([
  ['one after the other', (texts) => texts],
  ['line by line across the page', acrossThePage],
])('two columns between a title and a closing paragraph are read in order when drawn %s', async (_, arrange) => {
  const parts = ['A Year in the Harbour', prose('first', 2), prose('left'), prose('right'), prose('last', 2)];
  const title = { text: parts[0], x: 200, y: 90, size: 20 };
  const texts = [
    title,
    ...wrapped(parts[1]),
    ...column(parts[2], 72),
    ...column(parts[3], 315),
    ...wrapped(parts[4], { y: 460 }),
  ];
  const { text, headings } = await read([arrange(texts)]);
  expect(text).toBe(parts.join('\n\n'));
  expect(headings).toEqual([{ start: 0, level: 1, title: parts[0] }]);
});

test('three columns on a turned page are read from the left, and its stamp after them', async () => {
  const parts = ['north', 'middle', 'south'].map((name) => prose(name, 4));
  const upright = acrossThePage(parts.flatMap((text, index) => column(text, 60 + 230 * index, { width: 210 })));
  const texts = upright.map(({ x, y, ...text }) => ({ ...text, x: y, y: HEIGHT - x, turn: -90 }));
  const stamp = { text: 'Draft copy', x: 250, y: 400, size: 30, turn: 45 };
  expect((await read([{ texts: [stamp, ...texts], rotate: 90 }])).text).toBe([...parts, stamp.text].join('\n\n'));
});

test('a sentence goes on past a footnote into the next column, and over the page', async () => {
  const lines = column(prose('only', 14), 72);
  const moved = (from, to, x) => lines.slice(from, to).map((line, index) => ({ ...line, x, y: 200 + 13.75 * index }));
  const note = { text: 'Counted from the pier.', x: 72, y: 400, size: 8 };
  const { text } = await read([[...moved(0, 10, 72), note, ...moved(10, 99, 315)]]);
  expect(text).toBe(`${prose('only', 14)}\n\n${note.text}`);
  const paged = await read([moved(0, 10, 72), moved(10, 99, 72)]);
  expect(paged.text).toBe(prose('only', 14));
  expect(paged.text.slice(paged.pages[1]).startsWith(lines[10].text)).toBe(true);
});

test('a table gives rows with their empty and wrapped cells in place', async () => {
  const cells = [
    ['Item', 'Note', 'Count', 'Price'],
    ['Rope', '', '12', '4.50'],
    ['Sail', 'Mended', '3', '120.00'],
  ];
  const long = 'Left on the quay by a boat that never came back for it';
  const lefts = [72, 160, 330, 420];
  const last = [
    { text: 'Anchor', x: 72, y: 254 },
    ...column(long, 160, { y: 254, width: 150 }),
    ...rows([['1', '80.00']], [330, 420], 254),
  ];
  const { text } = await read([[...rows(cells, lefts), ...last]]);
  expect(text.split('\n')).toEqual([...cells, ['Anchor', long, '1', '80.00']].map((row) => row.join(' | ')));
});

test('two wide cells of prose side by side stay a row', async () => {
  const cells = ['first', 'second', 'third'].map((name) => [prose(`${name} day`, 1), prose(`${name} night`, 1)]);
  const texts = cells.flatMap((row, line) =>
    row.flatMap((text, at) => column(text, 72 + 243 * at, { y: 200 + 60 * line })),
  );
  expect((await read([texts])).text).toBe(cells.map((row) => row.join(' | ')).join('\n'));
});

test('numbered clauses keep their numbers and their own lines, and code its line breaks', async () => {
  const clause = (number, y) => [{ text: number, x: 72, y }, ...wrapped(prose(number, 2), { x: 108, y, width: 432 })];
  const code = ['for each boat that came into the harbour before the evening tide do', 'count it'];
  const listing = code.map((text, line) => ({ text, x: 72, y: 300 + 13 * line, font: 'code' }));
  const { text } = await read([[...clause('4.1', 120), ...clause('4.2', 180), ...listing]]);
  expect(text).toBe(`4.1 ${prose('4.1', 2)}\n\n4.2 ${prose('4.2', 2)}\n\n${code.join('\n')}`);
});

test('page numbers go and a running header is kept once, while repeated and numbered content stays', async () => {
  const pages = [1, 2, 3, 4].map((page) => [
    { text: 'Harbour Trust, lease 7741', x: 72, y: 40, size: 9 },
    { text: `Invoice ${1000 + page}`, x: 72, y: 75 },
    ...rows(
      [
        ['Boat', 'Fee'],
        [`Tern ${page}`, '40'],
      ],
      [72, 300],
      105,
    ),
    { text: 'Payable within thirty days.', x: 72, y: 400 },
    { text: `Page ${page + 6} of 12`, x: 280, y: 760, size: 9 },
  ]);
  const extracted = await read(pages);
  const count = (part) => extracted.text.split(part).length - 1;
  expect(['lease 7741', 'Invoice 100', 'Boat | Fee', 'Payable', 'Page', 'of 12'].map(count)).toEqual([
    1, 4, 4, 4, 0, 0,
  ]);
  expect(pageAt(extracted, extracted.text.indexOf('Invoice 1003'))).toBe(3);
});

test('Chinese in a font that the file only names is read without spaces, across lines and down them', async () => {
  const lines = ['港口的管理员每天傍晚都会清点进港的船只并把数目', '记在一本蓝色的册子里。'];
  const across = lines.map((text, line) => ({ text, x: 72, y: 200 + 16 * line, size: 12, font: 'chinese' }));
  const down = lines.map((text, line) => ({ text, x: 400 - 16 * line, y: 200, size: 12, font: 'vertical' }));
  expect((await read([across, down])).text).toBe(`${lines.join('')}\n\n${lines.join('')}`);
});

test('headings come from the outline, or else from size and weight', async () => {
  const heading = (text, y, style) => [{ text, x: 72, y, ...style }, ...wrapped(prose(text, 2), { y: y + 30 })];
  const pages = [
    heading('1 Boats', 150, { size: 18 }),
    [...wrapped(prose('old', 2)), ...heading('1.1 Small boats', 300, { font: 'bold' })],
  ];
  const placed = ({ text, headings }) =>
    headings.map(({ start, level, title }) => [text.slice(start).split('\n')[0], level, title]);
  expect(placed(await read(pages))).toEqual([
    ['1 Boats', 1, '1 Boats'],
    ['1.1 Small boats', 2, '1.1 Small boats'],
  ]);
  const outline = [
    { title: 'Boats', page: 1 },
    { title: 'Small boats', page: 2 },
  ];
  expect(placed(await read(pages, { outline }))).toEqual([
    ['1 Boats', 1, 'Boats'],
    ['1.1 Small boats', 1, 'Small boats'],
  ]);
});

test('what was filled into a form follows its label', async () => {
  const labels = ['Boat: ________________ Berth: ________', 'Insured', 'Heated'].map((text, line) => ({
    text,
    x: 72,
    y: 200 + 30 * line,
  }));
  const edit = (document) => {
    const [form, page] = [document.getForm(), document.getPage(0)];
    const place = (field, x, y, width) => field.addToPage(page, { x, y: HEIGHT - y - 4, width, height: 14 });
    for (const [value, x] of [
      ['Arctic Tern', 102],
      ['B12', 236],
    ]) {
      const field = form.createTextField(value);
      field.setText(value);
      place(field, x, 200, 80);
    }
    place(form.createCheckBox('insured'), 114, 230, 14);
    place(form.createCheckBox('heated'), 114, 260, 14);
    form.getCheckBox('insured').check();
  };
  const { text } = await read([labels], { edit });
  expect(text.replace(/[|\s]+/g, ' ')).toBe('Boat: Arctic Tern Berth: B12 Insured [x] Heated [ ]');
});

test('a blank page is not unread, a damaged one is, and the pages after it are read', async () => {
  const stream = { content: 'not deflated at all', dictionary: { Filter: 'FlateDecode' } };
  const extracted = await read([wrapped('Before.'), [], { stream }, wrapped('After.')]);
  expect(extracted).toMatchObject({ text: 'Before.\n\nAfter.', pages: [0, 9, 9, 9], scanned: [] });
  expect(extracted.unread).toEqual([{ page: 3, reason: 'Some or all of it is damaged.' }]);
});

test('a page that unpacks without end, or holds too large a picture, is named and stops no other', async () => {
  const megabyte = deflateRawSync(Buffer.alloc(1e6, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const content = Buffer.concat([Buffer.from('789c', 'hex'), ...Array(4000).fill(megabyte)]);
  const bomb = { content, dictionary: { Filter: 'FlateDecode' } };
  const edit = (document) => {
    const picture = { Subtype: 'Image', Width: 30_000, Height: 30_000, BitsPerComponent: 8, ColorSpace: 'DeviceGray' };
    document
      .getPage(1)
      .node.setXObject(PDFName.of('Large'), document.context.register(document.context.stream('', picture)));
  };
  const large = { content: `${WIDTH} 0 0 ${HEIGHT} 0 0 cm /Large Do` };
  const { text, unread } = await read([{ stream: bomb }, { stream: large }, wrapped('After.')], { edit });
  expect(text).toBe('After.');
  expect(unread).toEqual([
    { page: 1, reason: 'It unpacks to more than the limit of 300 MB.' },
    { page: 2, reason: 'It holds a picture over the limit of 100 million pixels.' },
  ]);
});

test('a file that cannot be opened gets a sentence with the cause', async () => {
  const whole = await pdfBytes([wrapped('Text.')]);
  const lock = ({ context }) => {
    const key = PDFHexString.of('ab'.repeat(32));
    context.trailerInfo.Encrypt = context.obj({ Filter: 'Standard', V: 1, R: 2, O: key, U: key, P: -4 });
  };
  const files = [
    [await pdfBytes([wrapped('Text.')], { edit: lock }), 'is locked with a password'],
    [whole.subarray(0, 100), 'is cut short'],
    ['%PDF-1.7\nnothing\n%%EOF', 'is damaged'],
    ['<html>Sign in</html>', 'is not a PDF'],
    ['', 'is empty'],
  ];
  for (const [bytes, cause] of files)
    await expect(readPdf(scratchFile('bad.pdf', bytes), recordingContext())).rejects.toThrow(`bad.pdf ${cause}`);
  const large = scratchFile('large.pdf', whole);
  truncateSync(large, 600e6);
  await expect(readPdf(large, recordingContext())).rejects.toThrow("has 600 MB, over a PDF's limit of 500 MB");
});

test('reading reports its pages, and stops when it is told to', async () => {
  const file = await pdfFile([1, 2, 3].map((page) => wrapped(prose(`page ${page}`))));
  const context = recordingContext();
  await readPdf(file, context);
  expect(context.events.at(-1)).toMatchObject({ kind: 'progress', done: 3, total: 3 });
  const stop = new AbortController();
  await expect(readPdf(file, { signal: stop.signal, report: () => stop.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
});
