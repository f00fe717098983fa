// SearXNG's search API: https://docs.searxng.org/dev/search_api.html
import { z } from 'zod';
import { parseJson } from '../../../json.ts';
import { download, WebError, type Web } from './download.ts';

const words = z.string().catch('');
const Hit = z.object({ url: z.url({ protocol: /^https?$/ }), title: words, content: words });
export type Hit = z.infer<typeof Hit>;

const Reply = z.object({
  /** Engines also give results without a web address, such as torrents. */
  results: z.array(z.unknown()).transform((results) => results.flatMap((result) => Hit.safeParse(result).data ?? [])),
  /** Each is a name and a reason. */
  unresponsive_engines: z.array(z.unknown()).catch([]),
});

const REFUSALS: Readonly<Record<number, string>> = {
  403: 'refuses format=json (403); add json to search.formats in its settings.yml, and restart it',
  429: 'limits its requests (429); wait, or set server.limiter to false in its settings.yml',
};
const CHECK = 'check the address, and that SearXNG is running';

export async function askSearxng(
  query: string,
  web: Web,
  signal?: AbortSignal,
): Promise<{ hits: Hit[]; enginesFailed: boolean }> {
  const failure = (what: string): Error => new Error(`SearXNG at ${web.address} ${what}.`);
  const url = new URL(`${web.address}/search`);
  // After "!!", SearXNG would redirect to another site.
  url.search = new URLSearchParams({ q: query.replace(/(^|\s)!!+/g, '$1'), format: 'json' }).toString();
  const { status, body } = await download(url, web, signal).catch((error: unknown) => {
    throw error instanceof WebError ? failure(`${error.message}; ${CHECK}`) : error;
  });
  if (status >= 300) throw failure(REFUSALS[status] ?? `answered with status ${status}; ${CHECK}`);
  const reply = Reply.safeParse(parseJson(body.toString())).data;
  if (!reply) throw failure(`gave no search results as JSON; ${CHECK}`);
  return { hits: reply.results, enginesFailed: reply.unresponsive_engines.length > 0 };
}
