import { expect, test } from 'vitest';
import { fieldsOf, requestOf, wordsOf } from '../../renderer/recipes/inputs.ts';
import { junctionsOf } from '../../renderer/recipes/lanes.ts';
import { distinct, wording } from '../../renderer/recipes/wording.ts';

const stagesOf = (links) => Object.entries(links).map(([name, dependsOn]) => ({ name, dependsOn }));
const outlineOf = (defaults) => ({
  ...{ source: 'mine.yaml', size: 'smoke' },
  inputs: Object.entries(defaults).map(([name, written]) => ({ name, default: written })),
});
const inputsOf = (defaults, typed, library?) =>
  requestOf(outlineOf(defaults), new Map(Object.entries(typed)), library).inputs;

test('a chain of stages stays in one lane', () => {
  const junctions = junctionsOf(stagesOf({ rows: [], tuned: ['rows'], shared: ['tuned'] }));
  expect(junctions.map(({ lane, isUsed }) => [lane, isUsed])).toEqual([
    [0, true],
    [0, true],
    [0, false],
  ]);
});

test('every stage is reached by a line from each of its sources, and no line runs through another stage', () => {
  const stages = stagesOf({
    ...{ graph: [], tables: [], all: ['graph', 'tables'], test: ['graph', 'tables'], start: ['test'] },
    ...{ first: ['all'], memory: ['first', 'all'], merged: ['first', 'memory'], last: ['merged', 'all'] },
  });
  const junctions = junctionsOf(stages);
  const laneOf = (name) => junctions.find(({ stage }) => stage.name === name).lane;
  for (const { stage, lane, inputs, passing } of junctions) {
    expect(inputs.map(({ source }) => source.name).sort()).toEqual(stage.dependsOn.toSorted());
    for (const line of [...inputs, ...passing]) expect(line.lane).toBe(laneOf(line.source.name));
    expect(new Set([lane, ...passing.map((line) => line.lane)]).size).toBe(passing.length + 1);
  }
  expect(Math.max(...junctions.map(({ lane }) => lane))).toBe(2);
});

test('numbers, lists and maps are read as YAML, and other text stays as it was typed', () => {
  const typed = { lr: '3e-5', skip: '[grounding]', reader: '{section: 64}', half: '[a', steps: ' ' };
  const texts = {
    data: String.raw`C:\rows #2.csv`,
    system: 'Note: be brief',
    model: '135',
    writer: 'http://host/v1#a',
  };
  const defaults = Object.fromEntries(Object.keys({ ...typed, ...texts }).map((name) => [name, 1]));
  expect(inputsOf(defaults, { ...typed, ...texts, stray: '1' })).toEqual({
    ...{ lr: 3e-5, skip: ['grounding'], reader: { section: 64 }, half: '[a' },
    ...texts,
  });
});

test('the library is given only to a recipe that has no documents of its own', () => {
  const open = { library: null, documents: null };
  expect(inputsOf(open, { library: 'old' }, 'notes')).toEqual({ library: 'notes' });
  expect(inputsOf(open, { documents: '["a", "b"]' }, 'notes')).toEqual({ documents: ['a', 'b'] });
  expect(fieldsOf(outlineOf(open).inputs, new Map())).toEqual([]);
  expect(inputsOf({ ...open, documents: ['reports'] }, {}, 'notes')).toEqual({});
  expect(inputsOf({ documents: null }, { documents: 'reports' }, 'notes')).toEqual({ documents: ['reports'] });
});

test('the command names the usual inputs, and sets the others', () => {
  const words = wordsOf({ source: 'resum', size: 'smoke', inputs: { writer: 'big', skip: ['grounding'], name: '12' } });
  expect(words.join(' ')).toBe('recipes run resum --size smoke --writer big --set skip=["grounding"] --set name="12"');
});

test("a fault is told once, at its first line, with the file's names for settings", () => {
  const problems = [9, 20, 30].map((line) => ({ line, message: line === 20 ? 'Other.' : 'Same.' }));
  expect(distinct(problems).map(({ line }) => line)).toEqual([9, 20]);
  expect(wording('--max-length is too small; leave out --lr.')).toBe('“max-length” is too small; leave out “lr”.');
  expect(wording('It is too weak a writer; choose a larger --model.')).toContain('a larger writer.');
});
