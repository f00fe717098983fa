// A reward with its shorthands written out and a name for every check.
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
