// The checks that need no model.
import { ProblemList, readExamples } from '../../datasets/read-examples.ts';
import { describeProblem } from '../../datasets/example.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import { UsageError } from '../../errors.ts';
import { questionOf } from '../../rewards/attempt.ts';
import { entityKey } from '../facts/values.ts';
import { holds, namesIn, tellingTerms, termsOf } from '../phrases.ts';
import type { Draft } from '../studio.ts';

/** Of the words of two questions together, the share that both have. */
const ALIKE = 0.75;

const POINTS_AT_TEXT =
  /\b(?:th(?:e|is|ese)|given|provided) (?:passages?|texts?|excerpts?|paragraphs?|sentences?)\b|\bthis (?:document|article|section|chapter|page|table|list)\b|\b(?:mentioned|described|listed) (?:above|here)\b/i;
const PRONOUN = /\b(?:he|she|they|him|his|her|their|them|it|its|this|these|we|our)\b/i;

export function isVague({ question }: Draft): boolean {
  const pronoun = question.search(PRONOUN);
  const standsForNobody =
    pronoun >= 0 && namesIn(question).length === 0 && tellingTerms(question.slice(0, pronoun)).length < 2;
  return POINTS_AT_TEXT.test(question) || standsForNobody || tellingTerms(question).length < 2;
}

export function givesAway({ question, answer, hidden = [], options }: Draft): boolean {
  const terms = tellingTerms(answer);
  const asked = new Set(termsOf(question));
  const isEcho = terms.length > 0 && terms.every((term) => asked.has(term));
  return (!options && (holds(question, answer) || isEcho)) || hidden.some((name) => holds(question, name));
}

const numbersIn = (text: string): number[] =>
  (text.match(/(?:(?<![\p{L}\d])-)?\d+(?:,\d{3})*(?:\.\d+)?/gu) ?? []).map((number) =>
    Number(number.replaceAll(',', '')),
  );

/** Whether a reply gives the draft's answer, by rule. */
export function matches(
  reply: string,
  { question, answer, options = [] }: Pick<Draft, 'question' | 'answer' | 'options'>,
) {
  if (options.some((option) => option !== answer && holds(reply, option) && !holds(answer, option))) return false;
  // What the question has says nothing: "30" is right for "30 days", where days were asked for.
  if (/^-?[\d,.]+$/.test(answer) && numbersIn(answer).length === 1) {
    const [[wanted], asked] = [numbersIn(answer), numbersIn(question)];
    const given = numbersIn(reply).filter((number) => number === wanted || !asked.includes(number));
    return given.length > 0 && given.every((number) => number === wanted);
  }
  if (holds(reply, answer)) return !holds(reply, `not ${answer}`);
  const [asked, held] = [new Set(termsOf(question)), new Set(termsOf(reply))];
  const own = tellingTerms(answer.replace(/(?<=\d)(?:st|nd|rd|th)\b/g, '')).filter((term) => !asked.has(term));
  return own.length > 0 && own.every((term) => held.has(term));
}

function isAlike(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared >= ALIKE * (a.size + b.size - shared);
}

/** Questions, among which one that is nearly the same is found without going through all. */
export class Lookalikes {
  readonly #byTerm = new Map<string, Set<string>[]>();

  add(question: string, group = ''): void {
    const terms = new Set(tellingTerms(question));
    for (const term of terms) if (!this.#byTerm.get(group + term)?.push(terms)) this.#byTerm.set(group + term, [terms]);
  }

  has(question: string, group = ''): boolean {
    const terms = new Set(tellingTerms(question));
    const lists = [...terms].map((term) => this.#byTerm.get(group + term) ?? []).sort((a, b) => a.length - b.length);
    // One that is alike lacks few of these words, so it has one of the rarest.
    const enough = lists.slice(0, Math.floor((1 - ALIKE) * terms.size) + 1);
    return enough.some((list) => list.some((other) => isAlike(terms, other)));
  }
}

type Said = Pick<Draft, 'question' | 'answer' | 'text'>;

/** A question repeats another if it has the same words, or nearly the same and the same answer. */
export class Repeats {
  readonly #same = new Set<string>();
  readonly #alike = new Lookalikes();

  add({ question, answer, text }: Said): void {
    this.#same.add(keyOf(termsOf(text ?? question)));
    if (text === undefined) this.#alike.add(question, `${entityKey(answer)}\n`);
  }

  has({ question, answer, text }: Said): boolean {
    return (
      this.#same.has(keyOf(termsOf(text ?? question))) ||
      (text === undefined && this.#alike.has(question, `${entityKey(answer)}\n`))
    );
  }
}

/** A prompt that holds a document or an instruction too counts by each of its questions as well. */
export async function testQuestions(files: readonly string[], signal: AbortSignal): Promise<Lookalikes> {
  const known = new Lookalikes();
  for (const data of files) {
    const problems = new ProblemList(data);
    let rows = 0;
    for await (const example of readExamples({ data, needsUsualNames: true }, problems, signal)) {
      const prompt = 'text' in example ? example.text : questionOf(example);
      const sentences = prompt.split(/(?<=[.?？!:]\s|\n)/).filter((sentence) => /[?？]\s*$/.test(sentence));
      for (const question of new Set([prompt, ...sentences])) known.add(question);
      rows++;
    }
    const [first] = problems.problems;
    // A row that cannot be read is a question that might be written again.
    if (first) throw new UsageError(describeProblem(data, first));
    if (rows === 0) throw new UsageError(`${data} has no rows; leave it out of --exclude.`);
  }
  return known;
}
