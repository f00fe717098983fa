// The loops that a model can be trained to drive. Training knows no more of one than this interface.
import type { Random } from '../../../../native/random.ts';
import type { Transcript } from '../../agents/recorded.ts';
import type { LanguageModel, Reply, ReplyOptions } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import type { Recipe } from '../recipe.ts';
import type { Run } from '../run-store.ts';
import { memoryAgent } from './memory.ts';
import { researchAgent } from './researcher.ts';

/** A row's conversation: without its reply, except where it is taught. */
export type Posed = Conversation & { readonly question?: string };

/** How large a row's trajectories get, for planning. */
export interface Extent {
  readonly calls: number;
  /** With `carried` more tokens from earlier calls, no prompt is longer than this one. */
  readonly prompt: Conversation;
  readonly carried: number;
  /** The limit on each reply before the answer. */
  readonly replyTokens: number;
  /** No call goes past this, whatever those add up to. */
  readonly window?: number;
}

export interface Answered extends Reply {
  /** A trajectory that is out of form earns nothing, and any other at least the floor. */
  readonly form?: { readonly isKept: boolean; readonly floor: number };
}

/** A trajectory's advantage goes to each of its segments, which count alike; or each round gets one of its own. */
export type Credit = 'segments' | 'rounds';

/** Its methods throw a `FormatError` for a row that it cannot take. */
export interface Agent {
  /** The very loop that answers users. The limit on tokens is for the answer. `assistant` is never trained. */
  answer(model: LanguageModel, row: Posed, options: ReplyOptions, assistant?: LanguageModel): Promise<Answered>;
  /** The calls of a trajectory that leads to the row's answer, each with its reply. Undefined if there is none. */
  teach(row: Posed, answer: string, random: Random): Promise<(Conversation | Transcript)[] | undefined>;
  /** Where a row's reply holds more than its answer. */
  referenceIn?(reply: string): string;
  /** How many times the first token of each taught reply counts. */
  readonly firstWeight?: number;
  /** Why `teach` may find none. */
  readonly untaught: string;
  /** The option that makes its calls shorter. */
  readonly shrinksWith: string;
  readonly credit?: Credit;
  readonly hasTools?: boolean;
  extent(row: Posed): Extent;
}

/** `place` is the run's. */
export function agentOf(recipe: Recipe, place: Pick<Run, 'folder'>): Agent | undefined {
  const { agent } = recipe;
  return agent === 'memory' ? memoryAgent(recipe) : agent && researchAgent({ ...recipe, agent }, place);
}
