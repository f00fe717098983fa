import type { Span } from '../../documents/document.ts';
import type { ToolName } from '../settings.ts';

export interface WebPage {
  readonly url: string;
  readonly title: string;
  /** As much of it as the model was shown. */
  readonly text: string;
}

/** What a tool gives the model to read. The loop sees to it that the text can close no tag. */
export interface Observation {
  readonly text: string;
  /** The parts of the corpus that the text shows. Only these can be cited. */
  readonly sources?: readonly Span[];
  readonly pages?: readonly WebPage[];
  readonly failed?: boolean;
}

/** It may throw: the model then reads the error's message, which should tell it what to do. */
export type Tool = (input: string, signal: AbortSignal) => Promise<Observation>;

/** Those of one run, since some remember the page that is open. */
export type Tools = Readonly<Partial<Record<ToolName, Tool>>>;

/** As the instructions have them. Trained models depend on every word. */
export const TOOL_USAGE: Readonly<Record<ToolName, string>> = {
  search: '<search>words</search> finds passages in the documents.',
  open: '<open>file name</open> shows a file; add "page 3", "part 2" or "# heading" for a place in it.',
  follow: '<follow>link or heading</follow> goes there from what is open.',
  code: '<code>JavaScript</code> gives what it logs, and its last value.',
  web_search: '<web_search>words</web_search> searches the web.',
  crawl_page: '<crawl_page>address</crawl_page> reads a web page; add "part 2" for more.',
};
