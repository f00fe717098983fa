// ReSum (arXiv 2509.13313): ReSearch's loop, whose steps are replaced by a summary as they near the limit.
import type { Conversation } from '../../chat/messages.ts';
import { actionOf, tagged, writeBlocks } from '../blocks.ts';
import { blockRule, textRule } from '../form.ts';
import { research } from './research.ts';
import { resultIn, type History, type Room, type Step, type Strategy } from './strategy.ts';

const TRIGGER = 0.9;
const MOST_SUMMARY_TOKENS = 4096;
/** Few enough characters for each token that a summary is closed in time. */
const CHARACTERS = 2.5;

export const triggerOf = (limit: number): number => Math.ceil(TRIGGER * limit);

function summaryPrompt(question: string, summary: string | undefined, steps: readonly Step[]): Conversation {
  const turns = steps.flatMap(({ blocks, observation }) =>
    observation && actionOf(blocks) ? [writeBlocks(blocks), resultIn('result', observation)] : [],
  );
  const parts = [summary !== undefined && tagged('summary', summary), ...turns, tagged('question', question)];
  return {
    messages: [
      {
        role: 'system',
        content:
          'Write down the facts below that are certain and bear on the question, in <summary></summary>. ' +
          'Keep those of an earlier summary. Guess nothing.',
      },
      { role: 'user', content: parts.filter(Boolean).join('\n') },
    ],
  };
}

/** Steps that do not fit the window together are taken in one after the other. Undefined if no summary came of it. */
async function summarise({ question, steps, from, summary }: History, room: Room): Promise<string | undefined> {
  const tokens = Math.min(MOST_SUMMARY_TOKENS, Math.floor(room.window / 5));
  const grammar = `root ::= ${blockRule('summary', textRule(CHARACTERS * (tokens - 10)))}`;
  for (let [start, end] = [from, steps.length]; start < steps.length;) {
    const conversation = summaryPrompt(question, summary, steps.slice(start, end));
    if (room.count({ conversation, soFar: [] }) + tokens > room.window) {
      if (--end === start) return undefined;
      continue;
    }
    const written = await room.aside(conversation, tokens, grammar);
    summary = /^(?:[^]*<\/think>)?(?:[^]*?<summary>)?([^]*?)(?:<\/summary>[^]*)?$/.exec(written)?.[1]?.trim();
    if (!summary) return undefined;
    [start, end] = [end, steps.length];
  }
  return summary;
}

export const resum: Strategy = {
  form: research.form,
  view: research.view,
  async makeRoom(history, room) {
    if (room.count(research.view(history)) < triggerOf(room.limit)) return history;
    const summary = await summarise(history, room);
    return summary === undefined ? history : { ...history, summary, from: history.steps.length };
  },
};

/** The baseline. It keeps the same share of the limit as the paper's 22K tokens are of 32K. */
const KEPT = 0.7;

export const truncate: Strategy = {
  form: research.form,
  view: research.view,
  makeRoom(history, { count, limit }) {
    const sizeFrom = (from: number): number => count(research.view({ ...history, from }));
    let { from } = history;
    if (sizeFrom(from) < triggerOf(limit)) return history;
    while (from < history.steps.length - 1 && sizeFrom(from) > KEPT * limit) from++;
    return { ...history, from };
  },
};
