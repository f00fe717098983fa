import type { Corpus } from '../../documents/document.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Researcher } from '../settings.ts';
import { Browser, textTokens } from './browse/browser.ts';
import { Parts } from './browse/parts.ts';
import { Shelf } from './browse/shelf.ts';
import { codeTool } from './code.ts';
import { followTool } from './follow.ts';
import { openTool } from './open.ts';
import { bounded, roomOf } from './room.ts';
import { searchTool, type Search } from './search.ts';
import type { Tools } from './tool.ts';
import { crawlTool } from './web/crawl-page.ts';
import { SYSTEM_NETWORK, type Network } from './web/network.ts';
import { searxngFor } from './web/setting.ts';
import { webSearchTool } from './web/web-search.ts';

export interface Reach {
  readonly corpus: Corpus;
  readonly search: Search;
  /** Where the setting for the web is kept. Without it, as in training, the web is out of reach. */
  readonly workspace?: Workspace;
  readonly network?: Network;
}

/** Gives fresh tools for each run. The loop offers a model only those that the settings name. */
export async function openToolbox(reach: Reach, settings: Researcher): Promise<() => Tools> {
  const { corpus, search, workspace, network = SYSTEM_NETWORK } = reach;
  const [{ tools }, tokens] = [settings, roomOf(settings)];
  const address = await searxngFor(tools, workspace);
  const web = address === undefined ? undefined : { address, network };
  // Its parser and tables of encodings are slow to load.
  const pages = web && tools.includes('crawl_page') ? await import('./web/read-page.ts') : undefined;
  const searching = searchTool(corpus, search, settings);
  const parts = new Parts(textTokens(tokens));
  let shelf: Shelf | undefined;
  return () => {
    const readPage = web && pages?.pageReader(web);
    const browser = new Browser({ shelf: () => (shelf ??= new Shelf(corpus)), parts, tools, tokens, readPage });
    return {
      async search(query, signal) {
        const found = await searching(query, signal);
        browser.results = found.sources ?? [];
        return found;
      },
      open: bounded(openTool(browser), tokens),
      follow: bounded(followTool(browser), tokens),
      code: bounded(codeTool(tokens), tokens),
      web_search: web && tools.includes('web_search') ? bounded(webSearchTool(web, settings), tokens) : undefined,
      crawl_page: readPage && bounded(crawlTool(browser, readPage), tokens),
    };
  };
}
