// Facts as clues to an entity, and the test that they fit no other.
import { at } from '../../../../native/numbers.ts';
import type { Passage } from '../passages.ts';
import { holds, holdsAll, tellingTerms } from '../phrases.ts';
import type { Studio } from '../studio.ts';
import { nameIn, statementOf, type Fact } from './fact.ts';
import { MOST_MENTIONS } from './fact-store.ts';
import type { Mention } from './obfuscation.ts';
import { entityKey, valueOf } from './values.ts';

/** Read for a clue that has no name to go by, but only its relation's words. */
const MOST_BY_RELATION = 48;
const MOST_STEPS = 2000;

export interface Puzzle {
  readonly clues: readonly Fact[];
  /** By their keys. Every other end is left to be worked out. */
  readonly shown: ReadonlyMap<string, Mention>;
  /** A key. */
  readonly answer: string;
}

/** For some of a puzzle's keys, the name that is tried in its place. */
type Guess = ReadonlyMap<string, string>;

/** Every passage that could state such a fact, if those are few enough to read. */
function placesOf({ passages }: Studio, clue: Fact, guess: Guess): readonly Passage[] | undefined {
  const byRelation = passages.withTerms(tellingTerms(clue.relation));
  const byName = clue.ends.flatMap((end) => {
    const name = guess.get(end);
    // An amount may be spelled in other units.
    return name === undefined || valueOf(name).kind === 'amount' ? [] : [passages.mentioning(name)];
  });
  const [fewest] = byName.sort((a, b) => a.length - b.length);
  if (fewest && fewest.length <= MOST_MENTIONS) return fewest;
  // A table's row may lack its header's words.
  const found = fewest ? byRelation.filter((passage) => fewest.includes(passage)) : byRelation;
  return found.includes(clue.passage) || fewest ? (found.length <= MOST_BY_RELATION ? found : undefined) : undefined;
}

/** The guess with this fact in the clue's place, if it can stand there. */
async function extended(studio: Studio, { shown }: Puzzle, guess: Guess, clue: Fact, fact: Fact) {
  const next = new Map(guess);
  for (const [side, end] of clue.ends.entries()) {
    const name = nameIn(fact, at(fact.ends, side));
    if (entityKey(next.get(end) ?? name) !== entityKey(name) || shown.get(end)?.fits(name) === false) return undefined;
    next.set(end, name);
  }
  if (clue.year !== undefined && clue.year !== fact.year) return undefined;
  if (clue.link === fact.link) return next;
  const isComparable =
    valueOf(clue.object).kind === valueOf(fact.object).kind && clue.ends.some((end) => guess.has(end));
  const active = (one: Fact): string =>
    statementOf({ ...one, year: undefined }, (name) => (entityKey(name) === one.ends[0] ? 'A' : 'B'));
  return isComparable && (await studio.examiner.meanTheSame(active(clue), active(fact))) ? next : undefined;
}

/** The keys of all the answers that fit, on both sides of the split. Nothing if that would take too much reading. */
export async function answersTo(studio: Studio, puzzle: Puzzle): Promise<Set<string> | undefined> {
  const answers = new Set<string>();
  let steps = 0;

  async function search(left: readonly Fact[], guess: Guess): Promise<boolean> {
    if (left.length === 0) return Boolean(answers.add(entityKey(guess.get(puzzle.answer) ?? '')));
    const options = left.flatMap((clue) => {
      const places = placesOf(studio, clue, guess);
      return places ? [{ clue, places }] : [];
    });
    const [easiest] = options.sort((a, b) => a.places.length - b.places.length);
    if (!easiest || ++steps > MOST_STEPS) return false;
    const others = left.filter((clue) => clue !== easiest.clue);
    for (const fact of await studio.facts.in(easiest.places)) {
      const next = await extended(studio, puzzle, guess, easiest.clue, fact);
      if (next && !(await search(others, next))) return false;
    }
    return true;
  }

  const named = [...puzzle.shown].flatMap(([key, { name }]) => (name === undefined ? [] : [[key, name] as const]));
  return (await search(puzzle.clues, new Map(named))) && answers.has(puzzle.answer) ? answers : undefined;
}

/** Whether a sentence says the same of this end and gave no fact, which a weak writer may have missed. */
export async function hasUnreadRival({ passages, facts }: Studio, clue: Fact, end: string): Promise<boolean> {
  const [name, terms] = [nameIn(clue, end), tellingTerms(clue.relation)];
  const places = passages.withTerms([...tellingTerms(name), ...terms]).slice(0, MOST_MENTIONS);
  const read = (await facts.in(places)).map(({ quote }) => quote);
  return (
    terms.length > 0 &&
    places
      .flatMap((passage) => passages.sentences(passage))
      .filter(({ document, end: last }) => !read.some((quote) => quote.document === document && quote.end === last))
      .map((sentence) => passages.text(sentence))
      .some(
        (text) =>
          holds(text, name) && holdsAll(text, terms) && ![clue.subject, clue.object].every((one) => holds(text, one)),
      )
  );
}

export const isUnique = async (studio: Studio, puzzle: Puzzle): Promise<boolean> =>
  (await answersTo(studio, puzzle))?.size === 1;
