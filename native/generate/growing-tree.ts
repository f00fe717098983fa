import type { AttentionBlock } from '../model/token-tree.ts';
import { at, type Range } from '../numbers.ts';

/** In the time of one query meeting one key: gathering a key, and the fixed part of a block. */
const COSTS = { gather: 12, block: 4096 };

const costOf = (keys: number, queries: number): number => COSTS.block + keys * (COSTS.gather + queries);

/** A token tree that decoding adds to. A node's number is its row in the cache. */
export class GrowingTree {
  readonly tokens: number[] = [];
  readonly positions: number[] = [];
  readonly #parents: number[] = [];
  readonly #children = new Map<string, number>();
  #read = 0;

  /** How many of these tokens it has, from the root on. */
  held(tokens: ArrayLike<number>): number {
    let [tip, count]: [number | undefined, number] = [-1, 0];
    while (count < tokens.length && (tip = this.#children.get(`${tip} ${tokens[count]}`)) !== undefined) count++;
    return count;
  }

  /** Gives the last node of the run. Runs share what they have in common, but the last node is always an unread one. */
  add(parent: number, tokens: ArrayLike<number>): number {
    let tip = parent;
    for (let index = 0; index < tokens.length; index++) {
      const token = at(tokens, index);
      const key = `${tip} ${token}`;
      const known = this.#children.get(key) ?? -1;
      const node = known >= (index === tokens.length - 1 ? this.#read : 0) ? known : this.tokens.length;
      if (node === this.tokens.length) {
        this.#children.set(key, node);
        this.tokens.push(token);
        this.positions.push((this.positions[tip] ?? -1) + 1);
        this.#parents.push(tip);
      }
      tip = node;
    }
    return tip;
  }

  /** The nodes added since the last call. */
  takeUnread(): Range {
    const start = this.#read;
    this.#read = this.tokens.length;
    return { start, length: this.#read - start };
  }

  /**
   * Neighbours attend together while that is cheaper than apart: replies to a long prompt gather it once, and long
   * replies stop paying for each other's keys. Queries count from the start of `nodes`.
   */
  blocks(nodes: Range, mostQueries: number): AttentionBlock[] {
    const blocks: AttentionBlock[] = [];
    let [first, columns] = [nodes.start, new Map<number, number>()];
    const close = (end: number): void => {
      blocks.push(this.#block({ start: first, length: end - first }, nodes.start, columns));
      [first, columns] = [end, new Map<number, number>()];
    };
    for (let node = nodes.start; node < nodes.start + nodes.length; node++) {
      const queries = node - first;
      const together = costOf(columns.size + this.#pathOutside(node, columns).length, queries + 1);
      const apart = costOf(columns.size, queries) + costOf(at(this.positions, node) + 1, 1);
      if (queries > 0 && (queries === mostQueries || together > apart)) close(node);
      for (const key of this.#pathOutside(node, columns)) columns.set(key, columns.size);
    }
    close(nodes.start + nodes.length);
    return blocks;
  }

  /** All the nodes attend together, to the cache as it lies. A GPU pays more for launches than for masked keys. */
  wholeBlock(nodes: Range): AttentionBlock {
    const keyCount = nodes.start + nodes.length;
    return {
      ...{ queries: { start: 0, length: nodes.length }, keyCount, isWhole: true },
      keys: () => new Int32Array(keyCount).map((_, row) => row),
      reveal: this.#revealer(nodes, (key) => key),
    };
  }

  /** The node and those of its ancestors that are not among the keys yet, from the root down. */
  #pathOutside(node: number, columns: ReadonlyMap<number, number>): number[] {
    const path: number[] = [];
    for (let step = node; step >= 0 && !columns.has(step); step = at(this.#parents, step)) path.push(step);
    return path.reverse();
  }

  #block({ start, length }: Range, origin: number, columns: ReadonlyMap<number, number>): AttentionBlock {
    return {
      queries: { start: start - origin, length },
      keyCount: columns.size,
      keys: () => Int32Array.from(columns.keys()),
      reveal: this.#revealer({ start, length }, (key) => columns.get(key) ?? 0),
    };
  }

  #revealer({ start, length }: Range, columnOf: (key: number) => number): AttentionBlock['reveal'] {
    return (mask, width) => {
      for (let node = start; node < start + length; node++) {
        const [row, parent] = [(node - start) * width, at(this.#parents, node)];
        if (parent >= start) mask.copyWithin(row, (parent - start) * width, (parent - start + 1) * width);
        const known = parent >= start ? parent : -1;
        for (let key = node; key !== known; key = at(this.#parents, key)) mask[row + columnOf(key)] = 0;
      }
      return mask;
    };
  }
}
