// Research and a sweep can do with a model's text, so a server's will do. Every other mode needs weights.
import type { Server } from '../../chat/server-address.ts';
import { sayingWhatIsKept } from '../../chat/server-faults.ts';
import { identityOf } from '../../chat/voices.ts';
import type { Compute } from '../../devices/compute.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus } from '../document.ts';
import { loadCorpus, type CorpusRef } from '../library/corpus.ts';
import { searcherOf } from '../search/search.ts';
import type { Answer } from './answer.ts';
import { bySweep } from './by-evidence.ts';
import { byResearch } from './by-research.ts';
import { compose } from './compose.ts';
import { Coverage } from './coverage.ts';
import type { Inquiry } from './inquiry.ts';
import { intentOf } from './intent.ts';
import { Notebook } from './notebook.ts';
import { serverMode } from './plan.ts';
import { entryFolder, keyOf, makeRoom, useEntry } from './reading-cache.ts';
import type { AskRequest } from './request.ts';
import { takingTurns } from './search-turns.ts';
import { ServerReader } from './server-reader.ts';

export interface ServerQuestion {
  readonly workspace: Workspace;
  readonly request: AskRequest;
  readonly server: Server;
  /** For a search by meaning. */
  readonly compute: Compute;
  /** Of a sweep's notebook. Without one, nothing is kept. */
  readonly folder?: string;
}

export async function answerByServer(question: ServerQuestion, corpus: Corpus, context: JobContext): Promise<Answer> {
  const { workspace, request, server, compute, folder } = question;
  const [started, plan, reader] = [performance.now(), serverMode(request), new ServerReader(server, context)];
  const thinking = request.thinking === 'on' ? 'on' : 'off';
  const inquiry: Inquiry = {
    ...context,
    ...{ request, corpus, reader },
    intent: intentOf(request),
    habits: { system: request.system, thinking },
    notebook: await Notebook.open(folder),
    coverage: new Coverage(corpus),
    search: takingTurns(searcherOf(workspace, corpus, compute, context)),
  };
  const model = reader.speaking({ thinking });
  context.report({ kind: 'mode', ...plan });
  const findings = await (plan.mode === 'sweep'
    ? bySweep(inquiry)
    : byResearch(inquiry, { workspace, model, assistant: model, capacity: reader.capacity }));
  return compose(inquiry, findings, { ...plan, seconds: (performance.now() - started) / 1000 });
}

export async function askServer(question: ServerQuestion & { ref: CorpusRef }, context: JobContext): Promise<Answer> {
  const { workspace, request, server, ref } = question;
  const corpus = await loadCorpus(workspace, ref);
  if (serverMode(request).mode !== 'sweep') return answerByServer(question, corpus, context);
  const folder = entryFolder(workspace, 'reads', keyOf(await identityOf(server), intentOf(request)));
  const versions = ref.documents.map(({ version }) => version);
  await using _entry = await useEntry(folder, versions);
  await makeRoom(workspace, 'reads', 0);
  return await answerByServer({ ...question, folder }, corpus, context).catch((error: unknown) => {
    throw sayingWhatIsKept(error, 'What was read is kept, and the same question reads on.');
  });
}
