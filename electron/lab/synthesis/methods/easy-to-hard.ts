// WebDancer's E2HQA: a name in a simple question gives way to a description, again and again. The answer stays.
import { z } from 'zod';
import { shuffled, type Random } from '../../../../native/random.ts';
import { nameIn, otherEnd, type Fact } from '../facts/fact.ts';
import { exactly } from '../facts/obfuscation.ts';
import { hasUnreadRival, isUnique } from '../facts/puzzle.ts';
import { entityKey, isName } from '../facts/values.ts';
import { finderOf, holds, namesIn } from '../phrases.ts';
import { fromEachPassage, type Draft, type Lead, type Start, type Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';
import { isProse, simpleDraft } from './simple.ts';

const naming = (name: string, text: string): string => `${fenced(text)}\nWhat is ${JSON.stringify(name)}?`;

const KIND: Task<{ noun: string }> = {
  name: 'kind',
  instruction: 'Say with one common noun what kind of thing the name stands for. Reply in JSON.',
  examples: [
    [naming('Ines Varga', 'Ines Varga designed the Orla Bridge.'), { noun: 'person' }],
    [naming('Nordvik Mills', 'Pell Group owns Nordvik Mills.'), { noun: 'company' }],
    [naming('Porto', 'The Orla Bridge stands in Porto.'), { noun: 'city' }],
  ],
  schema: z.object({ noun: words(24) }),
  tokens: 24,
};

/** A fact from another passage that fits this name alone. */
async function describing(studio: Studio, draft: Draft, name: string, random: Random): Promise<Fact | undefined> {
  const [key, [first]] = [entityKey(name), draft.quotations];
  const used = [draft.answer, ...(draft.hidden ?? [])];
  for (const fact of shuffled(first ? await studio.facts.about(name, first.passage.split) : [], random)) {
    const other = otherEnd(fact, key);
    const otherName = nameIn(fact, other);
    if (draft.quotations.some(({ passage }) => passage === fact.passage)) continue;
    if (holds(draft.question, otherName) || used.some((one) => holds(otherName, one) || holds(one, otherName)))
      continue;
    const puzzle = { clues: [fact], shown: new Map([[other, exactly(otherName)]]), answer: key };
    if ((await isUnique(studio, puzzle)) && !(await hasUnreadRival(studio, fact, other))) return fact;
  }
  return undefined;
}

async function harder(studio: Studio, draft: Draft, random: Random): Promise<Draft | undefined> {
  const { question, quotations, hidden = [] } = draft;
  for (const name of shuffled(namesIn(question).filter(isName), random)) {
    const place = finderOf(name)(question);
    const fact = place && (await describing(studio, draft, name, random));
    if (!place || !fact) continue;
    const written = await studio.writer.perform(KIND, naming(name, studio.passages.text(fact.quote)));
    const noun = /^\p{Ll}+$/u.test(written?.noun ?? '') ? written?.noun : 'one';
    const { subject, relation, object, year } = fact;
    const clause = entityKey(subject) === entityKey(name) ? `${relation} ${object}` : `${subject} ${relation}`;
    const before = question.slice(0, place.start).replace(/\bthe $/i, '');
    const description = `${before ? 'the' : 'The'} ${noun} that ${clause}${year ? ` in ${year}` : ''}`;
    return {
      ...draft,
      question: before + description + question.slice(place.end),
      quotations: [...quotations, fact],
      hidden: [...hidden, name],
      about: [...(draft.about ?? []), subject, object],
      details: { rewrites: hidden.length + 1, from: draft.details?.from ?? question },
    };
  }
  return undefined;
}

async function leadsFrom(studio: Studio, start: Start): Promise<Lead[]> {
  const { passage, round, random } = start;
  if (!isProse(studio.passages.text(passage))) return [];
  let draft = await simpleDraft(studio, start, 'rewritten');
  // The descriptions are unique by their test, and the simple question is checked before it is buried under them.
  draft = { ...draft, isSettled: true, rejected: draft.rejected ?? (await studio.examiner.faultOfSimple(draft)) };
  for (let hop = 1; hop < studio.request.hops && !draft.rejected; hop++) {
    const next = await harder(studio, draft, random);
    if (!next) break;
    draft = next;
  }
  const made = draft.rejected || draft.hidden ? draft : { ...draft, rejected: 'no-hop' as const };
  return [{ key: [passage.index, round], write: () => Promise.resolve(made) }];
}

export const easyToHard = fromEachPassage(leadsFrom);
