import type { Recipe, ShownGroup, ShownReply } from '../../electron/api/contract.ts';
import { researches } from './researcher.ts';

export type Fate = ShownReply['fate'];

/** What became of a reply, as a filter names it and as a sentence. */
export const FATES: Readonly<Record<Fate, { readonly title: string; readonly why: string }>> = {
  trained: { title: 'Trained on', why: 'It was compared with the rest of its group, and the model learned from that.' },
  gated: {
    title: 'Dropped by the gate',
    why: 'The gate was closed, so only rewarded replies above their group’s mean were trained on.',
  },
  flat: { title: 'Nothing to learn', why: 'It earned just what its group earned on average.' },
  spared: { title: 'Spared', why: 'The model was unsure while it wrote this, so it was not pushed away from it.' },
  'cut-off': { title: 'Too long', why: 'It reached the limit on length, and such replies are left out.' },
  surplus: { title: 'Not needed', why: 'The batch was already full.' },
};

export interface Folded {
  readonly reply: ShownReply;
  readonly times: number;
}

/** Replies with the same tokens and the same outcome become one. The best comes first. */
export function folded(replies: readonly ShownReply[]): Folded[] {
  const byContent = new Map<string, Folded>();
  for (const reply of replies) {
    const { pieces, reward, components, penalty, advantage, fate, failure, cutOff } = reply;
    const key = JSON.stringify([pieces, reward, components, penalty, advantage, fate, failure, cutOff]);
    const known = byContent.get(key);
    byContent.set(key, { reply: known?.reply ?? reply, times: (known?.times ?? 0) + 1 });
  }
  const earned = ({ reply }: Folded): number => reply.reward + reply.penalty;
  return [...byContent.values()].sort((a, b) => earned(b) - earned(a) || b.times - a.times);
}

/** The entropies, in nats, at which a token's tint deepens. They are fixed, so that steps and runs can be compared. */
export const TINT_STEPS = [0.1, 0.5, 1, 2, 4] as const;

export const tintOf = (entropy: number): number => TINT_STEPS.filter((least) => entropy >= least).length;

export type Pieces = Pick<ShownReply, 'pieces' | 'entropies'>;

export interface Token {
  readonly text: string;
  readonly entropy: number | null;
}

/** Tokens that are only part of a character have no text, so the character takes the highest entropy among them. */
export function visibleTokens({ pieces, entropies }: Pieces): Token[] {
  let highest: number | null = null;
  return pieces.flatMap((text, index) => {
    const own = entropies[index] ?? null;
    const entropy = own === null ? null : Math.max(own, highest ?? 0);
    highest = text ? null : entropy;
    return text ? [{ text, entropy }] : [];
  });
}

/** A reply is one call, unless an agent made it. */
export function callsOf({ pieces, entropies, calls = [pieces.length] }: ShownReply) {
  let end = 0;
  return calls.map((length) => {
    end += length;
    return { pieces: pieces.slice(end - length, end), entropies: entropies.slice(end - length, end) };
  });
}

/** The stretches that the model wrote, and between them those that it was given. */
export function spansOf({ pieces, entropies }: Pieces): (Pieces & { isMasked: boolean })[] {
  const isMasked = (index: number): boolean => entropies[index] === null;
  const starts = [...pieces.keys()].filter((index) => index === 0 || isMasked(index) !== isMasked(index - 1));
  return starts.map((start, place) => ({
    isMasked: isMasked(start),
    pieces: pieces.slice(start, starts[place + 1]),
    entropies: entropies.slice(start, starts[place + 1]),
  }));
}

/** What each call of an agent's reply is. Steps that go on from one another are one segment. */
export const callNameOf = (agent: Recipe['agent']): string =>
  agent === 'iterative' ? 'Round' : researches(agent) ? 'Segment' : 'Call';

export type Filter = Fate | 'failed' | 'all';

/** Only the replies that pass, and only the groups that have one. */
export function filtered(groups: readonly ShownGroup[], filter: Filter): ShownGroup[] {
  const passes = ({ fate, failure }: ShownReply): boolean =>
    filter === 'all' || (filter === 'failed' ? failure !== undefined : fate === filter);
  return groups
    .map((group) => ({ ...group, replies: group.replies.filter(passes) }))
    .filter(({ replies }) => replies.length > 0);
}
