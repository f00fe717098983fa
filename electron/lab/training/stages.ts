// Progressive length training (Qwen2.5-1M, arXiv 2501.15383): stages of rising length, each with long and short rows.
import type { Sequence } from '../../../native/model/token-tree.ts';
import { at } from '../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../native/random.ts';
import { longestOf, textWindows, type Item } from '../datasets/encode.ts';
import { SHORT_EVERY } from '../datasets/long/request.ts';
import { UsageError } from '../errors.ts';
import { sequencesOf, stepRanges, type BatchOrder, type StepRange } from './curriculum.ts';
import type { FullRecipe } from './defaults.ts';
import { parseStages, type Stage } from './stage-settings.ts';

const ORDER_STREAM = 3;

interface Pools {
  readonly long: readonly Item[];
  readonly short: readonly Item[];
}

export interface PlannedStage extends Stage, StepRange, Pools {}

/** A conversation fits or does not, but plain text is cut to any length. A scrap that is left over is no row. */
function within(items: readonly Item[], length: number): Item[] {
  return items.flatMap((item) => {
    if (longestOf([item]) <= length) return [item];
    if (!item.isText) return [];
    return textWindows(at(item.sequences, 0).tokens, length)
      .filter(({ tokens }) => tokens.length > length / 2)
      .map((window) => ({ ...item, sequences: [window] }));
  });
}

function poolsOf(items: readonly Item[], length: number, previous: number): Pools {
  const border = Math.max(previous, Math.floor(length / 2));
  const long = within(items, length).filter((item) => longestOf([item]) > border);
  if (long.length > 0) return { long, short: within(items, border) };
  const shortest = items.reduce((least, item) => Math.min(least, longestOf([item])), Infinity);
  throw new UsageError(
    `The stage of ${length} tokens needs rows of more than ${border}, and has none: the rows have ${shortest} to ${longestOf(items)}. Change --stages, or make such rows with "whetstone data long".`,
  );
}

type Pacing = Pick<FullRecipe, 'stages' | 'steps' | 'epochs' | 'batch' | 'seed'>;

const batchSize = ({ long, short }: Pools, batch: number): number => Math.min(batch, long.length + short.length);

/** An epoch is one pass over a stage's long rows. */
export function planStages(items: readonly Item[], { stages: written, steps, epochs, batch }: Pacing): PlannedStage[] {
  const stages = parseStages(written).map((stage, index, all) => ({
    ...stage,
    ...poolsOf(items, stage.length, all[index - 1]?.length ?? 0),
  }));
  const byEpochs = stages.map((stage) => {
    const draws = stage.long.length * (stage.short.length > 0 ? SHORT_EVERY / (SHORT_EVERY - 1) : 1);
    return Math.ceil(Math.ceil(epochs * draws) / batchSize(stage, batch));
  });
  return stepRanges('stage', byEpochs, steps).map((range, index) => ({ ...at(stages, index), ...range }));
}

export class StagedBatches implements BatchOrder {
  readonly totalSteps: number;
  readonly #orders = new Map<readonly Item[], { pass: number; order: Item[] }>();

  constructor(
    private readonly stages: readonly PlannedStage[],
    private readonly recipe: Pick<Pacing, 'batch' | 'seed'>,
  ) {
    this.totalSteps = at(stages, stages.length - 1).lastStep;
  }

  /** The mix runs on from batch to batch, so it holds for batches of any size. */
  at(step: number): Sequence[] {
    const stage = at(
      this.stages,
      this.stages.findIndex(({ lastStep }) => step <= lastStep),
    );
    const { long, short, firstStep } = stage;
    const length = batchSize(stage, this.recipe.batch);
    const items = Array.from({ length }, (_, index) => {
      const place = (step - firstStep) * length + index;
      const shortBefore = short.length > 0 ? Math.floor(place / SHORT_EVERY) : 0;
      return short.length > 0 && place % SHORT_EVERY === SHORT_EVERY - 1
        ? this.#draw(short, shortBefore, firstStep)
        : this.#draw(long, place - shortBefore, firstStep);
    });
    return sequencesOf(items);
  }

  /** A pool is gone through in one order, and then in another. */
  #draw(pool: readonly Item[], place: number, stream: number): Item {
    const pass = Math.floor(place / pool.length);
    let known = this.#orders.get(pool);
    if (known?.pass !== pass) {
      known = { pass, order: shuffled(pool, seededRandom(this.recipe.seed, ORDER_STREAM, stream, pass)) };
      this.#orders.set(pool, known);
    }
    return at(known.order, place % pool.length);
  }
}
