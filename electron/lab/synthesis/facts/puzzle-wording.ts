// Puts a puzzle into words. The writer never sees a hidden name, and code's plain wording stands if it drops a clue.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { holds, holdsAll, inventedIn, tellingTerms } from '../phrases.ts';
import type { Draft, Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';
import { nameIn, statementOf } from './fact.ts';
import type { Puzzle } from './puzzle.ts';
import { entityKey, valueOf } from './values.ts';

const LETTERS = ['X', 'Y', 'Z', 'W', 'V', 'U', 'T', 'S', 'R', 'Q'];

export const STYLES = {
  'multi-fact': 'a plain question',
  temporal: 'a question about when',
  causal: 'a question about cause and effect',
  hypothetical: 'a question that begins with "Suppose"',
  plain: 'a plain question',
};
export type Style = keyof typeof STYLES;

const asking = (style: Style, plain: string): string => `As ${STYLES[style]}:\n${fenced(plain)}`;

const REWORD: Task<{ question: string }> = {
  name: 'wording',
  instruction:
    'Rewrite this as one natural question with the same answer. Keep every name, number, verb and condition, add none, and use no letter for an unknown. Do not answer it. Reply in JSON.',
  examples: [
    [
      asking('plain', 'Ines Varga designed X. X stands in Y. Who or what is Y?'),
      { question: 'Where does the thing that Ines Varga designed stand?' },
    ],
    [
      asking('temporal', 'X owns Nordvik Mills. Y leads X. Y was born in Z. Which date is Z?'),
      { question: 'When was the person born who leads the one that owns Nordvik Mills?' },
    ],
    [
      asking('plain', 'Take the figure for "shipped" (tonnes) of Pell and Nordvik in 2019. What is the total?'),
      { question: 'What total, in tonnes, did Pell and Nordvik ship in 2019?' },
    ],
  ],
  schema: z.object({ question: words(600) }),
  tokens: 160,
};

/** The writer's wording if it has all of `kept` and nothing new, and else the plain one. */
export async function reworded({ writer }: Studio, plain: string, kept: readonly string[], style: Style = 'plain') {
  const question = (await writer.perform(REWORD, asking(style, plain)))?.question.trim() ?? '';
  const hasUnknown = LETTERS.some((letter) => new RegExp(`(?<!begins with )\\b${letter}\\b`).test(question));
  const isFaithful =
    question.includes('?') &&
    !hasUnknown &&
    kept.every((phrase) => holdsAll(question, tellingTerms(phrase))) &&
    inventedIn(question, plain).length === 0;
  return isFaithful ? { question, wording: 'writer' } : { question: plain, wording: 'plain' };
}

function namesOf({ clues }: Puzzle): Map<string, string> {
  return new Map(clues.flatMap((clue) => [clue.subject, clue.object].map((name) => [entityKey(name), name] as const)));
}

export function plainWording(puzzle: Puzzle): string {
  const { clues, shown, answer } = puzzle;
  const names = namesOf(puzzle);
  const unknown = [...names.keys()].filter((key) => !shown.has(key));
  const say = (key: string): string => shown.get(key)?.text ?? at(LETTERS, unknown.indexOf(key));
  const statements = clues.map((clue) => statementOf(clue, (name) => say(entityKey(name))));
  const asked = { name: 'Who or what', date: 'Which date', amount: 'Which amount' }[
    valueOf(names.get(answer) ?? '').kind
  ];
  return `${statements.map((text) => `${text.replace(/^one whose/, 'One whose')}. `).join('')}${asked} is ${say(answer)}?`;
}

/** One with several answers is not worth a call. */
export async function puzzleDraft(studio: Studio, puzzle: Puzzle, kind: string, isUnique: boolean): Promise<Draft> {
  const { clues, shown, answer } = puzzle;
  const [names, plain] = [namesOf(puzzle), plainWording(puzzle)];
  const kept = [
    ...[...shown.values()].map(({ text }) => text),
    ...clues.map(({ relation, year }) => `${relation} ${year ?? ''}`),
  ];
  const style = kind in STYLES ? (kind as Style) : 'plain';
  const { question, wording } = isUnique
    ? await reworded(studio, plain, kept, style)
    : { question: plain, wording: 'plain' };
  const holder = clues.find(({ ends }) => ends.includes(answer)) ?? at(clues, 0);
  const isHidden = ([key, name]: [string, string]): boolean =>
    !shown.has(key) || (shown.get(key)?.name === undefined && !holds(shown.get(key)?.text ?? '', name));
  return {
    // A plain wording has no style.
    kind: kind === 'hypothetical' && wording === 'plain' ? 'multi-fact' : kind,
    question,
    answer: nameIn(holder, answer),
    quotations: clues,
    hidden: [...names].filter(isHidden).map(([, name]) => name),
    about: [...names.values()],
    isSettled: true,
    details: { clues: clues.length, wording },
    rejected: isUnique ? undefined : 'ambiguous',
  };
}
