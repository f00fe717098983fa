import { z } from 'zod';

const ToolCall = z.object({
  id: z.string().optional(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.unknown() }),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** With the field names that chat templates read. */
export const Message = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  reasoning_content: z.string().optional(),
  tool_calls: z.array(ToolCall).optional(),
  tool_call_id: z.string().optional(),
  name: z.string().optional(),
});
export type Message = z.infer<typeof Message>;

export const Conversation = z.object({ messages: z.array(Message), tools: z.array(z.unknown()).optional() });
export type Conversation = z.infer<typeof Conversation>;

export const THINK_OPEN = '<think>';
export const THINK_CLOSE = '</think>';

/** Parts a reply into its reasoning and its answer. The opening tag may have been the prompt's. */
export function splitReasoning(reply: string): { reasoning?: string; answer: string } {
  const close = reply.indexOf(THINK_CLOSE);
  if (close < 0) return { answer: reply };
  const before = reply.slice(0, close).trim();
  return {
    reasoning: (before.startsWith(THINK_OPEN) ? before.slice(THINK_OPEN.length) : before).trim(),
    answer: reply.slice(close + THINK_CLOSE.length).replace(/^[\r\n]+/, ''),
  };
}
