// Questions that take several look-ups: invented facts, of which each names what the next is about.
import { pick, type Random } from '../../../../native/random.ts';
import { inventFact, KINDS, nameMaker, type Kind } from '../../documents/memory/facts.ts';
import { NOT_FOUND } from '../../documents/memory/protocol.ts';

export interface Hop {
  /** What one who knows the hops before would search for. */
  readonly query: string;
  /** As it stands in the documents, and in plain words. Neither is there if the fact is absent. */
  readonly sentence?: string;
  readonly finding?: string;
}

export interface Chain {
  readonly question: string;
  readonly answer: string;
  readonly hops: readonly Hop[];
  /** All that is to be planted: its facts, and near misses. */
  readonly sentences: readonly string[];
}

export interface ChainShape {
  readonly hops: number;
  readonly isAbsent: boolean;
  /** Names, and wordings, that training never sees. */
  readonly heldOut: { readonly names: boolean; readonly wording: boolean };
}

/** How often something else is told of each one in the chain. */
const OTHER_FACT_SHARE = 0.6;
/** Facts like the last, about strangers. Without them, one search for its kind would find it. */
const LOOKALIKES = 2;
const TRIES = 30;

const LINKS = KINDS.filter(({ leadsTo }) => leadsTo);

/** Gives a function that invents chains. No name comes twice, nor any word of one while there are others. */
export function chainMaker(random: Random): (shape: ChainShape) => Chain {
  const taken = new Set<string>();
  function newName(heldOut: boolean): string {
    for (let tries = 0; ; tries++) {
      const name = nameMaker(heldOut)(random);
      const parts = tries < TRIES ? name.split(' ') : [name];
      if (parts.some((part) => taken.has(part))) continue;
      for (const part of [name, ...parts]) taken.add(part);
      return name;
    }
  }

  return ({ hops: length, isAbsent, heldOut }) => {
    const sentences: string[] = [];
    const fact = (kind: Kind, subject: string, asked = subject) => {
      const name = kind.value === 'name' ? newName(heldOut.names) : undefined;
      return inventFact(kind, subject, heldOut.wording, random, { name, asked });
    };
    const hops: Hop[] = [];
    let subject = newName(heldOut.names);
    let [described, sort]: [string, Kind['about']?] = [subject];
    for (let hop = 1; ; hop++) {
      const fitting = (kinds: readonly Kind[]) => kinds.filter(({ about }) => about === (sort ?? about));
      const kind = pick(fitting(hop < length ? LINKS : KINDS), random);
      const others = KINDS.filter((other) => other !== kind && other.about === kind.about);
      if (others.length > 0 && random() < OTHER_FACT_SHARE)
        sentences.push(fact(pick(others, random), subject).sentence);
      const { sentence, question, answer, plainly } = fact(kind, subject, described);
      const told = isAbsent && hop === length ? {} : { sentence, finding: plainly };
      if (told.sentence) sentences.push(sentence);
      if (hop < length && kind.leadsTo) {
        const { phrase, is } = kind.leadsTo;
        hops.push({ query: phrase.replace('@', subject), ...told });
        [subject, described, sort] = [answer, phrase.replace('@', described), is];
        continue;
      }
      for (let other = 0; other < LOOKALIKES; other++) sentences.push(fact(kind, newName(heldOut.names)).sentence);
      hops.push({ query: question.replace(described, subject), ...told });
      return { question, answer: isAbsent ? NOT_FOUND : answer, hops, sentences };
    }
  };
}
