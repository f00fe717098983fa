// Makes PDFs and scans. A page is a list of texts, or `{ texts, ...options }`; places are in points from the top left.
import path from 'node:path';
import { createCanvas, GlobalFonts } from '@napi-rs/canvas';
import { degrees, PDFDocument, PDFHexString, PDFName, PDFString, StandardFonts } from 'pdf-lib';
import { ROOT } from './command.js';
import { scratchFile } from './scratch.ts';

export const [WIDTH, HEIGHT] = [612, 792];
const FONTS = { plain: StandardFonts.Helvetica, bold: StandardFonts.HelveticaBold, code: StandardFonts.Courier };

GlobalFonts.registerFromPath(
  path.join(ROOT, 'node_modules/pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf'),
  'Scan',
);
const ruler = createCanvas(1, 1).getContext('2d');

/** A paragraph as lines of at most this width. Liberation Sans has Helvetica's widths. */
export function wrapped(text, { x = 72, y = 120, width = 468, size = 11, leading = 1.25, ...rest } = {}) {
  ruler.font = `${size}px Scan`;
  const lines = [];
  for (const word of text.split(' ')) {
    if (lines.length > 0 && ruler.measureText(`${lines.at(-1)} ${word}`).width <= width)
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines.map((line, index) => ({ text: line, x, y: y + index * leading * size, size, ...rest }));
}

/** The texts as a picture. `turn` is in degrees, clockwise. */
export function scanOf(texts, { width = WIDTH, height = HEIGHT, dpi = 200, turn = 0, format = 'png' } = {}) {
  const [across, down] = Math.round(turn / 90) % 2 ? [height, width] : [width, height];
  const canvas = createCanvas(Math.round((across * dpi) / 72), Math.round((down * dpi) / 72));
  const context = canvas.getContext('2d');
  context.fillStyle = '#f6f4ee';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((turn * Math.PI) / 180);
  context.scale(dpi / 72, dpi / 72);
  context.fillStyle = '#222';
  for (const { text, x, y, size = 11 } of texts) {
    context.font = `${size}px Scan`;
    context.fillText(text, x - width / 2, y - height / 2);
  }
  return canvas.toBuffer(`image/${format}`);
}

/** A font that the file only names, as Chinese PDFs often do: its text cannot be read without the CMaps. */
function addCompositeFont(document, page, name, ordering, encoding) {
  const { context } = document;
  const system = { Registry: PDFString.of('Adobe'), Ordering: PDFString.of(ordering), Supplement: 2 };
  const descriptor = context.register(context.obj({ Type: 'FontDescriptor', FontName: name, Flags: 6 }));
  const glyphs = {
    Type: 'Font',
    Subtype: 'CIDFontType0',
    BaseFont: name,
    CIDSystemInfo: system,
    FontDescriptor: descriptor,
  };
  const font = { Type: 'Font', Subtype: 'Type0', BaseFont: name, Encoding: encoding, DescendantFonts: [glyphs] };
  page.node.setFontDictionary(PDFName.of(name), context.register(context.obj(font)));
}

function addContent(document, page, content, dictionary = {}) {
  page.node.addContentStream(document.context.register(document.context.stream(content, dictionary)));
}

async function addPage(document, fonts, { texts = [], width = WIDTH, height = HEIGHT, rotate = 0, picture, stream }) {
  const page = document.addPage([width, height]);
  page.setRotation(degrees(rotate));
  if (picture)
    page.drawImage(
      await (picture[0] === 0xff ? document.embedJpg(new Uint8Array(picture)) : document.embedPng(picture)),
      { width, height },
    );
  for (const { text, x, y, size = 11, font = 'plain', turn = 0, hidden = false } of texts) {
    if (font in fonts) {
      page.drawText(text, {
        x,
        y: height - y,
        size,
        font: fonts[font],
        rotate: degrees(-turn),
        ...(hidden && { opacity: 0 }),
      });
      continue;
    }
    addCompositeFont(document, page, font, 'GB1', font === 'vertical' ? 'UniGB-UCS2-V' : 'UniGB-UCS2-H');
    const codes = Buffer.from(text, 'utf16le').swap16().toString('hex');
    addContent(document, page, `BT /${font} ${size} Tf ${x} ${height - y} Td <${codes}> Tj ET`);
  }
  if (stream) addContent(document, page, stream.content, stream.dictionary);
}

function addOutline(document, outline) {
  const { context } = document;
  const [root, refs] = [context.nextRef(), outline.map(() => context.nextRef())];
  for (const [index, { title, page }] of outline.entries()) {
    const entry = { Title: PDFHexString.fromText(title), Parent: root, Dest: [document.getPage(page - 1).ref, 'Fit'] };
    context.assign(refs[index], context.obj({ ...entry, ...(refs[index + 1] && { Next: refs[index + 1] }) }));
  }
  context.assign(root, context.obj({ First: refs[0], Last: refs.at(-1) }));
  document.catalog.set(PDFName.of('Outlines'), root);
}

/** A text's `font` is plain, bold, code, chinese or vertical. `edit` is given pdf-lib's document. */
export async function pdfBytes(pages, { outline = [], edit = () => undefined } = {}) {
  const document = await PDFDocument.create();
  const fonts = Object.fromEntries(
    Object.entries(FONTS).map(([name, font]) => [name, document.embedStandardFont(font)]),
  );
  for (const page of pages) await addPage(document, fonts, Array.isArray(page) ? { texts: page } : page);
  if (outline.length > 0) addOutline(document, outline);
  await edit(document);
  return Buffer.from(await document.save({ useObjectStreams: false }));
}

export const pdfFile = async (pages, { name = 'document.pdf', ...options } = {}) =>
  scratchFile(name, await pdfBytes(pages, options));

/** A page that holds only a picture of its texts. Small pages are quick to recognise. */
export function scannedPage(texts, { width = 360, height = 200, turn = 0, ...options } = {}) {
  const size = Math.round(turn / 90) % 2 ? { width: height, height: width } : { width, height };
  return { ...size, picture: scanOf(texts, { width, height, turn, ...options }) };
}
