// Answers a row from its context, as `ask` would from a file.
import { Sampling, type Reply, type ReplyOptions } from '../chat/language-model.ts';
import type { Compute } from '../devices/compute.ts';
import { answerWith } from '../documents/asking/ask-task.ts';
import { settingOf } from '../documents/asking/ask.ts';
import { withoutMarks } from '../documents/asking/marks.ts';
import { Notebook } from '../documents/asking/notebook.ts';
import { profileOf } from '../documents/asking/profile.ts';
import { LocalReader } from '../documents/asking/reader.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { AskRequest } from '../documents/asking/request.ts';
import { plainText } from '../documents/extract/blocks.ts';
import { NOT_FOUND } from '../documents/memory/protocol.ts';
import { estimateTokens } from '../documents/passages.ts';
import type { JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { contextOf, questionOf } from '../rewards/attempt.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { EvalRequest } from './evaluate.ts';
import type { Question } from './questions.ts';

export interface Answerer extends AsyncDisposable {
  readonly thinks: boolean;
  answer(question: Question, options: ReplyOptions): Promise<Reply>;
}

export async function openReading(
  workspace: Workspace,
  model: ResolvedModel,
  { mode, device }: Pick<EvalRequest, 'mode' | 'device'>,
  compute: Compute,
  context: JobContext,
): Promise<Answerer> {
  const profile = await profileOf(workspace, model.file, device);
  const reader = await LocalReader.open(workspace, model, profile, compute, context);
  const quiet = { signal: context.signal, report: () => undefined };
  return {
    thinks: reader.speaking(model.habits).thinks,
    async answer(row, options) {
      const [text, name] = [contextOf(row) ?? '', 'text'];
      const document = { ...plainText(text), file: name, name, version: keyOf(text) };
      const asked = { question: questionOf(row), model: model.name, mode, device, ...Sampling.parse(options) };
      const sized = [{ ...document, tokens: estimateTokens(text) }];
      const setting = await settingOf(workspace, AskRequest.parse(asked), { model, profile }, sized);
      // Rows must not push the user's own documents out of the cache.
      const unkept = { setting: { ...setting, kept: 0, contextFolder: undefined }, notebook: await Notebook.open() };
      const corpus = { documents: [document], unreadFiles: [] };
      // An earlier row may have been read whole, in a window of its own size.
      if (mode === 'auto') await reader.follow(undefined, quiet);
      const { answer, found, cutOff } = await answerWith(reader, { workspace, corpus, ...unkept }, quiet);
      const reply = found ? withoutMarks(answer) : NOT_FOUND;
      return { text: reply, cutOff, tokens: reader.countTokens(reply) };
    },
    [Symbol.asyncDispose]: () => reader[Symbol.asyncDispose](),
  };
}
