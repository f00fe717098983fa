import type { ExtractedText, Range } from '../../../documents/document.ts';

/** Whatever can be open. A folder is a text too: a list of links. */
export type Source = {
  /** As the model is told it. */
  readonly name: string;
  readonly content: ExtractedText;
} & (
  | { readonly kind: 'file'; readonly path: string; readonly document: number }
  | { readonly kind: 'folder'; readonly path: string }
  | { readonly kind: 'web'; readonly url: URL }
);

/** What one call shows. */
export interface View extends Range {
  readonly source: Source;
}

/** Where in a source. Numbers count from 1. */
export interface Place {
  readonly page?: number;
  readonly part?: number;
  readonly heading?: string;
}
