import { Template } from '@huggingface/jinja';
import { z } from 'zod';

export type Render = (variables: Record<string, unknown>) => string;

/** Python's, which remove the given characters. The library's remove all white space, so code would lose its indent. */
const STRIPS = {
  lstrip(text: string, characters: string): string {
    let start = 0;
    while (start < text.length && characters.includes(text.charAt(start))) start++;
    return text.slice(start);
  },
  rstrip(text: string, characters: string): string {
    let end = text.length;
    while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
    return text.slice(0, end);
  },
  strip: (text: string, characters: string): string => STRIPS.lstrip(STRIPS.rstrip(text, characters), characters),
};

const StripCall = z.object({
  type: z.literal('CallExpression'),
  callee: z.object({
    object: z.unknown(),
    property: z.object({ type: z.literal('Identifier'), value: z.enum(['lstrip', 'rstrip', 'strip']) }),
  }),
  args: z.tuple([z.unknown()]),
});

/** Turns each `text.strip(characters)` of a syntax tree into `strip(text, characters)`. */
function redirectStrips(node: unknown): void {
  if (node === null || typeof node !== 'object') return;
  (node instanceof Map ? [...node] : Object.values(node)).forEach(redirectStrips);
  const call = StripCall.safeParse(node).data;
  if (call) Object.assign(node, { callee: call.callee.property, args: [call.callee.object, ...call.args] });
}

/** A chat template, rendered as transformers renders it. */
export function compileTemplate(source: string): Render {
  const template = new Template(source);
  redirectStrips(template.parsed);
  return (variables) => template.render({ ...STRIPS, ...variables });
}
