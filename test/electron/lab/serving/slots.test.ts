import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WORKING_BYTES } from '../../../../electron/lab/chat/engine-bytes.ts';
import { Rounds } from '../../../../electron/lab/serving/batch/rounds.ts';
import { shapeFor, windowOf } from '../../../../electron/lab/serving/batch/shape.ts';
import { Slots } from '../../../../electron/lab/serving/batch/slots.ts';

/** A token takes 1,000 bytes. */
const traits = { attendingLayers: 1, keyHeads: 1, headSize: 250, stateBytes: 0, weightBytes: 0, trainedLength: 32_768 };
const roomFor = (tokens, parallel = 8) => ({ traits, parallel, bytes: WORKING_BYTES + 1000 * tokens });

test('a context has as many sequences as are wanted and fit in half of the memory that is left', () => {
  expect(shapeFor(roomFor(1e6), [100])).toEqual({ sequences: 1, length: 1024 });
  expect(shapeFor(roomFor(1e6), Array(20).fill(1500))).toEqual({ sequences: 8, length: 2048 });
  expect(shapeFor(roomFor(13_000), Array(20).fill(1500))).toEqual({ sequences: 3, length: 2048 });
  expect(shapeFor(roomFor(13_000), [100, 9000])).toEqual({ sequences: 1, length: 13_000 });
  expect([1e6, 13_000].map((tokens) => windowOf(roomFor(tokens)))).toEqual([32_768, 13_000]);
});

function slotsWith({ parallel, fits = () => true }) {
  const [shapes, room] = [[], roomFor(1e6, parallel)];
  const slots = new Slots(
    room,
    async () => room,
    async (shape) => {
      if (!fits(shape)) throw new Error('no memory');
      shapes.push(shape);
      return { dispose: async () => undefined, getSequence: () => ({ contextTokens: [] }) };
    },
  );
  const take = (ticket, length, { signal, held, tokens = [] } = {}) =>
    slots.take({ ticket, tokens, length }, signal, held);
  return { slots, shapes, take };
}

test('a longer reply recalls the slots, and one that gives its slot up keeps its turn', async () => {
  const { slots, shapes, take } = slotsWith({ parallel: 2 });
  const [first, second] = await Promise.all([take(1, 100), take(2, 100)]);
  const [long, leaver] = [take(3, 3000), new AbortController()];
  const leaving = take(4, 100, { signal: leaver.signal });
  expect(slots.mayKeep(100)).toBe(true);
  slots.giveBack(second);
  expect(slots.mayKeep(100)).toBe(false);
  const again = await take(1, 100, { held: first });
  expect([again.place, (await long).place, slots.mayKeep(4096)]).toEqual([0, 1, true]);
  expect(shapes).toEqual([1024, 4096].map((length) => ({ sequences: 2, length })));
  leaver.abort();
  await expect(leaving).rejects.toThrow('aborted');
  slots.giveBack(again);
  expect((await take(5, 100)).place).toBe(0);
});

test('a prompt goes to the slot that holds its start', async () => {
  const { slots, take } = slotsWith({ parallel: 2 });
  const [both, tokens] = [await Promise.all([take(1, 100), take(2, 100)]), Array(100).fill(7)];
  both[1].sequence.contextTokens = tokens;
  for (const slot of both) slots.giveBack(slot);
  expect((await take(3, 200, { tokens })).place).toBe(1);
});

test('a context that the device refuses is made with fewer sequences, and its failure passes', async () => {
  const { shapes, take } = slotsWith({ parallel: 8, fits: ({ sequences, length }) => sequences * length <= 2048 });
  await expect(take(1, 5000)).rejects.toThrow('no memory');
  await Promise.all([take(2, 100), take(3, 100)]);
  expect(shapes).toEqual([{ sequences: 2, length: 1024 }]);
});

test('sequences step together and in order, however long each step takes', async () => {
  const [rounds, begun] = [new Rounds(), []];
  const run = async (place) => {
    for (let step = 0; step < 3; step++)
      await rounds.step(place, async () => {
        begun.push(place);
        for (let wait = 0; wait < 6 - 2 * place; wait++) await setImmediate();
      });
  };
  await Promise.all([2, 0, 1].map(run));
  expect(begun.join('')).toBe('012012012');
});
