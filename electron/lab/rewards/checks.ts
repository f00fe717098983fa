// Turns each kind of check but the judge into a function.
import { quoted } from '../wording.ts';
import { CheckFailure, matching } from './check-failure.ts';
import { sameChoice } from './choice.ts';
import { testsChecker } from './code-tests.ts';
import { isNear } from './numbers.ts';
import { pairOrder } from './order.ts';
import { compilePattern, finalNumber } from './parts.ts';
import { RULES } from './rules.ts';
import { scriptChecker } from './script.ts';
import { formatChecker, jsonChecker, lengthChecker } from './shape.ts';
import type { Attempt, Check, CheckOf } from './spec.ts';

/** The chosen part of a reply, and of its reference. */
export interface Answer {
  readonly answer: string;
  readonly reference: string;
  readonly attempt: Attempt;
}

export type Checker = (answer: Answer, signal?: AbortSignal) => number | Promise<number>;

const numberChecker =
  (nearness: CheckOf<'number'>): Checker =>
  ({ answer, reference }) => {
    const [given, wanted] = [finalNumber(answer), finalNumber(reference)];
    if (!wanted)
      throw new CheckFailure(`found no single number in the reference ${quoted(reference)}; correct the row`);
    return Number(given !== undefined && isNear(given, wanted, nearness));
  };

function regexChecker({ pattern, ignoreCase }: CheckOf<'regex'>): Checker {
  const compiled = compilePattern(pattern, ignoreCase ? 'i' : '');
  return ({ answer }) => Number(matching(() => compiled.test(answer)));
}

/** Fails if the check's own settings are wrong. */
export async function checkerFor(check: Exclude<Check, { kind: 'judge' }>): Promise<Checker> {
  switch (check.kind) {
    case 'exact':
    case 'contains':
    case 'f1': {
      const rule = RULES[check.kind];
      return ({ answer, reference }) => rule(answer, reference);
    }
    case 'choice':
      return ({ answer, reference, attempt }) => sameChoice(answer, reference, attempt.question);
    case 'order':
      return ({ answer, reference }) => pairOrder(answer, reference);
    case 'number':
      return numberChecker(check);
    case 'regex':
      return regexChecker(check);
    case 'json':
      return await jsonChecker(check);
    case 'format':
      return formatChecker(check);
    case 'length':
      return lengthChecker(check);
    case 'tests':
      return testsChecker(check);
    case 'script':
      return await scriptChecker(check);
  }
}
