import path from 'node:path';
import type { ExtractedText } from '../document.ts';
import { estimateTokens } from '../passages.ts';
import type { Outcome } from './ledger.ts';

export const outcomeOf = (version: string, { text, pages, unread, scanned }: ExtractedText): Outcome => ({
  version,
  pages: pages.length,
  tokens: Math.ceil(estimateTokens(text)),
  unread,
  scanned,
});

export const NOTHING: Outcome = { pages: 0, tokens: 0, unread: [], scanned: [] };

/** The reason is shown beside the file, so its name will do for its path. */
export const failed = (file: string, reason: string): Outcome => ({
  ...NOTHING,
  failure: reason.split(file).join(path.basename(file)),
});
