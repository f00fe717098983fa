import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attentionBlocks, buildTree, packSequences, targetCount } from '../../../native/model/token-tree.ts';

const sequence = fc.array(fc.tuple(fc.nat(2), fc.nat(1)), { minLength: 1, maxLength: 12 }).map((cells) => ({
  tokens: Int32Array.from(cells, ([token]) => token),
  mask: Uint8Array.from(cells, ([, trained]) => trained),
}));
const batches = fc.array(sequence, { minLength: 1, maxLength: 8 });

function pathTo(tree, node) {
  return node < 0 ? [] : [...pathTo(tree, tree.parents[node]), node];
}

test('each target is predicted from exactly its own prefix, and no prefix is held twice', () => {
  const property = fc.property(batches, (batch) => {
    const tree = buildTree(batch);
    const spelled = (node) => pathTo(tree, node).map((step) => tree.tokens[step]);
    batch.forEach(({ tokens, mask }, index) => {
      const expected = [...mask.keys()].filter((at) => at > 0 && mask[at]).map((at) => [...tokens.subarray(0, at + 1)]);
      expect(tree.targets[index].map(({ node, token }) => [...spelled(node), token])).toEqual(expected);
    });
    expect(new Set([...tree.tokens.keys()].map((node) => spelled(node).join())).size).toBe(tree.tokens.length);
    expect([...tree.positions]).toEqual([...tree.tokens.keys()].map((node) => spelled(node).length - 1));
  });
  fc.assert(property);
});

test('a query sees its ancestors and itself, and nothing else', () => {
  const property = fc.property(batches, fc.integer({ min: 1, max: 9 }), (batch, size) => {
    const tree = buildTree(batch);
    for (const block of attentionBlocks(tree, size)) {
      const [keys, width] = [block.keys(), block.keyCount + 3];
      const mask = block.reveal(new Float32Array(width * block.queries.length).fill(-Infinity), width);
      for (let query = 0; query < block.queries.length; query++) {
        const seen = [...Array(width).keys()].filter((key) => mask[query * width + key] === 0).map((key) => keys[key]);
        expect(seen).toEqual(pathTo(tree, block.queries.start + query));
      }
    }
  });
  fc.assert(property);
});

test('packing places every trained sequence once and knows the size of each tree', () => {
  const property = fc.property(batches, fc.integer({ min: 1, max: 20 }), (batch, limit) => {
    const packs = packSequences(batch, { treeTokens: limit });
    expect(packs.flatMap(({ members }) => members).sort()).toEqual(
      [...batch.keys()].filter((index) => targetCount(batch[index]) > 0),
    );
    for (const { members, nodes } of packs) {
      expect(nodes).toBe(buildTree(members.map((member) => batch[member])).tokens.length);
      expect(nodes).toBeLessThanOrEqual(limit + Math.max(...members.map((member) => batch[member].tokens.length)));
    }
  });
  fc.assert(property);
});

test('replies to one long prompt stay in one tree, even past the limit', () => {
  const replies = [1, 2, 3].map((last) => ({
    tokens: Int32Array.from([...Array(100).fill(0), last, last]),
    mask: new Uint8Array(102).fill(1, 100),
  }));
  expect(packSequences(replies, { treeTokens: 32 })).toEqual([{ members: [0, 1, 2], nodes: 103 }]);
  expect(packSequences(replies, { treeTokens: 1 })).toHaveLength(2);
  expect(packSequences(replies, { treeTokens: 1, branchTokens: 2 })).toHaveLength(1);
});
