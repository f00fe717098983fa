// The calls in which the model writes.
import { at } from '../../../../native/numbers.ts';
import { Sampling, type Reply, type ReplyOptions } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { textOf, type Span } from '../document.ts';
import { MOST_CITED, type Evidence } from './evidence.ts';
import { inOrder, NOTHING, type Claim, type Findings, type Inquiry } from './inquiry.ts';
import { fromEvidence } from './prompts.ts';
import { quotationGuard, sourceOf, withTrueQuotations } from './quotations.ts';
import type { Reader } from './reader.ts';
import { trialOf } from './relevance.ts';
import { headed, plainly, sentencesIn } from './sentences.ts';
import { attribute, isSupported, sharedWith, supportedStart } from './support.ts';

/** The room for a server's model that thinks although it is asked not to. */
const UNASKED_REASONING = 4096;

/** Greedy, and without thinking. */
export async function stepReply(reader: Reader, conversation: Conversation, options: ReplyOptions): Promise<string> {
  const ask = (maxNewTokens?: number): Promise<Reply> =>
    reader
      .speaking({ thinking: 'off' })
      .reply(conversation, { ...options, maxNewTokens, temperature: 0, thinkingBudget: 0 });
  const reply = await ask(options.maxNewTokens);
  const onlyThought = reader.capacity !== undefined && reply.cutOff && reply.text.trim() === '';
  return (onlyThought ? await ask(UNASKED_REASONING) : reply).text.trim();
}

/** A step on the way, which is kept in the notebook. */
export async function jot(inquiry: Inquiry, conversation: Conversation, maxNewTokens: number, schema?: object) {
  const { notebook, reader, signal } = inquiry;
  signal.throwIfAborted();
  const write = async () => [await stepReply(reader, conversation, { signal, maxNewTokens, schema })];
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

const DECLINES =
  /^\W*(?:not (?:stated|found)\b|(?:the|this) (?:\w+ )?(?:text|passage|document)s? (?:above )?do(?:es)?(?: not|n['’]t) (?:say|state|mention|specify|tell|provide|contain)|there is no (?:information|mention))/i;

export const declines = (reply: string): boolean => DECLINES.test(reply);

export const BESIDE = '\n\nThe passages that bear on it:';

/** "Yes", or a sum, uses none of a passage's words; so the evidence stands beside such a reply, and not behind it. */
export const besideEvidence = (text: string, evidence: readonly Span[]): Claim[] => [
  { text, sources: [] },
  { text: BESIDE, sources: evidence },
];

/**
 * The answer of a model that cannot check. Given a near miss, it would swap the question's words in; so it answers
 * only from a passage that has them all, and only as far as it keeps to that passage.
 */
export async function guardedAnswer(inquiry: Inquiry, evidence: readonly Evidence[], write: () => Promise<string>) {
  const { corpus, intent, request } = inquiry;
  const best = at(evidence, 0);
  const isOnPoint = sharedWith(intent.probe)(textOf(corpus, best.context)) === 1;
  const sources = [best, ...sentencesIn(corpus, best.context)];
  const said = isOnPoint && supportedStart(attribute(corpus, await write(), request.question, sources));
  const quotation = `“${textOf(corpus, best).replace(/\s+/g, ' ')}”`;
  const answer = said || [{ text: `The closest passage: ${quotation}`, sources: [best] }];
  const cited = answer.flatMap((claim) => claim.sources);
  const isCited = (one: Span): boolean =>
    cited.some((span) => span.document === one.document && span.start === one.start);
  const others = evidence.filter((one) => !isCited(one)).slice(0, Math.max(0, MOST_CITED - cited.length));
  return { claims: others.length > 0 ? [...answer, { text: '\n\nAlso close:', sources: others }] : answer };
}

/** With no evidence the model is not asked, since it could only invent. */
export async function answerFrom(inquiry: Inquiry, evidence: readonly Evidence[]): Promise<Findings> {
  const { corpus, request, coverage } = inquiry;
  const [best] = evidence;
  if (!best) return NOTHING;
  const replyTo = (passages: readonly Span[], show: typeof headed): Promise<Reply> => {
    coverage.add(passages);
    const shown = passages.map((passage) => show(corpus, passage)).join('\n\n');
    return say(inquiry, fromEvidence(shown, request), { briefly: true });
  };
  if (!(await trialOf(inquiry)).discerns)
    return guardedAnswer(inquiry, evidence, async () => (await replyTo([best.context], plainly)).text);
  const passages = merged(evidence.map(({ context }) => context));
  const { text, ...reply } = await replyTo(passages, headed);
  if (declines(text)) return { ...reply, claims: [] };
  const neighbours = passages.flatMap((passage) => sentencesIn(corpus, passage));
  const claims = attribute(corpus, text, request.question, [...evidence, ...neighbours]);
  return { ...reply, claims: isSupported(claims) ? claims : besideEvidence(text, evidence) };
}
