// Which prompts a test has, and in what order.
import { z } from 'zod';
import { TASK_FACTS, TaskName } from './catalogue.ts';

export const Grid = z.object({
  lengths: z.array(z.number()),
  /** From 0, the start of the text, to 1. */
  depths: z.array(z.number()),
  tasks: z.array(TaskName),
  /** Prompts for each task, length and depth. */
  samples: z.number(),
});
export type Grid = z.infer<typeof Grid>;

/** With the seed, this decides one prompt. */
export const Case = z.object({ length: z.number(), task: TaskName, depth: z.number().optional(), sample: z.number() });
export type Case = z.infer<typeof Case>;

/** Picks prompts out of a test. What it leaves out may be anything. */
export const Selection = Case.pick({ length: true, task: true, depth: true }).partial();
export type Selection = z.infer<typeof Selection>;

export const isSelected = (one: Case, { length, depth, task }: Selection): boolean =>
  (length ?? one.length) === one.length && (depth ?? one.depth) === one.depth && (task ?? one.task) === one.task;

export const evenDepths = (count: number): number[] =>
  count === 1 ? [0.5] : Array.from({ length: count }, (_, index) => index / (count - 1));

/** A task without a depth gets as many prompts as the others, so that all weigh the same. */
export function casesOf({ lengths, depths, tasks, samples }: Grid): Case[] {
  const ofTask = (length: number, task: TaskName): Case[] =>
    Array.from({ length: samples }, (_, sample) =>
      depths.map((depth, index) =>
        TASK_FACTS[task].hasDepth
          ? { length, task, depth, sample }
          : { length, task, sample: sample * depths.length + index },
      ),
    ).flat();
  return lengths.flatMap((length) => tasks.flatMap((task) => ofTask(length, task)));
}

const keyOf = ({ length, task, depth, sample }: Case): string => [length, task, depth, sample].join();

export function casesLeft(grid: Grid, done: readonly Case[]): Case[] {
  const keys = new Set(done.map(keyOf));
  return casesOf(grid).filter((one) => !keys.has(keyOf(one)));
}

/** The share of a prompt that is the same as in the one before, and so is not read again. */
export const sharedWith = (before: Case | undefined, { length, task, sample }: Case): number =>
  before?.length === length && before.task === task && before.sample === sample ? (before.depth ?? 0) : 0;
