// What is kept of a step's rollouts, for people to read.
import { z } from 'zod';
import { Score } from '../../rewards/spec.ts';

export const ShownReply = Score.extend({
  /** What follows the reasoning. */
  text: z.string(),
  /** The whole reply, a token at a time. A character of several tokens is in the last of them. */
  pieces: z.array(z.string()),
  /** For each piece. Null where the model read the token but did not write it. */
  entropies: z.array(z.number().nullable()),
  /** For an agent: how many of the pieces each of its calls has. */
  calls: z.array(z.number()).optional(),
  cutOff: z.boolean(),
  /** Overlong shaping, which is added to the reward. */
  penalty: z.number(),
  advantage: z.number(),
  /**
   * `flat` has no advantage, `gated` was dropped by the entropy gate, `spared` by negative gradient clipping,
   * `cut-off` for its length, and `surplus` because the batch was full.
   */
  fate: z.enum(['trained', 'flat', 'gated', 'spared', 'cut-off', 'surplus']),
});
export type ShownReply = z.infer<typeof ShownReply>;

export const ShownGroup = z.object({
  line: z.number(),
  task: z.string().optional(),
  /** Without its document, and shortened in the middle if it is long. */
  question: z.string(),
  promptTokens: z.number(),
  reference: z.string(),
  /** From an earlier phase. */
  carried: z.boolean(),
  /** All its replies earned the same. */
  flat: z.boolean(),
  replies: z.array(ShownReply),
});
export type ShownGroup = z.infer<typeof ShownGroup>;

export const StepRollouts = z.object({ step: z.number(), groups: z.array(ShownGroup) });
export type StepRollouts = z.infer<typeof StepRollouts>;

/** What the model earns before any training. */
export const Signal = z.object({
  groups: z.array(ShownGroup),
  reward: z.number(),
  flatShare: z.number(),
  cutOffShare: z.number(),
  /** `none` and `solved` when nearly every group is flat, at a low reward and at a high one. */
  verdict: z.enum(['good', 'weak', 'none', 'solved']),
  message: z.string(),
  /** Offered when there is no signal. */
  sftSteps: z.number().optional(),
});
export type Signal = z.infer<typeof Signal>;
