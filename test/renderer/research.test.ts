import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as settings from '../../electron/lab/agents/settings.ts';
import { WHY_ENDED } from '../../electron/lab/agents/trace.ts';
import { researchOptionOf } from '../../electron/lab/documents/asking/request.ts';
import { TrainRequest } from '../../electron/lab/training/recipe.ts';
import { LOCAL_TOOLS, optionsToSend, WEB_TOOLS } from '../../renderer/documents/research/options.ts';
import { gistOf, notablesOf, runsIn } from '../../renderer/documents/research/trace.ts';
import { wordChanges } from '../../renderer/documents/research/word-changes.ts';
import { whyEnded } from '../../renderer/documents/research/wording.ts';
import { placeOf, plainly } from '../../renderer/documents/wording.ts';
import { changesIn } from '../../renderer/runs/changes.ts';
import { byReward } from '../../renderer/runs/researcher.ts';

const textOf = (changes, leftOut) => changes.flatMap(({ kind, text }) => (kind === leftOut ? [] : text)).join('');

test('a rewritten report shows the words that changed, also in a script without spaces', () => {
  expect(wordChanges('Ann cleans it. Insurer unknown.', 'Ann cleans it. Insurer is Norvik.')).toEqual([
    { kind: 'kept', text: 'Ann cleans it. Insurer' },
    { kind: 'removed', text: ' unknown' },
    { kind: 'added', text: ' is Norvik' },
    { kind: 'kept', text: '.' },
  ]);
  expect(wordChanges('经理住在北京', '经理住在上海').slice(1)).toEqual([
    { kind: 'removed', text: '北京' },
    { kind: 'added', text: '上海' },
  ]);
});

test('both reports can be read back from their changes, however long they are', () => {
  const report = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '.', '\n', '😀') });
  const examples = [['a b '.repeat(1500), 'b a c '.repeat(1000)]];
  fc.assert(
    fc.property(report, report, (before, after) => {
      const changes = wordChanges(before, after);
      expect([textOf(changes, 'added'), textOf(changes, 'removed')]).toEqual([before, after]);
    }),
    { examples },
  );
});

test('a trace is grouped by run and step, and a report is compared only within its run', () => {
  const runs = runsIn(
    [
      [1, 1, 'report', 'one'],
      [1, 1, 'call', 'rent'],
      [1, 1, 'warning', 'again'],
      [1, 2, 'think', 'no report'],
      [1, 3, 'report', 'two'],
      [2, 1, 'report', 'other'],
      [0, 1, 'verdict', 'Ann'],
    ].map(([run, step, kind, text]) => ({ run, step, kind, text })),
  );
  expect(runs.map(({ steps }) => steps.map(({ lines }) => lines[0].before))).toEqual([
    [undefined, undefined, 'one'],
    [undefined],
  ]);
  expect(runs[0].steps.map((step) => gistOf(step).text)).toEqual(['rent', 'no report', 'two']);
  expect(notablesOf(runs[0].steps[0])).toMatchObject([{ text: 'again' }]);
});

test('options that are left alone or hidden are not sent', () => {
  expect([LOCAL_TOOLS, WEB_TOOLS]).toEqual([settings.LOCAL_TOOLS, settings.WEB_TOOLS]);
  expect(researchOptionOf(optionsToSend({ tools: ['web_search'], combine: 'judge' }, false))).toBeUndefined();
  const chosen = { tools: ['search', 'web_search'], runs: 2, combine: 'judge' };
  expect(optionsToSend(chosen, true)).toEqual(chosen);
  expect(optionsToSend(chosen, false).tools).toEqual(['search']);
  const trained = ['open', 'crawl_page'];
  expect([true, false].map((webIsOn) => optionsToSend({}, webIsOn, trained).tools)).toEqual([undefined, ['open']]);
});

test('endings are counted over runs, and their advice names the controls of the window', () => {
  expect(whyEnded([{ ending: 'steps' }])).toBe('Ran out of steps.');
  expect(whyEnded(['answered', 'time', 'answered'].map((ending) => ({ ending })))).toBe(
    'Ended by itself in 2 runs. Ran out of time in 1 run.',
  );
  // The window sets no limit on a run's tokens.
  for (const advice of Object.values({ ...WHY_ENDED, tokens: '' })) expect(plainly(advice)).not.toContain('--');
});

test('a web page is named with its address, once', () => {
  const url = 'https://example.org/a';
  expect([placeOf({ name: 'Rates', url }), placeOf({ name: url, url })]).toEqual([`Rates (${url})`, url]);
});

test('going on by reward keeps the strategy, and takes other facts and no web', () => {
  const recipe = { agent: 'resum', tools: ['search', 'web_search'], data: 'planted.jsonl', lr: 5e-4, seed: 3 };
  expect(TrainRequest.parse(byReward({ run: 'run-1', name: 'Ann, by reward', recipe }, 'leases'))).toEqual({
    ...{ name: 'Ann, by reward', model: 'run-1', method: 'grpo', library: 'leases' },
    ...{ agent: 'resum', tools: ['search'], seed: 4 },
  });
});

test('only the duplicate of a researcher can change which questions it is rewarded on', () => {
  const changed = (agent) => changesIn({ select: 'needs-tools' }, { method: 'grpo', agent });
  expect(['chain', 'memory', undefined].map(changed)).toEqual([{ select: 'needs-tools' }, {}, {}]);
});
