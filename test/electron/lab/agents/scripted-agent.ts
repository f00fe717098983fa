import { runResearch } from '../../../../electron/lab/agents/loop.ts';
import { researchSettings } from '../../../../electron/lab/agents/settings.ts';

/** A token is a character here. `script` is the steps in order, or a function of the call. */
export function scripted(script) {
  const calls = [];
  const countTokens = ({ messages }, soFar) =>
    [...messages.map(({ content }) => content), ...soFar.map(({ text }) => text)].join('').length;
  return {
    calls,
    thinks: false,
    countTokens,
    async reply(conversation, options) {
      const { soFar, grammar } = options.step;
      const user = conversation.messages.at(-1).content;
      const seen = user + soFar.map(({ text }) => text).join('');
      const call = { user, soFar, seen, grammar, options, size: countTokens(conversation, soFar), index: calls.length };
      calls.push(call);
      const whole = await (Array.isArray(script) ? script[call.index] : script(call));
      const text = whole.slice(0, options.maxNewTokens);
      return { text, cutOff: text !== whole, tokens: text.length };
    },
  };
}

export const searching = (query) => `<think>Next.</think>\n<search>${query}</search>`;
export const answering = (answer) => `<think>Done.</think>\n<answer>\\boxed{${answer}}</answer>`;
export const isDemand = ({ seen }) => seen.includes('Answer now.');

export const echo = { search: async (query) => ({ text: `about ${query}` }) };

export async function researched(script, { tools = echo, assistant = scripted([]), isStrict, signal, ...asked } = {}) {
  const [model, trace] = [scripted(script), []];
  const settings = researchSettings({ ...asked, tools: Object.keys(tools) });
  const task = { question: asked.question ?? 'Who?', settings, tools, assistant, isStrict };
  const run = await runResearch(model, task, { signal, onTrace: (entry) => trace.push(entry) });
  return { ...run, calls: model.calls, trace };
}
