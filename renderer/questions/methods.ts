import type { SynthMethod } from '../../electron/api/contract.ts';

// prettier-ignore
export const METHODS: Readonly<Record<SynthMethod, { readonly title: string; readonly text: string }>> = {
  simple: { title: 'One passage', text: 'A question that one passage answers. The one for small writers.' },
  graph: { title: 'Chains of facts', text: 'Follows names from one document to the next, to a single answer.' },
  fog: { title: 'Vague clues', text: 'Several blurred facts that fit only one name when taken together.' },
  'easy-to-hard': { title: 'Easy to hard', text: 'Starts simple, then swaps each name for a description of it.' },
  crawl: { title: 'Folders and links', text: 'Asks about pages that lie deep among folders, headings and links.' },
  tables: { title: 'Sums over figures', text: 'Gathers figures into one table. SQL works out each answer.' },
  mase: { title: 'Propose and solve', text: 'Asks ever harder questions, and keeps those it can then solve.' },
  actions: { title: 'Plans and reasoning', text: 'Plain text on how to search, for a model that is to be an agent.' },
};

export const hasHops = (method: SynthMethod): boolean => ['graph', 'easy-to-hard', 'actions'].includes(method);
