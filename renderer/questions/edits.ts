import type { Question, Review } from '../../electron/api/contract.ts';

export type Field = 'question' | 'answer' | 'text';
export type Texts = Partial<Record<Field, string>>;

/** As it reads now, with the user's changes. */
export const textsOf = ({ question, answer, text, review }: Question): Texts =>
  text === undefined
    ? { question: review?.question ?? question, answer: review?.answer ?? answer }
    : { text: review?.text ?? text };

/** Only what differs from the writer's words counts as an edit. */
export function reviewOf(question: Question, texts: Texts): Review {
  const changed = Object.entries(texts)
    .map(([field, text]) => [field as Field, text.trim()] as const)
    .filter(([field, text]) => text !== question[field]?.trim());
  return { verdict: 'accepted', ...Object.fromEntries(changed) };
}
