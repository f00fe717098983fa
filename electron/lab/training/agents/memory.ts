import { FormatError } from '../../chat/chat-format.ts';
import type { ReaderSizes } from '../../chat/habits.ts';
import { askWithMemory, sectionReplyTokens, sectionsOf, UNREAD } from '../../documents/memory/agent.ts';
import { sectionPrompt } from '../../documents/memory/protocol.ts';
import { teach } from '../../documents/memory/teacher.ts';
import { estimateTokens } from '../../documents/passages.ts';
import { contextOf, questionOf } from '../../rewards/attempt.ts';
import type { Recipe } from '../recipe.ts';
import type { Agent, Posed } from './agents.ts';

/** Short sections make short rows, and what is learnt on a few of them holds for any number. */
export const DEFAULT_READER: ReaderSizes = { section: 56, memory: 128 };

/** A reply's first token decides everything, and unweighted it is drowned by the dozens that only copy. */
const VERDICT_WEIGHT = 20;

function readingOf(row: Posed, sizes: ReaderSizes) {
  const text = contextOf(row);
  if (!text)
    throw new FormatError('it has no text for the agent to read. Give it a "question", an "answer" and a "context".');
  return { question: questionOf(row), text, sizes };
}

export const memoryAgent = ({ reader: sizes = DEFAULT_READER }: Recipe): Agent => ({
  answer: (model, row, options) => askWithMemory(model, readingOf(row, sizes), options),
  teach: (row, answer, random) => teach({ ...readingOf(row, sizes), answer }, random),
  firstWeight: VERDICT_WEIGHT,
  untaught: 'no sentence of the context holds the answer',
  shrinksWith: '--reader',
  extent(row) {
    const { question, text } = readingOf(row, sizes);
    const sections = sectionsOf(text, sizes);
    const { start, end } = sections.reduce((a, b) => (estimateTokens(text, b) > estimateTokens(text, a) ? b : a), {
      start: 0,
      end: 0,
    });
    const replyTokens = sectionReplyTokens(sizes);
    const prompt = sectionPrompt(question, UNREAD, text.slice(start, end), sizes, true);
    return { calls: sections.length + 1, prompt, carried: replyTokens, replyTokens };
  },
});
