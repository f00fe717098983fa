// The protocol's messages, as templates read them. Clients send replies back with fields of their own, which are dropped.
import { z } from 'zod';
import type { Message } from '../../lab/chat/messages.ts';
import { parseJson } from '../../lab/json.ts';
import { only } from './parameters.ts';

export const ToolName = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'use up to 64 letters, digits, dots, dashes and underscores');

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }).transform(({ text }) => text),
  z.object({ type: z.literal('refusal'), refusal: z.string() }).transform(({ refusal }) => refusal),
]);

const isMedia = (part: unknown): boolean =>
  /image|audio|video|file/.test(z.object({ type: z.string() }).safeParse(part).data?.type ?? '');

const Content = z
  .unknown()
  .refine((content) => ![content].flat().some(isMedia), 'these models read only text')
  .pipe(z.union([z.string(), z.array(Part)]))
  .transform((content) => [content].flat().join('\n'));

/** A template would encode the protocol's JSON text a second time. */
const Arguments = z.string().transform((text) => (text.trim() ? (parseJson(text) ?? text) : {}));

const label = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

const Call = z.object({
  id: label,
  type: z.literal('function').default('function'),
  function: z.object({ name: ToolName, arguments: Arguments }),
});

export const ChatMessage = z
  .discriminatedUnion('role', [
    z.object({ role: z.enum(['system', 'developer', 'user']), content: Content, name: label }),
    z.object({ role: z.literal('tool'), content: Content.nullish(), tool_call_id: label, name: label }),
    z.object({
      role: z.literal('assistant'),
      content: Content.nullish(),
      reasoning_content: z.string().nullish(),
      tool_calls: z.array(Call).nullish(),
      function_call: only(null),
      audio: only(null),
      name: label,
    }),
  ])
  .transform((message): Message => {
    if (message.role !== 'assistant')
      return {
        ...message,
        content: message.content ?? '',
        role: message.role === 'developer' ? 'system' : message.role,
      };
    const { role, content, reasoning_content: reasoning, tool_calls: calls } = message;
    return {
      role,
      name: message.name,
      content: content ?? '',
      reasoning_content: reasoning ?? undefined,
      tool_calls: calls?.length ? calls : undefined,
    };
  });
