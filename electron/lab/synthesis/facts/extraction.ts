// The facts of a passage's sentences: the writer names them, and code keeps those that it can quote.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import type { Span } from '../../documents/document.ts';
import type { Passage, Passages } from '../passages.ts';
import { bare, finderOf, heldTerms, holds, namesIn, tellingTerms } from '../phrases.ts';
import { fenced, words, type Task, type Voice } from '../voice.ts';
import { factOf, type Fact, type Triple } from './fact.ts';
import { entityKey, isName, valueOf, YEAR } from './values.ts';

const MOST_FACTS = 12;
/** A name is looked for in full this far back, in characters. */
const LOOK_BACK = 4000;

const triples = (...rows: [string, string, string][]) => ({
  facts: rows.map(([subject, relation, object]) => ({ subject, relation, object })),
});

const extracting = (most: number): Task<{ facts: Triple[] }> => ({
  name: 'facts',
  instruction:
    "List the facts of the text as subject, relation and object, in the text's own words. A subject is a name, never a pronoun. An object is one name, date or amount. Reply in JSON.",
  examples: [
    [
      fenced('Ines Varga designed the Orla Bridge. She was born in 1890. The Orla Bridge stands in Porto.'),
      triples(
        ['Ines Varga', 'designed', 'Orla Bridge'],
        ['Ines Varga', 'was born in', '1890'],
        ['Orla Bridge', 'stands in', 'Porto'],
      ),
    ],
    [
      fenced(
        'Nordvik Mills\nThe firm is owned by Pell Group. It shipped 300 tonnes in 2019. It shipped 340 tonnes in 2020.',
      ),
      triples(
        ['Nordvik Mills', 'is owned by', 'Pell Group'],
        ['Nordvik Mills', 'shipped', '300 tonnes'],
        ['Nordvik Mills', 'shipped', '340 tonnes'],
      ),
    ],
  ],
  schema: z.object({
    facts: z.array(z.object({ subject: words(80), relation: words(60), object: words(80) })).max(most),
  }),
  tokens: 20 + 50 * most,
});

/** "Holt" is "Mira Holt", if that is the only such name before it. */
function inFull(passages: Passages, { document, end }: Passage, name: string): string {
  if (!/^\p{Lu}\S+$/u.test(name)) return name;
  const before = namesIn(passages.text({ document, start: Math.max(0, end - LOOK_BACK), end }));
  const [only, another] = before.filter((longer) => longer.startsWith(`${name} `) || longer.endsWith(` ${name}`));
  return only && !another ? only : name;
}

/** The one that follows the amount, or else the sentence's only one. Null where there are several to choose from. */
function yearOf(sentence: string, object: string): number | null | undefined {
  const place = finderOf(object)(sentence);
  if (!place || valueOf(object).kind !== 'amount') return undefined;
  const [before, after] = [sentence.slice(0, place.start), sentence.slice(place.end)];
  const years = new Set(`${before} ${after}`.match(new RegExp(YEAR, 'g')));
  const following = new RegExp(`^ (?:in|for) (${YEAR.source})`).exec(after)?.[1];
  return following ? Number(following) : years.size > 1 ? null : [...years].map(Number)[0];
}

const DENIAL = /\b(?:not|never|no longer)\b|n['’]t\b/i;
const REFERS_BACK = /^(?:(?:In|By) \d+,? )?(?:it|its|he|his|she|her|they|their|the \p{Ll}+)\b/iu;

/** From the subject's last mention to the sentence that holds the object and the relation's words. */
function quoteOf(passages: Passages, passage: Passage, { subject, relation, object }: Triple): Span | undefined {
  const sentences = passages.sentences(passage);
  const [texts, terms] = [sentences.map((span) => passages.text(span)), tellingTerms(relation)];
  for (const [last, text] of texts.entries()) {
    const [objectPlace, subjectPlace] = [finderOf(object)(text), finderOf(subject)(text)];
    if (!objectPlace || 2 * heldTerms(text, terms).length < terms.length) continue;
    if (DENIAL.test(text) !== DENIAL.test(relation)) continue;
    if (subjectPlace) {
      const isSubjectFirst = subjectPlace.start < objectPlace.start;
      const [first, second] = isSubjectFirst ? [subjectPlace, objectPlace] : [objectPlace, subjectPlace];
      const between = text.slice(first.end, second.start);
      // A small model often turns a fact around. The text may, but only by putting it in the other voice.
      const isSameVoice = /\bby (?:the )?$/.test(between) === /\bby$/.test(relation);
      const isTurned = heldTerms(between, terms).length > 0 && isSubjectFirst !== isSameVoice;
      if (!isTurned && first.end <= second.start) return sentences[last];
    } else if (REFERS_BACK.test(text)) {
      const first = texts.findLastIndex((earlier, index) => index < last && holds(earlier, subject));
      if (first >= 0 || holds(passages.title(passage), subject))
        return { ...at(sentences, last), start: at(sentences, first < 0 ? last : first).start };
    }
  }
  return undefined;
}

/** Nothing in place of one that the passage does not bear out. */
export function checkedFact(passages: Passages, passage: Passage, written: Triple): Fact | undefined {
  const relation = bare(written.relation.replace(new RegExp(` (?:in|for) ${YEAR.source}`), ''));
  const triple = { subject: bare(written.subject), relation, object: bare(written.object) };
  const { subject, object } = triple;
  const isSound = relation && isName(subject) && [subject, object].every((end) => tellingTerms(end).length > 0);
  const quote = isSound && !holds(relation, object) && !holds(relation, subject) && quoteOf(passages, passage, triple);
  if (!quote) return undefined;
  const year = yearOf(passages.text(passages.sentences({ ...passage, ...quote }).at(-1) ?? quote), object);
  const named = { relation, subject: inFull(passages, passage, subject), object: inFull(passages, passage, object) };
  if (year === null || entityKey(named.subject) === entityKey(named.object)) return undefined;
  return factOf(named, { passage, quote }, year);
}

export async function extractFacts(passages: Passages, passage: Passage, writer: Voice): Promise<(Fact | undefined)[]> {
  // A small model goes on for as long as the grammar lets it.
  const most = Math.min(MOST_FACTS, 2 * passages.sentences(passage).length + 1);
  const written = await writer.perform(extracting(most), fenced(passages.shown(passage)));
  return written?.facts.map((triple) => checkedFact(passages, passage, triple)) ?? [undefined];
}
