// The model's two ways to weigh a text against a question. Neither has it write anything.
import { at, ranges } from '../../../../native/numbers.ts';
import { spread } from '../../chat/server-work.ts';
import { textOf, type Span } from '../document.ts';
import { judgeTrial, shareExplained, type Evidence } from './evidence.ts';
import type { Inquiry } from './inquiry.ts';
import type { Trial } from './profile.ts';
import { questionAbout, refusalOf } from './prompts.ts';
import type { Exchange } from './reader.ts';
import { isTableHeader, plainly } from './sentences.ts';
import { sharedWith } from './support.ts';

/** Sentences between two entries in the notebook. */
const BATCH = 32;

export async function surprises({ notebook, reader, signal }: Inquiry, all: readonly Exchange[]): Promise<number[]> {
  const recall = (some: readonly Exchange[]) => notebook.recall(some, (unknown) => reader.surprise(unknown, signal));
  if (reader.capacity) return (await spread(all, reader.capacity, (one) => recall([one]))).flat();
  const results: number[] = [];
  for (const { start, length } of ranges(all.length, BATCH)) {
    signal.throwIfAborted();
    results.push(...(await recall(all.slice(start, start + length))));
  }
  return results;
}

export const exchangeFor = ({ corpus, intent }: Inquiry, sentence: Span): Exchange =>
  questionAbout(plainly(corpus, sentence), intent.probe);

/** How much more a sentence counts if it shares every word with the turn that a follow-up leans on. */
const EARLIER_WEIGHT = 1;

export async function weigh(inquiry: Inquiry, sentences: readonly Omit<Evidence, 'explains'>[]): Promise<Evidence[]> {
  const { corpus, intent } = inquiry;
  const exchanges = [questionAbout('', intent.probe), ...sentences.map((sentence) => exchangeFor(inquiry, sentence))];
  const [unaided = 0, ...aided] = await surprises(inquiry, exchanges);
  inquiry.coverage.add(sentences);
  const onTopic = intent.earlier === undefined ? () => 0 : sharedWith(intent.earlier);
  const weighed = sentences.map((sentence, index) => ({
    ...sentence,
    explains:
      shareExplained(unaided, at(aided, index)) * (1 + EARLIER_WEIGHT * onTopic(textOf(corpus, sentence.context))),
  }));
  return weighed.filter((sentence) => !isTableHeader(corpus, sentence));
}

/** The log-odds that the model would answer from the text, and not decline. */
async function oddsOfAnswering(inquiry: Inquiry, pairs: readonly (readonly [text: string, question: string])[]) {
  const exchanges = pairs.map((pair) => refusalOf(...pair));
  return (await surprises(inquiry, exchanges)).map((surprise) => {
    const bounded = Math.max(1e-6, surprise);
    return bounded + Math.log(-Math.expm1(-bounded));
  });
}

export function check(inquiry: Inquiry, texts: readonly string[]): Promise<number[]> {
  const { earlier, probe } = inquiry.intent;
  return oddsOfAnswering(
    inquiry,
    texts.map((text) => [text, earlier ? `${earlier} ${probe}` : probe]),
  );
}

/** A question, a sentence that answers it, and one that nearly does. */
const TRIAL = [
  ['Which runner won?', 'Ames crossed the line first.', 'Bose hoped to win but fell.'],
  ['Which shop burned down?', 'Fire destroyed the Corner Deli.', 'The Old Mill hotel burned down.'],
  ['What does a ticket cost?', 'Admission is $12.', 'A programme costs $4.'],
  ['When is the rent due?', 'Rent is payable on the first of the month.', 'The rent was raised in June.'],
  ['Who signed the treaty?', 'The treaty bears the signature of Queen Anne.', 'King Olaf refused to sign the treaty.'],
  ['How deep is the lake?', 'The lake goes down to 80 metres.', 'The lake is 900 metres wide.'],
] as const;

/** A model that is too small gives its verdicts as readily as any, so each is tried once on cases of known worth. */
export async function trialOf(inquiry: Inquiry): Promise<Trial> {
  const { profile } = inquiry.reader;
  if (profile.trial) return profile.trial;
  const odds = await oddsOfAnswering(
    inquiry,
    TRIAL.flatMap(([question, ...texts]) => texts.map((text) => [text, question] as const)),
  );
  return (profile.trial = judgeTrial(odds));
}
