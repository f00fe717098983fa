// A search of the web as a model sees it: each result's address, title and excerpt.
import { oneLine, tidied, titleOf } from '../../../documents/extract/blocks.ts';
import { estimateTokens } from '../../../documents/passages.ts';
import type { Researcher } from '../../settings.ts';
import { clipped, roomOf } from '../room.ts';
import type { Tool, WebPage } from '../tool.ts';
import type { Web } from './download.ts';
import { askSearxng } from './searxng.ts';

export const webSearchTool =
  (web: Web, settings: Researcher): Tool =>
  async (query, signal) => {
    const { results, resultTokens } = settings;
    const { hits, enginesFailed } = await askSearxng(query, web, signal);
    if (hits.length === 0 && enginesFailed) throw new Error('The search engines did not answer. Try again later.');
    if (hits.length === 0) return { text: 'Nothing matches. Try other words.' };
    const pages: WebPage[] = [];
    let shown = '';
    for (const hit of hits) {
      const { href: url } = new URL(hit.url);
      if (pages.length === results) break;
      if (pages.some((page) => page.url === url)) continue;
      // Half an address is of no use, so a long one takes its room from the later results.
      const label = `${shown && '\n\n'}(${url}) `;
      const share = Math.max(resultTokens / 2, resultTokens - estimateTokens(label));
      const left = Math.floor(roomOf(settings) - estimateTokens(shown + label));
      const title = titleOf(tidied(hit.title));
      const whole = [title, oneLine(tidied(hit.content))].filter(Boolean).join(': ');
      const text = clipped(whole, Math.min(share, left));
      if (left <= 0) continue;
      shown += label + text;
      pages.push({ url, title, text });
    }
    if (pages.length === 0) throw new Error('No address that was found fits a result.');
    return { text: shown, pages };
  };
