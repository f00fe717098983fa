import { z } from 'zod';
import type { GgufMetadata } from '../../../native/ggml/gguf-writer.ts';

export const Thinking = z.enum(['on', 'off', 'auto']);

/** How a model is spoken to. An adapter carries those of its training, so they apply wherever it is loaded. */
export const Habits = z.object({
  /** For conversations that bring no system message of their own. */
  system: z.string().optional(),
  thinking: Thinking.optional(),
});
export type Habits = z.infer<typeof Habits>;

export const habitsMetadata = ({ system, thinking }: Habits): GgufMetadata => ({
  'whetstone.system': system,
  'whetstone.thinking': thinking,
});

export const readHabits = (metadata: Readonly<Record<string, unknown>>): Habits =>
  Habits.catch({}).parse({ system: metadata['whetstone.system'], thinking: metadata['whetstone.thinking'] });

/** What the user asks for now goes before what is stored; `auto` asks for nothing. */
export const mergeHabits = (stored: Habits, asked: Habits): Habits => ({
  system: asked.system ?? stored.system,
  thinking: asked.thinking === undefined || asked.thinking === 'auto' ? stored.thinking : asked.thinking,
});
