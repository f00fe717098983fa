// A reward with its shorthands written out and a name for every check.
import { sum } from '../../../native/numbers.ts';
import type { Check, Reward } from './spec.ts';

export type NamedCheck = Check & { readonly name: string };

export interface Combination {
  readonly kind: 'sum' | 'max';
  readonly of: readonly Term[];
  readonly name?: string;
  readonly weight?: number;
}

export type Term = NamedCheck | Combination;

export const checksOf = (term: Term): NamedCheck[] => ('of' in term ? term.of.flatMap(checksOf) : [term]);

/** A check is named after its kind, and one whose name is taken gets a number. */
export function termOf(reward: Reward, taken = new Set<string>()): Term {
  const unique = (wanted: string): string => {
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
    taken.add(name);
    return name;
  };
  if (reward === 'hybrid') return termOf({ kind: 'max', of: ['contains', 'judge'] }, taken);
  if (typeof reward === 'string') return { kind: reward, name: unique(reward) };
  if (!('of' in reward)) return { ...reward, name: unique(reward.name ?? reward.kind) };
  const name = reward.name && unique(reward.name);
  return { ...reward, name, of: reward.of.map((inner) => termOf(inner, taken)) };
}

export const hasJudge = (term: Term): boolean => checksOf(term).some(({ kind }) => kind === 'judge');

export const aboutCheck = ({ name }: NamedCheck, { message }: Error): string =>
  `The check ${JSON.stringify(name)} ${message}.`;

export interface Range {
  readonly low: number;
  readonly high: number;
}

/** What the term can give, weight and all. A script can give anything. */
export function rangeOf(term: Term): Range {
  const { weight = 1 } = term;
  const end = (which: keyof Range): number => {
    if (!('of' in term))
      return (term.kind === 'script' ? { low: -Infinity, high: Infinity } : { low: 0, high: 1 })[which];
    const ends = term.of.map((inner) => rangeOf(inner)[which]);
    return term.kind === 'max' ? Math.max(...ends) : sum(ends);
  };
  const ends = weight === 0 ? [0] : [weight * end('low'), weight * end('high')];
  return { low: Math.min(...ends), high: Math.max(...ends) };
}
