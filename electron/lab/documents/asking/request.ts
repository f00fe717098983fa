import { z } from 'zod';
import { ParallelOptions, ResearchOptions } from '../../agents/settings.ts';
import { Habits } from '../../chat/habits.ts';
import { Sampling } from '../../chat/language-model.ts';
import { WindowOptions } from '../../context/route.ts';
import { DeviceChoice } from '../../devices/compute.ts';

export const Mode = z.enum(['whole', 'sweep', 'memory', 'search', 'research']);
export type Mode = z.infer<typeof Mode>;

export const ModeChoice = z.enum(['auto', ...Mode.options]);

export const LONGEST_QUESTION = 2000;

export const AgentOptions = z.object({ ...ResearchOptions.shape, ...ParallelOptions.shape });

export const AskRequest = z.strictObject({
  question: z.string().trim().min(1).max(LONGEST_QUESTION),
  /** A library's name or id. */
  library: z.string().min(1).optional(),
  /** Files and folders to read. With a library, the question is limited to these of its files. */
  files: z.array(z.string().min(1)).optional(),
  /** Of plain text files, where the detected one is wrong. */
  encoding: z.string().min(1).optional(),
  model: z.string().min(1),
  mode: ModeChoice.default('auto'),
  /** One row for each document. */
  perFile: z.boolean().default(false),
  /** What this question follows, the oldest first. */
  history: z.array(z.object({ question: z.string(), answer: z.string() })).default([]),
  /** What `auto` does when a search finds nothing: read everything, or only offer to. */
  otherwise: z.enum(['sweep', 'offer']).default('sweep'),
  /** Reads no further, and answers from what a stopped read of the same question has kept. */
  soFar: z.boolean().default(false),
  device: DeviceChoice.default('auto'),
  ...AgentOptions.shape,
  ...WindowOptions.shape,
  ...Habits.shape,
  ...Sampling.shape,
});
export type AskRequest = z.infer<typeof AskRequest>;

/** The first option of the request that only research reads. */
export const researchOptionOf = (request: z.infer<typeof AgentOptions>): string | undefined =>
  Object.entries<unknown>(request).find(([key, value]) => key in AgentOptions.shape && value !== undefined)?.[0];
