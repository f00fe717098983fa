import type { Call } from '../../../../native/generate/call.ts';
import { at, commonPrefixLength } from '../../../../native/numbers.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { isFlatGroup, type GradedGroup, type GradedRollout } from './grading.ts';
import { piecesOf } from './reply-reading.ts';
import type { ShownGroup, ShownReply } from './rollout-record.ts';

/** Characters kept at each end of a long prompt, whose whole is in the run's rows. */
const PROMPT_ENDS = 1000;

const shortened = (text: string): string =>
  text.length > 2 * PROMPT_ENDS ? `${text.slice(0, PROMPT_ENDS)} […] ${text.slice(-PROMPT_ENDS)}` : text;

function entropiesOfPieces({ mask, entropies }: Call, start: number): (number | null)[] {
  let written = 0;
  return Array.from(mask.subarray(start), (own) => (own ? Number(entropies[written++]?.toFixed(3)) : null));
}

function showReply(vocabulary: Vocabulary, reply: GradedRollout, hasTools = false): ShownReply {
  const { trajectory, reward, components, failure, text, cutOff, penalty, advantage, fate } = reply;
  // A result that begins a new call stands in its prompt, so what that adds to the first is shown too.
  const startOf = ({ tokens, promptLength }: Call): number =>
    Math.min(promptLength, hasTools ? commonPrefixLength(tokens, at(trajectory, 0).tokens) : Infinity);
  return {
    ...{ text, cutOff, reward, components, failure, penalty, advantage, fate },
    pieces: trajectory.flatMap((call) => piecesOf(vocabulary, call.tokens, startOf(call))),
    entropies: trajectory.flatMap((call) => entropiesOfPieces(call, startOf(call))),
    ...(trajectory.length > 1 && { calls: trajectory.map((call) => call.tokens.length - startOf(call)) }),
  };
}

export const showGroups = (vocabulary: Vocabulary, groups: readonly GradedGroup[]): ShownGroup[] =>
  groups.map((group) => {
    const { line, task, question, reference, promptTokens } = group.question;
    return {
      ...{ line, task, question: shortened(question), promptTokens, reference },
      carried: group.carried ?? false,
      flat: isFlatGroup(group),
      replies: group.replies.map((reply) => showReply(vocabulary, reply, group.question.hasTools)),
    };
  });
