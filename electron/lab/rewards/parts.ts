// Finds the part of a reply that is scored.
import { describeFailure } from '../errors.ts';
import { quoted } from '../wording.ts';
import { CheckFailure, matching } from './check-failure.ts';
import { numbersIn, type WrittenNumber } from './numbers.ts';
import type { Part } from './spec.ts';

/** Unicode mode knows \p{L}, but refuses escapes such as \- that other patterns are written with. */
export function compilePattern(pattern: string, flags = ''): RegExp {
  let reason = '';
  for (const mode of ['u', '']) {
    try {
      return new RegExp(pattern, flags + mode);
    } catch (error) {
      reason = describeFailure(error).replace(/.*: /s, '').toLowerCase();
    }
  }
  throw new CheckFailure(`has the pattern ${quoted(pattern)}, which is not valid (${reason}); use JavaScript's syntax`);
}

/** What the last \boxed{...} holds. One that is never closed is no answer, and nor is an earlier one then. */
export function lastBox(text: string): string | undefined {
  const opening = [...text.matchAll(/\\(?:boxed|fbox) ?\{/g)].at(-1);
  if (!opening) return undefined;
  const rest = text.slice(opening.index + opening[0].length);
  let depth = 1;
  for (const { 0: mark, index } of rest.matchAll(/\\.|[{}]/gs)) {
    depth += Number(mark === '{') - Number(mark === '}');
    if (depth > 0) continue;
    const content = rest.slice(0, index).trim();
    return content.replace(/^\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}$/, '$1').trim();
  }
  return undefined;
}

/** GSM8K ends a worked solution with "#### 72". Earlier in a text, that is a heading. */
const afterHashes = (text: string): string | undefined =>
  /(?:^|\s)####(?!#)(.+)$/.exec(text.trim().split('\n').at(-1) ?? '')?.[1]?.trim();

/** The final answer of a worked solution, where it marks one. */
export const markedAnswer = (text: string): string | undefined => lastBox(text) ?? afterHashes(text);

/** The number that a text marks as its answer, or else its last. Several in one box are guesses, and count as none. */
export function finalNumber(text: string): WrittenNumber | undefined {
  const marked = markedAnswer(text);
  if (marked === undefined) return numbersIn(text).at(-1);
  const [only, other] = numbersIn(marked.slice(marked.lastIndexOf('=') + 1));
  return other ? undefined : only;
}

export interface PartReader {
  /** Undefined if the reply lacks the part. */
  ofReply(text: string): string | undefined;
  ofReference(text: string): string;
}

function finder(part: Exclude<Part, 'all'>): PartReader['ofReply'] {
  if (part === 'boxed') return lastBox;
  if (part === 'last-number') return (text) => finalNumber(text)?.text;
  const pattern = compilePattern(part.pattern, 'g');
  return (text) => {
    const match = matching(() => [...text.matchAll(pattern)].findLast(([found]) => found !== ''));
    // Of alternatives that each have a group, only one takes part.
    const groups: (string | undefined)[] = match?.slice(1) ?? [];
    return (groups.length > 0 ? groups.find((group) => group !== undefined) : match?.[0])?.trim();
  };
}

export function partReader(part: Part = 'all'): PartReader {
  if (part === 'all') return { ofReply: (text) => text.trim(), ofReference: (text) => text };
  const find = finder(part);
  return { ofReply: find, ofReference: (text) => find(text) ?? markedAnswer(text) ?? text };
}
