// QwenLong-L1.5's numerical questions: figures from several documents, and an answer that SQL computes.
import { at } from '../../../../native/numbers.ts';
import { pick, shuffled, type Random } from '../../../../native/random.ts';
import { factKey } from '../facts/fact.ts';
import { Figures, spelledOut, type Figure } from '../facts/figures.ts';
import { reworded } from '../facts/puzzle-wording.ts';
import { tellingTerms } from '../phrases.ts';
import { fromEachPassage, type Draft, type Lead, type Method, type Start, type Studio } from '../studio.ts';
import { acrossNames, acrossYears, namesOf, plainQuestion, yearsOf, type TableQuestion } from './table-questions.ts';

/** Read for other figures of the same measure. */
const MOST_PASSAGES = 12;
const NAMES = { fewest: 3, most: 4 };

/** One for each name and year. Where the documents disagree, there is none. */
function undisputed(figures: readonly Figure[]): Figure[] {
  const cells = new Map<string, Figure[]>();
  for (const figure of figures) {
    const cell = JSON.stringify([figure.name, figure.fact.year]);
    cells.set(cell, [...(cells.get(cell) ?? []), figure]);
  }
  return [...cells.values()].flatMap((same) =>
    same.every(({ value }) => value === same[0]?.value) ? same.slice(0, 1) : [],
  );
}

async function column({ passages, facts }: Studio, table: Figures, first: Figure, random: Random): Promise<Figure[]> {
  const { passage, relation } = first.fact;
  const near = passages.all.slice(Math.max(0, passage.index - 1), passage.index + 2);
  const others = shuffled(passages.withTerms(tellingTerms(relation)), random);
  const places = [...new Set([...near, ...others])].filter(({ split }) => split === passage.split);
  const figures = table.add(await facts.in(places.slice(0, MOST_PASSAGES)));
  return undisputed(figures.filter(({ measure }) => measure === first.measure));
}

function questionsOf(figures: readonly Figure[], first: Figure, random: Random): TableQuestion[] {
  const { year } = first.fact;
  const size = NAMES.fewest + Math.floor(random() * (NAMES.most - NAMES.fewest + 1));
  const peers = shuffled(figures, random).filter(({ fact }) => fact.year === year);
  const otherYears = yearsOf(figures.filter(({ name }) => name === first.name)).filter((other) => other !== year);
  const otherYear = year !== undefined && otherYears.length > 0 ? pick(otherYears, random) : NaN;
  const pairs = peers
    .map((peer) => [peer, ...figures.filter(({ name, fact }) => name === peer.name && fact.year === otherYear)])
    .filter(({ length }) => length === 2)
    .slice(0, 1 + Math.floor(random() * 2));
  return [
    ...(peers.length >= NAMES.fewest ? acrossNames(peers.slice(0, size)) : []),
    ...(pairs.length > 0 ? acrossYears(pairs.flat()) : []),
  ];
}

function leadOf(studio: Studio, table: Figures, asked: TableQuestion): Lead {
  const { kind, figures, query, options } = asked;
  const rows = table.rowsOf(query);
  const result = rows[0]?.[0] ?? '';
  const rejected = rows.length > 1 ? 'ambiguous' : result === '' ? 'unsupported' : undefined;
  const [plain, names] = [plainQuestion(asked), namesOf(figures)];
  const kept = [...names, at(figures, 0).measure, ...yearsOf(figures).map(String), asked.kept];
  const write = async (): Promise<Draft> => {
    const { question, wording } = rejected
      ? { question: plain, wording: 'plain' }
      : await reworded(studio, plain, kept);
    const table = figures.map(({ id, name, fact, value }) =>
      [`${id}:`, name, fact.year, value].filter((cell) => cell !== undefined).join(' '),
    );
    return {
      ...{ kind, question, options, rejected, about: names, isSettled: true },
      // Sums of decimal fractions leave a trace in the last digits.
      answer: String(typeof result === 'number' ? Number(result.toPrecision(14)) : result),
      quotations: figures.map(({ fact }) => fact),
      details: { sql: spelledOut(query), figures: table.join('; '), wording },
    };
  };
  return { key: [kind, figures.map(({ fact }) => factKey(fact)).sort()], write };
}

async function leadsFrom(studio: Studio, table: Figures, { passage, random }: Start): Promise<Lead[]> {
  if (!/\d/.test(studio.passages.text(passage))) return [];
  const leads: Lead[] = [];
  for (const first of shuffled(table.add(await studio.facts.in([passage])), random).slice(0, 2)) {
    const questions = questionsOf(await column(studio, table, first, random), first, random);
    if (questions.length > 0) leads.push(leadOf(studio, table, pick(questions, random)));
  }
  return leads;
}

export const tables: Method = async function* (outer, split) {
  using table = await Figures.open();
  yield* fromEachPassage((studio, start) => leadsFrom(studio, table, start))(outer, split);
};
