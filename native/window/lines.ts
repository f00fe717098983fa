// Vertical-slash attention: a head looks at some columns (keys) and some bands (distances, a block of them wide).
import { at, roundUp, type Range } from '../numbers.ts';

/** What a block of consecutive queries attends to: each key's probability, summed over the queries. */
export interface Survey {
  readonly start: number;
  readonly mass: Float32Array;
}

export interface LineShape {
  /** Queries that share their keys. Band `k` of the block at `start` is the `block` keys from `start - k * block`. */
  readonly block: number;
  readonly forcedColumns: number;
  readonly forcedDistances: number;
}

/** Both count keys. */
export interface Budget {
  readonly columns: number;
  readonly distances: number;
}

/** Best first. */
export interface Lines {
  readonly block: number;
  readonly columns: Int32Array;
  readonly bands: Int32Array;
}

/** A float's bits and a place below this fit in one double together. */
export const MOST_KEYS = 2 ** 21;

/** The places of the largest scores, largest first. No score is negative, so their bits order them. */
function largest(scores: Float32Array, wanted: number): Int32Array {
  const count = Math.min(wanted, scores.length);
  const bits = new Uint32Array(scores.buffer, scores.byteOffset, scores.length);
  const histogram = new Int32Array(2 ** 15);
  const binOf = (place: number): number => ((bits[place] ?? 0) >>> 16) & 0x7fff;
  for (let place = 0; place < bits.length; place++) histogram[binOf(place)] = (histogram[binOf(place)] ?? 0) + 1;
  let [lowestBin, found] = [histogram.length, 0];
  while (found < count) found += at(histogram, --lowestBin);
  const candidates = new Float64Array(found);
  for (let place = 0, next = 0; place < bits.length; place++) {
    if (binOf(place) >= lowestBin) candidates[next++] = ((bits[place] ?? 0) & 0x7fffffff) * MOST_KEYS + place;
  }
  candidates.sort();
  return new Int32Array(count).map((_, rank) => (candidates[found - 1 - rank] ?? 0) % MOST_KEYS);
}

export const bandOf = (key: number, start: number, block: number): number => Math.ceil((start - key) / block);

export function bandMasses({ start, mass }: Survey, block: number): Float32Array {
  return new Float32Array(bandOf(0, start, block) + 1).map((_, band) => {
    const first = start - band * block;
    let total = 0;
    for (let key = Math.max(0, first); key < first + block; key++) total += mass[key] ?? 0;
    return total;
  });
}

function added(vectors: readonly Float32Array[]): Float32Array {
  const total = new Float32Array(Math.max(...vectors.map(({ length }) => length)));
  for (const vector of vectors) {
    for (let index = 0; index < vector.length; index++) total[index] = (total[index] ?? 0) + (vector[index] ?? 0);
  }
  return total;
}

export function chooseLines(surveys: readonly Survey[], budget: Budget, shape: LineShape): Lines {
  const { block, forcedColumns, forcedDistances } = shape;
  const forcedBands = forcedDistances === 0 ? 0 : 1 + Math.ceil((forcedDistances - 1) / block);
  const columnScores = added(surveys.map(({ mass }) => mass)).fill(Infinity, 0, forcedColumns);
  const bandScores = added(surveys.map((survey) => bandMasses(survey, block))).fill(Infinity, 0, forcedBands);
  return {
    block,
    columns: largest(columnScores, Math.max(budget.columns, forcedColumns)),
    bands: largest(bandScores, Math.max(Math.ceil(budget.distances / block), forcedBands)),
  };
}

/** Lists of keys, one for each block of queries, that all have the same length. */
export interface Gathered {
  readonly count: number;
  /** Without them, the lists are the whole range. */
  readonly lists?: readonly Int32Array[];
}

/**
 * Gives the keys within a range that lie on these lines, each once, for blocks of queries after that range. Shorter
 * lists are filled up with the nearest other keys, so that no mask is needed.
 */
export function keyGatherer({ block, columns, bands }: Lines): (keys: Range, starts: readonly number[]) => Gathered {
  const [orderedColumns, orderedBands] = [columns.toSorted(), bands.toSorted().reverse()];
  const isBand = new Uint8Array((orderedBands[0] ?? 0) + 1);
  for (const band of bands) isBand[band] = 1;
  const isColumn = new Uint8Array((orderedColumns.at(-1) ?? 0) + 1);
  for (const column of columns) isColumn[column] = 1;

  return ({ start: first, length }, starts) => {
    const end = first + length;
    const within = orderedColumns.filter((column) => column >= first && column < end);
    const room = Math.min(length, roundUp(within.length + bands.length * block, block));
    const found = starts.map((start) => {
      const list = new Int32Array(room);
      let count = 0;
      for (const column of within) if (!isBand[bandOf(column, start, block)]) list[count++] = column;
      for (const band of orderedBands) {
        const from = start - band * block;
        for (let key = Math.max(first, from); key < Math.min(end, from + block); key++) list[count++] = key;
      }
      return { start, list, count };
    });
    const count = Math.min(length, roundUp(Math.max(...found.map((one) => one.count)), block));
    if (count === length) return { count };
    const lists = found.map(({ start, list, count: filled }) => {
      for (let key = end - 1; filled < count; key--) {
        if (!isColumn[key] && !isBand[bandOf(key, start, block)]) list[filled++] = key;
      }
      return list.subarray(0, count);
    });
    return { count, lists };
  };
}
