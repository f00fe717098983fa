import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { researchSettings } from '../../../../../electron/lab/agents/settings.ts';
import { openToolbox } from '../../../../../electron/lab/agents/tools/toolbox.ts';
import { textOf } from '../../../../../electron/lab/documents/document.ts';
import { extractText } from '../../../../../electron/lab/documents/extract/extract.ts';
import { shortNames } from '../../../../../electron/lab/documents/library/walk.ts';
import { estimateTokens } from '../../../../../electron/lab/documents/passages.ts';
import { searcherByWords } from '../../../../../electron/lab/documents/search/search.ts';
import { recordingContext, scratchFolder } from '../../../../support/scratch.ts';

export const NO_FILES = { documents: [], unreadFiles: [] };

/** Written to a folder, and read as a user's files are. */
export async function corpusOf(texts) {
  const folder = scratchFolder();
  const files = Object.keys(texts).map((name) => path.join(folder, name));
  const [names, documents] = [shortNames(files), []];
  for (const [index, text] of Object.values(texts).entries()) {
    const file = files[index];
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
    const content = await extractText(file, undefined, recordingContext());
    documents.push({ ...content, file, name: names[index], version: `v${index}` });
  }
  return { documents, unreadFiles: [], folder };
}

/** The tools of one run. Every call is held to its tokens, and to showing all that it says it shows. */
export async function toolsOn(corpus, { workspace, network, ...asked } = {}) {
  const settings = researchSettings(asked);
  const toolbox = await openToolbox({ corpus, search: searcherByWords(corpus), workspace, network }, settings);
  const checked =
    (tool) =>
    async (input, signal = new AbortController().signal) => {
      const result = await tool(input, signal);
      expect(estimateTokens(result.text)).toBeLessThanOrEqual(settings.results * settings.resultTokens);
      const shown = [
        ...(result.sources ?? []).map((span) => textOf(corpus, span)),
        ...(result.pages ?? []).map(({ text }) => text),
      ];
      for (const text of shown) expect(result.text).toContain(text);
      return { ...result, body: shown.join('\n') };
    };
  const tools = Object.entries(toolbox()).map(([name, tool]) => [
    name,
    name === 'search' ? tool : tool && checked(tool),
  ]);
  return { ...Object.fromEntries(tools), toolbox };
}

export const failure = (pattern) => ({ failed: true, text: expect.stringMatching(pattern) });

export const days = (count, what = 'rained') =>
  Array.from({ length: count }, (_, day) => `On day ${day} it ${what}, and nobody came by at all.`).join(' ');
