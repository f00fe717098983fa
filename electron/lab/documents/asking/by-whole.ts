// All the text in the context. The model's state after it is kept, so that a later question reads only itself.
import { at, commonPrefixLength, sum } from '../../../../native/numbers.ts';
import { ChatFormat } from '../../chat/chat-format.ts';
import { DEFAULT_NEW_TOKENS } from '../../chat/language-model.ts';
import { describeFailure } from '../../errors.ts';
import { formatBytes } from '../../wording.ts';
import { createAtomically, removePartials, statOf } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textOf, type Corpus, type Span } from '../document.ts';
import { sentencesOf } from '../passages.ts';
import { NOTHING, type Findings, type Inquiry } from './inquiry.ts';
import { keptShare, noteKept, stateFile } from './kept-context.ts';
import { ANSWER_ROOM, TooLong } from './plan.ts';
import { readingWork } from './profile.ts';
import { fromWhole } from './prompts.ts';
import type { LocalReader } from './reader.ts';
import { makeRoom, quotaOf, useEntry } from './reading-cache.ts';
import { trialOf, weigh } from './relevance.ts';
import { sentencesIn } from './sentences.ts';
import { bestEvidence } from './select.ts';
import { attribute, isSupported, sharedWith } from './support.ts';
import { watch } from './watch.ts';
import { besideEvidence, declines, guardedAnswer, say } from './writing.ts';

/** A crash loses no more than this, unless saving would take over a tenth of the time. */
const SAVE_EVERY = 20_000;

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

/** Saves the engine's state now and then while it reads. A full disk or quota costs only the next question's time. */
async function keeperOf(
  { report }: Inquiry,
  reader: LocalReader,
  workspace: Workspace,
  folder: string,
  tokens: number,
) {
  const [file, bytes] = [stateFile(folder), tokens * reader.profile.cacheBytesPerToken];
  let [nextSave, keeps] = [performance.now() + SAVE_EVERY, true];
  const giveUp = (why: string): void => {
    keeps = false;
    report({ kind: 'notice', message: `The next question will have to read the text again. ${why}` });
  };
  await removePartials(folder);
  if (!(await makeRoom(workspace, 'contexts', bytes - ((await statOf(file))?.size ?? 0)))) {
    const quota = formatBytes(quotaOf('contexts'));
    giveUp(`Its cache needs ${formatBytes(bytes)} and the quota is ${quota}; WHETSTONE_CONTEXT_CACHE_GB raises that.`);
  }
  return async (held: number): Promise<void> => {
    const start = performance.now();
    if (!keeps || (held < tokens && start < nextSave)) return;
    await createAtomically(file, (partial) => reader.engine.save(partial))
      .then(() => noteKept(folder, held / tokens))
      .catch((error: unknown) => giveUp(describeFailure(error)));
    nextSave = performance.now() + Math.max(SAVE_EVERY, 10 * (performance.now() - start));
  };
}

/** Leaves the engine holding the tokens, from what was kept of them and by reading the rest. */
async function hold(inquiry: Inquiry, reader: LocalReader, place: Place, tokens: readonly number[], length: number) {
  const { corpus, coverage, request, signal } = inquiry;
  const [{ engine, profile }, { workspace, folder }] = [reader, place];
  const versions = corpus.documents.map(({ version }) => version);
  await using _entry = folder ? await useEntry(folder, versions) : undefined;
  await engine.setAdapterStrength(1);
  let held = await engine.restore(tokens, length, folder && (await statOf(stateFile(folder))) && stateFile(folder));
  if (held === tokens.length) return;
  const keep = folder && !request.soFar ? await keeperOf(inquiry, reader, workspace, folder, tokens.length) : undefined;
  const show = watch(inquiry, 'Reading', tokens.length, held);
  while (held < tokens.length) {
    signal.throwIfAborted();
    const [before, start] = [held, performance.now()];
    held = await engine.readOn(tokens);
    await reader.timed('reading', readingWork(profile, held) - readingWork(profile, before), start);
    if (!request.soFar) coverage.add(firstPart(corpus, held / tokens.length));
    await keep?.(held);
    show(held);
  }
}

/** Sentences weighed to see whether a small model's answer has anything to do with the question. */
const WEIGHED = 6;

interface Place {
  readonly workspace: Workspace;
  readonly folder?: string;
}

export async function byWhole(inquiry: Inquiry, reader: LocalReader, place: Place): Promise<Findings> {
  const { corpus, coverage, habits, intent, request } = inquiry;
  const parts = firstPart(corpus, request.soFar && place.folder ? await keptShare(place.folder) : 1);
  if (parts.length === 0) return NOTHING;
  const { discerns } = await trialOf(inquiry);
  const [text, format] = [laidOut(corpus, parts), new ChatFormat(reader.engine.vocabulary, habits)];
  const conversation = fromWhole(text, request, discerns && intent.kind !== 'summary');
  const prompt = format.prompt(conversation);
  const { contextLength } = reader.profile;
  if (prompt.length + ANSWER_ROOM > contextLength) throw new TooLong(reader.name, prompt.length, contextLength);
  // What every question shares. Its last token might merge with a question's first.
  const [one = [], other = []] = ['A', '1'].map((question) =>
    format.prompt({ messages: [{ role: 'user', content: `${text}\n\n${question}` }] }),
  );
  const shared = prompt.slice(0, Math.min(commonPrefixLength(one, other) - 1, commonPrefixLength(one, prompt)));
  const newTokens = request.maxNewTokens ?? DEFAULT_NEW_TOKENS[format.thinks ? 'thinking' : 'plain'];
  await hold(inquiry, reader, place, shared, Math.min(contextLength, prompt.length + newTokens));
  coverage.add(parts);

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
