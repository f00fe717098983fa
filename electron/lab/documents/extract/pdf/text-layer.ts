// The text that a page states: what it draws, and what was typed into it.
import { AnnotationType, Util, type PDFDocumentProxy, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { z } from 'zod';
import { least, median, shareOf } from './layout/numbers.ts';
import { sliceRun, type Page, type Run } from './layout/page.ts';

const Matrix = z.tuple([z.number(), z.number(), z.number(), z.number(), z.number(), z.number()]);
type Matrix = z.infer<typeof Matrix>;

const Annotation = z.object({
  subtype: z.enum(['Widget', 'FreeText']),
  rect: z.tuple([z.number(), z.number(), z.number(), z.number()]),
  annotationFlags: z.number().default(0),
  fieldType: z.string().nullish(),
  fieldValue: z.union([z.string(), z.array(z.string())]).nullish(),
  options: z.array(z.object({ exportValue: z.string(), displayValue: z.string() })).catch([]),
  buttonValue: z.string().nullish(),
  checkBox: z.boolean().optional(),
  radioButton: z.boolean().optional(),
  password: z.boolean().optional(),
  rotation: z.number().default(0),
  contentsObj: z.object({ str: z.string() }).optional(),
});
type Annotation = z.infer<typeof Annotation>;

/** The flags Hidden and NoView. */
const UNSEEN = 2 | 32;
const FIELD_SIZE = 10;
/** These have one width in every font. */
const IDEOGRAPHIC = /[\u2e80-\ud7ff\uff00-\uffef]/;

const transformed = (view: number[], matrix: unknown): Matrix | undefined =>
  Matrix.safeParse(Util.transform(view, matrix)).data;

function valueOf(field: Annotation): string {
  const values = [field.fieldValue ?? []].flat();
  if (field.annotationFlags & UNSEEN || field.password) return '';
  if (field.subtype === 'FreeText') return field.contentsObj?.str ?? '';
  if (field.radioButton) return values[0] && values[0] === field.buttonValue ? '[x]' : '[ ]';
  if (field.checkBox) return values[0] && values[0] !== 'Off' ? '[x]' : '[ ]';
  const shown = (value: string) => field.options.find(({ exportValue }) => exportValue === value)?.displayValue;
  return field.fieldType === 'Btn' ? '' : values.map((value) => shown(value) ?? value).join(', ');
}

/** Asking each page for its annotations would also parse every link, which takes as long as the text. */
export async function pagesWithFields(document: PDFDocumentProxy): Promise<Set<number>> {
  const fields = await document.getAnnotationsByType(
    new Set([AnnotationType.WIDGET, AnnotationType.FREETEXT]),
    new Set(),
  );
  return new Set(
    z
      .array(z.object({ pageIndex: z.number() }))
      .parse(fields)
      .map(({ pageIndex }) => pageIndex + 1),
  );
}

async function filledRuns(page: PDFPageProxy, view: number[]): Promise<Run[]> {
  return ((await page.getAnnotations()) as unknown[]).flatMap((annotation) => {
    const field = Annotation.safeParse(annotation).data;
    const text = field ? valueOf(field).trim().replace(/\s+/g, ' ') : '';
    if (!field || !text) return [];
    const [left, bottom, right, top] = field.rect;
    const turn = (field.rotation * Math.PI) / 180;
    const [across, up] = field.rotation % 180 ? [top - bottom, right - left] : [right - left, top - bottom];
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const placed = transformed(view, [cos, sin, -sin, cos, (left + right) / 2, (bottom + top) / 2]);
    // One line sits in the middle of its field, and several start at the top.
    const baseline = (up > 3 * FIELD_SIZE ? up / 2 - FIELD_SIZE : 0) - 0.3 * FIELD_SIZE;
    const start = placed && transformed(placed, [1, 0, 0, 1, 2 - across / 2, baseline]);
    if (!start) return [];
    const width = Math.max(0, Math.min(across - 4, 0.55 * FIELD_SIZE * text.length));
    const angle = Math.atan2(start[1], start[0]);
    return [{ text: ` ${text} `, x: start[4], y: start[5], angle, width, size: FIELD_SIZE }];
  });
}

/** Few fonts declare it, so their letters are measured. */
function fixedWidthFonts(
  items: readonly { str: string; fontName: string; width: number; height: number }[],
): Set<string> {
  const advances = new Map<string, Map<string, number>>();
  for (const { str, fontName, width, height } of items)
    if (/^[!-~]+$/.test(str) ? /[a-z]{2}/.test(str) : /^[ -~]{12,}$/.test(str))
      advances.set(
        fontName,
        (advances.get(fontName) ?? new Map<string, number>()).set(str, width / str.length / height),
      );
  const isFixed = (values: number[], usual = median(values)): boolean =>
    values.length >= 3 && usual > 0.48 && shareOf(values, (value) => Math.abs(value - usual) < 0.0005) > 0.7;
  return new Set([...advances].filter(([, ofTexts]) => isFixed([...ofTexts.values()])).map(([font]) => font));
}

async function drawnRuns(page: PDFPageProxy, view: number[], unit: number): Promise<Run[]> {
  const { items, styles } = await page.getTextContent();
  const texts = items.filter((item) => 'str' in item).filter(({ str }) => str.trim());
  const [runs, fixed] = [[] as Run[], fixedWidthFonts(texts)];
  for (const item of texts) {
    const matrix = transformed(view, item.transform);
    if (!matrix) continue;
    const [[a, b, c, d, x, y], style] = [matrix, styles[item.fontName]];
    const [angle, size] = [Math.atan2(b, a), Math.hypot(c, d) || 1];
    const run = { text: item.str, x, y, angle, width: Math.abs(item.width) * unit, size, font: item.fontName };
    const isFixed = style?.fontFamily === 'monospace' || fixed.has(item.fontName);
    if (style?.vertical)
      runs.push({ ...run, x: x - 0.35 * size, angle: angle + Math.PI / 2, width: item.height * unit });
    else runs.push({ ...run, monospace: isFixed && !IDEOGRAPHIC.test(item.str) });
  }
  return runs;
}

/** Bold and shadows are sometimes made by drawing the same text again. */
function withoutOverprints(runs: readonly Run[]): Run[] {
  const seen = new Map<string, Run[]>();
  return runs.filter((run) => {
    const same = seen.get(run.text) ?? [];
    const isNear = ({ x, y }: Run) => Math.hypot(x - run.x, y - run.y) < Math.min(0.15 * run.size, 0.4 * run.width);
    if (same.slice(-200).some(isNear)) return false;
    same.push(run);
    seen.set(run.text, same);
    return true;
  });
}

/** Parts a run at the lines that a form leaves to write on, so that each value follows its own label. */
const withoutBlanks = (run: Run): Run[] =>
  [...run.text.matchAll(/(?:[^_]|(?<!_)_(?!_))+/g)]
    .map(({ index, 0: text }) => sliceRun(run, index, index + text.length))
    .filter(({ text }) => text.trim());

/** The layout trusts the order of drawing, so each value is put after the text that ends nearest to it. */
function amongLabels(values: readonly Run[], drawn: readonly Run[]): Run[] {
  const labelOf = ({ x, y }: Run): Run | undefined => {
    const distance = (run: Run): number => Math.abs(run.x + run.width - x) + 20 * Math.abs(run.y - y);
    const nearest = least(drawn, distance);
    return drawn.find((run) => distance(run) === nearest);
  };
  const labels = values.map(labelOf);
  return [undefined, ...drawn].flatMap((run) => [run ?? [], values.filter((_, at) => labels[at] === run)].flat());
}

export async function textLayerOf(page: PDFPageProxy, mayBeFilled: boolean): Promise<Page> {
  const { width, height, transform } = page.getViewport({ scale: 1 });
  const drawn = withoutOverprints(await drawnRuns(page, transform, page.userUnit));
  const filled = mayBeFilled ? await filledRuns(page, transform) : [];
  return { width, height, runs: filled.length > 0 ? amongLabels(filled, drawn.flatMap(withoutBlanks)) : drawn };
}
