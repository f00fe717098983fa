// Which items a run trains on, and in which order. All of it follows from the seed, so resuming needs only the step.
import { createHash } from 'node:crypto';
import type { Sequence } from '../../../native/model/token-tree.ts';
import { at, sum } from '../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../native/random.ts';
import type { Item } from '../datasets/encode.ts';
import { UsageError } from '../errors.ts';
import type { FullRecipe } from './defaults.ts';

/** Unless told otherwise: a tenth, but not so few that it means nothing, nor so many that it slows the run. */
const DEFAULT_VALIDATION = { share: 0.1, leastItems: 50, most: 200 };
const STREAMS = { split: 1, order: 2 };

/** Rows with one prompt go to one side, or validation would reward remembering. An agent's row brings its own key. */
function promptKey({ sequences, key }: Item & { readonly key?: string }): string {
  if (key !== undefined) return key;
  const { tokens, mask } = at(sequences, 0);
  const start = mask.indexOf(1);
  return createHash('sha1')
    .update(start > 1 ? tokens.subarray(0, start) : tokens)
    .digest('base64');
}

export function splitItems<Row extends Item>(
  items: readonly Row[],
  { validation, seed }: Pick<FullRecipe, 'validation' | 'seed'>,
) {
  const { share, leastItems, most } = DEFAULT_VALIDATION;
  const byDefault = items.length < leastItems ? 0 : Math.min(most, Math.round(share * items.length));
  const wanted =
    validation === undefined ? byDefault : validation && Math.max(1, Math.round(validation * items.length));
  const groups = new Map<string, Row[]>();
  for (const item of wanted ? items : []) {
    const key = promptKey(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  const heldOut = new Set<Row>();
  for (const group of shuffled([...groups.values()], seededRandom(seed, STREAMS.split)).slice(1)) {
    if (heldOut.size + group.length <= wanted) for (const item of group) heldOut.add(item);
  }
  return { training: items.filter((item) => !heldOut.has(item)), validation: [...heldOut] };
}

export const sequencesOf = (items: readonly Item[]): Sequence[] => items.flatMap((item) => item.sequences);

export interface BatchOrder {
  readonly totalSteps: number;
  /** For step 1, 2, ... */
  at(step: number): Sequence[];
}

export class Batches implements BatchOrder {
  readonly totalSteps: number;
  readonly #stepsPerEpoch: number;
  #epoch: { index: number; order: Item[] } | undefined;

  constructor(
    private readonly items: readonly Item[],
    private readonly recipe: Pick<FullRecipe, 'batch' | 'epochs' | 'steps' | 'seed'>,
  ) {
    this.#stepsPerEpoch = Math.ceil(items.length / recipe.batch);
    this.totalSteps = recipe.steps ?? Math.ceil(recipe.epochs * this.#stepsPerEpoch);
  }

  /** An epoch sees each item once, so its last batch may be smaller. */
  at(step: number): Sequence[] {
    const { batch, seed } = this.recipe;
    const index = Math.floor((step - 1) / this.#stepsPerEpoch);
    if (this.#epoch?.index !== index)
      this.#epoch = { index, order: shuffled(this.items, seededRandom(seed, STREAMS.order, index)) };
    const start = ((step - 1) % this.#stepsPerEpoch) * batch;
    return sequencesOf(this.#epoch.order.slice(start, start + batch));
  }
}

/** Up to `count` batches, spread evenly over the steps after `done`. */
export function sampleBatches(batches: BatchOrder, count: number, done = 0): Sequence[][] {
  const left = batches.totalSteps - done;
  const length = Math.min(count, left);
  return Array.from({ length }, (_, index) => batches.at(done + 1 + Math.floor((index * left) / length)));
}

export interface StepRange {
  readonly firstStep: number;
  readonly lastStep: number;
}

/** The parts of a run, one after the other. `steps` is shared equally, and without it each takes its own count. */
export function stepRanges(part: string, byEpochs: readonly number[], steps?: number, before = 0): StepRange[] {
  const { length } = byEpochs;
  if (steps !== undefined && steps < length)
    throw new UsageError(`${length} ${part}s need a step each; raise --steps.`);
  const doneAfter = (parts: number): number =>
    before + (steps === undefined ? sum(byEpochs.slice(0, parts)) : Math.floor((parts * steps) / length));
  return byEpochs.map((_, index) => ({ firstStep: doneAfter(index) + 1, lastStep: doneAfter(index + 1) }));
}
