import { expect, test } from 'vitest';
import { compileTemplate } from '../../../../electron/lab/chat/jinja.ts';
import { ollamaAddress } from '../../../../electron/lab/export/ollama/client.ts';
import { goTemplate } from '../../../../electron/lab/export/ollama/go-template.ts';
import { learnLayout } from '../../../../electron/lab/export/ollama/layout.ts';
import { modelfile } from '../../../../electron/lab/export/ollama/modelfile.ts';
import { AWKWARD_SYSTEM } from '../../../support/exports.ts';
import { PLAIN_TEMPLATE, QWEN3_TEMPLATE } from '../../../support/tiny-models.ts';

const layoutOf = (template) => learnLayout((sample) => compileTemplate(template)({ ...sample }));

test.each([
  ['', 'http://127.0.0.1:11434'],
  [':8080', 'http://127.0.0.1:8080'],
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [' "localhost:80" ', 'http://localhost'],
  ['::1', 'http://[::1]:11434'],
  ['[::]:9', 'http://[::1]:9'],
  ['https://example.test/ollama/', 'https://example.test/ollama'],
])('OLLAMA_HOST=%j means %s', (setting, address) => {
  expect(ollamaAddress(setting)).toBe(address);
});

test.each(['a b', 'host:port', 'file:///x'])('OLLAMA_HOST=%j is refused', (setting) => {
  expect(() => ollamaAddress(setting)).toThrow('set it to HOST:PORT');
});

test("Qwen3's layout is learnt from its template", () => {
  const turn = (role) => ({ open: `<|im_start|>${role}\n`, close: '<|im_end|>\n' });
  expect(layoutOf(QWEN3_TEMPLATE)).toMatchObject({
    noSystem: '',
    system: turn('system'),
    laterSystem: turn('system'),
    user: turn('user'),
    assistant: turn('assistant'),
    reply: { thinking: '<|im_start|>assistant\n', plain: '<|im_start|>assistant\n<think>\n\n</think>\n\n' },
    tools: { between: '\n', afterSystem: expect.stringMatching(/^\n\n# Tools.*<tools>\n$/s) },
  });
  expect(layoutOf(PLAIN_TEMPLATE).tools).toBeUndefined();
});

test('a template that numbers its turns has no layout', () => {
  expect(layoutOf('{% for m in messages %}[{{ loop.index }}] {{ m.content }}{% endfor %}')).toBeUndefined();
});

test('only a model that thinks gets the field from which Ollama infers that it does', () => {
  const template = (thinks) => goTemplate(layoutOf(QWEN3_TEMPLATE), undefined, thinks);
  expect([template(true), template(false)].map((text) => text.includes('.Thinking'))).toEqual([true, false]);
});

test('a system prompt that a Modelfile cannot hold is left to the template, in escapes', () => {
  const written = (system) =>
    modelfile({ template: goTemplate(layoutOf(PLAIN_TEMPLATE), system, false), system, parameters: { top_k: 20 } });
  expect(written('Say "{{ hi }}"\n漢字')).toContain('\nSYSTEM """Say "{{ hi }}"\n漢字"""\n');
  const awkward = written(AWKWARD_SYSTEM);
  expect(awkward.match(/"""/g)).toHaveLength(2);
  expect(awkward.match(/^(SYSTEM|PARAMETER).*/gm)).toEqual(['PARAMETER top_k 20']);
  expect(awkward).toContain(String.raw`漢\U000000a0字 \U0001f469\U0000200d\U0001f4bb`);
});
