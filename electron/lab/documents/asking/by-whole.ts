// All the text in the context. The model's state after it is kept, so that a later question reads only itself.
import { at, commonPrefixLength, sum } from '../../../../native/numbers.ts';
import { ChatFormat } from '../../chat/chat-format.ts';
import { newTokensOf } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { describeRoute, readsAlike } from '../../context/route.ts';
import { textOf, type Corpus, type Span } from '../document.ts';
import { sentencesOf } from '../passages.ts';
import { hold, type Place } from './hold.ts';
import { NOTHING, type Findings, type Inquiry } from './inquiry.ts';
import { readKept } from './kept-context.ts';
import { keepsScorer, TooLong, traitsIn, wholeWindow, windowOf } from './plan.ts';
import { fromWhole } from './prompts.ts';
import type { LocalReader } from './reader.ts';
import { trialOf, weigh } from './relevance.ts';
import { sentencesIn } from './sentences.ts';
import { bestEvidence } from './select.ts';
import { attribute, isSupported, sharedWith } from './support.ts';
import { besideEvidence, declines, guardedAnswer, say } from './writing.ts';

/** The first share of the corpus, to the end of a sentence. */
function firstPart({ documents }: Corpus, share: number): Span[] {
  let left = Math.round(share * sum(documents.map(({ text }) => text.length)));
  return documents.flatMap(({ text }, document) => {
    const limit = Math.min(left, text.length);
    left -= limit;
    const ending = { start: Math.max(0, limit - 2000), end: limit };
    const end = limit < text.length ? sentencesOf(text, ending).at(-2)?.end : limit;
    return end ? { document, start: 0, end } : [];
  });
}

const laidOut = (corpus: Corpus, parts: readonly Span[]): string =>
  parts.map((part) => `${at(corpus.documents, part.document).name}\n${textOf(corpus, part)}`).join('\n\n');

/** Sentences weighed to see whether a small model's answer has anything to do with the question. */
const WEIGHED = 6;

export async function byWhole(inquiry: Inquiry, reader: LocalReader, place: Place): Promise<Findings> {
  const { corpus, coverage, habits, intent, request } = inquiry;
  const { setting } = place;
  const parts = firstPart(corpus, request.soFar && setting.contextFolder ? setting.kept : 1);
  if (parts.length === 0) return NOTHING;
  const { discerns } = await trialOf(inquiry);
  const [text, format] = [laidOut(corpus, parts), new ChatFormat(reader.engine.vocabulary, habits)];
  const conversation = fromWhole(text, request, discerns && intent.kind !== 'summary');
  const prompt = format.prompt(conversation);
  // A part of the text must go by the route that read it.
  const stopped = request.soFar ? await readKept(setting.contextFolder) : undefined;
  const window = stopped
    ? windowOf(setting, stopped.route.capacity)
    : wholeWindow(setting, prompt.length, newTokensOf(request, format.thinks));
  if ('refusal' in window) throw new TooLong(window.refusal);
  const { route, warning } = window;
  if (request.mode === 'auto' && setting.kept < 1 && route.capacity > traitsIn(setting).trainedLength)
    throw new TooLong();
  if (!readsAlike(route)) inquiry.report({ kind: 'plan', message: `It reads with ${describeRoute(route)}.` });
  if (warning) inquiry.report({ kind: 'notice', message: warning });
  // What every question shares. Its last token might merge with a question's first.
  const [one = [], other = []] = ['A', '1'].map((question) =>
    format.prompt({ messages: [{ role: 'user', content: `${text}\n\n${question}` }] }),
  );
  const shared = prompt.slice(0, Math.min(commonPrefixLength(one, other) - 1, commonPrefixLength(one, prompt)));
  await reader.follow(route, inquiry, keepsScorer(setting, window.bytes));
  await hold(inquiry, reader, place, route, shared, (share) => {
    if (!request.soFar) coverage.add(firstPart(corpus, share));
  });
  coverage.add(parts);
  return { ...(await checkedAnswer(inquiry, conversation, parts)), route: describeRoute(route) };
}

/** The model's answer, as far as the text that it holds supports it. */
async function checkedAnswer(inquiry: Inquiry, conversation: Conversation, parts: readonly Span[]): Promise<Findings> {
  const { corpus, intent, request } = inquiry;
  const { discerns } = await trialOf(inquiry);
  const { text: answer, ...reply } = await say(inquiry, conversation, { briefly: intent.kind === 'lookup' });
  if (declines(answer)) return { ...reply, claims: [] };
  const sentences = parts.flatMap((part) => sentencesIn(corpus, part));
  const claims = attribute(corpus, answer, intent.kind === 'summary' ? '' : request.question, sentences);
  const unsupported = { ...reply, claims: [], unsupported: answer };
  if (isSupported(claims) && (discerns || intent.kind !== 'lookup')) return { ...reply, claims };
  if (intent.kind !== 'lookup') return unsupported;

  // A small model copies some sentence whether or not there is an answer, and any model's "Yes" copies none.
  const overlap = sharedWith(intent.probe);
  const likely = sentences
    .map((sentence) => ({ sentence, shared: overlap(textOf(corpus, sentence)) }))
    .sort((a, b) => b.shared - a.shared)
    .map(({ sentence }) => sentence);
  const cited = new Set(claims.flatMap(({ sources }) => sources));
  const candidates = new Set([...sentences.filter((sentence) => cited.has(sentence)), ...likely.slice(0, WEIGHED)]);
  const evidence = await bestEvidence(inquiry, await weigh(inquiry, [...candidates]));
  if (evidence.length === 0) return unsupported;
  if (discerns) return { ...reply, claims: besideEvidence(answer, evidence) };
  return guardedAnswer(inquiry, evidence, () => Promise.resolve(answer));
}
