// Sampled tokens as text, for rewards and for people. It never goes back into tokens.
import { opensReasoning, ReplyText } from '../../chat/reply-text.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';

export function readReply(vocabulary: Vocabulary, prompt: Int32Array, reply: readonly number[]): ReplyText {
  const text = new ReplyText(opensReasoning(vocabulary, prompt), undefined);
  text.add(vocabulary.decodeSpan([...prompt, ...reply], prompt.length, prompt.length + reply.length).text);
  text.finish();
  return text;
}

/** The text of each token from `start` on. A character of several tokens goes to the last of them. */
export function piecesOf(vocabulary: Vocabulary, tokens: Int32Array, start: number): string[] {
  let shown = start;
  return Array.from({ length: tokens.length - start }, (_, index) => {
    const end = start + index + 1;
    const { text, endsMidCharacter } = vocabulary.decodeSpan(tokens, shown, end, { controls: true });
    if (endsMidCharacter && end < tokens.length) return '';
    shown = end;
    return text;
  });
}
