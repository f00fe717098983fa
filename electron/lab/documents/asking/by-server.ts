// Research needs only text from a model, so a server's can do it. Every other mode needs weights.
import { ServerModel } from '../../chat/server-model.ts';
import type { Compute } from '../../devices/compute.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { Speaker } from '../../models/resolve.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus } from '../document.ts';
import { loadCorpus, type CorpusRef } from '../library/corpus.ts';
import { searcherOf } from '../search/search.ts';
import type { Answer } from './answer.ts';
import { byResearch } from './by-research.ts';
import { compose } from './compose.ts';
import { Coverage } from './coverage.ts';
import { intentOf } from './intent.ts';
import type { AskRequest } from './request.ts';

export interface ServerQuestion {
  readonly workspace: Workspace;
  readonly request: AskRequest;
  readonly server: Extract<Speaker, { url: string }>;
  /** For a search by meaning. */
  readonly compute: Compute;
}

export async function answerByServer(question: ServerQuestion, corpus: Corpus, context: JobContext): Promise<Answer> {
  const { workspace, request, server, compute } = question;
  const started = performance.now();
  const model = new ServerModel(server, { thinking: request.thinking === 'on' ? 'on' : 'off' });
  const search = searcherOf(workspace, corpus, compute, context);
  const inquiry = { ...context, request, intent: intentOf(request), corpus, coverage: new Coverage(corpus), search };
  const findings = await byResearch(inquiry, { workspace, model, assistant: model });
  const seconds = (performance.now() - started) / 1000;
  return compose(inquiry, findings, { mode: 'research', reason: 'A server can only research.', seconds });
}

export const askServer = async (question: ServerQuestion & { ref: CorpusRef }, context: JobContext): Promise<Answer> =>
  answerByServer(question, await loadCorpus(question.workspace, question.ref), context);
