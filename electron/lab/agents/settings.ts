import { z } from 'zod';
import { UsageError } from '../errors.ts';

/** `truncate` is the baseline of `resum`: it forgets the oldest steps where that would summarise them. */
export const StrategyName = z.enum(['research', 'iterative', 'resum', 'truncate', 'chain']);
export type StrategyName = z.infer<typeof StrategyName>;

export const isStrategy = (agent: string | undefined): agent is StrategyName => StrategyName.safeParse(agent).success;

export const LOCAL_TOOLS = ['search', 'open', 'follow', 'code'] as const;
export const WEB_TOOLS = ['web_search', 'crawl_page'] as const;

/** Each is also the tag that calls it. */
export const ToolName = z.enum([...LOCAL_TOOLS, ...WEB_TOOLS]);
export type ToolName = z.infer<typeof ToolName>;

const whole = z.number().int();

/** What a model is shown. A trained one carries these, since it has learnt no others. */
export const Researcher = z.object({
  agent: StrategyName,
  tools: z.array(ToolName).min(1),
  /** Of each search. */
  results: whole.min(1).max(50),
  /** Of each result. Any other tool gives as much as all of them together. */
  resultTokens: whole.min(16).max(4096),
  /** The tokens that no call goes past, its reply included. */
  window: whole.min(256).max(2 ** 20),
});
export type Researcher = z.infer<typeof Researcher>;

export const Budget = z.object({
  /** Calls of tools. */
  maxSteps: whole.min(1).max(1000),
  /** Before so many, a grammar lets the model not answer. */
  minSteps: whole.min(0).max(1000),
  /** All that the model writes in one run. */
  maxTokens: whole.min(1).optional(),
  maxSeconds: z.number().positive().optional(),
});
export type Budget = z.infer<typeof Budget>;

export const ResearchOptions = z.object({ ...Researcher.shape, ...Budget.shape }).partial();
export type ResearchOptions = z.infer<typeof ResearchOptions>;

/** Several runs of one question, and how their answers become one. */
export const ParallelOptions = z.object({
  runs: whole.min(1).max(32).optional(),
  combine: z.enum(['synthesis', 'judge']).optional(),
});
export type ParallelOptions = z.infer<typeof ParallelOptions>;

export type ResearchSettings = Researcher & Budget;

const DEFAULTS = { agent: 'research', results: 5, resultTokens: 120, window: 8192, maxSteps: 16, minSteps: 1 } as const;

/** What is asked for goes before what the model was trained with. */
export function researchSettings(
  asked: ResearchOptions,
  trained?: Researcher,
  contextLength = Infinity,
): ResearchSettings {
  const base = { ...DEFAULTS, tools: LOCAL_TOOLS, ...trained };
  const window = Math.min(asked.window ?? base.window, contextLength);
  const results = asked.results ?? base.results;
  const tools = asked.tools ?? base.tools;
  const minSteps = asked.minSteps ?? base.minSteps;
  if (asked.maxSteps !== undefined && asked.maxSteps < minSteps)
    throw new UsageError('--min-steps is above --max-steps; lower the one, or raise the other.');
  return {
    agent: asked.agent ?? base.agent,
    // In one order, so that the instructions are those of training.
    tools: ToolName.options.filter((name) => tools.some((tool) => tool === name)),
    results,
    // One result must leave room for the steps around it.
    resultTokens: Math.max(16, Math.min(asked.resultTokens ?? base.resultTokens, Math.floor(window / 4 / results))),
    window,
    maxSteps: asked.maxSteps ?? Math.max(base.maxSteps, minSteps),
    minSteps,
    maxTokens: asked.maxTokens,
    maxSeconds: asked.maxSeconds,
  };
}
