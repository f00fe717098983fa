import { at, commonPrefixLength, ranges, type Range } from '../numbers.ts';

export interface Sequence {
  readonly tokens: Int32Array;
  /** 1 where the model is to predict the token. The first token has nothing to be predicted from. */
  readonly mask: Uint8Array;
  /** How many times the first predicted token counts in the gradient of `likelihood`. */
  readonly firstWeight?: number;
}

/** A token to predict, and the node of the tree whose hidden state predicts it. */
export interface Target {
  readonly node: number;
  readonly token: number;
}

/** A batch with each shared prefix held once. Nodes are in depth-first order, so ancestors come first. */
export interface TokenTree {
  readonly tokens: Int32Array;
  readonly positions: Int32Array;
  /** -1 for a root. */
  readonly parents: Int32Array;
  /** For each sequence, in the order given. */
  readonly targets: readonly (readonly Target[])[];
}

/** What the model must read: all that comes before the last predicted token. */
const inputsOf = ({ tokens, mask }: Sequence): Int32Array => tokens.subarray(0, Math.max(0, mask.lastIndexOf(1)));

export function targetCount({ mask }: Sequence): number {
  let count = 0;
  for (let position = 1; position < mask.length; position++) count += mask[position] ?? 0;
  return count;
}

interface Branch {
  readonly index: number;
  readonly inputs: Int32Array;
  /** Tokens in common with the branch before. */
  readonly shared: number;
}

/** Sorted, a sequence shares most with its neighbour. */
function sortedBranches(sequences: readonly Sequence[]): Branch[] {
  const sorted = sequences
    .map((sequence, index) => ({ index, inputs: inputsOf(sequence) }))
    .sort(({ inputs: a }, { inputs: b }) => {
      const shared = commonPrefixLength(a, b);
      return (a[shared] ?? -1) - (b[shared] ?? -1);
    });
  return sorted.map((branch, order) => ({
    ...branch,
    shared: commonPrefixLength(branch.inputs, sorted[order - 1]?.inputs ?? []),
  }));
}

export function buildTree(sequences: readonly Sequence[]): TokenTree {
  const [tokens, positions, parents, path]: [number[], number[], number[], number[]] = [[], [], [], []];
  const targets = sequences.map((): Target[] => []);
  for (const { index, inputs, shared } of sortedBranches(sequences)) {
    path.length = shared;
    for (let position = shared; position < inputs.length; position++) {
      parents.push(path.at(-1) ?? -1);
      path.push(tokens.length);
      tokens.push(at(inputs, position));
      positions.push(position);
    }
    const sequence = at(sequences, index);
    path.forEach((node, position) => {
      if (sequence.mask[position + 1]) at(targets, index).push({ node, token: at(sequence.tokens, position + 1) });
    });
  }
  return {
    tokens: Int32Array.from(tokens),
    positions: Int32Array.from(positions),
    parents: Int32Array.from(parents),
    targets,
  };
}

export interface Pack {
  /** Indices of the sequences. */
  readonly members: number[];
  /** The size of their tree. */
  nodes: number;
}

export interface Packing {
  /** Nodes of one tree; a larger batch is accumulated over several. */
  readonly treeTokens: number;
  /** Nodes that may branch from a long prefix besides. As many again, unless given. */
  readonly branchTokens?: number;
}

/**
 * Groups sequences into trees. A tree passes its limit for a single long sequence, and for branches from it, because
 * computing a long prefix twice costs more than holding them.
 */
export function packSequences(sequences: readonly Sequence[], packing: Packing): Pack[] {
  const { treeTokens: limit, branchTokens = limit } = packing;
  const packs: Pack[] = [];
  let room = 0;
  for (const { index, inputs, shared } of sortedBranches(sequences)) {
    if (inputs.length === 0) continue;
    const pack = packs.at(-1);
    const added = inputs.length - shared;
    if (pack && (pack.nodes + added <= limit || (shared > limit / 4 && added <= room))) {
      pack.members.push(index);
      pack.nodes += added;
      room -= added;
    } else {
      packs.push({ members: [index], nodes: inputs.length });
      room = branchTokens;
    }
  }
  return packs;
}

/** Each pack's tree, built when it is asked for. */
export function* treesOf(
  sequences: readonly Sequence[],
  packing: Packing,
): Generator<{ members: number[]; tree: TokenTree }> {
  for (const { members } of packSequences(sequences, packing)) {
    yield { members, tree: buildTree(members.map((member) => at(sequences, member))) };
  }
}

/** Consecutive queries, with every node that any of them attends to. */
export interface AttentionBlock {
  readonly queries: Range;
  /** The first query's ancestors, then the queries. In depth-first order that is all that they can see. */
  keys(): Int32Array;
  readonly keyCount: number;
  /** Writes zero into the [width, queries] mask where a query sees a key. The rest is left as it is. */
  reveal<Mask extends Float32Array | Uint16Array>(mask: Mask, width: number): Mask;
  /** Its keys are the first rows of the cache, in order, and need no gathering. */
  readonly isWhole?: boolean;
}

export function attentionBlocks({ positions, parents }: TokenTree, size: number): AttentionBlock[] {
  return ranges(positions.length, size).map((queries) => {
    const { start, length } = queries;
    const depth = at(positions, start);
    return {
      queries,
      keyCount: depth + length,
      keys() {
        const keys = new Int32Array(depth + length);
        for (let node = at(parents, start); node >= 0; node = at(parents, node)) keys[at(positions, node)] = node;
        for (let query = 0; query < length; query++) keys[depth + query] = start + query;
        return keys;
      },
      reveal(mask, width) {
        for (let query = 0; query < length; query++) {
          const [row, parent] = [query * width, at(parents, start + query) - start];
          if (parent >= 0) mask.copyWithin(row, parent * width, (parent + 1) * width);
          else mask.fill(0, row, row + at(positions, start + query));
          mask[row + depth + query] = 0;
        }
        return mask;
      },
    };
  });
}
