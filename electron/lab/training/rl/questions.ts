import { ChatFormat, FormatError } from '../../chat/chat-format.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import type { Item } from '../../datasets/encode.ts';
import type { JobContext } from '../../jobs/events.ts';
import { questionOf } from '../../rewards/attempt.ts';
import type { RlRecipe } from '../defaults.ts';
import { encodeRows } from '../encode-rows.ts';
import type { Run } from '../run-store.ts';

/** A row to be answered. Its sequences hold the reference as a reply, for the warm-up. */
export interface Question extends Item {
  readonly task?: string;
  readonly prompt: Int32Array;
  /** The recipe's, or what the limit on length leaves of that. */
  readonly maxNewTokens: number;
  readonly question: string;
  readonly reference: string;
}

export function encodeQuestions(run: Run, recipe: RlRecipe, vocabulary: Vocabulary, context: JobContext) {
  const format = new ChatFormat(vocabulary, recipe);
  const limit = Math.min(recipe.maxLength ?? Infinity, vocabulary.contextLength);
  return encodeRows(run, vocabulary, context, (item, example): Question => {
    if ('text' in example) throw new Error('Plain text asks nothing.');
    const prompt = Int32Array.from(format.prompt({ ...example, messages: example.messages.slice(0, -1) }));
    if (prompt.length >= limit)
      throw new FormatError(
        `its last prompt has ${prompt.length} tokens, and leaves no room within ${limit}. Shorten it or raise --max-length.`,
      );
    return {
      ...item,
      task: example.task,
      prompt,
      maxNewTokens: Math.min(recipe.maxNewTokens, limit - prompt.length),
      question: questionOf(example),
      reference: format.reference(example),
    };
  });
}
