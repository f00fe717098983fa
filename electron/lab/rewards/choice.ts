// Multiple choice: which option a text picks, by its letter or its words.
import { quoted } from '../wording.ts';
import { CheckFailure } from './check-failure.ts';
import { markedAnswer } from './parts.ts';
import { RULES } from './rules.ts';

/** Their texts by their letters. */
type Options = ReadonlyMap<string, string>;

const LABEL = /(?<=^|\s)[([]?([A-J])[.):\]](?=\s)/gi;
/** Not the article of "A cat", the pronoun of "I think" or the start of "e.g.". */
const LETTER = String.raw`(?<![\p{L}\p{N}'’.-])(?![AI] (?!is\b|or\b|and\b|because\b)\p{Ll})[A-J](?![\p{L}\p{N}'’+#-]|\.\p{L})|(?<=[(\[])[a-j](?=[)\]])`;
const LETTERS = new RegExp(LETTER, 'gu');
const BARE = /^[([]?([a-j])[.):\]]{0,2}$/i;
const LABELLED = /^[([]?([a-j])(?:[.):\]]| [-–]) (.+)/i;
const ANNOUNCEMENT = /\b(?:answer|option|choice)(?: is:?| would be|:)|\bI (?:choose|pick)|答案[是为]?[:：]?/gi;
/** What follows a letter that is one guess of several. */
const HEDGE = new RegExp(String.raw`^[)\]]?(?:[ ,/&]|\bor\b|\band\b)+[(\[]?(?:${LETTER})`, 'u');

/** The last list in the question that is labelled A, B and so on. */
export function optionsIn(question: string): Options {
  let [list, labels]: [RegExpExecArray[], RegExpExecArray[]] = [[], []];
  for (const label of question.matchAll(LABEL)) {
    const place = (label[1] ?? '').toUpperCase().charCodeAt(0) - 'A'.charCodeAt(0);
    if (place === 0) labels = [label];
    else if (place === labels.length) labels.push(label);
    if (labels.length > 1) list = labels;
  }
  return new Map(
    list.map(({ 0: label, 1: letter = '', index }, place) => {
      const [text = ''] = question
        .slice(index + label.length, list[place + 1]?.index)
        .trim()
        .split('\n');
      return [letter.toUpperCase(), text];
    }),
  );
}

const onlyOf = (letters: readonly string[]): string | undefined =>
  new Set(letters).size === 1 ? letters[0] : undefined;

const lettersWhere = (options: Options, holds: (text: string) => unknown): string[] =>
  [...options].filter(([, text]) => holds(text)).map(([letter]) => letter);

/** Of "York" and "New York", a text that has the second names only that. */
function named(text: string, options: Options): string[] {
  const found = [...options.values()].filter((option) => RULES.contains(text, option));
  const isInAnother = (option: string): boolean =>
    found.some((other) => other !== option && RULES.contains(other, option));
  return lettersWhere(options, (option) => found.includes(option) && !isInAnother(option));
}

/** A letter that the text opens with, unless it goes on to another guess or to another option's words. */
function opening(text: string, options: Options): string | undefined {
  const [line = '', next = ''] = text.split(/\n+/, 2).map((one) => one.trim());
  if (BARE.test(next) || LABELLED.test(next)) return undefined;
  const [, letter, words = ''] = BARE.exec(line) ?? LABELLED.exec(line) ?? [];
  if (letter) {
    const meant = lettersWhere(options, (option) => RULES.exact(words, option));
    const isListing = [...words.matchAll(LABEL)].length > 0 || HEDGE.test(` ${words}`);
    const isMeant = meant.length > 0 ? meant.includes(letter.toUpperCase()) : !isListing;
    return isMeant ? letter.toUpperCase() : undefined;
  }
  const [first] = line.matchAll(LETTERS);
  return first && first.index <= 1 && !HEDGE.test(line.slice(first.index + 1)) ? first[0].toUpperCase() : undefined;
}

/** Undefined where the text picks none, or several. */
export function chosenLetter(text: string, options: Options): string | undefined {
  const plain = (markedAnswer(text) ?? text).replace(/[*_`$"“”]/g, '').trim();
  const announcement = [...plain.matchAll(ANNOUNCEMENT)].at(-1);
  const said = announcement ? plain.slice(announcement.index + announcement[0].length).trim() : plain;
  const inWords = BARE.test(said) ? undefined : onlyOf(lettersWhere(options, (option) => RULES.exact(said, option)));
  const letters = [...said.matchAll(LETTERS)].map(([letter]) => letter.toUpperCase());
  const offered = letters.filter((letter) => options.size === 0 || options.has(letter));
  return inWords ?? opening(said, options) ?? onlyOf([...offered, ...named(said, options)]);
}

export function sameChoice(answer: string, reference: string, question: string): number {
  const options = optionsIn(question);
  const wanted = chosenLetter(reference, options);
  if (!wanted)
    throw new CheckFailure(`found no letter or option in the reference ${quoted(reference)}; correct the row`);
  return Number(chosenLetter(answer, options) === wanted);
}
