// The calls in which the model writes.
import { at } from '../../../../native/numbers.ts';
import { Sampling, type Reply, type ReplyOptions } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { textOf, type Span } from '../document.ts';
import { MOST_CITED, type Evidence } from './evidence.ts';
import { inOrder, NOTHING, type Claim, type Findings, type Inquiry } from './inquiry.ts';
import { fromEvidence } from './prompts.ts';
import { quotationGuard, sourceOf, withTrueQuotations } from './quotations.ts';
import { trialOf } from './relevance.ts';
import { headed, plainly, sentencesIn } from './sentences.ts';
import { attribute, isSupported, supportedStart } from './support.ts';

/** A step on the way: greedy, without thinking, and kept in the notebook. */
export async function jot(inquiry: Inquiry, conversation: Conversation, maxNewTokens: number): Promise<string> {
  const { notebook, reader, signal } = inquiry;
  signal.throwIfAborted();
  const options = { signal, maxNewTokens, temperature: 0, thinkingBudget: 0 };
  const write = async () => [(await reader.speaking({ thinking: 'off' }).reply(conversation, options)).text.trim()];
  return at(await notebook.recall([conversation], write), 0);
}

export const sourceIn = ({ corpus }: Inquiry) => sourceOf(() => corpus.documents.map(({ text }) => text));

/** The reply that the user watches. Neither it nor its reasoning ever shows a false quotation. */
export async function streamed<Result extends Reply>(
  inquiry: Inquiry,
  write: (options: ReplyOptions) => Promise<Result>,
): Promise<Result> {
  const { request, signal, report } = inquiry;
  const isInSource = sourceIn(inquiry);
  const guard = (part: 'reasoning' | 'answer') =>
    quotationGuard(isInSource, (text) => report({ kind: 'text', part, text }));
  const guards = { reasoning: guard('reasoning'), answer: guard('answer') };
  report({ kind: 'progress', label: 'Answering' });
  const reply = await write({
    ...Sampling.parse(request),
    signal,
    onText(part, text) {
      if (part === 'answer') guards.reasoning.finish();
      guards[part].add(text);
    },
  });
  for (const part of Object.values(guards)) part.finish();
  return {
    ...reply,
    text: withTrueQuotations(reply.text, isInSource).trim(),
    reasoning: reply.reasoning && withTrueQuotations(reply.reasoning, isInSource),
  };
}

/** Left to itself, a model that cannot check also cannot stop. */
const SHORT_ANSWER = 64;

export async function say(inquiry: Inquiry, conversation: Conversation, { briefly = false } = {}): Promise<Reply> {
  const model = inquiry.reader.speaking(inquiry.habits);
  const limit = briefly && !model.thinks && !(await trialOf(inquiry)).discerns ? SHORT_ANSWER : undefined;
  return streamed(inquiry, (options) =>
    model.reply(conversation, { ...options, maxNewTokens: options.maxNewTokens ?? limit }),
  );
}

function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of inOrder(spans)) {
    const last = result.at(-1);
    if (last?.document === span.document && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

/** The evidence as it stands, for when the model's reply has nothing to do with it. */
export const quoting = ({ corpus }: Inquiry, evidence: Span): Claim[] => [
  { text: `“${textOf(corpus, evidence).replace(/\s+/g, ' ')}”`, sources: [evidence] },
];

/** With no evidence the model is not asked, since it could only invent. */
export async function answerFrom(inquiry: Inquiry, evidence: readonly Evidence[]): Promise<Findings> {
  const { corpus, request, coverage } = inquiry;
  const [best] = evidence;
  if (!best) return NOTHING;
  const { discerns } = await trialOf(inquiry);
  // A model that cannot tell passages apart runs them together, so it is shown one.
  const passages = merged(discerns ? evidence.map(({ context }) => context) : [best.context]);
  coverage.add(passages);
  const shown = passages.map((passage) => (discerns ? headed(corpus, passage) : plainly(corpus, passage)));
  const { text, ...reply } = await say(inquiry, fromEvidence(shown.join('\n\n'), request), { briefly: true });
  const neighbours = passages.flatMap((passage) => sentencesIn(corpus, passage));
  const claims = attribute(corpus, text, request.question, [...(discerns ? evidence : [best]), ...neighbours]);
  // "Yes", or a sum, uses none of the passage's words.
  if (discerns && text) return { ...reply, claims: isSupported(claims) ? claims : [{ text, sources: evidence }] };
  const answer = supportedStart(claims) ?? quoting(inquiry, best);
  const cited = answer.flatMap(({ sources }) => sources);
  const isCited = (one: Span): boolean =>
    cited.some((span) => span.document === one.document && span.start === one.start);
  const others = evidence.filter((one) => !isCited(one)).slice(0, Math.max(0, MOST_CITED - cited.length));
  return { claims: others.length > 0 ? [...answer, { text: '\n\nAlso close:', sources: others }] : answer };
}
