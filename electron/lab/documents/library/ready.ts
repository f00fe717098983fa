// The check before going offline: it fetches and builds all that a question could need.
import { z } from 'zod';
import { describeFailure } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { runJob } from '../../jobs/job-worker.ts';
import { CATALOGUE } from '../../models/catalogue.ts';
import { resolveModel } from '../../models/resolve.ts';
import { counted } from '../../wording.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { locateCorpus } from './corpus.ts';
import { listLibraries, openLibrary } from './store.ts';

/** Without a library, all of them. */
export const ReadyRequest = z.strictObject({
  library: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
});

export interface ReadyPart {
  readonly part: 'reader' | 'embedding' | 'text' | 'index';
  /** For people, such as "Reader model". */
  readonly title: string;
  readonly ready: boolean;
  /** What is there, or why it is not ready. */
  readonly detail: string;
}

export interface Readiness {
  readonly ready: boolean;
  readonly parts: ReadyPart[];
}

export async function makeReady(
  workspace: Workspace,
  request: z.infer<typeof ReadyRequest>,
  context: JobContext,
): Promise<Readiness> {
  const libraries = request.library ? [await openLibrary(workspace, request.library)] : await listLibraries(workspace);
  const parts: ReadyPart[] = [];
  async function check(part: ReadyPart['part'], title: string, prepare: () => Promise<string>): Promise<void> {
    try {
      parts.push({ part, title, ready: true, detail: await prepare() });
    } catch (error) {
      context.signal.throwIfAborted();
      parts.push({ part, title, ready: false, detail: describeFailure(error) });
    }
  }
  await check(
    'reader',
    'Reader model',
    async () => (await resolveModel(workspace, request.model ?? CATALOGUE.default, context)).name,
  );
  for (const { id, name } of libraries)
    await check('index', `Index of ${name}`, async () => {
      const ref = await locateCorpus(workspace, { library: id }, context);
      return counted((await runJob('indexCorpus', { workspace, ref }, context)).passages, 'passage');
    });
  return { ready: parts.every(({ ready }) => ready), parts };
}
