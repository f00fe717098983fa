// Answers a row as `ask` would: from its context, or from the documents that all rows are about.
import { Sampling, type Reply, type ReplyOptions } from '../chat/language-model.ts';
import { ServerPool } from '../chat/server-pool.ts';
import type { Compute } from '../devices/compute.ts';
import type { Answer } from '../documents/asking/answer.ts';
import { answerWith } from '../documents/asking/ask-task.ts';
import { settingOf } from '../documents/asking/ask.ts';
import { answerByServer } from '../documents/asking/by-server.ts';
import { withoutMarks } from '../documents/asking/marks.ts';
import { Notebook } from '../documents/asking/notebook.ts';
import { profileOf } from '../documents/asking/profile.ts';
import { LocalReader } from '../documents/asking/reader.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { AgentOptions, AskRequest } from '../documents/asking/request.ts';
import { BESIDE } from '../documents/asking/writing.ts';
import type { Corpus } from '../documents/document.ts';
import { plainText } from '../documents/extract/blocks.ts';
import { loadCorpus } from '../documents/library/corpus.ts';
import { readSnapshot } from '../documents/library/snapshot.ts';
import { NOT_FOUND } from '../documents/memory/protocol.ts';
import { estimateTokens } from '../documents/passages.ts';
import type { JobContext } from '../jobs/events.ts';
import type { Speaker } from '../models/resolve.ts';
import { contextOf, questionOf } from '../rewards/attempt.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Cost, Scoring } from './evaluate.ts';
import type { Question } from './questions.ts';

export interface Answerer extends AsyncDisposable {
  readonly thinks: boolean;
  answer(question: Question, options: ReplyOptions): Promise<Reply & { readonly cost?: Cost }>;
}

/** As `ask` has it, of a corpus that is in memory. */
interface Asker extends AsyncDisposable {
  readonly thinks: boolean;
  ask(request: AskRequest, corpus: Corpus): Promise<Answer>;
  countTokens(text: string): number;
}

async function openAsker(
  workspace: Workspace,
  model: Speaker,
  { mode, device }: Scoring,
  compute: Compute,
  context: JobContext,
): Promise<Asker> {
  const quiet = { signal: context.signal, report: () => undefined };
  if ('url' in model) {
    // Before the quiet context, so that a server which drops out is reported.
    ServerPool.of(context);
    return {
      thinks: false,
      ask: (request, corpus) => answerByServer({ workspace, request, server: model, compute }, corpus, quiet),
      countTokens: (text) => Math.ceil(estimateTokens(text)),
      [Symbol.asyncDispose]: () => Promise.resolve(),
    };
  }
  const profile = await profileOf(workspace, model.file, device);
  const reader = await LocalReader.open(workspace, model, profile, compute, context);
  return {
    thinks: mode !== 'research' && reader.speaking(model.habits).thinks,
    async ask(request, corpus) {
      const sized = corpus.documents.map((document) => ({ ...document, tokens: estimateTokens(document.text) }));
      const setting = await settingOf(workspace, request, { model, profile }, sized);
      // Rows must not push the user's own documents out of the cache.
      const unkept = { setting: { ...setting, kept: 0, contextFolder: undefined }, notebook: await Notebook.open() };
      // An earlier row may have been read whole, in a window of its own size.
      if (mode === 'auto') await reader.follow(undefined, quiet);
      return answerWith(reader, { workspace, corpus, ...unkept }, quiet);
    },
    countTokens: (text) => reader.countTokens(text),
    [Symbol.asyncDispose]: () => reader[Symbol.asyncDispose](),
  };
}

function contextAsCorpus(row: Question): Corpus {
  const [text, name] = [contextOf(row) ?? '', 'text'];
  return { documents: [{ ...plainText(text), file: name, name, version: keyOf(text) }], unreadFiles: [] };
}

export async function openReading(
  workspace: Workspace,
  model: Speaker,
  request: Scoring,
  compute: Compute,
  context: JobContext,
): Promise<Answerer> {
  const { mode, device, corpus: source } = request;
  const corpus = source && (await (typeof source === 'string' ? readSnapshot(source) : loadCorpus(workspace, source)));
  const asker = await openAsker(workspace, model, request, compute, context);
  const common = { model: model.name, mode, device, ...AgentOptions.parse(request) };
  return {
    thinks: asker.thinks,
    async answer(row, options) {
      const asked = AskRequest.parse({ question: questionOf(row), ...common, ...Sampling.parse(options) });
      const { answer, found, cutOff, seconds, research } = await asker.ask(asked, corpus || contextAsCorpus(row));
      const [said = ''] = research ? answer.split(BESIDE) : [answer];
      const text = found ? withoutMarks(said) : NOT_FOUND;
      const work = research && { tokens: research.readTokens + research.writtenTokens, toolCalls: research.toolCalls };
      return { text, cutOff, tokens: asker.countTokens(text), cost: { ...work, seconds } };
    },
    [Symbol.asyncDispose]: () => asker[Symbol.asyncDispose](),
  };
}
