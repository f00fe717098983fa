// Shows a file or a folder of the corpus, by whatever a model calls it.
import { pageAt } from '../../documents/document.ts';
import { listed, quoted } from '../../wording.ts';
import type { Browser } from './browse/browser.ts';
import { hasPlace, readingsOf, type Reading } from './browse/naming.ts';
import type { Shelf } from './browse/shelf.ts';
import type { Place, Source, View } from './browse/source.ts';
import type { Tool } from './tool.ts';

const baseOf = (name: string): string => name.replace(/^.*[/\\](?=.)/, '');

function named(shelf: Shelf, readings: readonly Reading[]): { source: Source; place: Place } {
  const shortest = readings.reduce((best, next) => (next.name && next.name.length < best.name.length ? next : best));
  const base = baseOf(shortest.name);
  for (const place of [...readings, ...readings.map((reading) => ({ ...reading, name: baseOf(reading.name) }))]) {
    const found = shelf.find(place.name);
    const [source, other] = found;
    if (other) throw new Error(`Several files fit. Open one of: ${listed(found.map(({ name }) => name))}`);
    if (source) return { source, place };
  }
  const reason = shelf.whyUnread(base);
  if (reason) throw new Error(`It could not be read: ${reason}`);
  throw new Error(`No file ${quoted(shortest.name)}. Nearest: ${shelf.nearest(base).join(', ')}. Open / to list all.`);
}

/** A result's label names only its file and page, though what is wanted is the text that was found there. */
function atResult(browser: Browser, source: Source, { page, part, heading }: Place): View | undefined {
  if (source.kind !== 'file' || hasPlace({ part, heading })) return undefined;
  const result = browser.results.find(
    ({ document, start }) => document === source.document && pageAt(source.content, start) === page,
  );
  return result && browser.around.parts.from(source, result.start);
}

export const openTool =
  (browser: Browser): Tool =>
  (input) => {
    const { parts } = browser.around;
    const shelf = browser.around.shelf();
    const readings = readingsOf(input);
    const bare = readings.find((reading) => !reading.name && hasPlace(reading));
    const open = browser.current?.source ?? (shelf.files.length === 1 ? shelf.files[0] : undefined);
    if (bare && !open && shelf.find(input).length === 0)
      throw new Error(`Nothing is open. Put a file's name before ${quoted(input)}, or open / to list them.`);
    const { source, place } = bare && open ? { source: open, place: bare } : named(shelf, readings);
    const found = input.startsWith('(') ? atResult(browser, source, place) : undefined;
    return Promise.resolve(browser.go(found ?? parts.locate(source, place)));
  };
