import { expect, test } from 'vitest';
import { changesIn } from '../../renderer/runs/changes.ts';
import { describeSpells, gateState } from '../../renderer/runs/gate.ts';
import { History } from '../../renderer/runs/history.ts';
import { GATE_CLOSED, LOSS, partOf, REWARD } from '../../renderer/runs/measures.ts';
import { inSeries } from '../../renderer/runs/series.ts';
import { spellsOf } from '../../renderer/shared/curves.ts';

test('a curve has only the steps that measured it, and each step is read once', () => {
  const history = new History();
  const read = [];
  const watched = { key: 'watched', of: ({ step }) => read.push(step) };
  history.append([
    { step: 1, loss: 3 },
    { step: 2, loss: 0.1, reward: -1, taskRewards: { constructor: 0 } },
  ]);
  history.curve(watched);
  history.append([{ step: 3, loss: 0.2, reward: 0, taskRewards: { sums: 1 } }]);
  history.curve(watched);
  expect(read).toEqual([1, 2, 3]);
  expect(history.curve(LOSS)).toEqual({ x: [1], y: [3] });
  expect(history.curve(REWARD)).toEqual({ x: [2, 3], y: [-1, 0] });
  expect(history.namesIn('taskRewards')).toEqual(['constructor', 'sums']);
  expect(history.curve(partOf('taskRewards', 'constructor'))).toEqual({ x: [2], y: [0] });
});

test('the spells of a closed gate are told in words', () => {
  const told = (gates) => {
    const history = new History();
    history.append([...gates].map((mark, at) => ({ step: at + 1, gate: mark === '#' ? 'positive-only' : 'open' })));
    return describeSpells(spellsOf(history.curve(GATE_CLOSED)));
  };
  expect(told('...')).toBe('The gate has not closed.');
  expect(told('.#.')).toBe('The gate was closed at step 2.');
  expect(told('..###..#')).toBe('The gate was closed at steps 3 to 5 and 8.');
  expect(told('#.'.repeat(8))).toBe('The gate was closed at steps 1, 3, 5, 7, 9, 11 and in 2 later spells.');
});

test('a gate without a band is calibrating, unless it was turned off', () => {
  const step = { entropy: 1, gate: 'open' };
  const band = { low: 0, high: 2 };
  expect([
    gateState({ loss: 1 }, 'auto'),
    gateState(step, 'auto'),
    gateState(step, 'off'),
    gateState({ ...step, band }, 'auto'),
    gateState({ ...step, band, gate: 'positive-only' }, 'auto'),
  ]).toEqual([undefined, 'Calibrating', 'Off', 'Open', 'Closed']);
});

test('the runs of a series are listed together, the first seed first', () => {
  const runs = [
    { run: 'd', created: '4', series: 'a' },
    { run: 'c', created: '3' },
    { run: 'b', created: '2', series: 'a' },
    { run: 'a', created: '1', series: 'a' },
  ];
  expect(inSeries(runs).map((series) => series.map(({ run }) => run).join(''))).toEqual(['abd', 'c']);
});

test('a duplicate changes only the settings whose fields differ from the recipe', () => {
  const recipe = { lr: 3e-5, steps: 10, method: 'grpo', entropyBand: [0.2, 0.6] };
  expect(changesIn({ lr: '3e-5', steps: ' ', method: 'grpo', entropyBand: '0.2,0.6', kl: '' }, recipe)).toEqual({});
  expect(changesIn({ lr: '1e-4 ', method: 'dapo', entropyBand: 'off', kl: '0' }, recipe)).toEqual({
    lr: 1e-4,
    method: 'dapo',
    entropyBand: 'off',
    kl: 0,
  });
});
