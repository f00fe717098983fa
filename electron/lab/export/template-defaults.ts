// Writes a system prompt and a thinking mode into a chat template, so that any tool that renders it applies them.
import type { Habits } from '../chat/habits.ts';

const BEGIN = '{# Whetstone: how this model was trained to be spoken to #}\n';
const END = '{# End of those defaults #}\n';

/** The only escapes that llama.cpp's Jinja, Python's and JavaScript's all read. */
const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\r': '\\r' };

/**
 * Tools search a template's source for tags and variable names, and some rewrite Jinja's own tags even inside a
 * string. So the text is cut after every character that begins or joins one.
 */
function jinjaText(text: string): string {
  const pieces = text
    .split(/(?<=[{<[_])/)
    .map((piece) => `"${piece.replace(/[\\"\n\r]/g, (character) => ESCAPES[character] ?? character)}"`);
  return pieces.length === 1 ? pieces.join() : `[${pieces.join(', ')}] | join`;
}

const systemDefault = (system: string): string[] => [
  "{% if not messages or messages[0]['role'] != 'system' %}",
  `  {% set trained_system = ${jinjaText(system)} %}`,
  "  {% set messages = [{'role': 'system', 'content': trained_system}] + messages %}",
  '{% endif %}',
];

const THINKING_DEFAULTS = {
  on: ['{% if enable_thinking is not defined %}', '  {% set enable_thinking = true %}', '{% endif %}'],
  // llama-server passes `enable_thinking: true` unasked, so it takes another variable to turn thinking back on.
  off: ['{% set enable_thinking = think is defined and think %}'],
  auto: [],
};

/** The template as it was before an export gave it defaults. */
export const withoutDefaults = (template: string): string =>
  template.startsWith(BEGIN) && template.includes(END) ? template.slice(template.indexOf(END) + END.length) : template;

export function withDefaults(template: string, { system, thinking = 'auto' }: Habits): string {
  const plain = withoutDefaults(template);
  const lines = [
    ...(system === undefined ? [] : systemDefault(system)),
    ...(plain.includes('enable_thinking') ? THINKING_DEFAULTS[thinking] : []),
  ];
  return lines.length === 0 ? plain : `${BEGIN}${lines.join('\n')}\n${END}${plain}`;
}
