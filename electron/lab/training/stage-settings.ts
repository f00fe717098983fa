// The part of a recipe that trains for length.
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import type { Recipe } from './recipe.ts';
import { isRl } from './rl/settings.ts';

const STAGES = 'write rising lengths in tokens, each with its RoPE base if that changes, as in 8192,32768:1e6';

const RopeBase = z.number().min(100).max(1e12);
const Stage = z.object({ length: z.number().int().min(16).max(1e7), ropeBase: RopeBase.optional() });
export type Stage = z.infer<typeof Stage>;

export const parseStages = (text: string | undefined): Stage[] =>
  text?.split(',').map((stage) => {
    const [length = NaN, ropeBase, ...more] = stage.split(':').map(Number);
    return { length: more.length > 0 ? NaN : length, ropeBase };
  }) ?? [];

const areSound = (stages: Stage[]): boolean =>
  z.array(Stage).max(16).safeParse(stages).success &&
  stages.every(({ length }, index) => length > (stages[index - 1]?.length ?? 0));

export const LengthOptions = z.object({
  /** In place of the model's own, from the first step on. */
  ropeBase: RopeBase.optional(),
  /** As the command line writes them. A recipe file may give a list. */
  stages: z
    .union([z.string(), z.number(), z.array(z.union([z.string(), z.number()]))], STAGES)
    .transform((given) => String(given).replace(/\s*([,:])\s*/g, '$1'))
    .refine((text) => areSound(parseStages(text)), STAGES)
    .optional(),
});

export function expectLengthOptions({ stages, method, agent, maxLength }: Partial<Recipe>): void {
  if (stages === undefined) return;
  if (isRl(method))
    throw new UsageError(
      '--stages is for sft and cpt; by a reward use --phases and --rope-base, or go on from a staged run with --model RUN.',
    );
  if (agent) throw new UsageError('An agent reads short sections, whatever the length; leave out --stages.');
  if (maxLength !== undefined) throw new UsageError('--stages sets the longest row; leave out --max-length.');
}

/** The length that a run asks for, which may lie past its model's context. */
export const askedLength = ({ stages, ropeBase, maxLength }: Partial<Recipe>): number | undefined =>
  parseStages(stages).at(-1)?.length ?? (ropeBase === undefined ? undefined : maxLength);
