import { ChatFormat } from '../../chat/chat-format.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import type { Item } from '../../datasets/encode.ts';
import type { JobContext } from '../../jobs/events.ts';
import { questionOf } from '../../rewards/attempt.ts';
import { agentOf } from '../agents/agents.ts';
import type { RlRecipe } from '../defaults.ts';
import { encodeRows } from '../encode-rows.ts';
import type { Run } from '../run-store.ts';
import { environmentOf, type Episode } from './environment.ts';

/** A row to be answered. Its sequences lead to the reference, for the warm-up. */
export interface Question extends Item, Episode {
  readonly task?: string;
  readonly question: string;
  readonly reference: string;
}

export function encodeQuestions(run: Run, recipe: RlRecipe, vocabulary: Vocabulary, context: JobContext) {
  const format = new ChatFormat(vocabulary, recipe);
  const agent = agentOf(recipe, run);
  const episodeOf = environmentOf(recipe, format, agent);
  return encodeRows(run, vocabulary, context, (item, example): Question => {
    if ('text' in example) throw new Error('Plain text asks nothing.');
    const reply = format.reference(example);
    return {
      ...item,
      ...episodeOf({ ...example, messages: example.messages.slice(0, -1) }),
      task: example.task,
      question: questionOf(example),
      reference: agent?.referenceIn?.(reply) ?? reply,
    };
  });
}
