// WebSailor's questions: a small web of facts around a rare entity, with its names, dates and amounts blurred.
import { pick, shuffled, type Random } from '../../../../native/random.ts';
import { factKey, nameIn, type Fact } from '../facts/fact.ts';
import { distinct } from '../facts/fact-store.ts';
import { blurred, exactly } from '../facts/obfuscation.ts';
import { answersTo, type Puzzle } from '../facts/puzzle.ts';
import { puzzleDraft } from '../facts/puzzle-wording.ts';
import { entityKey, isName } from '../facts/values.ts';
import type { Passage } from '../passages.ts';
import { fromEachPassage, type Lead, type Start, type Studio } from '../studio.ts';

const WEB = { edges: 30, moves: 8, onward: 0.5 };
const CLUES = { fewest: 3, most: 6 };
/** The sources that a rare entity is in. */
const RARE = { fewest: 2, most: 3 };

const namesOf = (facts: readonly Fact[]): string[] =>
  facts.flatMap(({ subject, object }) => [subject, object]).filter(isName);

/** Going back to an earlier node is what makes a web of a chain. */
async function webAround({ facts }: Studio, name: string, split: Passage['split'], random: Random): Promise<Fact[]> {
  let [web, current] = [[] as Fact[], name];
  for (let move = 0; move < WEB.moves && web.length < WEB.edges; move++) {
    const [earlier, found] = [namesOf(web), await facts.about(current, split)];
    const fresh = namesOf(found).filter((other) => other !== current && !earlier.includes(other));
    web = distinct([...web, ...found]);
    current = pick(fresh.length > 0 && random() < WEB.onward ? fresh : [name, ...namesOf(web)], random);
  }
  return web;
}

/** Connected, with at least two clues at the centre. Two facts that merely share a year are not connected. */
function subgraphOf(web: readonly Fact[], centre: string, random: Random): Fact[] {
  const size = CLUES.fewest + Math.floor(random() * (CLUES.most - CLUES.fewest + 1));
  const clues: Fact[] = [];
  while (clues.length < size) {
    const reached = clues.length < 2 ? [centre] : namesOf(clues).map(entityKey);
    const values = clues.filter(({ object }) => !isName(object)).map(({ object }) => entityKey(object));
    const next = web.filter(
      (fact) =>
        !clues.includes(fact) &&
        fact.ends.some((end) => reached.includes(end)) &&
        !fact.ends.some((end) => values.includes(end)),
    );
    if (next.length === 0) break;
    clues.push(pick(next, random));
  }
  return clues;
}

/** As blurred as it can be with one answer: the leaves get their names back one by one. */
async function foggiest(studio: Studio, clues: readonly Fact[], answer: string, random: Random) {
  const leaves = clues.flatMap((clue) =>
    clue.ends
      .filter((end) => end !== answer && clues.filter(({ ends }) => ends.includes(end)).length === 1)
      .map((end) => [end, nameIn(clue, end)] as const),
  );
  const order = shuffled(leaves, random);
  let last: { puzzle: Puzzle; isUnique: boolean } | undefined;
  for (let named = 0; named < order.length && !last?.isUnique; named++) {
    const shown = new Map(order.map(([key, name], index) => [key, index < named ? exactly(name) : blurred(name)]));
    const answers = await answersTo(studio, { clues, shown, answer });
    if (answers) last = { puzzle: { clues, shown, answer }, isUnique: answers.size === 1 };
  }
  return last;
}

async function leadsFrom(studio: Studio, { passage, random }: Start): Promise<Lead[]> {
  const rare = namesOf(await studio.facts.in([passage])).filter((name) => {
    const { size } = new Set(studio.passages.mentioning(name).map(({ source }) => source));
    return size >= RARE.fewest && size <= RARE.most;
  });
  if (rare.length === 0) return [];
  const name = pick(rare, random);
  const clues = subgraphOf(await webAround(studio, name, passage.split, random), entityKey(name), random);
  const found = clues.length >= CLUES.fewest && (await foggiest(studio, clues, entityKey(name), random));
  if (!found) return [];
  const key = [entityKey(name), clues.map(factKey).sort()];
  return [{ key, write: () => puzzleDraft(studio, found.puzzle, 'subgraph', found.isUnique) }];
}

export const fog = fromEachPassage(leadsFrom);
