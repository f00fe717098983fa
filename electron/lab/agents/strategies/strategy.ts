// What the next call sees. That is all in which the ways of researching differ.
import type { Stretch } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { asText, type Block } from '../blocks.ts';
import type { Form } from '../form.ts';
import type { ToolName } from '../settings.ts';
import { TOOL_USAGE, type Observation } from '../tools/tool.ts';

export interface Step {
  readonly said: Stretch;
  readonly blocks: readonly Block[];
  /** With any warning. The last step has none. */
  readonly observation?: Observation;
}

export interface History {
  readonly question: string;
  readonly tools: readonly ToolName[];
  readonly steps: readonly Step[];
  /** The steps before this one are out of sight. */
  readonly from: number;
  /** What stands for those. */
  readonly summary?: string;
}

/** A prompt, and the reply to it so far. */
export interface View {
  readonly conversation: Conversation;
  readonly soFar: readonly Stretch[];
}

export interface Room {
  /** The most tokens of a call, and of a prompt that leaves room for a step. */
  readonly window: number;
  readonly limit: number;
  readonly count: (view: View) => number;
  /** Has the untrained model write, in this grammar. */
  readonly aside: (conversation: Conversation, tokens: number, grammar: string) => Promise<string>;
}

export interface Strategy {
  readonly form: Form;
  readonly view: (history: History) => View;
  /** After each result. Without it, a full window ends the run. */
  readonly makeRoom?: (history: History, room: Room) => History | Promise<History>;
  /** Whether every step is a conversation of its own. */
  readonly inRounds?: boolean;
  /** So many calls of one tool in a row earn a warning. */
  readonly monotony?: number;
  /** For the reward: whether a whole run, with its results, is well formed. Without it, each step is held to the form. */
  readonly isWellFormed?: (written: string) => boolean;
}

export const promptOf = (rules: string, tools: readonly ToolName[], request: string): Conversation => ({
  messages: [
    { role: 'system', content: [rules, ...tools.map((tool) => TOOL_USAGE[tool])].join('\n') },
    { role: 'user', content: request },
  ],
});

export const resultIn = (tag: 'result' | 'observation', { text }: Observation): string =>
  `<${tag}>\n${asText(text)}\n</${tag}>`;

/** One reply that goes on: each step in sight, and after it what its tool gave. */
export const stepsInSight = ({ steps, from }: History, tag: 'result' | 'observation'): Stretch[] =>
  steps
    .slice(from)
    .flatMap(({ said, observation }) =>
      observation ? [said, { text: ` ${resultIn(tag, observation)}`, given: true }] : [said],
    );
