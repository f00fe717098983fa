import type { Check } from '../../electron/api/contract.ts';

interface Kind {
  readonly title: string;
  readonly text: string;
}

// prettier-ignore
export const KINDS: Readonly<Record<Check['kind'], Kind>> = {
  exact: { title: 'Is the answer', text: '1 if it is the right answer and nothing more. Case, spacing and punctuation do not count.' },
  contains: { title: 'Contains the answer', text: '1 if the right answer is anywhere in it. A model may learn to list many guesses, so limit the length too.' },
  f1: { title: 'Shares words with the answer', text: 'From 0 to 1, by the words that it has in common with the right answer (F1).' },
  number: { title: 'Is the right number', text: '1 if it is the same number as the right answer, or as near as you allow.' },
  choice: { title: 'Picks the right letter', text: '1 if it names the same letter as the right answer, for multiple choice.' },
  order: { title: 'Has the right order', text: 'From 0 to 1, by the pairs of labels that it lists in the same order as the right answer, such as 3, 1, 2.' },
  judge: { title: 'A judge agrees', text: '1 if another model says that it means the same as the right answer, or meets your criterion.' },
  regex: { title: 'Matches a pattern', text: '1 if a regular expression is found in it, whatever the right answer is.' },
  json: { title: 'Is valid JSON', text: '1 if it is JSON, and fits the schema if you give one.' },
  format: { title: 'Keeps the format', text: '1 if the reply ends by itself, has the chosen part, and holds each tag once, closed and in order.' },
  length: { title: 'Has the right length', text: '1 within the range, and less the further outside.' },
  tests: { title: 'Passes test cases', text: 'The share of the cases that the JavaScript in the reply passes.' },
  script: { title: 'Your own JavaScript', text: 'Whatever number your function returns. It runs without files or network, for a limited time.' },
};

export const KIND_GROUPS: Readonly<Record<string, readonly Check['kind'][]>> = {
  'Is it right?': ['exact', 'contains', 'f1', 'number', 'choice', 'order', 'judge'],
  'Is it in good form?': ['regex', 'json', 'format', 'length'],
  Code: ['tests', 'script'],
};

export const PARTS = {
  all: 'The whole reply',
  'last-number': 'The last number',
  boxed: 'What is in \\boxed{…}',
  pattern: 'What a pattern finds',
} as const;

export const SCRIPT_TEMPLATE = `// answer: the chosen part of the reply. reference: the right answer.
function reward({ answer, reference, question }) {
  const [given, wanted] = [answer, reference].map((text) => text.trim().toLowerCase());
  if (given === wanted) return 1;
  return given.includes(wanted) ? 0.5 : 0;
}`;
