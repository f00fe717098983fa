// What a person sees of a research run, while it goes on and afterwards.
import { z } from 'zod';
import { StrategyName, ToolName } from './settings.ts';

/** What a model writes between its calls. */
export const NoteTag = z.enum(['think', 'report', 'plan', 'reflection', 'suggested_answer', 'double_check']);
export type NoteTag = z.infer<typeof NoteTag>;

export const TraceEntry = z.object({
  /** Both from 1. A synthesis or a verdict is of run 0. */
  run: z.number(),
  step: z.number(),
  /** `warning` is what the loop told the model, and `summary` what replaced the steps before it. */
  kind: z.enum([...NoteTag.options, 'call', 'result', 'warning', 'summary', 'answer', 'synthesis', 'verdict']),
  /** Of a call and its result. */
  tool: ToolName.optional(),
  failed: z.boolean().optional(),
  text: z.string(),
});
export type TraceEntry = z.infer<typeof TraceEntry>;

/** Whether the model stopped by itself, or what made it. */
export const Ending = z.enum(['answered', 'steps', 'tokens', 'time', 'repeats', 'window', 'format']);
export type Ending = z.infer<typeof Ending>;

export const WHY_ENDED: Readonly<Record<Ending, string>> = {
  answered: 'The model ended its research.',
  steps: 'The research used up its steps; --max-steps allows more.',
  tokens: 'The research used up its tokens; --max-tokens allows more.',
  time: 'The research used up its time; --max-seconds allows more.',
  repeats: 'The model kept repeating a call; word the question otherwise, or use a larger or a trained model.',
  window: 'The research filled its window; raise --window, or use --agent iterative or resum.',
  format: 'The model wrote neither a call nor an answer; raise --max-new-tokens, or use a larger or a trained model.',
};

export const Usage = z.object({
  toolCalls: z.number(),
  /** What a model that keeps its last call in memory has to read. */
  readTokens: z.number(),
  writtenTokens: z.number(),
  /** The most tokens of one call, with its reply. */
  longestCall: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const totalUsage = (all: readonly Usage[]): Usage =>
  all.reduce(
    (a, b) => ({
      toolCalls: a.toolCalls + b.toolCalls,
      readTokens: a.readTokens + b.readTokens,
      writtenTokens: a.writtenTokens + b.writtenTokens,
      longestCall: Math.max(a.longestCall, b.longestCall),
    }),
    { toolCalls: 0, readTokens: 0, writtenTokens: 0, longestCall: 0 },
  );

/** The part of an answer that tells how it was researched. */
export const Research = Usage.extend({
  agent: StrategyName,
  runs: z.array(z.object({ answer: z.string().optional(), ending: Ending })),
  trace: z.array(TraceEntry),
});
export type Research = z.infer<typeof Research>;
