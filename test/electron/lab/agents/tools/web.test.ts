import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { turnWebOff, turnWebOn, webStatus } from '../../../../../electron/lab/agents/tools/web/setting.ts';
import { parseServer } from '../../../../../electron/lab/chat/server-address.ts';
import { answerByServer } from '../../../../../electron/lab/documents/asking/by-server.ts';
import { AskRequest } from '../../../../../electron/lab/documents/asking/request.ts';
import { UsageError } from '../../../../../electron/lab/errors.ts';
import { whetstoneIn } from '../../../../support/command.js';
import { mockServer } from '../../../../support/mock-server.ts';
import { recordingContext, scratchFolder } from '../../../../support/scratch.ts';
import { answering } from '../scripted-agent.ts';
import { found, page, redirect, standInWeb, status } from './stand-in-web.ts';
import { corpusOf, days, failure, NO_FILES, toolsOn } from './toolkit.ts';

const ALL = ['open', 'follow', 'web_search', 'crawl_page'];

async function online(routes, { corpus = NO_FILES, ...options } = {}) {
  const [workspace, later] = [{ root: scratchFolder() }, {}];
  const web = await standInWeb(later);
  await turnWebOn(workspace, web.address, undefined, web.network);
  Object.assign(later, routes);
  web.requests.length = 0;
  return { ...web, workspace, ...(await toolsOn(corpus, { workspace, network: web.network, tools: ALL, ...options })) };
}

describe('the setting', () => {
  test('naming a tool for the web is refused while it is off, and in training', async () => {
    const { workspace } = await online({});
    await turnWebOff(workspace);
    const refused = toolsOn(NO_FILES, { workspace, tools: ['search', 'crawl_page'] });
    await expect(refused).rejects.toThrow(UsageError);
    await expect(refused).rejects.toThrow(/web is off; run "whetstone web on ADDRESS".* leave crawl_page out/);
    await expect(toolsOn(NO_FILES, { tools: ['web_search'] })).rejects.toThrow(/Training never uses the web/);
  });

  test.each([[undefined], [['open', 'follow', 'web_search']]])(
    'with the tools %j, no page is fetched',
    async (tools) => {
      const corpus = await corpusOf({ 'a.md': '[away](http://site.test/)' });
      const { open, follow, crawl_page, web_search, requests } = await online({}, { corpus, tools });
      await open('a');
      expect(await follow('away')).toMatchObject(failure(/leads out/));
      expect([crawl_page, Boolean(web_search), requests]).toEqual([undefined, Boolean(tools), []]);
    },
  );

  test.each([
    [status(403), /add json to search.formats/],
    [status(429), /limiter/],
    [status(500), /status 500/],
    [page('<p>A blog'), /no search results as JSON/],
  ])('address %# does not answer a search, and leaves the web off', async (route, message) => {
    const [workspace, { address, network }] = [{ root: scratchFolder() }, await standInWeb({ '/search': route })];
    await expect(turnWebOn(workspace, address, undefined, network)).rejects.toThrow(message);
    expect(await webStatus(workspace)).toEqual({ address: null });
  });

  test.each(['', 'ftp://searx.test', 'http://me:word@searx.test'])('"%s" is no address for it', async (typed) => {
    const { network, connections } = await standInWeb({});
    await expect(turnWebOn({ root: scratchFolder() }, typed, undefined, network)).rejects.toThrow(UsageError);
    expect(connections).toEqual([]);
  });

  test("the command turns it on with what a browser's bar shows", async () => {
    const [root, { address, port }] = [scratchFolder(), await standInWeb({})];
    const whetstone = whetstoneIn(root);
    expect(await whetstone.json('web', 'on', `127.0.0.1:${port}/search?q=cats`)).toEqual({ address });
    expect(await webStatus({ root })).toEqual({ address });
  });
});

describe('web_search', () => {
  const hit = (name, content = `About ${name}.`) => ({ url: `http://site.test/${name}`, title: name, content });

  test('shows each address once, with its title and excerpt', async () => {
    const hits = [hit('a', 'One\ntwo.'), { url: 'magnet:?xt=1' }, hit('a'), hit('b', null), hit('c')];
    const { web_search, requests } = await online({ '/search': found(hits) }, { results: 2 });
    const { text, pages } = await web_search('!! fish & chips');
    expect(text).toBe('(http://site.test/a) a: One two.\n\n(http://site.test/b) b');
    expect(pages[0]).toEqual({ url: 'http://site.test/a', title: 'a', text: 'a: One two.' });
    expect(requests.map(({ url }) => url.searchParams.get('q').trim())).toEqual(['fish & chips']);
  });

  test('cuts excerpts, and never an address', async () => {
    const hits = [hit('1'.repeat(200)), hit('a', days(50)), hit('b', days(50))];
    const { web_search } = await online({ '/search': found(hits) }, { results: 2, resultTokens: 40 });
    expect((await web_search('x')).text).toMatch(
      /^\(http:\/\/site.test\/a\) a: On .*…\n\n\(http:\/\/site.test\/b\) b: On .*…$/,
    );
  });

  test('tells no results from no engines', async () => {
    expect((await (await online({})).web_search('x')).text).toMatch(/^Nothing matches/);
    const { web_search } = await online({ '/search': found([], { unresponsive_engines: [['one', 'timeout']] }) });
    expect(await web_search('x')).toMatchObject(failure(/did not answer/));
  });
});

describe('crawl_page', () => {
  const routes = {
    '/old': redirect('/town/'),
    '/town/': page(
      `<title>Town</title><script>hidden()</script><p>See <a href="mill">the mill</a>. ${days(60)}<h2>Market</h2>Fridays.`,
    ),
    '/town/mill': page(gzipSync('<p>Built in 1820. <a href="http://10.0.0.7/">Router</a>'), 'text/html', {
      'content-encoding': 'gzip',
    }),
    '/header': page(iconv.encode('Łódź', 'iso-8859-2'), 'text/plain; charset=ISO-8859-2'),
    '/meta': page(iconv.encode('<meta charset="iso-8859-2">Łódź', 'iso-8859-2')),
    '/odd': page('Łódź', 'text/html; charset=unheard-of'),
    '/paper': page('%PDF-1.4', 'application/pdf'),
    '/app': page('<title>App</title><script>draw()</script>'),
  };

  test('shows a page in parts, and fetches it once', async () => {
    const { crawl_page, requests } = await online(routes);
    const first = await crawl_page('(http://site.test/old)');
    expect(first.text).toMatch(
      /^\(http:\/\/site.test\/town\/ part 1 of 2\)\nTown\n\nSee the mill\.[^]*More: crawl_page part 2\nFollow: "the mill", "# Market"$/,
    );
    expect(first.pages).toMatchObject([{ url: 'http://site.test/town/', title: 'Town' }]);
    for (const input of [
      'part 2',
      '"http://site.test/old" part 2',
      'http://site.test/town/#market',
      '[it](http://site.test/town/#market)',
    ])
      expect((await crawl_page(input)).body).toMatch(/Fridays\.$/);
    expect(requests.map(({ url }) => url.pathname)).toEqual(['/old', '/town/']);
  });

  test("a page's links are followed, under the same guard", async () => {
    const { crawl_page, follow, connections } = await online(routes);
    await crawl_page('http://site.test/old');
    expect((await follow('the mill')).pages).toMatchObject([
      { url: 'http://site.test/town/mill', text: 'Built in 1820. Router' },
    ]);
    expect(await follow('Router')).toMatchObject(failure(/private address/));
    expect(connections.join()).not.toContain('10.0.0.7');
  });

  test.each(['header', 'meta', 'odd'])('reads the encoding of /%s', async (name) => {
    expect((await (await online(routes)).crawl_page(`http://site.test/${name}`)).body).toBe('Łódź');
  });

  test.each([
    ['http://site.test/gone', /^site.test\/gone answered with status 404. Try another/],
    ['http://site.test/paper', /is application\/pdf/],
    ['http://site.test/app', /holds no text/],
    ['file:///notes.txt', /no web address/],
    ['the town', /no web address/],
    ['part 2', /no web address/],
    ['192.168.1.5/page', /private address/],
  ])('%s says what is wrong', async (input, message) => {
    expect(await (await online(routes)).crawl_page(input)).toMatchObject(failure(message));
  });

  test('an answer cites the page, and with the web off the model is never asked', async () => {
    const { workspace, address } = await online({
      '/mill': page('<title>Mill</title><p>The mill was built by Ada Wren.'),
    });
    const steps = [`<think>Read.</think>\n<crawl_page>${address}/mill</crawl_page>`, answering('Ada Wren')];
    const model = await mockServer((_body, _response, count) => steps[count - 1]);
    const request = AskRequest.parse({ question: 'Who built the mill?', model: model.address, tools: ['crawl_page'] });
    const question = { workspace, request, server: parseServer(model.address), compute: { useGpu: false } };
    const corpus = await corpusOf({ 'a.txt': 'Nothing here.' });
    const { citations } = await answerByServer(question, corpus, recordingContext());
    expect(citations).toMatchObject([
      { url: `${address}/mill`, name: 'Mill', quote: 'The mill was built by Ada Wren.' },
    ]);
    await turnWebOff(workspace);
    await expect(answerByServer(question, corpus, recordingContext())).rejects.toThrow(/web is off/);
    expect(model.requests).toHaveLength(2);
  });
});
