import type { Research, TraceEntry } from '../api/contract.ts';
import { counted } from '../api/helpers.ts';
import { excerpt } from './terminal.ts';

const WIDTH = 110;

export function describeEntry({ run, step, kind, tool, text }: TraceEntry, runs = 1): string {
  const place = run === 0 ? '' : runs > 1 ? `${run}.${step}` : String(step);
  const label = kind === 'call' && tool ? tool : kind.replace('_', ' ');
  return `${place.padStart(4)}  ${label.padEnd(10)} ${excerpt(text, WIDTH)}`;
}

export const describeResearch = ({ agent, runs, toolCalls, readTokens, writtenTokens }: Research): string =>
  `The ${agent} agent made ${counted(toolCalls, 'tool call')}${runs.length > 1 ? ` in ${runs.length} runs` : ''}, ` +
  `read ${counted(readTokens, 'token')} and wrote ${writtenTokens.toLocaleString('en')}.`;
