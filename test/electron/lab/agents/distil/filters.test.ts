import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readBlocks } from '../../../../../electron/lab/agents/blocks.ts';
import {
  bestFirst,
  copiesOf,
  droppedBy,
  mostRepeats,
  thresholdsOf,
} from '../../../../../electron/lab/agents/distil/filters.ts';
import { noneDropped, whyNothingIsLeft } from '../../../../../electron/lab/agents/distil/verdicts.ts';
import { stepOf } from '../../../../../electron/lab/agents/recorded.ts';
import { researchSettings } from '../../../../../electron/lab/agents/settings.ts';
import { answering, researched, searching } from '../scripted-agent.ts';

const limits = (options = {}) => thresholdsOf(options, researchSettings({ tools: ['search'], ...options }), 1);
const runOf = (said, { result = 'A fact.', ...changes } = {}) => ({
  question: 'Who?',
  steps: said.map((text, index) => stepOf(readBlocks(text), index < said.length - 1 ? result : undefined)),
  reward: 1,
  lot: 0,
  ...changes,
});
const searches = (count) => Array.from({ length: count }, (_, index) => searching(`query ${index}`));
const plain = (calls, changes) => runOf([...searches(calls), answering('Ada')], changes);
const TEN = 'one two three four five six seven eight nine ten ';

describe('WebDancer', () => {
  test.each([
    ['no answer', [searching('a'), searching('b')]],
    ['no thought', ['<search>a</search>', answering('Ada')]],
    ['a step of mere talk', ['Hello!', searching('a'), answering('Ada')]],
  ])('a run with %s is out of form, whatever else is wrong with it', (_, said) => {
    expect(droppedBy(runOf(said, { reward: 0 }), limits())).toBe('format');
  });

  test('an answer needs the full reward, or the one that is asked for', () => {
    expect(droppedBy(plain(1), limits())).toBeUndefined();
    expect(droppedBy(plain(1, { reward: 0.9 }), limits())).toBe('wrong');
    expect(droppedBy(plain(1, { reward: 0.9 }), limits({ minReward: 0.9 }))).toBeUndefined();
  });

  test('ten words may come four times and not five, except in results and in the reports of rounds', () => {
    const thinking = (times) => runOf([`<think>${TEN.repeat(times)}</think><search>a</search>`, answering('Ada')]);
    expect([4, 5].map((times) => droppedBy(thinking(times), limits()))).toEqual([undefined, 'repetitive']);
    expect(droppedBy(plain(1, { result: TEN.repeat(9) }), limits())).toBeUndefined();
    const round = (action) => `<think>So.</think><report>${TEN}</report>${action}`;
    const rounds = [...'abcdef'].map((query) => round(`<search>${query}</search>`));
    expect(
      droppedBy(runOf([...rounds, round('<answer>Ada</answer>')]), limits({ agent: 'iterative' })),
    ).toBeUndefined();
  });

  test('repeats are counted as a plain search counts them', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('a', 'a', 'a', 'a', 'A', 'b'), { maxLength: 60, size: 'max' }), (words) => {
        const text = words.join('').toLowerCase();
        const grams = [...text].slice(9).map((_, start) => text.slice(start, start + 10));
        const counts = grams.map((gram) => grams.filter((other) => other === gram).length);
        expect(mostRepeats(words.join(' \n'))).toBe(Math.max(0, ...counts));
      }),
    );
  });

  test('a call that the loop found to be a repeat is redundant', async () => {
    const { steps } = await researched([searching('a'), searching('b'), searching('a'), answering('Ada')]);
    expect(droppedBy({ ...plain(1), steps }, limits())).toBe('redundant');
  });
});

describe('Chain-of-Agents', () => {
  const step = (...blocks) => blocks.map(([tag, text]) => `<think>So.</think><${tag}>${text}</${tag}>`).join('');
  const check = (score) => [
    ['suggested_answer', 'Ada'],
    ['double_check', score],
  ];
  const [FIRST, ANSWER] = [step(['plan', 'Look.'], ['search', 'a']), ['answer', 'Ada']];
  const bare = [FIRST, step(...check('4'), ANSWER)];
  const unreflective = [FIRST, step(['search', 'b']), bare[1]];
  const reflective = [FIRST, step(['reflection', 'good, good, good'], ...check('4'), ANSWER)];
  const corrected = [FIRST, step(...check('2'), ['search', 'b']), bare[1]];
  const chain = (options) => limits({ agent: 'chain', ...options });

  test('four agent and tool steps are too few, and five are enough', () => {
    expect([bare, reflective].map((said) => droppedBy(runOf(said), chain()))).toEqual(['simple', undefined]);
  });

  test.each([step(['code', '1 + 1']), step(['search', ''])])('%s breaks the instructions', (call) => {
    expect(droppedBy(runOf([FIRST, call, bare[1]]), chain())).toBe('disobedient');
  });

  test('runs without a reflection are thinned out, or with a share of 0 all dropped', () => {
    const fate = (said, lot, options) => droppedBy(runOf(said, { lot }), chain(options));
    expect([fate(unreflective, 0.49), fate(unreflective, 0.5)]).toEqual([undefined, 'unreflective']);
    expect(fate(unreflective, 0, { unreflective: 0 })).toBe('unreflective');
    expect(fate(reflective, 0.9, { unreflective: 0 })).toBeUndefined();
    expect(droppedBy(plain(1, { lot: 0.99 }), limits())).toBeUndefined();
  });

  test('a run that mended a failed check comes first, and twice', () => {
    const runs = [unreflective, reflective, corrected].map((said) => runOf(said));
    expect(bestFirst(runs, chain())).toEqual(runs.toReversed());
    expect(runs.map((run) => copiesOf(run, chain()))).toEqual([1, 1, 2]);
  });
});

describe('WebSailor', () => {
  test('its own limit asks for more than five calls', () => {
    expect([5, 6].map((calls) => droppedBy(plain(calls), limits({ minCalls: 6 })))).toEqual(['short', undefined]);
  });

  test('a run has at most 32K tokens, with its results, and fits the window', () => {
    // A digit is a token.
    const fate = (tokens, window) => droppedBy(plain(1, { result: '7'.repeat(tokens) }), limits({ window }));
    expect([fate(32_000, 65_536), fate(32_768, 65_536), fate(2048, 2048)]).toEqual([undefined, 'long', 'long']);
  });

  test('nor more turns than a row of data may have', () => {
    const many = limits({ window: 65_536, maxRepeats: 999 });
    expect([249, 250].map((calls) => droppedBy(plain(calls), many))).toEqual([undefined, 'long']);
  });
});

test('where nothing is left, the last filter that acted is named first, with its option', () => {
  expect(whyNothingIsLeft({ ...noneDropped(), wrong: 7, short: 1 })).toMatch(
    /^No run passed the filters\. 1 run had too few tool calls \(filter "short"\); lower --min-calls.* 7 runs gave a wrong/,
  );
});
