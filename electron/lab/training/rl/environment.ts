// What lies between a row and the answer that is scored: one reply, or all the calls of an agent.
import type { Call } from '../../../../native/generate/call.ts';
import { FormatError, type ChatFormat } from '../../chat/chat-format.ts';
import type { LanguageModel, Reply } from '../../chat/language-model.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { agentOf, type Agent, type Posed } from '../agents/agents.ts';
import { expectRoom } from '../agents/lessons.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Wanted, Write } from './lockstep.ts';
import { readReply } from './reply-reading.ts';

export interface Episode {
  /** All that the row gives to read, which decides its phase. */
  readonly promptTokens: number;
  /** For the answer: the recipe's, or what the limit on length leaves of that. */
  readonly maxNewTokens: number;
  /** For planning: no call takes more room than this one. */
  readonly largestCall: Wanted;
  /** About how many a trajectory has. */
  readonly calls: number;
  /** Gives the answer. */
  readonly play: (write: Write) => Promise<Reply>;
}

function replyOf(vocabulary: Vocabulary, { tokens, promptLength, cutOff }: Call): Reply {
  const reply = [...tokens.subarray(promptLength)];
  const { answer } = readReply(vocabulary, tokens.subarray(0, promptLength), cutOff ? reply : reply.slice(0, -1));
  return { text: answer, cutOff, tokens: reply.length };
}

/** The policy as an agent sees it. How it samples is the run's choice, and a caller sets only the limit on tokens. */
const speakingThrough = (write: Write, format: ChatFormat, recipe: RlRecipe): LanguageModel => ({
  thinks: format.thinks,
  async reply(conversation, { maxNewTokens = recipe.maxNewTokens }) {
    const prompt = Int32Array.from(format.prompt(conversation));
    return replyOf(format.vocabulary, await write({ prompt, maxNewTokens }));
  },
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

function agentCalls(agent: Agent, row: Posed, format: ChatFormat, recipe: RlRecipe): Episode {
  const { maxNewTokens } = recipe;
  const { calls, prompt, carried, replyTokens } = agent.extent(row);
  const fixed = format.prompt(prompt);
  const largestCall = {
    prompt: new Int32Array(fixed.length + carried),
    maxNewTokens: Math.max(maxNewTokens, replyTokens),
  };
  largestCall.prompt.set(fixed);
  expectRoom(largestCall.prompt.length + largestCall.maxNewTokens, recipe, format.vocabulary);
  return {
    promptTokens: format.prompt(row).length,
    maxNewTokens,
    largestCall,
    calls,
    play: (write) => agent.answer(speakingThrough(write, format, recipe), row, { maxNewTokens }),
  };
}

export function environmentOf(recipe: RlRecipe, format: ChatFormat): (row: Posed) => Episode {
  const agent = agentOf(recipe);
  return (row) => (agent ? agentCalls(agent, row, format, recipe) : oneReply(row, format, recipe));
}
