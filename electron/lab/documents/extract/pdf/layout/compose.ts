// From the runs of every page to one text.
import type { ExtractedText } from '../../../document.ts';
import { blocksOf, isSameSize, settingOf, type Block, type Setting } from './blocks.ts';

import { regionsOf } from './columns.ts';
import { gist, headingsOf, type Bookmark, type PlacedBlock } from './headings.ts';
import { marginsOf } from './margins.ts';

import type { Page } from './page.ts';
import { layersOf, type Word } from './words.ts';

const goesOn = (block: Block | undefined, next: Block | undefined): boolean =>
  Boolean(block?.endsMidway && next?.opensMidway && isSameSize(block, next));

/** Joins a paragraph that goes on in the next column, and puts the footnotes that lay between after the page's text. */
function flowOf(words: readonly Word[], setting: Setting): Block[] {
  const [flow, notes] = [[] as Block[], [] as Block[]];
  for (const region of regionsOf(words)) {
    const [first, ...rest] = blocksOf(region, setting);
    if (!first) continue;
    const at = flow.findLastIndex(({ size }) => size > 0.93 * first.size);
    const open = flow[at];
    if (open && goesOn(open, first)) {
      notes.push(...flow.splice(at + 1));
      flow[at] = { ...open, text: setting.join(open.text, first.text), endsMidway: first.endsMidway };
    } else flow.push(first);
    for (const block of rest) flow.push(block);
  }
  return [...flow, ...notes];
}

/** A header may be the only place that names the document, so what the body does not say is kept once. */
function withHeadersOnce(pages: readonly Block[][], headers: readonly (readonly string[])[], size: number): Block[][] {
  const said = new Set(
    pages.flat().flatMap(({ text }) => (text.length < 200 ? [gist(text), gist(text).replace(/^\d+/, '')] : [])),
  );
  const isNew = (text: string): boolean => {
    const forms = [text, text.replace(/^(?:\p{L}+ )?[\dA-Z.]+\.? /u, '')].map(gist);
    return forms.every((form) => !said.has(form)) && Boolean(forms[0] && said.add(forms[0]));
  };
  return pages.map((blocks, page) => {
    const kept = (headers[page] ?? []).filter(isNew).map((text) => ({ text, size }));
    return blocks.toSpliced(blocks.length - (goesOn(blocks.at(-1), pages[page + 1]?.[0]) ? 1 : 0), 0, ...kept);
  });
}

function written(pages: readonly Block[][], { join }: Setting) {
  const [pieces, starts, placed] = [[] as string[], [] as number[], [] as PlacedBlock[][]];
  let length = 0;
  for (const [page, blocks] of pages.entries()) {
    const here = blocks.map((block, index) => {
      const text = block.text.replaceAll('\u00ad', '');
      const next = blocks[index + 1] ?? pages[page + 1]?.[0];
      const isJoined = next && index === blocks.length - 1 && goesOn(block, next);
      const piece = isJoined
        ? join(block.text, next.text).slice(0, -next.text.length).replaceAll('\u00ad', '')
        : text + (next?.isTight ? '\n' : '\n\n');
      pieces.push(piece);
      length += piece.length;
      return { ...block, text, start: length - piece.length };
    });
    starts.push(here[0]?.start ?? length);
    placed.push(here);
  }
  const text = pieces.join('').trimEnd();
  return { text, starts: starts.map((start) => Math.min(start, text.length)), placed };
}

export function compose(pages: readonly Page[], outline: readonly Bookmark[] = []): ExtractedText {
  const layers = pages.map(layersOf);
  const setting = settingOf(layers.flat().flatMap(({ words }) => words));
  const margins = marginsOf(
    layers.map(([main]) => main),
    setting.size,
  );
  const bodies = layers.map((page, index) =>
    page.flatMap(({ words }) =>
      flowOf(
        words.filter((word) => !margins[index]?.words.has(word)),
        setting,
      ),
    ),
  );
  const { text, starts, placed } = written(
    withHeadersOnce(
      bodies,
      margins.map(({ texts }) => texts),
      setting.size,
    ),
    setting,
  );
  return {
    text,
    pages: starts,
    headings: headingsOf(outline, placed, starts, setting.size),
    unread: pages.flatMap(({ unread }, index) => (unread ? [{ page: index + 1, reason: unread }] : [])),
    scanned: pages.flatMap(({ scanned }, index) => (scanned ? [index + 1] : [])),
  };
}
