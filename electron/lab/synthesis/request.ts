import { z } from 'zod';
import { Habits } from '../chat/habits.ts';
import { DeviceChoice } from '../devices/compute.ts';

const whole = z.number().int();
const name = z.string().min(1);
const share = z.number().min(0).max(1);

export const SynthMethod = z.enum(['simple', 'graph', 'fog', 'easy-to-hard', 'crawl', 'tables', 'mase', 'actions']);
export type SynthMethod = z.infer<typeof SynthMethod>;

/** The checks that ask a model, and so may be left out. */
export const ModelCheck = z.enum(['grounding', 'ambiguity', 'robustness']);
export type ModelCheck = z.infer<typeof ModelCheck>;

/** All that decides which questions are written and kept, in which order. */
export const SynthSettings = z.object({
  method: SynthMethod.default('simple'),
  /** Tokens that contexts are padded to. Rows take several lengths in turn. */
  length: z.array(whole.min(16).max(2e6)).min(1).max(16).optional(),
  /** The share of the sources whose rows are held out. */
  holdOut: z.number().min(0).max(0.5).default(0.2),
  /** The most steps of a path, for `graph`, `easy-to-hard` and `actions`. */
  hops: whole.min(2).max(4).default(3),
  /** Answers that the checker gives from the padded context. */
  tries: whole.min(1).max(32).default(4),
  /** Of those, the share that must be right, and that may be. */
  minSolved: share.default(0),
  maxSolved: share.default(1),
  skip: z.array(ModelCheck).default([]),
  /** What a judge must find true of each question, by a name that its rejections are counted under. */
  criteria: z.record(z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N} _-]{0,39}$/u), name.max(1000)).optional(),
  seed: whole
    .min(0)
    .max(2 ** 31)
    .default(0),
  ...Habits.pick({ system: true, thinking: true }).shape,
});
export type SynthSettings = z.infer<typeof SynthSettings>;

/** These may differ when a set is resumed. A budget is for one go, and counts no call that was answered before. */
export const SynthLimits = z.object({
  /** Rows to keep, the held-out ones included. */
  count: whole.min(1).max(100_000).optional(),
  maxCalls: whole.min(1).optional(),
  maxMinutes: z.number().positive().max(30_000).optional(),
  device: DeviceChoice.optional(),
});
export type SynthLimits = z.infer<typeof SynthLimits>;

export const DEFAULT_COUNT = 100;

export const RowOptions = z.object({
  /** A JSONL file for the training rows. The others go to NAME.held-out.jsonl beside it. */
  out: name.optional(),
  overwrite: z.boolean().optional(),
  /** False leaves the text out of the rows, for an agent that is to search for it. */
  context: z.boolean().optional(),
});
export type RowOptions = z.infer<typeof RowOptions>;

export const SynthRequest = z.strictObject({
  /** The writer. */
  model: name,
  /** Who answers the questions to check them, and who judges the criteria. The writer by default. */
  checker: name.optional(),
  judge: name.optional(),
  documents: z.array(name).min(1).optional(),
  library: name.optional(),
  encoding: name.optional(),
  /** Test sets, whose questions are not written again. */
  exclude: z.array(name).min(1).optional(),
  /** For `actions`: recorded runs, as `distil` writes them. */
  runs: name.optional(),
  ...SynthSettings.shape,
  ...SynthLimits.shape,
  ...RowOptions.shape,
});
export type SynthRequest = z.infer<typeof SynthRequest>;

export const OneSet = z.strictObject({ set: name });

export const ResumeRequest = OneSet.extend(SynthLimits.shape);
export type ResumeRequest = z.infer<typeof ResumeRequest>;
