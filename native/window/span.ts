// Attention of some consecutive queries, all in one chunk, to everything before them.
import { assign, rope, scale, type Rotation } from '../ggml/ops.ts';
import { mixRows } from '../ggml/products.ts';
import { indices, type Tensor } from '../ggml/tensor.ts';
import { cont, reshape, rows, swapAxes } from '../ggml/views.ts';
import type { ModelConfig } from '../model/config.ts';
import { at, ranges, type Range } from '../numbers.ts';
import type { Cache, HeadCache } from './cache.ts';
import { periodOf, regionsOf, type DualChunk } from './dual-chunk.ts';
import type { Gathered } from './lines.ts';
import * as parts from './parts.ts';
import { tileKeys } from './sizes.ts';

export interface Setting {
  readonly config: ModelConfig;
  readonly rotation: Rotation;
  readonly cache: Cache;
  readonly dualChunk?: DualChunk;
  /** What the logits are multiplied by. */
  readonly factor: number;
  readonly tileScores: number;
}

/** Statements, and roughly how many scores they compute. */
export interface Step {
  readonly statements: readonly Tensor[];
  readonly scores: number;
}

export type Gatherer = (keys: Range, blockStarts: readonly number[]) => Gathered;

/** The CPU's matrix kernel takes keys in multiples of this, so the odd ones go with the queries' own. */
const KEY_MULTIPLE = 16;
/** Reading a key costs as much as scoring it against this many queries. */
const KEY_COST = 32;

const shifted = ({ start, length }: Range, by: number): Range => ({ start: start + by, length });

export class Span {
  /** The keys that need a causal mask. */
  readonly #own: Range;
  readonly #mask: Tensor;

  /** `unclamped` is for choosing lines. */
  constructor(
    private readonly setting: Setting,
    private readonly positions: Range,
    private readonly unclamped = false,
  ) {
    const odd = (positions.start % periodOf(setting.dualChunk)) % KEY_MULTIPLE;
    this.#own = { start: positions.start - odd, length: positions.length + odd };
    this.#mask = parts.causalMask(this.#own.length, positions.length);
  }

  /** Fills `mixed`, through `total`. With gatherers, each head sees only the earlier keys that its own picks. */
  *attend(
    layer: number,
    { query, mixed }: Record<'query' | 'mixed', Tensor>,
    total: parts.Attended,
    sparse?: { readonly block: number; readonly gatherers: readonly Gatherer[] },
  ): Generator<Step> {
    const { config, cache, tileScores } = this.setting;
    const { heads, keyHeads, headSize } = config;
    const { start, length } = this.positions;
    const group = heads / keyHeads;
    const { own, earlier } = this.#regions(query);
    const totalOf = (range: Range) => ({ mixed: rows(total.mixed, range), logSum: rows(total.logSum, range) });
    const step = (statements: Tensor[], keys: number, queries: number): Step => ({
      statements,
      scores: keys * (queries + KEY_COST),
    });
    function* densely(head: HeadCache, keys: Range, all: Tensor, range: Range): Generator<Step> {
      const queries = rows(all, range);
      for (const tile of ranges(keys.length, tileKeys(tileScores, range.length))) {
        const part = parts.attendToRange(head, shifted(tile, keys.start), queries);
        yield step(parts.merge(totalOf(range), part), tile.length, range.length);
      }
    }
    function* gathering(head: HeadCache, lists: readonly Int32Array[], all: Tensor, range: Range): Generator<Step> {
      // The gathered keys and values take as much room again as the scores.
      for (const tile of ranges(at(lists, 0).length, tileKeys(tileScores, 2 * range.length))) {
        const picks = new Int32Array(tile.length * lists.length);
        lists.forEach((list, block) =>
          picks.set(list.subarray(tile.start, tile.start + tile.length), block * tile.length),
        );
        const part = parts.attendToLists(head, picks, lists.length, rows(all, range));
        yield step(parts.merge(totalOf(range), part), tile.length, range.length);
      }
    }

    for (const [index, head] of at(cache.layers, layer).entries()) {
      const range = { start: index * group * length, length: group * length };
      const first = parts.attendToRange(head, this.#own, rows(own, range), this.#mask);
      yield step(parts.begin(totalOf(range), first), this.#own.length, range.length);
      for (const { keys, queries } of earlier) {
        if (!sparse) yield* densely(head, keys, queries, range);
        else {
          const starts = ranges(length, sparse.block).map((block) => start + block.start);
          for (let member = index * group; member < (index + 1) * group; member++) {
            const { count, lists } = at(sparse.gatherers, member)(keys, starts);
            const its = { start: member * length, length };
            if (count > 0) yield* lists ? gathering(head, lists, queries, its) : densely(head, keys, queries, its);
          }
        }
      }
    }
    const byHead = reshape(
      cache.turned(rows(total.mixed, { start: 0, length: heads * length })),
      headSize,
      length,
      heads,
    );
    yield step([assign(mixed, cont(swapAxes(byHead, 1)))], 0, 0);
  }

  /** Statements that leave in `mass`, [1, keys], each key's probability summed over one head's queries. */
  survey(layer: number, query: Tensor, head: number, mass: Tensor): Tensor[] {
    const { config, cache, tileScores } = this.setting;
    const { length } = this.positions;
    const stored = at(at(cache.layers, layer), Math.floor((head * config.keyHeads) / config.heads));
    const its = (all: Tensor) => rows(all, { start: head * length, length });
    const { own, earlier } = this.#regions(query);
    const weighed = [
      { keys: this.#own, ...parts.weighRange(stored, this.#own, its(own), this.#mask) },
      ...earlier.flatMap(({ keys: all, queries }) =>
        ranges(all.length, tileKeys(tileScores, length)).map((tile) => {
          const keys = shifted(tile, all.start);
          return { keys, ...parts.weighRange(stored, keys, its(queries)) };
        }),
      ),
    ];
    const whole = weighed.map(({ logSum }) => logSum).reduce(parts.addLogs);
    return [
      // First, so that each softmax can overwrite its scores.
      whole,
      ...weighed.map(({ keys, probabilities, logSum }) =>
        assign(rows(mass, keys), mixRows(probabilities, reshape(parts.shareOf(logSum, whole), length, 1))),
      ),
    ];
  }

  /** The queries as each region's keys see them: [head size, queries] for one head after another. */
  #regions(query: Tensor) {
    const { config, rotation, cache, dualChunk, factor } = this.setting;
    const { heads, headSize } = config;
    const { start, length } = this.positions;
    const first = start % periodOf(dualChunk);
    // Every rotation under YaRN also lengthens the vector, and these have had one.
    const lengthening = rotation.yarnFrom ? 1 + 0.1 * Math.log(rotation.stretch) : 1;
    const byToken = reshape(query, headSize, heads, length);
    const regions = regionsOf(dualChunk, start + length, this.unclamped).map(({ keys, position }) => {
      const turns = new Int32Array(length).map((_, index) => position(first + index) - first - index);
      const scaled = turns.some(Boolean)
        ? scale(rope(byToken, indices(turns), rotation), factor / lengthening)
        : scale(byToken, factor);
      const queries = cache.turned(reshape(cont(swapAxes(scaled, 1)), headSize, length * heads));
      return { keys: { start: keys.start, length: Math.min(keys.length, this.#own.start - keys.start) }, queries };
    });
    return { own: at(regions, regions.length - 1).queries, earlier: regions.filter(({ keys }) => keys.length > 0) };
  }
}
