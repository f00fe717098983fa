// Shows a web page, a part at a time, as `open` shows a file.
import { unescape } from 'node:querystring';
import { quoted } from '../../../wording.ts';
import type { Browser, PageReader } from '../browse/browser.ts';
import { writtenLinks } from '../browse/links.ts';
import { hasPlace, readingsOf, unquoted, wordingsOf } from '../browse/naming.ts';
import type { Place } from '../browse/source.ts';
import type { Tool } from '../tool.ts';

const placeIn = (text: string): Place | undefined =>
  readingsOf(text).find((reading) => !reading.name && hasPlace(reading));

function urlOf(address: string): URL | undefined {
  const whole = /^[\p{L}\p{N}-]+\.[\p{L}\p{N}.-]+(?:[:/?#]|$)/u.test(address) ? `https://${address}` : address;
  return /^https?:\/\//i.test(whole) && URL.canParse(whole) ? new URL(whole) : undefined;
}

export const crawlTool =
  (browser: Browser, readPage: PageReader): Tool =>
  async (input, signal) => {
    const { parts } = browser.around;
    const [bare, open] = [placeIn(input), browser.current?.source];
    if (bare && open?.kind === 'web') return browser.go(parts.locate(open, bare));
    const [wording = ''] = wordingsOf(input);
    const [first = '', ...rest] = wording.split(' ');
    const url = urlOf(unquoted(first)) ?? urlOf(writtenLinks(wording)[0]?.target ?? '');
    if (!url) throw new Error(`${quoted(input)} is no web address. Give one that begins with https://.`);
    const [source, place] = [await readPage(url, signal), placeIn(rest.join(' '))];
    return browser.go(place ? parts.locate(source, place) : parts.atFragment(source, unescape(url.hash.slice(1))));
  };
