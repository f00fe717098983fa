// A question from one passage.
import { z } from 'zod';
import { wordsOf } from '../../rewards/rules.ts';
import type { Passage } from '../passages.ts';
import { bare } from '../phrases.ts';
import { quotationFor } from '../quoting.ts';
import { fromEachPassage, seedFrom, unwritten, type Draft, type Start, type Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';

export const Asked = z.object({ question: words(300), answer: words(120) });
export type Asked = z.infer<typeof Asked>;

const LONGEST_ANSWER = 12;
const SHORTEST_PASSAGE = 8;
/** Greek and Amharic have marks of their own, Armenian's is inside a word, and Japanese, Thai and Lao need none. */
export const QUESTION = /[?？؟፧]$|\p{sc=Greek}.*[;\u037e]$|՞|か。?$|[\p{sc=Thai}\p{sc=Lao}]/u;

const ASK: Task<Asked> = {
  name: 'question',
  instruction:
    'Write one question about a fact in the text, in its language, and the answer. The question names its subject, so that it makes sense to someone who has not seen the text. The answer is a few words, copied from the text. Reply in JSON.',
  examples: [
    [
      fenced('The Orla Bridge was opened in 1931. It was designed by Ines Varga, who had studied in Porto.'),
      { question: 'Who designed the Orla Bridge?', answer: 'Ines Varga' },
    ],
    [
      fenced('Returns\nGoods may be sent back within 30 days. Refunds are paid to the original card.'),
      { question: 'Within how many days may goods be sent back?', answer: '30 days' },
    ],
    [
      fenced('After the flood the council moved its archive to the old mill, where it stayed until the war.'),
      { question: 'Where did the council move its archive after the flood?', answer: 'the old mill' },
    ],
  ],
  schema: Asked,
  tokens: 120,
};

/** A list of numbers or a lone heading has nothing to ask about. */
export const isProse = (text: string): boolean =>
  wordsOf(text).filter((word) => /\p{L}/u.test(word)).length >= SHORTEST_PASSAGE;

export function draftOf(
  { passages }: Studio,
  kind: string,
  among: readonly [Passage, ...Passage[]],
  asked?: Asked,
): Draft {
  if (!asked) return unwritten(kind, among[0]);
  const [question, answer] = [asked.question.trim(), bare(asked.answer)];
  const found = quotationFor(passages, among, question, answer);
  const draft = { ...unwritten(kind, among[0]), question, answer, alongside: among };
  if (!QUESTION.test(question) || wordsOf(answer).length > LONGEST_ANSWER) return draft;
  return found ? { ...draft, quotations: [found], rejected: undefined } : { ...draft, rejected: 'unsupported' };
}

export async function simpleDraft(studio: Studio, { passage, round, random }: Start, kind = 'fact'): Promise<Draft> {
  const seed = round > 0 ? seedFrom(random) : undefined;
  return draftOf(
    studio,
    kind,
    [passage],
    await studio.writer.perform(ASK, fenced(studio.passages.shown(passage)), seed),
  );
}

export const simple = fromEachPassage((studio, start) =>
  isProse(studio.passages.text(start.passage))
    ? [{ key: [start.passage.index, start.round], write: () => simpleDraft(studio, start) }]
    : [],
);
