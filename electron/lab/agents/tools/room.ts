// Keeps what a tool shows within its tokens, which are estimated as those of a search are.
import type { Range } from '../../documents/document.ts';
import { estimateTokens } from '../../documents/passages.ts';
import { describeFailure } from '../../errors.ts';
import type { Researcher } from '../settings.ts';
import type { Tool } from './tool.ts';

/** The best first. */
const BREAKS = [/\n\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];
const LONGEST_INPUT = 20_000;

export const roomOf = ({ results, resultTokens }: Pick<Researcher, 'results' | 'resultTokens'>): number =>
  results * resultTokens;

/** Where to end so that the text fits: at a paragraph, a line, a sentence or a word, if one ends in the second half. */
export function endWithin(text: string, { start, end }: Range, tokens: number): number {
  let cut = start;
  for (let used = 0; cut < end; cut++) if ((used += estimateTokens(text, { start: cut, end: cut + 1 })) > tokens) break;
  if (cut >= end) return end;
  const half = Math.ceil((start + cut) / 2);
  for (const pattern of BREAKS) {
    const last = [...text.slice(half, cut).matchAll(pattern)].at(-1);
    if (last) return half + last.index + last[0].length;
  }
  return cut > start && (text.codePointAt(cut - 1) ?? 0) > 0xffff ? cut - 1 : cut;
}

/** With a mark where it was cut. Empty if not even that fits. */
export function clipped(text: string, tokens: number): string {
  const whole = { start: 0, end: text.length };
  if (endWithin(text, whole, tokens) === text.length) return text;
  const kept = text.slice(0, endWithin(text, whole, tokens - 1)).trimEnd();
  return kept && `${kept}…`;
}

/** The same tool, whose failures are no longer than its results may be. */
export const bounded =
  (tool: Tool, tokens: number): Tool =>
  async (input, signal) => {
    signal.throwIfAborted();
    try {
      if (input.length > LONGEST_INPUT) throw new Error('The input is too long. Write a shorter one.');
      return await tool(input, signal);
    } catch (error) {
      signal.throwIfAborted();
      return { text: clipped(describeFailure(error), tokens), failed: true };
    }
  };
