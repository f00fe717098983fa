// From what a step asks for to what the model reads next: a result, a failure, or a warning.
import { describeFailure } from '../errors.ts';
import { actionOf, isTool, type Block } from './blocks.ts';
import type { History, Strategy } from './strategies/strategy.ts';
import type { Observation, Tools } from './tools/tool.ts';

export const WARNINGS = {
  repeat: 'You made this call before. Try another, or answer.',
  monotony: 'You have called only this tool for a while. Reflect, and change your plan or answer.',
  format: 'That step had neither a call nor an answer. Write one of them, between its tags.',
  haste: 'It is too soon to answer. Call a tool first.',
  demand: 'No more calls. Answer now.',
};

export const withWarning = (observation: Observation, warning: string): Observation => ({
  ...observation,
  text: observation.text ? `${observation.text}\n\n${warning}` : warning,
});

/** Whatever goes wrong in a tool, the model is told, and may try something else. */
export async function observe(
  { tag, text }: Block,
  { tools: offered }: History,
  tools: Tools,
  signals: { run: AbortSignal | undefined; tool: AbortSignal },
): Promise<Observation> {
  const tool = isTool(tag) && offered.includes(tag) ? tools[tag] : undefined;
  if (!tool) return { text: `There is no tool ${tag}. Use ${offered.join(' or ')}.`, failed: true };
  if (!text) return { text: 'The call was empty. Write its input between the tags.', failed: true };
  try {
    return await tool(text, signals.tool);
  } catch (error) {
    signals.run?.throwIfAborted();
    return { text: signals.tool.aborted ? 'The time ran out.' : describeFailure(error), failed: true };
  }
}

/** Watches the calls of one run. */
export class RepeatGuard {
  /** How many of the latest calls were repeats. */
  inARow = 0;
  /** The step that last showed each call with its result. A call that gives something new is no repeat. */
  readonly #shownAt = new Map<string, number>();

  constructor(private readonly strategy: Strategy) {}

  /** A result that is still in sight is not shown again. */
  review({ tag, text }: Block, result: Observation, { steps, from }: History) {
    const key = JSON.stringify([tag, text.toLowerCase().replace(/\s+/g, ' '), result.text]);
    const earlier = this.#shownAt.get(key);
    const isInSight = earlier !== undefined && earlier >= from && !this.strategy.inRounds;
    if (!isInSight) this.#shownAt.set(key, steps.length);
    this.inARow = earlier === undefined ? 0 : this.inARow + 1;
    if (earlier !== undefined) return { shown: isInSight ? { text: '' } : result, warning: WARNINGS.repeat };
    const streak = steps.length - steps.findLastIndex(({ blocks }) => actionOf(blocks)?.tag !== tag);
    const isMonotonous = streak % (this.strategy.monotony ?? Infinity) === 0;
    return { shown: result, warning: isMonotonous ? WARNINGS.monotony : undefined };
  }
}
