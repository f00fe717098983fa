import { SandboxError } from '../sandbox/sandbox.ts';
import { ranOutOfTime, withinTime } from '../time-limit.ts';

/** Why a check cannot work, or could not score one reply: the end of a sentence that begins with its name. */
export class CheckFailure extends Error {}

export const isCheckFailure = (error: unknown): error is Error =>
  error instanceof CheckFailure || error instanceof SandboxError;

const MATCH_MILLISECONDS = 1000;

/** A user's pattern can take for ever on a model's text. */
export function matching<T>(work: () => T): T {
  try {
    return withinTime(MATCH_MILLISECONDS, work);
  } catch (error) {
    if (!ranOutOfTime(error) && !(error instanceof RangeError)) throw error;
    throw new CheckFailure('could not finish matching; avoid a repetition inside another, as in (a+)+');
  }
}
