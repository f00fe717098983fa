import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TASK_FACTS, TaskName } from '../../../../electron/lab/context-test/catalogue.ts';
import { fitPrompt } from '../../../../electron/lab/context-test/fit.ts';
import { promptOf, puzzleFor, scoreReply } from '../../../../electron/lab/context-test/puzzles.ts';
import { bodyOf, solve, tally } from '../../../support/puzzle-solver.ts';

const countTokens = (text) => text.match(/[A-Za-z]{1,5}|\S/g).length;
const puzzleOf = (task, { length = 4096, depth = 0.5, sample = 0, seed = 0, texts = [] } = {}) =>
  puzzleFor({ task, length, depth, sample }, seed, texts);

const factOf = ({ body, wanted }) =>
  body(0)
    .split(/(?<=\.) (?=The)/)
    .find((fact) => fact.includes(wanted[0]));

const settings = fc.record({
  length: fc.integer({ min: 600, max: 9000 }),
  depth: fc.double({ min: 0, max: 1, noNaN: true }),
  sample: fc.nat(499),
  seed: fc.nat(2 ** 31),
});
const holds = (property) => fc.assert(fc.property(settings, property), { numRuns: 20 });

test.each(TaskName.options)('%s fills its length without passing it, and its text gives the wanted answer', (task) =>
  holds((chosen) => {
    const puzzle = puzzleOf(task, chosen);
    const { prompt, tokens } = fitPrompt(puzzle, chosen.length, countTokens);
    expect(tokens).toBe(countTokens(prompt));
    expect(chosen.length - tokens).toBeGreaterThanOrEqual(0);
    // The longest piece of filler is a line with two UUIDs.
    expect(chosen.length - tokens).toBeLessThan(80);
    expect(solve(prompt).toSorted()).toEqual(puzzle.wanted.toSorted());
    expect(scoreReply(`${puzzle.instruction} ${puzzle.question}`, puzzle.wanted)).toBe(0);
  }),
);

test.each(TaskName.options.filter((task) => TASK_FACTS[task].hasDepth))('%s hides its fact at the depth', (task) =>
  holds((chosen) => {
    const puzzle = puzzleOf(task, chosen);
    const body = puzzle.body(400);
    const fact = factOf(puzzle);
    expect(Math.abs(body.indexOf(fact) / (body.length - fact.length) - chosen.depth)).toBeLessThan(0.02);
  }),
);

test.each(TaskName.options)('%s depends on its seed and sample, and not on the sizes tried before', (task) => {
  const tried = puzzleOf(task);
  tried.body(300);
  expect(promptOf(tried, 100)).toBe(promptOf(puzzleOf(task), 100));
  for (const other of [{ seed: 1 }, { sample: 1 }]) expect(puzzleOf(task, other).wanted).not.toEqual(tried.wanted);
});

test('prompts of two depths begin alike, so that the start is read once, but ask for other facts', () => {
  const [early, late] = [0.5, 0.75].map((depth) => puzzleOf('niah_multikey_1', { depth }));
  const start = early.body(200).split(factOf(early))[0];
  expect(late.body(200).startsWith(start)).toBe(true);
  expect(late.wanted).not.toEqual(early.wanted);
});

test('each needle task has as many keys and values as RULER gives it', () => {
  const shape = (task) => {
    const needles = [
      ...puzzleOf(task)
        .body(50)
        .matchAll(/for (\S+) is ([\w-]+)\./g),
    ];
    return [
      new Set(needles.map(([, key]) => key)).size,
      needles.length,
      needles[0][2].length,
      puzzleOf(task).wanted.length,
    ];
  };
  expect(
    Object.fromEntries(TaskName.options.filter((task) => task.startsWith('niah')).map((task) => [task, shape(task)])),
  ).toEqual({
    niah_single_1: [1, 1, 7, 1],
    niah_single_2: [1, 1, 7, 1],
    niah_single_3: [1, 1, 36, 1],
    niah_multikey_1: [4, 4, 7, 1],
    niah_multikey_2: [51, 51, 7, 1],
    niah_multikey_3: [51, 51, 36, 1],
    niah_multivalue: [1, 4, 7, 4],
    niah_multiquery: [4, 4, 7, 4],
  });
});

test('of 1,000 words, the commonest come 607, 151, 67, 37 and 24 times, and two of three score 0.667', () => {
  const { body, wanted } = puzzleOf('fwe');
  const counts = tally(body(1000).split(' '));
  expect(counts.slice(0, 5).map(([, count]) => count)).toEqual([607, 151, 67, 37, 24]);
  expect(counts.slice(0, 4).map(([word]) => word)).toEqual(['...', ...wanted]);
  expect(scoreReply(`Surely ${wanted[0].toUpperCase()}, ${wanted[2]} and others.`, wanted)).toBeCloseTo(0.667, 3);
});

test.each([
  [4096, 30, 3],
  [2048, 6, 1],
])('at %i tokens, ten words come %i times and the others %i', (length, often, seldom) => {
  const counts = tally(
    puzzleOf('cwe', { length })
      .body(500)
      .match(/[a-z]+/g),
  );
  expect(counts.map(([, count]) => count)).toEqual([...Array(10).fill(often), ...Array(500).fill(seldom)]);
});

test("prose comes from the user's documents, which repeat when they are too short", () => {
  const sentences = ['Otters float on their backs.', 'Herons stand very still.', 'Eels cross wet fields.'];
  const puzzle = puzzleOf('niah_single_2', { texts: [sentences.join(' ')] });
  const found = bodyOf(promptOf(puzzle, 30)).split(/(?<=\.)\s+/);
  expect(new Set(found)).toEqual(new Set([...sentences, factOf(puzzle)]));
  expect(found).toHaveLength(31);
});

test.each(['passkey', 'niah_multikey_2'])('%s reaches a million tokens in a few counts', (task) => {
  const [room, counted] = [2 ** 20, []];
  const { tokens } = fitPrompt(
    puzzleOf(task, { length: room }),
    room,
    (text) => (counted.push(0), Math.ceil(text.length / 2)),
  );
  expect(tokens).toBeGreaterThan(0.998 * room);
  expect(tokens).toBeLessThanOrEqual(room);
  expect(counted.length).toBeLessThan(10);
});
