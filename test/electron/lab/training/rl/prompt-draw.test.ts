import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { balanceByDifficulty, carryWeight, drawHardRows } from '../../../../../electron/lab/training/rl/difficulty.ts';
import { phaseOf, planPhases } from '../../../../../electron/lab/training/rl/phases.ts';
import { PromptDraw } from '../../../../../electron/lab/training/rl/prompt-draw.ts';
import { taskCounts } from '../../../../../electron/lab/training/rl/task-balance.ts';
import { sum } from '../../../../../native/numbers.ts';
import { seededRandom } from '../../../../../native/random.ts';

const upTo = (length, from = 0) => Array.from({ length }, (_, index) => from + index);
const tally = (values, kinds) => kinds.map((kind) => values.filter((value) => value === kind).length);

describe('phases', () => {
  test('take a length that is on their limit, and not one more', () => {
    expect([20_000, 20_001, 60_001].map((length) => phaseOf(length, [20_000, 60_000]))).toEqual([1, 2, 0]);
  });

  test('follow the warm-up, and share the steps or go over their own rows', () => {
    const pacing = { phases: [10, 20], epochs: 2, batch: 2, sftSteps: 3 };
    const spans = (changes) =>
      planPhases([5, 15, 9, 10, 25], { ...pacing, ...changes }).map(({ firstStep, lastStep, rows }) => [
        firstStep,
        lastStep,
        rows,
      ]);
    expect(spans({ steps: 5 })).toEqual([
      [4, 5, [0, 2, 3]],
      [6, 8, [1]],
    ]);
    expect(spans({})).toEqual([
      [4, 6, [0, 2, 3]],
      [7, 8, [1]],
    ]);
    expect(() => spans({ phases: [2, 20] })).toThrow('"Up to 2 tokens": they have 5 to 25 tokens');
    expect(() => spans({ steps: 1 })).toThrow('raise --steps');
  });
});

describe('hard rows', () => {
  test('are carried in proportion to 1 / mean reward, with a floor', () => {
    const means = [0, 0.25, 0.5, 1];
    expect(means.map((mean) => carryWeight(mean, 8))).toEqual([16, 4, 2, 1]);
    const random = seededRandom(1);
    const drawn = upTo(20_000).flatMap(() => drawHardRows([...means.entries()], 1, 8, random));
    const shares = tally(drawn, upTo(4)).map((count) => count / drawn.length);
    expect(shares).toEqual([0.695652, 0.173913, 0.086957, 0.043478].map((share) => expect.closeTo(share, 1.7)));
    expect(drawHardRows([...means.entries()], 9, 8, random).sort()).toEqual(upTo(4));
  });

  test('and easy ones come equally often after binning, and a rare bin does not empty the others', () => {
    const scores = [...Array(40).fill(0), 0.4, 0.5, 0.5, 0.5, 0.6, ...Array(15).fill(1)];
    const chosenBy = (bins) => balanceByDifficulty(scores, bins, seededRandom(1)).map((row) => scores[row]);
    expect(tally(chosenBy(3), [0, 0.4, 0.5, 0.6, 1])).toEqual([20, 4, 12, 4, 20]);
    expect(tally(chosenBy(4), [0, 0.4, 1])).toEqual([15, 4, 15]);
  });
});

describe('the places of a batch', () => {
  const task = (weight, size = 99) => ({ weight, rows: upTo(size) });

  test('go to three equal tasks as 3, 3 and 2, and the spare ones move on', () => {
    expect(upTo(3).map((turn) => taskCounts(8, [task(1), task(1), task(1)], turn))).toEqual([
      [3, 3, 2],
      [3, 2, 3],
      [2, 3, 3],
    ]);
    expect(taskCounts(8, [task(1), task(2)])).toEqual([2, 6]);
    expect(() => taskCounts(8, [task(1, 7)])).toThrow('larger than its data');
  });

  test('are all filled, within the size of each task', () => {
    const tasks = fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 9 })), { minLength: 1 });
    const property = fc.property(tasks, fc.nat(), fc.nat(99), (given, pick, turn) => {
      const batch = 1 + (pick % sum(given.map(([, size]) => size)));
      const counts = taskCounts(
        batch,
        given.map(([weight, size]) => task(weight, size)),
        turn,
      );
      expect([sum(counts), counts.every((count, index) => count <= given[index][1])]).toEqual([batch, true]);
    });
    fc.assert(property);
  });
});

describe('prompts', () => {
  const names = upTo(40).map((row) => (row < 30 ? 'qa' : 'sums'));
  const recipe = { seed: 1, group: 8, carry: 0.25, taskBalance: 'equal', difficultyBins: 0 };
  const phase = { firstStep: 1, limit: 99, rows: upTo(36) };

  function batches(count, size, changes = {}, earlier = []) {
    const draw = new PromptDraw(names, { ...recipe, ...changes });
    let state = draw.begin(phase);
    return upTo(count).map(() => {
      // Through JSON, as through a checkpoint.
      const next = draw.next(phase, JSON.parse(JSON.stringify(state)), earlier, size);
      state = next.state;
      return next.drawn;
    });
  }
  const rowsOf = (drawn) => drawn.flat().map(({ row }) => row);
  const tasksOf = (drawn) =>
    tally(
      rowsOf(drawn).map((row) => names[row]),
      ['qa', 'sums'],
    );

  test('come equally from each task, each of whose rows comes once before any comes again', () => {
    const drawn = batches(10, 6);
    expect(drawn.map(tasksOf)).toEqual(Array(10).fill([3, 3]));
    expect(new Set(rowsOf(drawn)).size).toBe(36);
    expect(tasksOf(batches(6, 6, { taskBalance: 'off' }))).toEqual([30, 6]);
    expect(tasksOf(batches(1, 6, { taskBalance: { sums: 2 } }))).toEqual([2, 4]);
  });

  test('follow from the seed', () => {
    expect(batches(3, 6)).toEqual(batches(3, 6));
    expect(batches(3, 6, { seed: 2 })).not.toEqual(batches(3, 6));
  });

  test('include carried ones, also where their share is less than one place', () => {
    const carried = batches(4, 2, {}, [[39, 0]]).map((drawn) => rowsOf(drawn.filter((one) => one.carried)));
    expect(carried).toEqual([[], [39], [], [39]]);
  });
});
