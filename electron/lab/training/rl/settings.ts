// The part of a recipe that only reinforcement learning reads.
import { z } from 'zod';
import { RewardOptions } from '../../rewards/spec.ts';

const whole = z.number().int();
const entropy = z.number().min(0).max(100);

export const RL_METHODS = ['grpo', 'dapo', 'gspo'] as const;
export type RlMethod = (typeof RL_METHODS)[number];

export const isRl = (method: string | undefined): method is RlMethod => RL_METHODS.some((name) => name === method);

const BAND = 'write auto, off, or two entropies with the lower first, as in 0.2,0.6';
const PHASES = 'write rising lengths in tokens, as in 2000,8000';

/** A rising list, which may also be written as the command line does. */
function rising(list: z.ZodArray<z.ZodNumber>, advice: string) {
  const isSound = (values: number[]): boolean =>
    list.safeParse(values).success && values.every((value, at) => value > (values[at - 1] ?? -1));
  return z
    .union([z.array(z.number()), z.string(), z.number()], advice)
    .transform((given) =>
      String(given)
        .split(',')
        .map((part) => (part.trim() === '' ? NaN : Number(part))),
    )
    .refine(isSound, advice);
}

export const BandChoice = z.union([z.enum(['auto', 'off']), rising(z.array(entropy).length(2), BAND)], BAND);
export type BandChoice = z.infer<typeof BandChoice>;

export const RlOptions = z.object({
  ...RewardOptions.shape,
  /** Replies to each prompt. */
  group: whole.min(2).max(256).optional(),
  maxNewTokens: whole.min(1).max(65_536).optional(),
  thinkingBudget: whole.min(0).optional(),
  temperature: z.number().min(0.05).max(5).optional(),
  topP: z.number().min(0.05).max(1).optional(),
  /** Over which the learning rate rises, unless `warmup` asks for more. */
  rampSteps: whole.min(0).optional(),
  entropyBand: BandChoice.optional(),
  aggregation: z.enum(['token', 'sequence', 'constant']).optional(),
  /** Whose spread divides an advantage. */
  advantage: z.enum(['group', 'task', 'unscaled']).optional(),
  /** The weight of the divergence from the model with its adapter off. */
  kl: z.number().min(0).max(100).optional(),
  /** For each batch of rollouts. */
  updates: whole.min(1).max(256).optional(),
  clipLow: z.number().min(0).max(1).optional(),
  clipHigh: z.number().min(0).max(10).optional(),
  /** DAPO's dynamic sampling: the most rounds of fresh prompts that replace flat groups. */
  resample: whole.min(0).max(10).optional(),
  /** WebSailor's: the places of flat groups are filled with copies of the batch's other groups. */
  refill: z.enum(['copies', 'off']).optional(),
  /** The last tokens before the limit, over which a reply's reward falls by 1. */
  overlong: whole.min(0).optional(),
  cutOff: z.enum(['train', 'skip']).optional(),
  importance: z.enum(['token', 'sequence', 'token-mask', 'sequence-mask', 'off']).optional(),
  importanceCap: z.number().min(1).optional(),
  /** Negative gradient clipping: the entropies above which a token, or a reply, is not pushed down. */
  spareTokensAbove: entropy.optional(),
  spareRepliesAbove: entropy.optional(),
  /** Steps of SFT on the reference answers, before the first rollout. */
  sftSteps: whole.min(0).max(1e6).optional(),
  sftLr: z.number().min(0).optional(),
  /** The longest prompt of each phase, in tokens. */
  phases: rising(z.array(whole.min(1)).max(16), PHASES).optional(),
  /** The share of a later phase's prompts that are hard ones from earlier phases. */
  carry: z.number().min(0).max(0.9).optional(),
  difficultyBins: whole.min(0).max(32).optional(),
  /** Which questions a research agent is trained on. */
  select: z.enum(['needs-tools', 'sometimes-solved', 'off']).optional(),
  /** For the iterative agent: what a reward is worth one round earlier. */
  discount: z.number().min(0).max(1).optional(),
  /** `equal` gives each task the same share of a batch, and `off` draws rows as they come. */
  taskBalance: z
    .union([z.enum(['equal', 'off']), z.record(z.string(), z.number().positive())], {
      error: 'write equal, off, or weights as in "{qa: 2, sums: 1}"',
    })
    .optional(),
});
export type RlOptions = z.infer<typeof RlOptions>;

/** Whether only reinforcement learning reads this setting. With the goal `reward`, any run is scored by its reward. */
export const isForRlOnly = (key: string, goal: string | undefined): boolean =>
  key in RlOptions.shape && !(goal === 'reward' && key in RewardOptions.shape);
