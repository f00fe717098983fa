// What a PDF's text layer and OCR both give, and all that the layout knows. The origin is at the top left.
import { z } from 'zod';

/** Text on one baseline, which starts at x, y and is turned clockwise by `angle` radians. */
export const Run = z.object({
  text: z.string(),
  x: z.number(),
  y: z.number(),
  angle: z.number(),
  width: z.number(),
  size: z.number(),
  font: z.string().optional(),
  monospace: z.boolean().optional(),
});
export type Run = z.infer<typeof Run>;

export const Page = z.object({
  width: z.number(),
  height: z.number(),
  /** In the order in which they were drawn. */
  runs: z.array(Run),
  scanned: z.boolean().optional(),
  /** Why some or all of it gave no text. */
  unread: z.string().optional(),
});
export type Page = z.infer<typeof Page>;

/** About, in ems: a run does not say where its characters lie. */
function advanceOf(character: string): number {
  if (character >= '\u2e80') return 1;
  if (/[ fijlrtI.,:;'’!|()-]/.test(character)) return 0.29;
  return /[A-Zmw]/.test(character) ? 0.72 : 0.52;
}

export const advance = (text: string): number => Array.from(text, advanceOf).reduce((a, b) => a + b, 0);

export function sliceRun(run: Run, start: number, end: number): Run {
  const measure = run.monospace ? (text: string) => text.length : advance;
  const widthOf = (text: string): number => (run.width * measure(text)) / measure(run.text);
  const [skipped, text] = [widthOf(run.text.slice(0, start)), run.text.slice(start, end)];
  const [x, y] = [run.x + skipped * Math.cos(run.angle), run.y + skipped * Math.sin(run.angle)];
  return { ...run, text, x, y, width: widthOf(text) };
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** The upright box around a run, with room for ascenders and descenders. */
export function boxOf({ x, y, angle, width, size }: Run): Box {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const corners = [0, width].flatMap((along) => [-0.9 * size, 0.25 * size].map((down) => ({ along, down })));
  const xs = corners.map(({ along, down }) => x + along * cos - down * sin);
  const ys = corners.map(({ along, down }) => y + along * sin + down * cos);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { x: left, y: top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}
