// QwenLong-L1.5's multi-hop questions: a walk over facts in several documents, whose last node is the answer.
import { at } from '../../../../native/numbers.ts';
import { pick, shuffled, type Random } from '../../../../native/random.ts';
import { factKey, nameIn, otherEnd, type Fact } from '../facts/fact.ts';
import { blurred, exactly } from '../facts/obfuscation.ts';
import { answersTo, hasUnreadRival, isUnique, type Puzzle } from '../facts/puzzle.ts';
import { puzzleDraft, type Style } from '../facts/puzzle-wording.ts';
import { entityKey, isName, valueOf } from '../facts/values.ts';
import { fromEachPassage, type Lead, type Start, type Studio } from '../studio.ts';

/** From each passage, in each round. */
const WALKS = 2;
const QUALIFIERS = 3;
const CAUSES = /\b(?:caus|led to|lead to|result|because|due to|trigger|prompt)/i;

export interface Path {
  readonly facts: readonly Fact[];
  /** One more than the facts. */
  readonly nodes: readonly string[];
}

/** Goes on to another document wherever it can, so that the nodes are spread thinly. */
export async function walk({ facts: store }: Studio, first: Fact, hops: number, random: Random): Promise<Path> {
  const start = isName(first.object) ? pick(first.ends, random) : entityKey(first.subject);
  const [facts, nodes] = [[first], [start, otherEnd(first, start)]];
  while (facts.length < hops) {
    const [here, last] = [at(nodes, facts.length), at(facts, facts.length - 1)];
    const name = nameIn(last, here);
    const onward = (isName(name) ? await store.about(name, first.passage.split) : []).filter(
      (fact) => !nodes.includes(otherEnd(fact, here)),
    );
    const elsewhere = onward.filter(({ passage }) => facts.every((used) => used.passage.source !== passage.source));
    if (onward.length === 0) break;
    const next = pick(elsewhere.length > 0 ? elsewhere : onward, random);
    facts.push(next);
    nodes.push(otherEnd(next, here));
  }
  return { facts, nodes };
}

export const puzzleOf = ({ facts, nodes }: Path): Puzzle => ({
  clues: facts,
  shown: new Map([[at(nodes, 0), exactly(nameIn(at(facts, 0), at(nodes, 0)))]]),
  answer: at(nodes, facts.length),
});

/** Facts of a node that lead off the path. */
async function asides({ facts: store }: Studio, { facts, nodes }: Path, place: number, random: Random) {
  const [key, holder] = [at(nodes, place), at(facts, Math.max(0, place - 1))];
  const name = nameIn(holder, key);
  const known = isName(name) ? await store.about(name, holder.passage.split) : [];
  return shuffled(known, random)
    .filter((fact) => !nodes.includes(otherEnd(fact, key)))
    .map((fact) => ({ fact, key: otherEnd(fact, key), name: nameIn(fact, otherEnd(fact, key)) }));
}

/** Tells apart the nodes that a step could lead to. A clue to the answer itself would be a short cut. */
async function qualified(studio: Studio, path: Path, random: Random): Promise<Puzzle | undefined> {
  const puzzle = puzzleOf(path);
  for (let place = 1; place < path.facts.length; place++)
    for (const { fact, key, name } of (await asides(studio, path, place, random)).slice(0, QUALIFIERS)) {
      const clues = puzzle.clues.toSpliced(place, 0, fact);
      const narrower = { ...puzzle, clues, shown: new Map([...puzzle.shown, [key, blurred(name)]]) };
      if (await isUnique(studio, narrower)) return narrower;
    }
  return undefined;
}

/** With the start's name replaced by a description. */
async function obfuscated(studio: Studio, path: Path, puzzle: Puzzle, random: Random): Promise<Puzzle> {
  const [aside] = (await asides(studio, path, 0, random)).filter(({ key }) => !puzzle.shown.has(key));
  if (!aside) return puzzle;
  for (const mention of [blurred(aside.name), exactly(aside.name)]) {
    const shown = new Map([...puzzle.shown, [aside.key, mention]]);
    shown.delete(at(path.nodes, 0));
    const harder = { ...puzzle, clues: [aside.fact, ...puzzle.clues], shown };
    if (await isUnique(studio, harder)) return harder;
  }
  return puzzle;
}

function styleOf({ facts, nodes }: Path, random: Random): Style {
  if (facts.some(({ relation }) => CAUSES.test(relation))) return 'causal';
  const answer = nameIn(at(facts, facts.length - 1), at(nodes, facts.length));
  if (valueOf(answer).kind === 'date') return 'temporal';
  return random() < 0.25 ? 'hypothetical' : 'multi-fact';
}

export async function hasRivalStep(studio: Studio, { facts, nodes }: Path): Promise<boolean> {
  for (const [step, fact] of facts.entries()) if (await hasUnreadRival(studio, fact, at(nodes, step))) return true;
  return false;
}

async function leadOf(studio: Studio, path: Path, random: Random): Promise<Lead[]> {
  const answers = await answersTo(studio, puzzleOf(path));
  if (!answers) return [];
  const single = answers.size === 1 ? puzzleOf(path) : await qualified(studio, path, random);
  const isSound = single !== undefined && !(await hasRivalStep(studio, path));
  const puzzle =
    isSound && random() < 0.5 ? await obfuscated(studio, path, single, random) : (single ?? puzzleOf(path));
  const style = styleOf(path, random);
  return [{ key: [path.nodes[0], path.facts.map(factKey)], write: () => puzzleDraft(studio, puzzle, style, isSound) }];
}

async function leadsFrom(studio: Studio, { passage, random }: Start): Promise<Lead[]> {
  const leads: Lead[] = [];
  const links = shuffled(await studio.facts.in([passage]), random).filter(({ object }) => isName(object));
  for (const first of links.slice(0, WALKS)) {
    const path = await walk(studio, first, 2 + Math.floor(random() * (studio.request.hops - 1)), random);
    if (new Set(path.facts.map((fact) => fact.passage.source)).size > 1)
      leads.push(...(await leadOf(studio, path, random)));
  }
  return leads;
}

export const graph = fromEachPassage(leadsFrom);
