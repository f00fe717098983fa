import { describe, expect, test } from 'vitest';
import { readBlocks } from '../../../../electron/lab/agents/blocks.ts';
import { keepsForm } from '../../../../electron/lab/agents/form.ts';
import { runResearch } from '../../../../electron/lab/agents/loop.ts';
import { researchSettings, StrategyName } from '../../../../electron/lab/agents/settings.ts';
import { chain } from '../../../../electron/lab/agents/strategies/chain.ts';
import { hasResearchFormat } from '../../../../electron/lab/agents/strategies/research.ts';
import { LlamaEngine } from '../../../../electron/lab/chat/llama-engine.ts';
import { parseServer } from '../../../../electron/lab/chat/server-address.ts';
import { ServerModel } from '../../../../electron/lab/chat/server-model.ts';
import { delta, mockServer, stream } from '../../../support/mock-server.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';
import { answering, echo, searching } from './scripted-agent.ts';

test('a query goes back to the nearest opening tag', () => {
  expect(readBlocks('<search>a <b>x</b> <search> c </search></search>')).toEqual([{ tag: 'search', text: 'c' }]);
});

describe("ReSearch's format", () => {
  const [think, answer] = ['<think>t</think>', '<answer>So \\boxed{a{b}}</answer>'];
  const search = '<search>q</search> <result>r</result>';
  test.each([
    [think + answer, true],
    [think + search + think + search + answer, true],
    [answer, false],
    [`${think}<think>${answer}`, false],
    [think + answer + answer, false],
    [`${think}</answer>\\boxed{a}<answer>`, false],
    [`${think}<search>q</search>${answer}`, false],
    [`${think}<search>q<result>r</result></search>${answer}`, false],
    [`${think}<result>made up</result>${answer}`, false],
    [`${think}\\boxed{a}<answer>a</answer>`, false],
    [`${think}<answer>\\boxed{a</answer>`, false],
  ])('%s: %s', (text, isValid) => expect(hasResearchFormat(text)).toBe(isValid));
});

describe("Chain-of-Agents' transitions", () => {
  const blocks = (...parts) =>
    parts.map((part) => part.split(':')).map(([tag, text = 'x']) => `<think>t</think><${tag}>${text}</${tag}>`);
  test.each([
    [['plan', 'search'], true, true],
    [['search'], true, false],
    [['plan', 'answer'], true, false],
    [['search'], false, true],
    [['plan', 'search'], false, false],
    [['reflection:good, fair, good.', 'search'], false, true],
    [['reflection:good, poor, good.', 'search'], false, false],
    [['reflection:good, poor, good.', 'plan', 'search'], false, true],
    [['suggested_answer', 'double_check:3', 'answer'], false, true],
    [['suggested_answer', 'double_check:2', 'answer'], false, false],
    [['suggested_answer', 'double_check:2', 'plan', 'search'], false, true],
    [['suggested_answer', 'answer'], false, false],
    [['suggested_answer', 'double_check:4'], false, false],
    [['search', 'search'], false, false],
  ])('%j as the first step (%s): %s', (parts, isFirst, isKept) =>
    expect(keepsForm(chain.form, blocks(...parts).join('\n'), isFirst)).toBe(isKept),
  );

  test('a thought comes before each block, and nothing stands between them', () => {
    expect(keepsForm(chain.form, '<think>t</think><plan>p</plan><search>q</search>', true)).toBe(false);
    expect(keepsForm(chain.form, blocks('plan', 'search').join('Sure!'), true)).toBe(false);
  });
});

describe('with real engines', async () => {
  const file = await tinyGguf();

  test.each(StrategyName.options)('its grammar keeps even a random model in the form of %s', async (agent) => {
    await using engine = await LlamaEngine.open({ name: 'tiny', file }, { useGpu: false });
    const model = engine.speaking({ thinking: 'off' });
    const settings = researchSettings({ agent, tools: ['search'], window: 4096, maxSteps: 1 });
    // A token of this model is a byte, so it is given more of them than its grammar was sized for.
    const roomy = { ...model, reply: (prompt, options) => model.reply(prompt, { ...options, maxNewTokens: 999 }) };
    const task = { question: 'Who?', settings, tools: echo, assistant: model };
    const run = await runResearch(roomy, task, { temperature: 1, maxNewTokens: 16 });
    expect(run).toMatchObject({ ending: 'steps', inForm: true, usage: { toolCalls: 1 } });
    expect(engine.vocabulary.decode(run.steps[0].said.ids)).toMatch(/^<think>[^]*<\/search>$/);
  });

  test('a server is cut off at its call, gets each result as a turn, and may part its thoughts off', async () => {
    const server = await mockServer(({ messages }, response) => {
      if (messages.length > 2) return answering('Ada');
      const pieces = ['\n<search>a</sea', 'rch><result>made up', '</result>'].map((content) => delta({ content }));
      stream(response, delta({ reasoning_content: 'Next.' }), ...pieces, delta({}, 'stop'));
    });
    const model = new ServerModel(parseServer(server.address), { thinking: 'off' });
    const task = { question: 'Who?', settings: researchSettings({ tools: ['search'] }), tools: echo, assistant: model };
    expect(await runResearch(model, task, {})).toMatchObject({ answer: 'Ada', inForm: true });
    expect(server.requests[1].body.messages.slice(2)).toEqual([
      { role: 'assistant', content: searching('a') },
      { role: 'user', content: ' <result>\nabout a\n</result>' },
    ]);
    expect(server.requests[0].body.grammar).toContain('"<search>"');
  });
});
