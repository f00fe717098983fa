// A server takes tool calls out of its model's text. They are put back, as Qwen writes them, since rewards read text.
import { z } from 'zod';
import { parseJson, spacedJson } from '../json.ts';
import type { ToolCall } from './messages.ts';

export const CallPiece = z.object({
  /** A reply that is not streamed has none. */
  index: z.number().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});
export type CallPiece = z.infer<typeof CallPiece>;

type Call = ToolCall['function'];

/** Arguments come as JSON text, a few signs at a time. Those that are no JSON in the end stay text. */
export function joinCalls(pieces: readonly CallPiece[]): Call[] {
  const calls = new Map<number, { name: string; text: string }>();
  for (const { index, function: piece } of pieces) {
    const [place, more] = [index ?? calls.size, piece?.arguments ?? ''];
    const { name = '', text = '' } = calls.get(place) ?? {};
    calls.set(place, {
      name: name || (piece?.name ?? ''),
      text: text + (typeof more === 'string' ? more : JSON.stringify(more)),
    });
  }
  return [...calls.values()].map(({ name, text }) => ({ name, arguments: parseJson(text || '{}') ?? text }));
}

/** What follows `text` in a reply that makes these calls. */
export const callsAfter = (text: string, calls: readonly Call[]): string =>
  calls
    .map(({ name, arguments: given }, index) => {
      const gap = index > 0 || (text && !text.endsWith('\n')) ? '\n' : '';
      return `${gap}<tool_call>\n${spacedJson({ name, arguments: given })}\n</tool_call>`;
    })
    .join('');
