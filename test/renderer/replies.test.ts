import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folded, spansOf, tintOf, visibleTokens } from '../../renderer/runs/replies.ts';

const reply = (pieces, reward, more = {}) => ({
  text: pieces.join(''),
  pieces,
  entropies: pieces.map(() => 1),
  reward,
  components: {},
  penalty: 0,
  advantage: 0,
  fate: 'trained',
  cutOff: false,
  ...more,
});

test('identical replies fold into one with a count, and the best comes first', () => {
  const replies = [reply(['no'], 0), reply(['yes'], 1, { penalty: -0.5 }), reply(['no'], 0), reply(['y'], 0.75)];
  expect(folded(replies).map(({ reply: { text }, times }) => [text, times])).toEqual([
    ['y', 1],
    ['yes', 1],
    ['no', 2],
  ]);
});

test('folding loses no reply, and never hides a different fate or failure', () => {
  const any = fc
    .tuple(
      fc.array(fc.constantFrom('a', 'b', 'ab'), { maxLength: 2 }),
      fc.constantFrom('trained', 'gated'),
      fc.constantFrom(undefined, 'It hung.'),
    )
    .map(([pieces, fate, failure]) => reply(pieces, 0, { fate, failure }));
  const sorted = (replies) => replies.map((one) => JSON.stringify(one)).sort();
  fc.assert(
    fc.property(fc.array(any, { maxLength: 30 }), (replies) => {
      const lines = folded(replies);
      expect(sorted(lines.flatMap((line) => Array(line.times).fill(line.reply)))).toEqual(sorted(replies));
      expect(lines.length).toBe(new Set(sorted(replies)).size);
    }),
  );
});

test('a token that the model was sure of has no tint, and the tint deepens with entropy', () => {
  expect([0, 0.09, 0.1, 0.7, 1, 3.9, 12].map(tintOf)).toEqual([0, 0, 1, 2, 3, 4, 5]);
});

test('a character of several tokens shows the most unsure of them', () => {
  expect(visibleTokens({ pieces: ['', '', '猫', '!', '<result>'], entropies: [3, 0, 0.1, 0.2, null] })).toEqual([
    { text: '猫', entropy: 3 },
    { text: '!', entropy: 0.2 },
    { text: '<result>', entropy: null },
  ]);
});

test('a trajectory is cut where writing and reading take turns', () => {
  const spans = spansOf({ pieces: ['a', 'b', 'c', 'd', 'e'], entropies: [0, 1, null, null, 0] });
  expect(spans).toEqual([
    { isMasked: false, pieces: ['a', 'b'], entropies: [0, 1] },
    { isMasked: true, pieces: ['c', 'd'], entropies: [null, null] },
    { isMasked: false, pieces: ['e'], entropies: [0] },
  ]);
});
