import type { Corpus } from '../../documents/document.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Researcher } from '../settings.ts';
import { searchTool, type Search } from './search.ts';
import type { Tools } from './tool.ts';

export interface Reach {
  readonly corpus: Corpus;
  readonly search: Search;
  /** Where the setting for the web is kept. Without it, as in training, the web is out of reach. */
  readonly workspace?: Workspace;
}

/** Gives fresh tools for each run. The loop offers a model only those that the settings name. */
export function openToolbox({ corpus, search }: Reach, settings: Researcher): Promise<() => Tools> {
  const searching = searchTool(corpus, search, settings);
  return Promise.resolve(() => ({ search: searching }));
}
