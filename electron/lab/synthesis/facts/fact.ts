import { tellingTerms } from '../phrases.ts';
import type { Quotation } from '../studio.ts';
import { entityKey, valueOf } from './values.ts';

export interface Triple {
  readonly subject: string;
  readonly relation: string;
  readonly object: string;
}

export interface Fact extends Triple, Quotation {
  /** The year that an amount is given for. */
  readonly year?: number;
  /** The keys of its two ends, the one that acts first: "A was bought by B" and "B bought A" have the same. */
  readonly ends: readonly [string, string];
  /** The same for "is based in" and "was based in", and another for "born in" a town and "born in" a year. */
  readonly link: string;
}

export function factOf(triple: Triple, quotation: Quotation, year?: number): Fact {
  const { subject, relation, object } = triple;
  const [isPassive, { kind }] = [/\bby$/i.test(relation), valueOf(object)];
  const ends = [entityKey(subject), entityKey(object)] as const;
  const preposition = kind === 'name' ? (/\b(?:in|at|to|from|for|with|on)$/i.exec(relation)?.[0] ?? '') : '';
  return {
    ...triple,
    ...quotation,
    year,
    ends: isPassive && kind === 'name' ? [ends[1], ends[0]] : ends,
    link: [kind, ...tellingTerms(relation).sort(), preposition.toLowerCase()].join(' ').trim(),
  };
}

export const nameIn = ({ subject, object }: Fact, key: string): string =>
  entityKey(subject) === key ? subject : object;

export const otherEnd = ({ ends }: Fact, key: string): string => (ends[0] === key ? ends[1] : ends[0]);

export const factKey = ({ ends, link, year }: Fact): string => JSON.stringify([ends, link, year]);

/** `say` puts other words in place of an end. */
export function statementOf(fact: Fact, say: (name: string) => string = (name) => name): string {
  const { subject, relation, object, year } = fact;
  return `${say(subject)} ${relation} ${say(object)}${year ? ` in ${year}` : ''}`;
}
