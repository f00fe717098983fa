import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileTemplate } from '../../../../electron/lab/chat/jinja.ts';
import { withDefaults, withoutDefaults } from '../../../../electron/lab/export/template-defaults.ts';
import { AWKWARD_SYSTEM, turns } from '../../../support/exports.ts';
import { PLAIN_TEMPLATE, QWEN3_TEMPLATE } from '../../../support/tiny-models.ts';

const prompt = (template, messages, more = {}) =>
  compileTemplate(template)({ messages, add_generation_prompt: true, ...more });

test('any system prompt becomes the default as it is, gives way to another, and can be taken out again', () => {
  const syntax = ['{%', '%}', '{{', '}}', '{#', '#}', '"', "'", '\\', '\n', '\r', ' ', '{% generation %}', '_', 'é😀'];
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...syntax) }));
  const property = fc.property(text, (system) => {
    const template = withDefaults(PLAIN_TEMPLATE, { system });
    const given = (content) => [{ role: 'system', content }, ...turns('a')];
    expect(prompt(template, turns('a'))).toBe(prompt(PLAIN_TEMPLATE, given(system)));
    expect(prompt(template, given('own'))).toBe(prompt(PLAIN_TEMPLATE, given('own')));
    expect(withoutDefaults(template)).toBe(PLAIN_TEMPLATE);
  });
  const examples = [[AWKWARD_SYSTEM], [''], [withDefaults('', { system: 'x' })]];
  fc.assert(property, { examples });
});

test.each([
  ['off', {}, false],
  ['off', { enable_thinking: true }, false],
  ['off', { think: true }, true],
  ['on', {}, true],
  ['on', { enable_thinking: false }, false],
])('trained with thinking %s and given %j, the prompt leaves room to think: %s', (thinking, given, enable_thinking) => {
  expect(prompt(withDefaults(QWEN3_TEMPLATE, { thinking }), turns('a'), given)).toBe(
    prompt(QWEN3_TEMPLATE, turns('a'), { enable_thinking }),
  );
});

test('a template that cannot think does not come to look as if it could', () => {
  expect(withDefaults(PLAIN_TEMPLATE, { thinking: 'off' })).toBe(PLAIN_TEMPLATE);
  expect(withDefaults(PLAIN_TEMPLATE, { system: '<think> enable_thinking' })).not.toMatch(/<think>|enable_thinking/);
});

test("a second export's defaults replace the first's", () => {
  const second = { system: 'Second', thinking: 'on' };
  expect(withDefaults(withDefaults(QWEN3_TEMPLATE, { system: 'First', thinking: 'off' }), second)).toBe(
    withDefaults(QWEN3_TEMPLATE, second),
  );
});
