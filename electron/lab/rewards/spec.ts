// A reward as a recipe, the command line and the wizard write it.
import { z } from 'zod';

const MOST_TERMS = 16;
const text = z.string().min(1).max(200_000);

/** What of a reply is scored. A pattern takes its last match, and of that its first group if it has one. */
export const Part = z.union([z.enum(['all', 'boxed', 'last-number']), z.strictObject({ pattern: text })]);
export type Part = z.infer<typeof Part>;

const term = {
  /** Its name in charts. */
  name: z.string().trim().min(1).max(60).optional(),
  /** Multiplies its value. */
  weight: z.number().min(-1e3).max(1e3).optional(),
};
const check = { ...term, part: Part.optional() };

export const Check = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.enum(['exact', 'contains', 'f1', 'choice', 'order']), ...check }),
  /** `tolerance` is a share of the reference, and `margin` an absolute distance. */
  z.strictObject({
    kind: z.literal('number'),
    tolerance: z.number().min(0).optional(),
    margin: z.number().min(0).optional(),
    ...check,
  }),
  z.strictObject({ kind: z.literal('regex'), pattern: text, ignoreCase: z.boolean().optional(), ...check }),
  /** Without a schema, any JSON passes. */
  z.strictObject({ kind: z.literal('json'), schema: z.record(z.string(), z.json()).optional(), ...check }),
  /** The reply ends by itself, has the chosen part, and holds each of `tags` once, closed and in this order. */
  z.strictObject({ kind: z.literal('format'), tags: z.array(text).max(8).optional(), ...check }),
  /** 1 within the range, and less the further outside. */
  z.strictObject({
    kind: z.literal('length'),
    min: z.number().min(0).optional(),
    max: z.number().min(0).optional(),
    unit: z.enum(['tokens', 'words', 'characters']).optional(),
    ...check,
  }),
  /** The share of test cases that the reply's JavaScript passes. They are `cases`, or else the row's reference. */
  z.strictObject({ kind: z.literal('tests'), cases: text.optional(), ...check }),
  /** Yes or no from a model: whether the answer agrees with the reference, or meets `criterion`. */
  z.strictObject({ kind: z.literal('judge'), model: text.optional(), criterion: text.optional(), ...check }),
  /** The user's own `function reward({ answer, reference, ... })`. */
  z.strictObject({ kind: z.literal('script'), code: text, ...check }),
]);
export type Check = z.infer<typeof Check>;
export type CheckOf<Kind extends Check['kind']> = Extract<Check, { kind: Kind }>;

const combining = <Term extends z.ZodType>(of: Term) =>
  z.strictObject({ kind: z.enum(['sum', 'max']), of: z.array(of).min(1).max(MOST_TERMS), ...term });

/** Checks that need no settings. `hybrid` is QwenLong-L1's: the larger of `contains` and `judge`. */
export const REWARD_NAMES = [
  'exact',
  'contains',
  'f1',
  'number',
  'choice',
  'order',
  'json',
  'format',
  'tests',
  'judge',
  'hybrid',
] as const;

const Name = z.enum(REWARD_NAMES);
const Inner = combining(z.union([Name, Check]));

export const Reward = z.union([Name, Check, combining(z.union([Name, Check, Inner]))]);
export type Reward = z.infer<typeof Reward>;

export const RewardOptions = z.object({
  reward: Reward.optional(),
  /** The MODEL of judges that name none. */
  judge: z.string().min(1).optional(),
});
export type RewardOptions = z.infer<typeof RewardOptions>;

/** The same for runs whose rewards can be compared. */
export const rewardKey = ({ reward, judge }: RewardOptions): string => JSON.stringify([reward, judge]);

/** A reply to a row, as a reward sees it. */
export const Attempt = z.object({
  line: z.number(),
  task: z.string().optional(),
  /** The last user's turn, without its document where the row holds that apart. */
  question: z.string(),
  reference: z.string(),
  /** What follows the reasoning. */
  text: z.string(),
  /** Of the whole reply. */
  tokens: z.number(),
  cutOff: z.boolean(),
});
export type Attempt = z.infer<typeof Attempt>;

export const Score = z.object({
  reward: z.number(),
  /** Each check's own value, by its name. One that a maximum did not need is absent. */
  components: z.record(z.string(), z.number()),
  /** Why a check threw or hung. It then counts as 0. */
  failure: z.string().optional(),
});
export type Score = z.infer<typeof Score>;
