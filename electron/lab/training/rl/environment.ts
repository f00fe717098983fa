// What lies between a row and the answer that is scored: one reply, or all the calls of an agent.
import type { Call } from '../../../../native/generate/call.ts';
import { at } from '../../../../native/numbers.ts';
import { limitOf } from '../../agents/loop.ts';
import { FormatError, type ChatFormat } from '../../chat/chat-format.ts';
import type { LanguageModel, Reply } from '../../chat/language-model.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { questionOf } from '../../rewards/attempt.ts';
import type { Agent, Answered, Posed } from '../agents/agents.ts';
import { expectRoom } from '../agents/lessons.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Wanted, Write } from './lockstep.ts';
import { readReply } from './reply-reading.ts';

export interface Episode extends Pick<Agent, 'credit' | 'hasTools'> {
  /** All that the row gives to read, which decides its phase. */
  readonly promptTokens: number;
  /** For the answer: the recipe's, or what the limit on length leaves of that. */
  readonly maxNewTokens: number;
  /** For planning: no call takes more room than this one. */
  readonly largestCall: Wanted;
  /** About how many a trajectory has. */
  readonly calls: number;
  /** Gives the answer. */
  readonly play: (write: Write) => Promise<Answered>;
  /** The same question, to be answered at once and without tools. */
  readonly unaided?: () => Episode;
}

function replyOf(vocabulary: Vocabulary, { tokens, promptLength, cutOff }: Call): Reply {
  const reply = [...tokens.subarray(promptLength)];
  const { answer } = readReply(vocabulary, tokens.subarray(0, promptLength), cutOff ? reply : reply.slice(0, -1));
  return { text: answer, cutOff, tokens: reply.length };
}

function stepOf(vocabulary: Vocabulary, { tokens, promptLength, cutOff }: Call): Reply {
  const end = tokens.length - Number(vocabulary.endsReply(at(tokens, tokens.length - 1)));
  const { text } = vocabulary.decodeSpan(tokens, promptLength, end);
  return { text, cutOff, tokens: tokens.length - promptLength, ids: [...tokens.subarray(promptLength, end)] };
}

/** The policy as an agent sees it. How it samples is the run's choice, and a caller sets only the limit on tokens. */
const speakingThrough = (write: Write, format: ChatFormat, recipe: RlRecipe, isAside = false): LanguageModel => ({
  thinks: format.thinks,
  async reply(conversation, { maxNewTokens = recipe.maxNewTokens, step }) {
    const prompt = Int32Array.from(format.prompt(conversation, step?.soFar));
    const call = await write({ prompt, maxNewTokens, stops: step?.stops, isAside });
    return (step ? stepOf : replyOf)(format.vocabulary, call);
  },
  countTokens: (conversation, soFar) => format.prompt(conversation, soFar).length,
});

function oneReply(row: Posed, format: ChatFormat, recipe: RlRecipe): Episode {
  const { vocabulary } = format;
  const limit = Math.min(recipe.maxLength ?? Infinity, vocabulary.contextLength);
  const prompt = Int32Array.from(format.prompt(row));
  if (prompt.length >= limit)
    throw new FormatError(
      `its last prompt has ${prompt.length} tokens, and leaves no room within ${limit}. Shorten it or raise --max-length.`,
    );
  const call = { prompt, maxNewTokens: Math.min(recipe.maxNewTokens, limit - prompt.length) };
  return {
    promptTokens: prompt.length,
    maxNewTokens: call.maxNewTokens,
    largestCall: call,
    calls: 1,
    play: async (write) => replyOf(vocabulary, await write(call)),
  };
}

const UNAIDED = { instruction: 'Reply with only the short answer.', maxNewTokens: 24 };

function agentCalls(agent: Agent, row: Posed, format: ChatFormat, recipe: RlRecipe): Episode {
  const { maxNewTokens } = recipe;
  const { calls, prompt, carried, replyTokens, window = Infinity } = agent.extent(row);
  const fixed = format.prompt(prompt);
  if (fixed.length > limitOf(window))
    throw new FormatError(
      `its question and the instructions take ${fixed.length} tokens. Shorten it or raise --window.`,
    );
  const largestCall = {
    prompt: new Int32Array(fixed.length + carried),
    maxNewTokens: Math.min(window - fixed.length, Math.max(maxNewTokens, replyTokens)),
  };
  largestCall.prompt.set(fixed);
  expectRoom(largestCall.prompt.length + largestCall.maxNewTokens, agent, recipe, format.vocabulary);
  return {
    promptTokens: agent.hasTools ? fixed.length : format.prompt(row).length,
    maxNewTokens,
    largestCall,
    calls,
    credit: agent.credit,
    hasTools: agent.hasTools,
    play: (write) =>
      agent.answer(
        speakingThrough(write, format, recipe),
        row,
        { maxNewTokens },
        speakingThrough(write, format, recipe, true),
      ),
    unaided() {
      const content = `${questionOf(row)}\n${UNAIDED.instruction}`;
      return oneReply({ messages: [{ role: 'user', content }] }, format, {
        ...recipe,
        maxNewTokens: UNAIDED.maxNewTokens,
      });
    },
  };
}

export function environmentOf(recipe: RlRecipe, format: ChatFormat, agent?: Agent): (row: Posed) => Episode {
  return (row) => (agent ? agentCalls(agent, row, format, recipe) : oneReply(row, format, recipe));
}
