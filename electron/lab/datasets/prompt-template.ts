import { at } from '../../../native/numbers.ts';

export type TemplatePart = { readonly text: string } | { readonly column: string };

const TOKEN = /\{\{|\}\}|\{[^{}]+\}|[^{}]+|[{}]/y;

/** `{name}` is a column, and `{{` and `}}` are braces. A name that has braces of its own is written as it is. */
export function parseTemplate(template: string, names: readonly string[]): TemplatePart[] {
  const withBraces = names.filter((name) => /[{}]/.test(name)).sort((a, b) => b.length - a.length);
  const parts: TemplatePart[] = [];
  for (let position = 0; position < template.length;) {
    const name = withBraces.find((candidate) => template.startsWith(`{${candidate}}`, position));
    TOKEN.lastIndex = position;
    const token = name === undefined ? at(TOKEN.exec(template) ?? [], 0) : `{${name}}`;
    if (token === '{{' || token === '}}') parts.push({ text: token.charAt(0) });
    else parts.push(token.length > 2 && token.startsWith('{') ? { column: token.slice(1, -1) } : { text: token });
    position += token.length;
  }
  return parts;
}
