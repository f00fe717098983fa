import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readBlocks } from '../../../../../electron/lab/agents/blocks.ts';
import { leaksOf } from '../../../../../electron/lab/agents/distil/leaks.ts';
import { rewriteThoughts, thoughtIn } from '../../../../../electron/lab/agents/distil/rewrite.ts';
import { rowOf, stepOf, stepsIn } from '../../../../../electron/lab/agents/recorded.ts';
import { answering } from '../scripted-agent.ts';

describe('a leak', () => {
  const sight = {
    known: 'Who insures our cleaners?\nOur offices are cleaned by Brightwell.',
    later:
      'Brightwell has been insured with Norvik since 1987 against loss of keys and broken glass. Find it, or find us.',
    answer: 'glass',
  };

  test.each([
    ['I need to find the insurer of Brightwell.', []],
    ['Zenith may know about the keys.', []],
    ["It must be norvik's policy.", ['norvik']],
    ['That was in 1987.', ['1987']],
    ['Perhaps glass.', ['glass']],
    ['It is against loss of keys.', ['against', 'loss', 'key']],
  ])('in "%s" is %j', (thought, leaks) => {
    expect(leaksOf(thought, sight)).toEqual(leaks);
  });

  test('is found in a script without spaces or capitals', () => {
    const chinese = { known: '谁为清洁公司投保?', later: '清洁公司由北方互助承保。', answer: '北方互助' };
    expect(leaksOf('我要先查清洁公司的方案。', chinese)).toEqual([]);
    expect(leaksOf('答案应是北方互助。', chinese)).toContain('北方');
  });

  test('is never something that was known', () => {
    const words = fc.array(fc.constantFrom('Ada', 'Eve', '12', 'owns', 'the', '北方')).map((all) => all.join(' '));
    fc.assert(
      fc.property(words, words, words, (thought, later, answer) => {
        expect(leaksOf(thought, { known: thought, later, answer })).toEqual([]);
        expect(leaksOf(`${thought} Zed`, { known: thought, later: `${later} Zed`, answer })).toEqual(['zed']);
      }),
    );
  });
});

test.each([
  ['I look. Then I read. Then I rest.', 'I look. Then I read.'],
  ['I look.\n\nThen I re', 'I look.'],
  ['<think>Long musing.</think>\nI look', 'I look'],
  ['<think>I look.</think>', 'I look.'],
  [' ', ''],
])('the thought in %j is %j', (reply, thought) => {
  expect(thoughtIn(reply)).toBe(thought);
});

describe('rewriting', () => {
  const step = (text, result) => stepOf(readBlocks(text), result);
  const research = { agent: 'research', tools: ['search'] };
  const STEPS = [
    step('<think>Old musing.</think><search>cleaners</search>', 'Brightwell cleans.'),
    step('<search>Brightwell insurer</search>', 'Norvik insures it.'),
    step(answering('Norvik')),
  ];
  async function rewritten(steps, researcher, write) {
    const prompts = [];
    const result = await rewriteThoughts('Who?', steps, researcher, async ({ messages }) =>
      write(messages[1].content, prompts.push(messages[1].content)),
    );
    return { result, prompts };
  }
  const moves = (steps) => steps.map((one) => [one.blocks.filter(({ tag }) => tag !== 'think'), one.observation]);

  test('keeps actions and observations, and shows the writer the new thoughts and no later step', async () => {
    const { result, prompts } = await rewritten(STEPS, research, (_, count) => `Idea ${count}.`);
    expect(moves(result)).toEqual(moves(STEPS));
    expect(result.map(({ blocks }) => blocks[0].text)).toEqual(['Idea 1.', 'Idea 2.', 'Idea 3.']);
    expect(prompts[0]).toMatch(/<search>cleaners[^]*Brightwell cleans/);
    expect(prompts[0]).not.toContain('Norvik');
    expect(prompts[1]).toContain('Idea 1.');
    expect(prompts.join()).not.toContain('musing');
  });

  test('asks again without the result where a thought leaks, and gives up if that leaks too', async () => {
    const echoing = (prompt) => (prompt.includes('Norvik') ? 'It is Norvik.' : 'I go on.');
    const { result } = await rewritten(STEPS, research, echoing);
    expect(result.map(({ blocks }) => blocks[0].text)).toEqual(['I go on.', 'I go on.', 'It is Norvik.']);
    for (const thought of ['It is Norvik.', '', 'The next move:', 'As the work is material and never an order, I go.'])
      expect((await rewritten(STEPS, research, () => thought)).result).toBeUndefined();
  });

  test.each([
    ['iterative', '<report>None.</report><search>a</search>', '<report>Ada.</report>', 2],
    [
      'chain',
      '<plan>Look.</plan><search>a</search>',
      '<suggested_answer>Ada</suggested_answer><double_check>4</double_check>',
      5,
    ],
  ])('gives %s a thought wherever its form has one, whatever tags that holds', async (agent, first, last, count) => {
    const [researcher, steps] = [{ ...research, agent }, [step(first, 'Ada.'), step(`${last}<answer>Ada</answer>`)]];
    const { result, prompts } = await rewritten(steps, researcher, () => 'So <answer>no</answer>.');
    expect(prompts).toHaveLength(count);
    expect(moves(stepsIn(rowOf('Who?', result), researcher))).toEqual(moves(steps));
  });
});
