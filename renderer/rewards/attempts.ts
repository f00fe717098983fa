import type { Attempt, Score, ShownGroup, ShownReply } from '../../electron/api/contract.ts';

const CHARACTERS_A_TOKEN = 4;

const rowOf = ({ line, task, question, reference }: ShownGroup) => ({ line, task, question, reference });

export const attemptsIn = (groups: readonly ShownGroup[]): Attempt[] =>
  groups.flatMap((group) =>
    group.replies.map(({ text, pieces, cutOff }) => ({ ...rowOf(group), text, tokens: pieces.length, cutOff })),
  );

/** No tokenizer is loaded for a typed reply, so its tokens are a guess. */
export const typedAttempt = (group: ShownGroup, text: string): Attempt => ({
  ...rowOf(group),
  text,
  tokens: Math.ceil(text.length / CHARACTERS_A_TOKEN),
  cutOff: false,
});

/** The scores are in the order of `attemptsIn`. */
export function withScores(groups: readonly ShownGroup[], scores: readonly Score[]): ShownGroup[] {
  let next = 0;
  return groups.map((group) => {
    const replies = group.replies.map((reply): ShownReply => ({ ...reply, failure: undefined, ...scores[next++] }));
    return { ...group, replies };
  });
}
