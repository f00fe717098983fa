// Turns a page's runs upright, so that the rest of the layout can think of left, right and down.
import { normalised } from './characters.ts';
import { groupWhile, least, median, most, sum, usualSize } from './numbers.ts';
import type { Page, Run } from './page.ts';

export interface Word {
  readonly text: string;
  readonly left: number;
  readonly right: number;
  /** Of the baseline. */
  readonly y: number;
  readonly size: number;
  /** Its place in the order of drawing. */
  readonly order: number;
  readonly run: Run;
  /** If it is the whole of a table's cell: the last baseline of its row. */
  readonly cellBottom?: number;
}

/** The words that run in one direction, and where the page's edges lie for them. */
export interface Layer {
  readonly words: readonly Word[];
  readonly top: number;
  readonly bottom: number;
}

const SAME_ANGLE = 0.06;
/** From a little under level, so that a slight skew does not wrap around. */
const directionOf = ({ angle }: Run): number => (angle + 2 * Math.PI + 0.4) % (2 * Math.PI);

const lengthOf = (words: readonly Word[]): number => sum(words.map(({ text }) => text.length));

function isRightToLeft(runs: readonly Run[]): boolean {
  const text = runs.map((run) => run.text).join('');
  return (text.match(/[\p{sc=Arabic}\p{sc=Hebrew}]/gu)?.length ?? 0) > (text.match(/\p{sc=Latin}/gu)?.length ?? 0);
}

/** A large initial stands on a lower line than the word that it begins. */
function withInitialsRaised(words: readonly Word[]): Word[] {
  const size = usualSize(words);
  return words.map((word, index) => {
    const next = words[index + 1];
    if (!next || word.size < 2 * size || !/^\p{Lu}$/u.test(word.text)) return word;
    const isBeside =
      Math.abs(next.left - word.right) < size && word.y - next.y > size / 2 && word.y - next.y < word.size;
    return isBeside ? { ...word, y: next.y, size: next.size, right: next.left } : word;
  });
}

function layerOf(drawn: readonly { run: Run; order: number }[], { width, height }: Page): Layer {
  const runs = drawn.map(({ run }) => run);
  const angle = median(runs.map(({ angle }) => angle));
  const [cos, sin, isMirrored] = [Math.cos(angle), Math.sin(angle), isRightToLeft(runs)];
  const words = drawn.map(({ run, order }) => {
    const along = run.x * cos + run.y * sin;
    const left = isMirrored ? -along - run.width : along;
    return { text: run.text, left, right: left + run.width, y: run.y * cos - run.x * sin, size: run.size, order, run };
  });
  const corners = [0, width].flatMap((x) => [0, height].map((y) => y * cos - x * sin));
  return {
    words: withInitialsRaised(words.toSorted((a, b) => a.order - b.order)),
    top: least(corners, Number),
    bottom: most(corners, Number),
  };
}

/** The main text first; then watermarks, stamps in the margin and the labels of axes. */
export function layersOf(page: Page): Layer[] {
  const drawn = page.runs
    .map((run, order) => ({ run: { ...run, text: normalised(run.text) }, order }))
    .filter(({ run }) => run.text.trim())
    .sort((a, b) => directionOf(a.run) - directionOf(b.run));
  return groupWhile(drawn, ({ run }, _, [first]) => directionOf(run) - directionOf(first.run) < SAME_ANGLE)
    .map((group) => layerOf(group, page))
    .sort((a, b) => lengthOf(b.words) - lengthOf(a.words));
}
