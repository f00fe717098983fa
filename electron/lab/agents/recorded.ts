// A run as a row of data: the question, then each step as the assistant's turn and each result as a tool's.
// Any trainer masks such results. Ours also lays the turns out as the strategy will show them.
import { at } from '../../../native/numbers.ts';
import { FormatError } from '../chat/chat-format.ts';
import type { Stretch } from '../chat/language-model.ts';
import type { Conversation, Message } from '../chat/messages.ts';
import { lastBox } from '../rewards/parts.ts';
import { actionOf, isTool, readBlocks, tagged, writeBlocks, type Block } from './blocks.ts';
import { keepsForm } from './form.ts';
import { answerIn } from './loop.ts';
import type { Researcher } from './settings.ts';
import { STRATEGIES } from './strategies/strategies.ts';
import type { Step } from './strategies/strategy.ts';

export const stepOf = (blocks: readonly Block[], result?: string): Step => ({
  said: { text: writeBlocks(blocks) },
  blocks,
  observation: result === undefined ? undefined : { text: result },
});

export const rowOf = (question: string, steps: readonly Step[]): Conversation => ({
  messages: [
    { role: 'user', content: question },
    ...steps.flatMap(({ blocks, observation }): Message[] => [
      { role: 'assistant', content: writeBlocks(blocks) },
      ...(observation ? [{ role: 'tool' as const, content: observation.text }] : []),
    ]),
  ],
});

const RESULT_MARK = /<\/?(?:result|observation)>/;

const isResult = ({ role, content }: Message): boolean =>
  role === 'tool' || (role === 'user' && content.trimStart().search(RESULT_MARK) === 0);

/** A server's log has results as the user's turns, and ReSearch has them inside one reply. */
function inTurns(message: Message): Message[] {
  const { role, reasoning_content: thought, content } = message;
  if (isResult(message)) {
    const bare = /^\s*<(result|observation)>([^]*)<\/\1>\s*$/.exec(content)?.[2]?.trim();
    return [{ role: 'tool', content: bare ?? content }];
  }
  if (role !== 'assistant') return [message];
  // Reading a file takes a turn's first thought apart from the rest.
  return ((thought ? tagged('think', thought) : '') + content)
    .split(RESULT_MARK)
    .map((part, index) => ({ role: index % 2 ? 'tool' : 'assistant', content: part.trim() }));
}

/** The row with each step and each result as a turn of its own. */
export const inSteps = <Row extends Conversation>(row: Row): Row => ({
  ...row,
  messages: row.messages.flatMap(inTurns),
});

/** Teachers often leave out the box, without which the student would earn no reward. */
const boxed = ({ tag, text }: Block): Block => ({
  tag,
  text: tag === 'answer' && lastBox(text) === undefined ? `\\boxed{${text}}` : text,
});

/** The answer in a row's last turn, whether that is a recorded step or only an answer. */
export function referenceIn(reply: string): string {
  const action = actionOf(readBlocks(reply.split(RESULT_MARK).at(-1) ?? ''));
  return action?.tag === 'answer' ? answerIn(action) : reply;
}

/** Undefined for a row that is only a question and its answer. */
export function stepsIn(row: Conversation, { agent, tools }: Researcher): Step[] | undefined {
  const [{ messages }, { form }] = [inSteps(row), STRATEGIES[agent]];
  const turns = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  const steps = turns.flatMap((turn, index) => {
    const next = turns[index + 1];
    const blocks = readBlocks(turn.content).map((block) => (form.boxed ? boxed(block) : block));
    return turn.role === 'assistant' ? [stepOf(blocks, next?.role === 'tool' ? next.content : undefined)] : [];
  });
  if (steps.length <= 1 && !steps.some(({ blocks }) => actionOf(blocks))) return undefined;
  for (const [index, { said, blocks, observation }] of steps.entries()) {
    const { tag = 'answer' } = actionOf(blocks) ?? {};
    const isLast = index === steps.length - 1;
    if (!keepsForm(form, said.text, index === 0) || isLast !== (tag === 'answer'))
      throw new FormatError(
        `its step ${index + 1} is not in the form of the ${agent} agent. Write it as <think>…</think>, the agent's other blocks, and a call such as <search>…</search> or last <answer>…</answer>; or train the agent that it was recorded for.`,
      );
    if (isTool(tag) && !tools.includes(tag))
      throw new FormatError(`its step ${index + 1} calls ${tag}, which the agent lacks. Add that to --tools.`);
    if (!isLast && !observation) throw new FormatError(`its step ${index + 1} has no result. Add the tool's turn.`);
  }
  return steps;
}

/** A prompt and a reply in stretches. One that stops at a call has no end of its own. */
export interface Transcript {
  readonly conversation: Conversation;
  readonly stretches: readonly Stretch[];
  readonly ends: boolean;
}

/** What the model would have seen and written, had it taken these steps itself. Nothing is summarised. */
export function transcriptsOf(question: string, steps: readonly Step[], { agent, tools }: Researcher): Transcript[] {
  const { view, inRounds } = STRATEGIES[agent];
  const upTo = (index: number): Transcript => {
    const { conversation, soFar } = view({ question, tools, steps: steps.slice(0, index), from: 0 });
    return { conversation, stretches: [...soFar, at(steps, index).said], ends: index === steps.length - 1 };
  };
  return inRounds ? steps.map((_, index) => upTo(index)) : [upTo(steps.length - 1)];
}
