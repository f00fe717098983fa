import type { DataReport } from '../../electron/api/contract.ts';
import { checkForm, groupForm, type GroupForm } from './form.ts';

/** In characters. */
const LONGEST = { word: 20, phrase: 60 };
const NEARLY_ALL = 0.9;

export type AnswerShape = 'number' | 'letter' | 'json' | 'word' | 'phrase' | 'text';

export function shapeOf({ commonest, fields, meanLength }: DataReport['answers']): AnswerShape {
  const rowsOf = (answers: typeof commonest): number => answers.reduce((sum, { count }) => sum + count, 0);
  const areLike = (pattern: RegExp): boolean =>
    rowsOf(commonest.filter(({ text }) => pattern.test(text.trim()))) >= NEARLY_ALL * Math.max(1, rowsOf(commonest));
  if (fields.length > 0) return 'json';
  if (areLike(/^[-+−]?\p{Sc}?(?:\d[\d,]*(?:\.\d+)?|\.\d+)%?$/u)) return 'number';
  if (areLike(/^\(?[A-J][).]?$/i)) return 'letter';
  if (meanLength <= LONGEST.word) return 'word';
  return meanLength <= LONGEST.phrase ? 'phrase' : 'text';
}

export interface Suggestion {
  readonly form: GroupForm;
  readonly why: string;
}

const suggestion = (why: string, ...checks: GroupForm['of']): Suggestion => ({
  why,
  form: groupForm('sum', ...checks),
});

export const SUGGESTIONS: Readonly<Record<AnswerShape, Suggestion>> = {
  number: suggestion('the answers are numbers', checkForm('number')),
  letter: suggestion('the answers are single letters', checkForm('choice')),
  json: suggestion('the answers are JSON', checkForm('exact', { weight: 0.8 }), checkForm('json', { weight: 0.2 })),
  word: suggestion('the answers are a word or two', checkForm('exact')),
  phrase: suggestion('the answers are short phrases', checkForm('contains')),
  text: suggestion('the answers are too long to match exactly', checkForm('f1')),
};
