// Reads a picture of a page: finds its language and which way is up, and tells text from noise.
import type { Line, Word } from 'tesseract.js';
import { median, sum } from '../pdf/layout/numbers.ts';
import type { Page, Run } from '../pdf/layout/page.ts';
import { LANGUAGES, recognise, type Language } from './engine.ts';
import { keepingOnly, survey, turned, type Grey } from './grey.ts';

/** Tesseract's confidence in a word, of 100. */
const [SURE, LEGIBLE, NOISE] = [80, 60, 35];
const READS_WELL = 0.65;
/** Fewer than a short word has, and as many as a scanner's dust leaves. */
const [FEWEST_EDGES, DUST_EDGES] = [200, 8000];

interface Way {
  readonly language: Language;
  readonly turns: number;
}

const WAYS: readonly Way[] = [0, 1, 3, 2].flatMap((turns) => LANGUAGES.map((language) => ({ language, turns })));

const lettersOf = (words: readonly Word[]): number =>
  sum(words.map(({ text }) => text.match(/[\p{L}\p{N}]/gu)?.length ?? 0));

/** Tesseract also reads lines that run down the page, but does not say where their baselines lie. */
const isLevel = ({ bbox, text }: Line): boolean => text.trim().length < 3 || bbox.x1 - bbox.x0 > bbox.y1 - bbox.y0;

/** The share of the text's length that was read with at least this confidence. */
function shareRead(lines: readonly Line[], confidence: number): number {
  const length = (words: Word[]) => sum(words.map(({ bbox }) => Math.max(bbox.x1 - bbox.x0, bbox.y1 - bbox.y0)));
  const read = lines.filter(isLevel).flatMap(({ words }) => words.filter((word) => word.confidence >= confidence));
  return lettersOf(read) < 2 ? 0 : length(read) / length(lines.flatMap(({ words }) => words));
}

function runsOf(lines: readonly Line[]): Run[] {
  const slopeOf = ({ baseline: { x0, y0, x1, y1 } }: Line): number => (x1 > x0 ? (y1 - y0) / (x1 - x0) : 0);
  const byWord = (measure: (line: Line) => number) => lines.flatMap((line) => line.words.map(() => measure(line)));
  const [angle, usual] = [Math.atan(median(byWord(slopeOf))), median(byWord((line) => line.rowAttributes.rowHeight))];
  const runs = lines.flatMap((line) => {
    const { rowHeight } = line.rowAttributes;
    // Heights are rough, and small differences would be taken for headings.
    const size = Math.abs(Math.log(rowHeight / usual)) < 0.25 || rowHeight <= 0 ? usual : rowHeight;
    return line.words.map(({ text, bbox }) => {
      const y = line.baseline.y0 + slopeOf(line) * (bbox.x0 - line.baseline.x0);
      // A box holds the ink alone, which would make spaces look like the gaps of a table.
      return { text: `${text} `, x: bbox.x0 - 0.08 * size, y, angle, width: bbox.x1 - bbox.x0 + 0.16 * size, size };
    });
  });
  return runs.filter(({ text }) => text.trim());
}

/** From the turned picture back to the page as it lies. */
function turnedBack(page: Page, turns: number): Page {
  if (turns === 0) return page;
  const runs = page.runs.map((run) => ({ ...run, x: page.height - run.y, y: run.x, angle: run.angle + Math.PI / 2 }));
  return turnedBack({ width: page.height, height: page.width, runs }, turns - 1);
}

/** For the pages of one file, which mostly lie the same way and are in one language. */
export class Recogniser {
  #last: Way | undefined;

  async read(grey: Grey, signal: AbortSignal): Promise<Page> {
    const { width, height } = grey;
    const { edges, sample } = survey(grey);
    if (edges < FEWEST_EDGES) return { width, height, runs: [] };
    const readAs = async (way: Way) => {
      const upright = turned(grey, way.turns);
      return { way, upright, lines: await recognise(upright, way.language, signal) };
    };
    let reading = this.#last && (await readAs(this.#last));
    if (!reading || shareRead(reading.lines, SURE) < READS_WELL) {
      const way = await this.#chooseWay(sample, signal);
      if (way !== reading?.way) reading = await readAs(way);
    }
    const { way, upright } = reading;
    let { lines } = reading;
    if (way.language === 'eng' && (await this.#holdsChinese(upright, lines, signal)))
      lines = await recognise(upright, 'chi_sim', signal);
    const legible = lines.filter((line) => isLevel(line) && line.confidence >= NOISE);
    if (shareRead(legible, LEGIBLE) < 0.5 || shareRead(lines, LEGIBLE) < 0.25) {
      const unread = 'It is a picture in which no English or Chinese print could be recognised.';
      return { width, height, runs: [], ...(edges > DUST_EDGES && { unread }) };
    }
    const page = turnedBack({ width: upright.width, height: upright.height, runs: runsOf(legible) }, way.turns);
    const isPartial = shareRead(lines, NOISE) < 0.75;
    return { ...page, scanned: true, ...(isPartial && { unread: 'Part of its picture could not be recognised.' }) };
  }

  /** Tries again only the lines that made little sense as English. */
  async #holdsChinese(grey: Grey, lines: readonly Line[], signal: AbortSignal): Promise<boolean> {
    const weak = lines.filter(
      ({ words }) => words.filter(({ confidence }) => confidence < LEGIBLE).length >= Math.min(3, words.length / 2),
    );
    if (weak.length === 0) return false;
    const sample = keepingOnly(
      grey,
      weak
        .sort((a, b) => b.text.length - a.text.length)
        .slice(0, 6)
        .map(({ bbox }) => bbox),
    );
    const again = await recognise(sample, 'chi_sim', signal);
    return again.some(({ confidence, text }) => confidence >= LEGIBLE && /(\p{sc=Han}\s*){4}/u.test(text));
  }

  /** Tries a small sample in each way, until one reads well. */
  async #chooseWay(sample: Grey, signal: AbortSignal): Promise<Way> {
    let best: { way: Way; share: number } = { way: this.#last ?? { language: 'eng', turns: 0 }, share: 0.3 };
    for (const way of WAYS) {
      const share = shareRead(await recognise(turned(sample, way.turns), way.language, signal), SURE);
      if (share > best.share) best = { way: (this.#last = way), share };
      if (share >= READS_WELL) break;
    }
    return best.way;
  }
}
