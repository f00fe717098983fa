// A sweep without likelihoods: the model copies those sentences of each chunk that matter, and code finds them again.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { spread } from '../../chat/server-work.ts';
import { parseJson } from '../../json.ts';
import { counted } from '../../wording.ts';
import { cutCorpus, estimateTokens, sentencesOf } from '../passages.ts';
import type { Evidence } from './evidence.ts';
import type { Inquiry } from './inquiry.ts';
import { CHUNK_TOKENS } from './plan.ts';
import { choiceFrom } from './prompts.ts';
import { check, trialOf } from './relevance.ts';
import { isTableHeader, plainly, sentencesIn } from './sentences.ts';
import { sharedWith } from './support.ts';
import { watch } from './watch.ts';
import { declines, jot } from './writing.ts';

type Sentence = Omit<Evidence, 'explains'>;

/** Enough to copy a whole chunk. */
const REPLY_TOKENS = { frame: 32, share: 2 };
/** What stands in for the share of the question that a sentence explains. Whatever was chosen is near the best. */
const WORTH = { chosen: 0.5, passingTheCheck: 0.3, sharingAllWords: 0.2 };

const CHOICE = {
  type: 'object',
  properties: { sentences: { type: 'array', items: { type: 'string' } } },
  required: ['sentences'],
  additionalProperties: false,
};

/** The share of a quotation's words that a sentence must hold, if it was not copied exactly. */
const NEAR_COPY = 0.8;

function placesOf(quote: string, texts: readonly string[]): number[] {
  return sentencesOf(quote).flatMap(({ start, end }) => {
    const piece = quote.slice(start, end);
    const shared = sharedWith(piece);
    const likeness = texts.map((text) => (text === piece ? 3 : text.includes(piece) ? 2 : shared(text)));
    const least = Math.max(NEAR_COPY, ...likeness);
    return likeness.flatMap((value, place) => (value >= least ? place : []));
  });
}

/** The places of the texts that a reply copies. Undefined if it copies none, and does not decline either. */
export function choiceIn(reply: string, texts: readonly string[]): number[] | undefined {
  const list = /^[^[]*\[(\s*["\]][^]*)/.exec(reply)?.[1];
  // Of a list that was cut off, the whole strings count.
  const quotes = list?.match(/"(?:[^"\\]|\\.)*"/g)?.map((spelt) => z.string().catch(spelt).parse(parseJson(spelt)));
  const places = [...new Set((list ? (quotes ?? []) : [reply]).flatMap((quote) => placesOf(quote, texts)))];
  const isEmptyChoice = list ? /^\s*\]/.test(list) : /^\W*none\b/i.test(reply) || declines(reply);
  return places.length > 0 || isEmptyChoice ? places.sort((a, b) => a - b) : undefined;
}

async function choose(inquiry: Inquiry, question: string): Promise<Sentence[]> {
  const { corpus, coverage, notebook, reader, request, report } = inquiry;
  const chunks = cutCorpus(corpus, CHUNK_TOKENS, { overlap: true });
  const [show, seen] = [watch(inquiry, 'Reading', chunks.length), [] as Sentence[]];
  let [done, unclear] = [0, 0];
  const chosen = await spread(chunks, reader.capacity ?? 1, async (chunk) => {
    const sentences = sentencesIn(corpus, chunk);
    const texts = sentences.map((sentence) => plainly(corpus, sentence));
    const text = texts.join('\n');
    const prompt = choiceFrom(text, question);
    if (request.soFar && !notebook.has(prompt)) return [];
    const tokens = Math.ceil(REPLY_TOKENS.frame + REPLY_TOKENS.share * estimateTokens(text));
    const places = text ? choiceIn(await jot(inquiry, prompt, tokens, CHOICE), texts) : [];
    if (places) coverage.add([chunk]);
    else unclear++;
    const own = (places ?? []).map((place) => at(sentences, place)).filter((one) => !isTableHeader(corpus, one));
    seen.push(...own);
    show(++done, () => seen);
    return own;
  });
  if (unclear > 0) {
    const message = `${reader.name} neither quoted nor declined ${counted(unclear, 'passage')}, which the answer counts as unread; use a server that takes a JSON schema, or a larger model.`;
    report({ kind: 'notice', message });
  }
  // Chunks overlap.
  return [...new Map(chosen.flat().map((one) => [`${one.document} ${one.start}`, one])).values()];
}

/** As `sweep`. */
export async function sweepByServer(inquiry: Inquiry, perFile: boolean): Promise<Evidence[][]> {
  const { corpus, intent, report } = inquiry;
  const question = intent.earlier ? `${intent.earlier} ${intent.probe}` : intent.probe;
  const chosen = await choose(inquiry, question);
  const texts = chosen.map((sentence) => plainly(corpus, sentence));
  report({ kind: 'progress', label: 'Weighing sentences' });
  const trial = chosen.length > 0 && intent.kind !== 'topic' ? await trialOf(inquiry) : undefined;
  const passed = trial?.discerns ? (await check(inquiry, texts)).map((odds) => odds > trial.threshold) : [];
  const shared = sharedWith(question);
  const evidence = chosen.map((sentence, index) => ({
    ...sentence,
    explains:
      WORTH.chosen + (passed[index] ? WORTH.passingTheCheck : 0) + WORTH.sharingAllWords * shared(at(texts, index)),
  }));
  if (!perFile) return [evidence];
  const files = corpus.documents.map((): Evidence[] => []);
  for (const one of evidence) at(files, one.document).push(one);
  return files;
}
