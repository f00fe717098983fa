// The questions that are asked of figures, each with the query that answers it.
import { at } from '../../../../native/numbers.ts';
import { sql, type Figure, type Query } from '../facts/figures.ts';
import { inList } from '../phrases.ts';

export interface TableQuestion {
  readonly kind: string;
  readonly figures: readonly Figure[];
  /** What follows the sentence that names the figures. */
  readonly asked: string;
  /** The words that any wording must keep. */
  readonly kept: string;
  /** It must give one row. A tie gives more. */
  readonly query: Query;
  readonly options?: readonly string[];
}

export const namesOf = (figures: readonly Figure[]): string[] => [...new Set(figures.map(({ name }) => name))];
export const yearsOf = (figures: readonly Figure[]): number[] =>
  [...new Set(figures.flatMap(({ fact }) => fact.year ?? []))].sort((a, b) => a - b);

export function plainQuestion({ figures, asked }: TableQuestion): string {
  const years = yearsOf(figures).map(String);
  const when = years.length > 0 ? ` in ${inList(years)}` : '';
  return `Take the figure for ${at(figures, 0).measure} of ${inList(namesOf(figures))}${when}. ${asked}`;
}

const from = (figures: readonly Figure[]): Query => sql`FROM figures WHERE id IN (${figures.map(({ id }) => id)})`;

/** Of one measure, for several names, and all for one year or for none. */
export function acrossNames(figures: readonly Figure[]): TableQuestion[] {
  const [rows, options, { unit, value }] = [from(figures), namesOf(figures), at(figures, 0)];
  const extreme = (kind: string, bound: Query): TableQuestion => ({
    ...{ kind, figures, options, kept: kind, asked: `Whose is the ${kind}?` },
    query: sql`SELECT name ${rows} AND value = (SELECT ${bound} ${rows})`,
  });
  const [least, most] = [sql`MIN(value)`, sql`MAX(value)`];
  if (unit === 'year') return [extreme('earliest', least), extreme('latest', most)];
  const number = (kind: string, asked: string, kept: string, result: Query): TableQuestion => ({
    ...{ kind, figures, asked, kept },
    query: sql`SELECT ${result} ${rows}`,
  });
  const bar = Number(value.toPrecision(1));
  return [
    extreme('highest', most),
    extreme('lowest', least),
    ...(unit === 'per cent' ? [] : [number('total', 'What is the total?', 'total', sql`SUM(value)`)]),
    number('mean', 'What is the mean, rounded to one decimal?', 'mean one decimal', sql`ROUND(AVG(value), 1)`),
    number(
      'range',
      'By how much does the highest exceed the lowest?',
      'highest exceed lowest',
      sql`${most} - ${least}`,
    ),
    number('count', `How many of them are above ${bar}?`, `many above ${bar}`, sql`SUM(value > ${bar})`),
  ];
}

/** Of one measure, with every name in both of two years. */
export function acrossYears(figures: readonly Figure[]): TableQuestion[] {
  const [first = 0, last = 0] = yearsOf(figures);
  const totalIn = (year: number): Query => sql`SUM(CASE WHEN year = ${year} THEN value END)`;
  // The growth of a total is not the mean of the growths, so the wording says which.
  const [what, kept] = namesOf(figures).length > 1 ? ['their total', 'total'] : ['it', ''];
  if (kept && at(figures, 0).unit === 'per cent') return [];
  const [span, sign] = [`from ${first} to ${last}`, 'A fall is negative.'];
  return [
    {
      ...{ kind: 'change', figures, kept: `${kept} change negative` },
      asked: `By how much did ${what} change ${span}? ${sign}`,
      query: sql`SELECT ${totalIn(last)} - ${totalIn(first)} ${from(figures)}`,
    },
    {
      ...{ kind: 'growth', figures, kept: `${kept} percentage one decimal negative` },
      asked: `By what percentage did ${what} change ${span}, rounded to one decimal? ${sign}`,
      query: sql`SELECT ROUND(100.0 * (${totalIn(last)} - ${totalIn(first)}) / ${totalIn(first)}, 1) ${from(figures)} HAVING ${totalIn(first)} > 0`,
    },
  ];
}
