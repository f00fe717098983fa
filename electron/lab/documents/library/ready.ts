// The check before going offline: it fetches and builds all that a question could need.
import { z } from 'zod';
import { isServerAddress } from '../../chat/server-address.ts';
import { chooseCompute, type Compute } from '../../devices/compute.ts';
import { describeFailure } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { JobWorker } from '../../jobs/job-worker.ts';
import { CATALOGUE } from '../../models/catalogue.ts';
import { pullModel } from '../../models/pull.ts';
import { resolveModel } from '../../models/resolve.ts';
import { embeddingModelOf, listModels } from '../../models/store.ts';
import { counted, listed } from '../../wording.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { refOf } from './corpus.ts';
import { refreshLibrary, type LibraryDetails } from './libraries.ts';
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

type Finding = Pick<ReadyPart, 'ready' | 'detail'>;

/** The first of these that can be had. */
async function pullFirst(workspace: Workspace, names: readonly string[], context: JobContext): Promise<Finding> {
  const failures: string[] = [];
  for (const name of names) {
    try {
      const instead = failures.length > 0 ? `, since ${names[0]} could not be downloaded` : '';
      return { ready: true, detail: (await pullModel(workspace, name, undefined, context)).name + instead };
    } catch (error) {
      context.signal.throwIfAborted();
      failures.push(describeFailure(error));
    }
  }
  return { ready: false, detail: failures.at(-1) ?? '' };
}

async function fetchReader(workspace: Workspace, model: string | undefined, context: JobContext): Promise<Finding> {
  if (model && isServerAddress(model))
    return { ready: false, detail: 'A server may be out of reach offline; choose a model on this machine.' };
  if (model) return { ready: true, detail: (await resolveModel(workspace, model, context)).name };
  const present = (await listModels(workspace)).filter(({ present, embeds }) => present && !embeds);
  if (present.length > 0)
    return {
      ready: true,
      detail: listed(
        present.map(({ name }) => name),
        3,
      ),
    };
  return pullFirst(workspace, [CATALOGUE.default, CATALOGUE.fallback], context);
}

async function fetchEmbedder(workspace: Workspace, context: JobContext): Promise<Finding> {
  const present = await embeddingModelOf(workspace);
  return present
    ? { ready: true, detail: present.name }
    : pullFirst(
        workspace,
        CATALOGUE.embedding.map(({ name }) => name),
        context,
      );
}

function judgeTexts({ files, skipped }: LibraryDetails): Finding {
  const failures = files.flatMap(({ failure }) => failure ?? []);
  const inPart = files.filter(({ unread }) => unread.length > 0).map(({ name }) => name);
  const more = failures.length > 3 ? [`${counted(failures.length - 3, 'more file')} could not be read either.`] : [];
  const sentences = [
    `Read ${(files.length - failures.length).toLocaleString('en')} of ${counted(files.length, 'file')}.`,
    ...failures.slice(0, 3),
    ...more,
    ...(inPart.length > 0 ? [`Parts of ${listed(inPart, 3)} gave no text.`] : []),
    ...(skipped.length > 0
      ? [
          `Skipped ${listed(
            skipped.map(({ name }) => name),
            3,
          )}.`,
        ]
      : []),
  ];
  return { ready: failures.length === 0, detail: sentences.join(' ') };
}

export async function makeReady(
  workspace: Workspace,
  request: z.infer<typeof ReadyRequest>,
  context: JobContext,
): Promise<Readiness> {
  const libraries = request.library ? [await openLibrary(workspace, request.library)] : await listLibraries(workspace);
  const parts: ReadyPart[] = [];
  async function check(part: ReadyPart['part'], title: string, prepare: () => Promise<Finding>): Promise<void> {
    const finding = await prepare().catch((error: unknown) => {
      context.signal.throwIfAborted();
      return { ready: false, detail: describeFailure(error) };
    });
    parts.push({ part, title, ...finding });
  }

  await check('reader', 'Reader model', () => fetchReader(workspace, request.model, context));
  await check('embedding', 'Embedding model', () => fetchEmbedder(workspace, context));
  await using worker = new JobWorker();
  let compute: Compute | undefined;
  for (const { id, name } of libraries) {
    let details: LibraryDetails | undefined;
    await check('text', `Text of ${name}`, async () =>
      judgeTexts((details = await refreshLibrary(workspace, id, context))),
    );
    await check('index', `Index of ${name}`, async () => {
      if (!details) return { ready: false, detail: 'Its files could not be read.' };
      compute ??= (await embeddingModelOf(workspace))
        ? await chooseCompute(workspace, worker, 'auto', context)
        : { useGpu: false };
      const { passages, embeddedWith } = await worker.run(
        'indexCorpus',
        { workspace, ref: refOf(details), compute },
        context,
      );
      return {
        ready: true,
        detail: `${counted(passages, 'passage')}, indexed by word${embeddedWith ? ' and by meaning' : ' alone'}`,
      };
    });
  }
  return { ready: parts.every(({ ready }) => ready), parts };
}
