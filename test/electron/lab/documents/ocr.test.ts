import { writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { PDFName } from 'pdf-lib';
import { expect, test, vi } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { readPicture } from '../../../../electron/lab/documents/extract/ocr/read-picture.ts';
import { readPdf } from '../../../../electron/lab/documents/extract/pdf/read-pdf.ts';
import { pdfBytes, pdfFile, scannedPage, scanOf, wrapped } from '../../../support/pdfs.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

const SENTENCE = 'The keeper counted seven boats that came into the harbour before the evening tide.';
const SIZE = { width: 360, height: 200 };
const LINES = wrapped(SENTENCE, { x: 30, y: 80, width: 300 });

function scribble() {
  const canvas = createCanvas(500, 280);
  const context = canvas.getContext('2d');
  for (let step = 0; step < 90; step++) context.lineTo((step * step * 37) % 500, (step * step * 101) % 280);
  context.stroke();
  return canvas.toBuffer('image/png');
}

/** Tells the reader that each letter is a private character, as a broken font does. */
function garble(document, page) {
  const map = '1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <21> <7e> <e021> endbfrange';
  const { context } = document;
  const font = context.obj({
    Type: 'Font',
    Subtype: 'Type1',
    BaseFont: 'Helvetica',
    ToUnicode: context.register(context.stream(map)),
  });
  document.getPage(page - 1).node.setFontDictionary(PDFName.of('Garbled'), context.register(font));
}

test('scans are read however they lie, and garbage as it looks; a blank one is passed over, and noise is named', async () => {
  const garbled = LINES.map(({ text, x, y }) => `BT /Garbled 11 Tf ${x} ${SIZE.height - y} Td (${text}) Tj ET`).join(
    '\n',
  );
  const pages = [
    { ...scannedPage(LINES, { turn: 1.5, format: 'jpeg' }), texts: [{ text: 'Received in March', x: 30, y: 130 }] },
    { ...SIZE, stream: { content: garbled } },
    scannedPage([]),
    { ...SIZE, picture: scribble() },
    scannedPage(LINES, { turn: 90 }),
    { ...scannedPage(LINES), texts: LINES.map((line) => ({ ...line, hidden: true })) },
  ];
  const file = await pdfFile(pages, { edit: (document) => garble(document, 2) });
  const { text, pages: starts, scanned, unread } = await readPdf(file, recordingContext());
  const texts = starts.map((start, index) => text.slice(start, starts[index + 1]).trim());
  expect(texts).toEqual([`${SENTENCE}\n\nReceived in March`, SENTENCE, '', '', SENTENCE, SENTENCE]);
  expect(scanned).toEqual([1, 2, 5]);
  expect(unread).toEqual([{ page: 4, reason: expect.stringContaining('no English or Chinese print') }]);
});

test('a photograph is read the way up that its camera noted', async () => {
  const jpeg = scanOf(LINES, { ...SIZE, turn: 270, format: 'jpeg', dpi: 110 });
  const turnRight = Buffer.from(
    'ffe10022457869660000' + '4d4d002a000000080001' + '011200030000000100060000' + '00000000',
    'hex',
  );
  const file = scratchFile('photo.jpg', Buffer.concat([jpeg.subarray(0, 2), turnRight, jpeg.subarray(2)]));
  const { documents } = createService({ workspace: { root: scratchFolder() } }).api;
  const { text, version, scanned } = await finished(documents.text({ file }));
  expect({ text, scanned }).toEqual({ text: SENTENCE, scanned: [1] });
  const { width, height } = await finished(documents.picture({ file, version, page: 1 }));
  expect(width / height).toBeCloseTo(SIZE.width / SIZE.height, 1);
});

test('a picture that is too large or is none is refused before it is decoded', async () => {
  const huge = scanOf([], { width: 10, height: 10 });
  for (const offset of [16, 20]) huge.writeUInt32BE(40_000, offset);
  const refusal = (bytes) => expect(readPicture(scratchFile('scan.png', bytes), recordingContext())).rejects;
  await refusal(huge).toThrow('has 40000 × 40000 pixels, over the limit of 100 million');
  await refusal('text').toThrow('is damaged, or is not a PNG or JPEG picture');
});

test('OCR stops when it is told to, in the middle of a picture', async () => {
  const stop = new AbortController();
  const { postMessage } = Worker.prototype;
  using _ = vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message, transfers) {
    postMessage.call(this, message, transfers);
    if (message.action === 'recognize') stop.abort();
  });
  const reading = readPdf(await pdfFile([scannedPage(LINES)]), recordingContext(stop.signal));
  await expect(reading).rejects.toMatchObject({ name: 'AbortError' });
});

/** How many dark pixels lie inside the boxes, and how many outside. */
async function inkOf({ image, width, height, boxes }) {
  const context = createCanvas(width, height).getContext('2d');
  context.drawImage(await loadImage(image), 0, 0);
  const ink = () =>
    context.getImageData(0, 0, width, height).data.filter((value, at) => at % 4 === 0 && value < 128).length;
  const all = ink();
  context.fillStyle = 'white';
  for (const box of boxes) context.fillRect(box.x * width, box.y * height, box.width * width, box.height * height);
  return { inside: all - ink(), outside: ink() };
}

test("a citation's boxes cover its words on the page and no others, in print and on a scan that lies upside down", async () => {
  // The same lines twice, so the cited ones hold half of the ink.
  const twice = [...LINES, ...LINES.map((line) => ({ ...line, y: line.y + 54 }))];
  const file = await pdfFile([{ ...SIZE, texts: twice }, scannedPage(twice, { turn: 180 })]);
  const { documents } = createService({ workspace: { root: scratchFolder() } }).api;
  const { text, version, pages } = await finished(documents.text({ file }));
  for (const page of [1, 2]) {
    const start = text.indexOf(SENTENCE, pages[page - 1] + 1);
    const picture = await finished(documents.picture({ file, version, page, start, end: start + SENTENCE.length }));
    const { inside, outside } = await inkOf(picture);
    expect(inside / outside).toBeCloseTo(1, 1);
    expect(picture.boxes.map(({ y }) => y > 0.5)).toEqual([page === 1, page === 1]);
  }
  await expect(finished(documents.picture({ file, version, page: 3 }))).rejects.toThrow(
    'has 2 pages, so there is no page 3',
  );
  writeFileSync(file, await pdfBytes([LINES]));
  await expect(finished(documents.picture({ file, version, page: 1 }))).rejects.toThrow(
    'has changed since it was read',
  );
});
