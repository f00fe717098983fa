// Finds a passage of the extracted text on its page again. Only letters and digits are compared, since the layout adds
// and drops spaces, hyphens and bars, and leaves out headers.
import type { Range } from '../../../document.ts';
import { regionsOf } from './columns.ts';
import { linesOf } from './lines.ts';
import { groupWhile, least, most } from './numbers.ts';
import { boxOf, sliceRun, type Box, type Page } from './page.ts';
import { layersOf } from './words.ts';

const LETTER = /[\p{L}\p{N}]/gu;
/** Enough of what comes before a phrase to tell it from its repetitions. */
const CONTEXT = 200;

interface Letter extends Range {
  readonly letter: string;
}

const lettersOf = (text: string): Letter[] =>
  [...text.matchAll(LETTER)].map(({ 0: letter, index }) => ({
    letter: letter.normalize('NFKD').replace(/\p{M}/gu, ''),
    start: index,
    end: index + letter.length,
  }));

/** Where on the page the most letters agree, from `at` on; among equals, where the most before them do. */
function bestMatch(wanted: readonly Letter[], at: number, onPage: readonly Letter[]) {
  let best = { index: 0, length: 0, before: 0 };
  for (let index = 0; index < onPage.length; index++) {
    const agrees = (by: number) => wanted[at + by] && wanted[at + by]?.letter === onPage[index + by]?.letter;
    let [length, before] = [0, 0];
    while (agrees(length)) length++;
    while (length > 0 && before < CONTEXT && agrees(-1 - before)) before++;
    if (length + before > best.length + best.before) best = { index, length, before };
  }
  return best;
}

/** The least gap between two boxes. */
const distance = (a: Box, b: Box): number =>
  Math.max(a.x - b.x - b.width, b.x - a.x - a.width, a.y - b.y - b.height, b.y - a.y - a.height);

function joined(boxes: readonly Box[], { width, height }: Page): Box {
  const share = (value: number, of: number) => Math.min(1, Math.max(0, value / of));
  const [x, y] = [
    share(
      least(boxes, (box) => box.x),
      width,
    ),
    share(
      least(boxes, (box) => box.y),
      height,
    ),
  ];
  const right = share(
    most(boxes, (box) => box.x + box.width),
    width,
  );
  const bottom = share(
    most(boxes, (box) => box.y + box.height),
    height,
  );
  return { x, y, width: right - x, height: bottom - y };
}

/** `text` is what was extracted from this page, and `passage` a part of it. */
export function highlight(page: Page, text: string, passage: Range): Box[] {
  const lines = layersOf(page).flatMap(({ words }) => regionsOf(words).flatMap(linesOf));
  const onPage = lines.flatMap((line) =>
    line.words.flatMap(({ run }) => lettersOf(run.text).map((letter) => ({ ...letter, run, line }))),
  );
  const wanted = lettersOf(text);
  const [first, last] = [
    wanted.findIndex(({ start }) => start >= passage.start),
    wanted.findLastIndex(({ end }) => end <= passage.end),
  ];
  let found: typeof onPage = [];
  for (let at = first; at >= 0 && at <= last;) {
    const { index, length } = bestMatch(wanted, at, onPage);
    found = found.concat(onPage.slice(index, index + Math.min(length, last + 1 - at)));
    at += Math.max(1, length);
  }
  const boxes = groupWhile(found, (a, b) => a.run === b.run && a.start >= b.end).map((letters) => {
    const [{ run, line, start }, end] = [letters[0], most(letters, (letter) => letter.end)];
    const punctuation = /^\p{P}*/u.exec(run.text.slice(end))?.[0].length ?? 0;
    return { ...boxOf(sliceRun(run, start, end + punctuation)), line };
  });
  return groupWhile(boxes, (a, b) => a.line === b.line && distance(a, b) < 2 * a.line.size).map((line) =>
    joined(line, page),
  );
}
