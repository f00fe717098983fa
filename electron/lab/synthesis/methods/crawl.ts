// WebWalker's and WebDancer's questions from a site, where the site is the tree of folders, headings and links.
import { posix } from 'node:path';
import { at } from '../../../../native/numbers.ts';
import { pick, shuffled } from '../../../../native/random.ts';
import { destinationOf, linksOf } from '../../agents/tools/browse/links.ts';
import { headingLinked } from '../../agents/tools/browse/parts.ts';
import { Shelf } from '../../agents/tools/browse/shelf.ts';
import { factKey, nameIn, otherEnd } from '../facts/fact.ts';
import { exactly } from '../facts/obfuscation.ts';
import { answersTo } from '../facts/puzzle.ts';
import { puzzleDraft } from '../facts/puzzle-wording.ts';
import { isName } from '../facts/values.ts';
import type { Passage } from '../passages.ts';
import { heldTerms, namesIn, tellingTerms } from '../phrases.ts';
import { closestSentence } from '../quoting.ts';
import { fromEachPassage, seedFrom, type Draft, type Lead, type Method, type Start, type Studio } from '../studio.ts';
import { fenced, type Task } from '../voice.ts';
import { Asked, draftOf, isProse, simpleDraft } from './simple.ts';

/** On either side of a passage, in the order of the tree. */
const NEIGHBOURS = 12;
const SECTIONS = { fewest: 2, most: 9 };

const ASK_BOTH: Task<Asked> = {
  name: 'two-pages',
  instruction:
    'Write one question that takes both texts to answer: one says who or what is meant, and the other has the answer. The answer is a few words, copied from a text. Reply in JSON.',
  examples: [
    [
      `${fenced('Ines Varga designed the Orla Bridge.')}\n${fenced('The Orla Bridge is 410 metres long.')}`,
      { question: 'How long is the bridge that Ines Varga designed?', answer: '410 metres' },
    ],
    [
      `${fenced('Nordvik Mills is led by Tom Aas.')}\n${fenced('In 2011 Pell Group bought Nordvik Mills.')}`,
      { question: 'Who leads the firm that Pell Group bought in 2011?', answer: 'Tom Aas' },
    ],
  ],
  schema: Asked,
  tokens: 140,
};

const trailOf = (shelf: Shelf, { document, titles }: Passage): string[] => [
  ...at(shelf.files, document).path.split('/').filter(Boolean),
  ...titles,
];

/** WebWalker's levels, which count the root as depth 1. */
function placed(shelf: Shelf, draft: Draft, pages: readonly Passage[]): Draft {
  const trails = pages.map((page) => trailOf(shelf, page));
  const depth = trails.flat().length / trails.length + 1;
  const level = depth <= 2 ? 'easy' : depth <= 3 ? 'medium' : 'hard';
  return { ...draft, details: { ...draft.details, trail: trails.map((trail) => trail.join(' > ')).join('; '), level } };
}

function linkedFrom({ passages }: Studio, shelf: Shelf, passage: Passage): Passage[] {
  const from = at(shelf.files, passage.document);
  return linksOf(from)
    .filter(({ start }) => start >= passage.start && start < passage.end)
    .flatMap((link) => {
      const { to, fragment = '' } = destinationOf(from, link, shelf) ?? {};
      if (!to || to instanceof URL || to.kind !== 'file') return [];
      const start = (fragment && headingLinked(to, fragment, link.text)?.start) || 0;
      return passages.all.find(({ document, end }) => document === to.document && end > start) ?? [];
    });
}

/** A page that this one links to, or else one in its folder that shares a name with it. */
function relatedTo(studio: Studio, shelf: Shelf, { passage, random }: Start): Passage | undefined {
  const { passages } = studio;
  const folderOf = ({ document }: Passage): string => posix.dirname(at(shelf.files, document).path);
  const isOtherPage = (other: Passage): boolean =>
    other.split === passage.split && trailOf(shelf, other).join() !== trailOf(shelf, passage).join();
  const names = tellingTerms(namesIn(passages.text(passage)).join(' '));
  const near = passages.all
    .slice(Math.max(0, passage.index - NEIGHBOURS), passage.index + NEIGHBOURS)
    .filter((other) => folderOf(other) === folderOf(passage) && heldTerms(passages.text(other), names).length > 1);
  return [...shuffled(linkedFrom(studio, shelf, passage), random), ...shuffled(near, random)].find(isOtherPage);
}

async function twoPages(studio: Studio, pages: readonly [Passage, Passage], seed: number | undefined): Promise<Draft> {
  const { passages, writer, examiner } = studio;
  const asked = await writer.perform(ASK_BOTH, pages.map((page) => fenced(passages.shown(page))).join('\n'), seed);
  const draft = draftOf(studio, 'multi-hop', pages, asked);
  if (draft.rejected) return draft;
  const { passage: holder } = at(draft.quotations, 0);
  const terms = tellingTerms(draft.question);
  const bridge = closestSentence(
    passages,
    pages.filter((page) => page !== holder),
    draft.question,
  );
  const isAllThere = heldTerms(passages.shown(holder), terms).length === terms.length;
  if (!bridge || isAllThere || (await examiner.solvesFrom(passages.shown(holder), draft)))
    return { ...draft, rejected: 'one-page' };
  return { ...draft, quotations: [bridge, ...draft.quotations] };
}

/** What has one fact on each page, where neither fact alone singles it out. */
async function intersection(studio: Studio, pages: readonly [Passage, Passage], { random }: Start): Promise<Lead[]> {
  const [left, right] = [await studio.facts.in([pages[0]]), await studio.facts.in([pages[1]])];
  const puzzles = left.flatMap((one) =>
    right.flatMap((other) => {
      const [answer, another] = one.ends.filter((end) => other.ends.includes(end));
      if (!answer || another || !isName(nameIn(one, answer))) return [];
      const ends = [one, other].map(
        (fact) => [otherEnd(fact, answer), exactly(nameIn(fact, otherEnd(fact, answer)))] as const,
      );
      return { clues: [one, other], shown: new Map(ends), answer };
    }),
  );
  const puzzle = puzzles.length > 0 && pick(puzzles, random);
  const answers = puzzle && (await answersTo(studio, puzzle));
  if (!puzzle || !answers) return [];
  const write = async (): Promise<Draft> => {
    const alone = await Promise.all(puzzle.clues.map((clue) => answersTo(studio, { ...puzzle, clues: [clue] })));
    const isOnePage = alone.some((fitting) => fitting?.size === 1);
    const draft = await puzzleDraft(studio, puzzle, 'intersection', answers.size === 1 && !isOnePage);
    return isOnePage ? { ...draft, rejected: 'one-page' } : draft;
  };
  return [{ key: puzzle.clues.map(factKey).sort(), write }];
}

/** How many sections lie directly under the passage's parent heading. Its context has the start of each. */
function counting({ passages }: Studio, shelf: Shelf, { document, split, titles, start }: Passage): Lead[] {
  const { headings, name } = at(passages.corpus.documents, document);
  const [parent, twin] = headings.filter(({ title }) => title === titles.at(-2));
  if (!parent || twin || parent.start > start) return [];
  const after = headings.slice(headings.indexOf(parent) + 1);
  const end = after.findIndex(({ level }) => level <= parent.level);
  const within = end < 0 ? after : after.slice(0, end);
  const sections = within.filter(({ level }) => level === within[0]?.level);
  const isRegular = within.every(({ level }) => level >= (within[0]?.level ?? 0));
  if (!isRegular || sections.length < SECTIONS.fewest || sections.length > SECTIONS.most) return [];
  const quotations = sections.flatMap(({ start: from }) => {
    const passage = passages.sides[split].find(
      (one) => one.document === document && one.start <= from && from < one.end,
    );
    const [quote] = passage ? passages.sentences({ ...passage, start: from }) : [];
    return passage && quote ? { passage, quote } : [];
  });
  if (quotations.length < sections.length) return [];
  const question = `How many sections stand directly under "${parent.title}" in ${name}?`;
  const draft = {
    kind: 'counting',
    question,
    answer: String(sections.length),
    quotations,
    about: [parent.title],
    isSettled: true,
  };
  return [
    { key: [document, parent.start], write: () => Promise.resolve(placed(shelf, draft, [at(quotations, 0).passage])) },
  ];
}

export const crawl: Method = (outer, split) => {
  const shelf = new Shelf(outer.passages.corpus);
  return fromEachPassage(async (studio, start) => {
    const { passage, round, random } = start;
    if (!isProse(studio.passages.text(passage))) return [];
    const [key, related] = [[passage.index, round], relatedTo(studio, shelf, start)];
    const leads = counting(studio, shelf, passage);
    if (!related || random() < 1 / 3)
      return [...leads, { key, write: async () => placed(shelf, await simpleDraft(studio, start, 'page'), [passage]) }];
    const pages = [passage, related] as const;
    const seed = round > 0 ? seedFrom(random) : undefined;
    const both = random() < 0.5 ? await intersection(studio, pages, start) : [];
    const chosen = both[0] ?? { key, write: () => twoPages(studio, pages, seed) };
    return [...leads, { key: chosen.key, write: async () => placed(shelf, await chosen.write(), pages) }];
  })(outer, split);
};
