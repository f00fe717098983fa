// WebWalker's traversal (arXiv 2501.07572): from what is open, one link, heading or step at a time.
import { posix } from 'node:path';
import { quoted } from '../../wording.ts';
import { isIn, type Browser } from './browse/browser.ts';
import { linksOf, writtenLinks, type Lead } from './browse/links.ts';
import { hasPlace, numbersIn, titled, unquoted } from './browse/naming.ts';
import { headingNamed } from './browse/parts.ts';
import type { Source, View } from './browse/source.ts';
import type { Observation, Tool } from './tool.ts';

const DEAD_ENDS = new Map([
  ['next', 'This is the end.'],
  ['back', 'Nothing was open before this.'],
  ['up', 'Nothing is above this.'],
]);

/** The heading that this text stands under, or else the top of the source, and from there its folder. */
function above({ around: { parts, shelf } }: Browser, { source, start }: View): View | undefined {
  const { headings } = source.content;
  const level = headings.find((heading) => heading.start === start)?.level ?? Infinity;
  const parent = headings.findLast((heading) => heading.start < start && heading.level < level);
  if (parent) return parts.atHeading(source, parent);
  const top = parts.locate(source, {});
  if (top.start < start) return top;
  if (source.kind === 'web' || source.path === '/') return undefined;
  return parts.locate(shelf().folderAt(posix.dirname(source.path)), {});
}

function move(browser: Browser, here: View, way: string): Observation | undefined {
  if (way === 'back') return browser.back();
  const view = way === 'up' ? above(browser, here) : way === 'next' && browser.around.parts.from(here.source, here.end);
  return view ? browser.go(view) : undefined;
}

/** By its words or its target. Of several, one in sight goes first. */
function linkNamed(here: View, words: string, inPart: boolean): Lead | undefined {
  const links = linksOf(here.source);
  const pick = (found: readonly Lead[]): Lead | undefined => found.find((link) => isIn(here, link)) ?? found[0];
  return (
    pick(links.filter(({ text, target }) => text === words || target === words)) ??
    pick(titled(links, ({ text }) => text, words, inPart)) ??
    pick(titled(links, ({ target }) => target, words, inPart))
  );
}

async function take(browser: Browser, from: Source, link: Lead, signal: AbortSignal): Promise<Observation> {
  const { to, fragment = '' } = browser.destination(from, link) ?? {};
  const source = to instanceof URL ? await browser.around.readPage?.(to, signal) : to;
  if (!source) throw new Error(`That link leads out of the documents, to ${quoted(link.target)}. Try another.`);
  return browser.go(browser.around.parts.atFragment(source, fragment, link.text));
}

export const followTool =
  (browser: Browser): Tool =>
  async (input, signal) => {
    const { parts, shelf } = browser.around;
    const here = browser.current ?? parts.locate(shelf().folderAt('/'), {});
    const { source } = here;
    const written = unquoted(input.replace(/\s+/g, ' '));
    const words = writtenLinks(written)[0]?.target ?? written;
    const toLink = (inPart: boolean) => {
      const link = linkNamed(here, words, inPart);
      return link && take(browser, source, link, signal);
    };
    const toHeading = (inPart: boolean) => {
      const heading = headingNamed(source, words, here.start + 1, inPart);
      return heading && browser.go(parts.atHeading(source, heading));
    };
    const place = numbersIn(words);
    const [first, second] = words.startsWith('#') ? [toHeading, toLink] : [toLink, toHeading];
    const deadEnd = DEAD_ENDS.get(words.toLowerCase());
    // "next" is the move, and "Next" a link of that name if there is one. Each stands in for the other.
    const shown =
      move(browser, here, words) ??
      first(false) ??
      second(false) ??
      move(browser, here, words.toLowerCase()) ??
      (!place.name && hasPlace(place) ? browser.go(parts.locate(source, place)) : undefined) ??
      (deadEnd ? undefined : (first(true) ?? second(true)));
    if (shown) return shown;
    const offers = browser.offers(here).join(', ');
    const advice = offers ? `Follow: ${offers}` : 'Try next, back or up.';
    throw new Error(`${deadEnd ?? `No link or heading ${quoted(written)} in ${source.name}.`} ${advice}`);
  };
