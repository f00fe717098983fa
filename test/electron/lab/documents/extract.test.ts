import { truncateSync } from 'node:fs';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { extractText } from '../../../../electron/lab/documents/extract/extract.ts';
import { recordingContext, scratchFile } from '../../../support/scratch.ts';
import { workbook, zipOf } from '../datasets/workbooks.ts';
import { paragraph, read, wordFile } from './word-files.ts';

const textOf = async (...file) => (await read(...file)).text;

describe('text', () => {
  test.each([
    ['utf-16le', 'Größe: 5 €\n'],
    [
      'windows-1252',
      'Le présent contrat prend effet à la date de sa signature, pour une durée de trois ans et 5 € par mois.\n',
    ],
    ['gb18030', '本合同自双方签字之日起生效，有效期为三年。\n'],
    ['shift_jis', 'この契約は、署名の日から三年間有効とします。\n'],
    ['windows-1251', 'Договор вступает в силу с момента его подписания.\n'],
  ])('%s with CRLF gives the same as UTF-8 with LF', async (encoding, line) => {
    const bytes = iconv.encode(line.repeat(3).replaceAll('\n', '\r\n'), encoding, { addBOM: true });
    expect(await textOf('notes.txt', bytes)).toBe(line.repeat(3));
  });

  test('an encoding that was guessed is named, and another can be given', async () => {
    const [file, context] = [scratchFile('a.txt', iconv.encode('Łódź', 'iso-8859-2')), recordingContext()];
    expect((await extractText(file, 'iso-8859-2', context)).text).toBe('Łódź');
    expect(context.events).toEqual([]);
    await extractText(file, undefined, context);
    expect(context.events).toEqual([
      { kind: 'notice', message: expect.stringMatching(/^a\.txt was read as .*--encoding/) },
    ]);
  });

  test('a few bad bytes are named, and the rest is read', async () => {
    const { text, unread } = await read(
      'a.txt',
      Buffer.concat([Buffer.from('é é é é\nb'), Buffer.of(0xff), Buffer.from('c')]),
    );
    expect(text).toBe('é é é é\nb\uFFFDc');
    expect(unread[0].reason).toMatch(/line 2.*--encoding/);
  });

  test('accents come in one form, and colour codes not at all', async () => {
    for (const name of ['a.log', 'a.html']) expect(await textOf(name, '\x1b[32mcafe\u0301\x1b[0m')).toBe('caf\u00E9');
  });

  test('source code stays as it is, whatever it speaks of', async () => {
    const code = '<html>\n\t<?php echo "%PDF-1.4"; ?>\n# not a heading\n';
    expect(await read('page.php', code)).toMatchObject({ text: code, headings: [] });
  });

  test("Markdown's headings are found, but not in code or front matter", async () => {
    const markdown = '---\ntitle: x\n---\n# One\n\n```\n# comment\n```\n[a]: b\n\nTwo\n---\n';
    const { text, headings } = await read('a.md', markdown);
    expect(text).toBe(markdown);
    expect(headings).toEqual([
      { start: markdown.indexOf('# One'), level: 1, title: 'One' },
      { start: markdown.indexOf('Two'), level: 2, title: 'Two' },
    ]);
  });
});

describe('web pages', () => {
  test('only what a reader sees is kept', async () => {
    const page = `<title>Terms</title><style>p{}</style><script>let a = "<p>no</p>"</script><h2>Fees &amp;\n costs</h2>
      <p>Pay <b>with</b>in <del>30</del> 10<sup>2</sup> days<br>or not<p hidden>a<div style="color:red; display: none"><p>b</p></div>
      <pre>x\n  y</pre><!-- c -->`;
    const { text, headings } = await read('a.html', page);
    expect(text).toBe('Terms\n\nFees & costs\n\nPay within 10^2 days\nor not\n\nx\n  y');
    expect(headings.map(({ level, title }) => [level, title])).toEqual([
      [1, 'Terms'],
      [2, 'Fees & costs'],
    ]);
  });

  test('lists are numbered as a browser does it', async () => {
    const page = '<ol start=4><li><p>a</p><ol type=i><li>b<li>c</ol><li value=9>d</ol><ul><li>e</ul>';
    expect(await textOf('a.htm', page)).toBe('4. a\n  i. b\n  ii. c\n9. d\n• e');
  });

  test('rows carry their headers, through merged cells', async () => {
    const page = `<table><tr><th rowspan=2>Site<th colspan=2>Fee<tr><th>2023<th>2024
      <tr><td rowspan=2>Leeds<td>1<td>2<tr><td><td>4</table>`;
    expect((await textOf('a.html', page)).split('\n').slice(2)).toEqual([
      'Site: Leeds | Fee 2023: 1 | Fee 2024: 2',
      'Site: Leeds | Fee 2024: 4',
    ]);
  });

  test('the declared encoding is used, also under the name .doc', async () => {
    expect(await textOf('a.doc', iconv.encode('<html><meta charset="iso-8859-2"><p>Łódź', 'iso-8859-2'))).toBe('Łódź');
  });

  test('no word is lost or repeated, however the tags are jumbled', async () => {
    const tags = fc.constantFrom(
      ...'p div b ul ol li table tr td th h1 pre br'.split(' ').flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(tags, { minLength: 1, maxLength: 30 }), async (chosen) => {
        const words = chosen.map((_, index) => `w${index}w`);
        const text = await textOf('a.html', chosen.map((tag, index) => `${tag} ${words[index]} `).join(''));
        expect(new Set(text.match(/w\d+w/g))).toEqual(new Set(words));
      }),
    );
  });
});

describe('tables', () => {
  test('each row of a CSV file names its columns, and nothing around the table is lost', async () => {
    const csv =
      'Stock report\n\nItem;Price;Note\nBolt;1,50;"two\nlines"\nNut;;;extra\n"Pin;3;open\nCap;4;\n\nCity;Staff;\nLeeds;7;\n';
    expect((await textOf('a.csv', csv)).split('\n')).toEqual([
      'Stock report',
      'Item | Price | Note',
      'Item: Bolt | Price: 1,50 | Note: two lines',
      'Item: Nut | extra',
      '"Pin;3;open',
      'Item: Cap | Price: 4',
      'City | Staff',
      'City: Leeds | Staff: 7',
    ]);
  });

  test('a first row of amounts is no header', async () => {
    expect(await textOf('a.tsv', 'Bolt\t1.50\nNut\t2.25\n')).toBe('Bolt | 1.50\nNut | 2.25');
  });

  test('every visible sheet is read under its name, as Excel shows it', async () => {
    const sheets = [
      {
        name: 'Fees',
        rows: [
          ['Due', 'Share'],
          [
            { value: 45292, format: 14 },
            { value: 0.25, format: 9 },
          ],
        ],
      },
      { name: 'Old', state: 'hidden', rows: [['secret']] },
      { name: 'Notes', rows: [['Call back']] },
    ];
    const { text, headings, unread } = await read('renamed.csv', await workbook(sheets));
    expect(text).toBe('Fees\n\nDue | Share\nDue: 2024-01-01 | Share: 25%\n\nNotes\n\nCall back');
    expect(headings.map(({ title }) => title)).toEqual(['Fees', 'Notes']);
    expect(unread).toEqual([{ reason: expect.stringContaining('"Old" is hidden') }]);
  });
});

describe('e-books', () => {
  const book = (more) =>
    zipOf({
      'META-INF/container.xml': '<container><rootfile full-path="b/book.opf"/></container>',
      'b/book.opf': `<package><item id="a" href="a.xhtml"/><item id="z" href="../z%20z.xhtml"/><item id="m" href="m.xhtml"/>
        <itemref idref="z"/><itemref idref="m"/><itemref idref="a"/></package>`,
      'b/a.xhtml': '<html><head><title/></head><body><p>Ends.</p></body></html>',
      'z z.xhtml': '<html><head><title>Book</title><script/></head><body><h1>Début</h1></body></html>',
      ...more,
    });
  const locking = (part) => ({
    'META-INF/encryption.xml': `<encryption><CipherReference URI="${part}"/></encryption>`,
  });

  test('chapters come in the order of the spine, and a missing one is named', async () => {
    const { text, unread } = await read('a.epub', await book(locking('b/font.otf')));
    expect(text).toBe('Début\n\nEnds.');
    expect(unread).toEqual([{ reason: expect.stringContaining('"m.xhtml" is missing') }]);
  });

  test('DRM is named', async () => {
    await expect(read('a.epub', await book(locking('b/a.xhtml')))).rejects.toThrow(/a\.epub is locked with DRM/);
  });
});

describe('what cannot be read', () => {
  function compoundFile(stream) {
    const bytes = Buffer.alloc(2048);
    bytes.write('d0cf11e0a1b11ae1', 'hex');
    bytes.writeUInt32LE(1, 48);
    bytes.write(stream, 1024 + 128, 'utf16le');
    return bytes;
  }

  /** The same archive, with each part said to unpack to 2 GB. */
  function swollen(zip) {
    for (let at = zip.indexOf('PK\x01\x02'); at >= 0; at = zip.indexOf('PK\x01\x02', at + 1))
      if (zip.toString('latin1', at + 46, at + 54) === 'word/doc') zip.writeUInt32LE(2e9, at + 24);
    return zip;
  }

  test.each([
    ['old.docx', () => compoundFile('WordDocument'), /Word 97-2003 document/],
    ['locked.xlsx', () => compoundFile('EncryptedPackage'), /is protected by a password; /],
    ['slides.pptx', () => zipOf({ 'ppt/presentation.xml': '' }), /PowerPoint.*export it as PDF/],
    ['files.docx', () => zipOf({ 'a.txt': 'a' }), /zip archive/],
    ['cut.docx', async () => (await wordFile(paragraph('a'))).subarray(0, 300), /damaged or incomplete/],
    ['large.docx', async () => swollen(await wordFile(paragraph('a'))), /unpacks to over 100 MB/],
    ['deep.docx', () => wordFile('<w:sdt>'.repeat(999) + '</w:sdt>'.repeat(999)), /damaged/],
    ['deep.html', () => '<div>'.repeat(100_000), /over 5000 deep/],
    [
      'merged.html',
      () => `<table><tr><td rowspan=999>${'a'.repeat(200_000)}${'<td>b<tr>'.repeat(999)}`,
      /over 100 MB of text/,
    ],
    ['letter.doc', () => '{\\rtf1 a}', /rich text/],
    ['program', () => Buffer.from(Array.from({ length: 5000 }, (_, index) => (index * index) % 251)), /is not text/],
    ['plan.gdoc', () => '{"doc_id": "1"}', /Google Drive/],
    ['empty.txt', () => '', /is empty/],
    ['app.html', () => '<title>App</title><script>run()</script>', /holds no text/],
  ])('%s gets a sentence with its name and the cause', async (name, make, cause) => {
    const { message } = await read(name, await make()).catch((error) => error);
    expect(message).toMatch(cause);
    expect(message).toContain(name);
  });

  test('text over the limit is refused', async () => {
    const file = scratchFile('huge.txt', 'a');
    truncateSync(file, 101e6);
    await expect(extractText(file, undefined, recordingContext())).rejects.toThrow(/over the limit of 100 MB/);
  });
});
