import { z } from 'zod';
import { DeviceChoice } from '../../devices/compute.ts';

export const KIND_NAMES = ['synth', 'long', 'distil', 'filter', 'train', 'merge', 'eval', 'export'] as const;
export const KindName = z.enum(KIND_NAMES);
export type KindName = z.infer<typeof KindName>;

/** The size that a recipe's inputs have as they are written. */
export const DEFAULT_SIZE = 'laptop';

const name = z.string().min(1);

export const RecipeChoice = z.strictObject({
  /** A built-in recipe's name, or a YAML file. */
  source: name,
  size: name.optional(),
});
export type RecipeChoice = z.infer<typeof RecipeChoice>;

export const RecipeRequest = RecipeChoice.extend({
  /** By the names that the recipe gives them, as in `{model: 'qwen3-0.6b', documents: ['reports']}`. */
  inputs: z.record(z.string(), z.unknown()).default({}),
  device: DeviceChoice.optional(),
});
export type RecipeRequest = z.infer<typeof RecipeRequest>;

export const OneRecipe = z.strictObject({ recipe: name });

export const RecipeResumption = OneRecipe.extend({ device: DeviceChoice.optional() });
