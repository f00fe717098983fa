// The loops that a model can be trained to drive. Training knows no more of one than this interface.
import type { Random } from '../../../../native/random.ts';
import type { LanguageModel, Reply, ReplyOptions } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import type { Recipe } from '../recipe.ts';
import { memoryAgent } from './memory.ts';

/** A row's conversation without its reply. */
export type Posed = Conversation & { readonly question?: string };

/** How large a row's trajectories get, for planning. */
export interface Extent {
  readonly calls: number;
  /** With `carried` more tokens from earlier calls, no prompt is longer than this one. */
  readonly prompt: Conversation;
  readonly carried: number;
  /** The limit on each reply before the answer. */
  readonly replyTokens: number;
}

/** Its methods throw a `FormatError` for a row that it cannot take. */
export interface Agent {
  /** The very loop that answers users. The limit on tokens is for the answer. */
  answer(model: LanguageModel, row: Posed, options: ReplyOptions): Promise<Reply>;
  /** The calls of a trajectory that leads to this answer, each with its reply. Undefined if code cannot find one. */
  teach(row: Posed, answer: string, random: Random): Promise<Conversation[] | undefined>;
  /** How many times the first token of each taught reply counts. */
  readonly firstWeight?: number;
  /** Why `teach` may find none. */
  readonly untaught: string;
  extent(row: Posed): Extent;
}

const AGENTS: Record<NonNullable<Recipe['agent']>, (recipe: Recipe) => Agent> = { memory: memoryAgent };

export const agentOf = (recipe: Recipe): Agent | undefined => recipe.agent && AGENTS[recipe.agent](recipe);
