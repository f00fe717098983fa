// Sampled tokens as text, for rewards and for people. It never goes back into tokens.
import { THINK_OPEN } from '../../chat/messages.ts';
import { ReplyText } from '../../chat/reply-text.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';

/** A character has at most four bytes, so at most this many tokens. */
const TOKENS_PER_CHARACTER = 4;

export function readReply(vocabulary: Vocabulary, prompt: Int32Array, reply: readonly number[]): ReplyText {
  const before = [...prompt.subarray(-TOKENS_PER_CHARACTER)];
  const text = new ReplyText(vocabulary.decode(before).trimEnd().endsWith(THINK_OPEN), undefined);
  text.add(vocabulary.decodeAfter(before, reply, { controls: false }));
  text.finish();
  return text;
}

/** The text of each token from `start` on. A character of several tokens goes to the last of them. */
export function piecesOf(vocabulary: Vocabulary, tokens: Int32Array, start: number): string[] {
  let shown = start;
  return Array.from({ length: tokens.length - start }, (_, index) => {
    const end = start + index + 1;
    const before = [...tokens.subarray(Math.max(0, shown - TOKENS_PER_CHARACTER), shown)];
    const piece = vocabulary.decodeAfter(before, [...tokens.subarray(shown, end)], { controls: true });
    if (piece.endsWith('\uFFFD') && end < tokens.length && end - shown < TOKENS_PER_CHARACTER) return '';
    shown = end;
    return piece;
  });
}
