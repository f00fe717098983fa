import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { GgufMetadata } from '../../../native/ggml/gguf-writer.ts';
import { Researcher } from '../agents/settings.ts';
import { parseJson } from '../json.ts';

export const Thinking = z.enum(['on', 'off', 'auto']);

const tokens = z.number().int().min(32).max(65_536);

/** In tokens: what the memory agent reads at a time, and what it may keep. */
export const ReaderSizes = z.strictObject({ section: tokens, memory: tokens });
export type ReaderSizes = z.infer<typeof ReaderSizes>;

/** How a model is spoken to. An adapter carries those of its training, so they apply wherever it is loaded. */
export const Habits = z.object({
  /** For conversations that bring no system message of their own. */
  system: z.string().optional(),
  thinking: Thinking.optional(),
  /** Only for a model that was trained as a memory agent. */
  reader: ReaderSizes.optional(),
});

/** No request names a researcher, whose parts are options of their own. */
export const StoredHabits = Habits.extend({ researcher: Researcher.optional() });
export type Habits = z.infer<typeof StoredHabits>;

export const habitsMetadata = ({ system, thinking, reader, researcher }: Habits): GgufMetadata => ({
  'whetstone.system': system,
  'whetstone.thinking': thinking,
  'whetstone.reader': reader && `${reader.section},${reader.memory}`,
  'whetstone.researcher': researcher && JSON.stringify(researcher),
});

export function readHabits(metadata: Readonly<Record<string, unknown>>): Habits {
  const [section, memory] = String(metadata['whetstone.reader']).split(',').map(Number);
  return StoredHabits.catch({}).parse({
    system: metadata['whetstone.system'],
    thinking: metadata['whetstone.thinking'],
    reader: ReaderSizes.safeParse({ section, memory }).data,
    researcher: Researcher.safeParse(parseJson(String(metadata['whetstone.researcher']))).data,
  });
}

/** What the user asks for now goes before what is stored; `auto` asks for nothing. */
export const mergeHabits = (stored: Habits, asked: Habits): Habits => ({
  system: asked.system ?? stored.system,
  thinking: asked.thinking === undefined || asked.thinking === 'auto' ? stored.thinking : asked.thinking,
  reader: asked.reader ?? stored.reader,
  researcher: asked.researcher ?? stored.researcher,
});

/** Each habit that is the same in all who have it. */
export function agreedHabits(all: readonly Habits[]): Habits {
  const agreed = <Key extends keyof Habits>(key: Key): Habits[Key] => {
    const [first, ...others] = all.map((habits) => habits[key]).filter((habit) => habit !== undefined);
    return others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined;
  };
  return {
    system: agreed('system'),
    thinking: agreed('thinking'),
    reader: agreed('reader'),
    researcher: agreed('researcher'),
  };
}
