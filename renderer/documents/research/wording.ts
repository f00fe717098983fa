import type { Ending, Research, StrategyName, ToolName, TraceEntry } from '../../../electron/api/contract.ts';
import { count, counted, duration } from '../../shared/format.ts';

export const STRATEGIES: Readonly<Record<StrategyName, { readonly title: string; readonly text: string }>> = {
  research: { title: 'Think and search', text: 'Keeps every step in sight. For a few look-ups.' },
  iterative: { title: 'Rewrite a report', text: 'Carries only its report to the next round. For many look-ups.' },
  resum: { title: 'Summarise when full', text: 'Replaces its steps with a summary when they fill the window.' },
  truncate: { title: 'Forget when full', text: 'Drops its oldest steps when they fill the window.' },
  chain: { title: 'Plan and check', text: 'Plans, reflects on what it finds, and checks its answer.' },
};

/** `did` begins the line of a call. */
export const TOOLS: Readonly<Record<ToolName, { readonly title: string; readonly did: string }>> = {
  search: { title: 'Search the files', did: 'Searched' },
  open: { title: 'Open a page or section', did: 'Opened' },
  follow: { title: 'Follow links', did: 'Followed' },
  code: { title: 'Run code', did: 'Ran' },
  web_search: { title: 'Search the web', did: 'Searched the web' },
  crawl_page: { title: 'Read web pages', did: 'Read the page' },
};

const KINDS: Readonly<Record<TraceEntry['kind'], string>> = {
  think: 'Thought',
  report: 'Report',
  plan: 'Plan',
  reflection: 'Reflection',
  suggested_answer: 'Draft answer',
  double_check: 'Check',
  call: 'Called',
  result: 'Result',
  warning: 'Warning',
  summary: 'Summary',
  answer: 'Answered',
  synthesis: 'Synthesis of the runs',
  verdict: 'The judge chose',
};

export function labelOf({ kind, tool, failed }: TraceEntry): string {
  if (failed) return 'Failed';
  return kind === 'call' && tool ? TOOLS[tool].did : KINDS[kind];
}

export const ENDINGS: Readonly<Record<Ending, string>> = {
  answered: 'Ended by itself',
  steps: 'Ran out of steps',
  tokens: 'Ran out of tokens',
  time: 'Ran out of time',
  repeats: 'Kept repeating a call',
  window: 'Filled its window',
  format: 'Wrote neither a call nor an answer',
};

export function whyEnded(runs: Research['runs']): string {
  const endings = runs.map(({ ending }) => ending);
  const times = (ending: Ending): string =>
    runs.length > 1 ? ` in ${counted(endings.filter((one) => one === ending).length, 'run')}` : '';
  return [...new Set(endings)].map((ending) => `${ENDINGS[ending]}${times(ending)}.`).join(' ');
}

export const costOf = ({ toolCalls, readTokens, writtenTokens }: Research, seconds: number): string =>
  `${counted(toolCalls, 'tool call')} · ${counted(readTokens, 'token')} read, ${count(writtenTokens)} written · ${duration(seconds)}`;
