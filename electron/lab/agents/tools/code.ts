// JavaScript as a model's calculator.
import { setImmediate } from 'node:timers/promises';
import { estimateTokens } from '../../documents/passages.ts';
import { runSnippet } from '../../sandbox/snippet.ts';
import { clipped } from './room.ts';
import type { Tool } from './tool.ts';

/** More than any text has, so that output which the sandbox cut is also marked as cut. */
const CHARACTERS_A_TOKEN = 6;

const unfenced = (input: string): string => /^```\w*\n([^]*)```$/.exec(input)?.[1] ?? input;

export const codeTool =
  (tokens: number): Tool =>
  async (input, signal) => {
    const { printed, failure } = await runSnippet(unfenced(input), CHARACTERS_A_TOKEN * tokens);
    // The sandbox holds the thread, so a stop that came meanwhile is heard only now.
    await setImmediate(undefined, { signal });
    if (!failure) return { text: clipped(printed || 'The code gave no value. Use console.log.', tokens) };
    const reason = clipped(`The code ${failure}.`, tokens);
    const before = clipped(printed, tokens - estimateTokens(reason) - 1);
    return { text: before ? `${before}\n${reason}` : reason, failed: true };
  };
