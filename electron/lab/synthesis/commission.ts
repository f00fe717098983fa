// From a request to the order that a worker fills. All that decides a set's questions goes into its name.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { identityOf, weightsOf } from '../chat/voices.ts';
import { chooseCompute } from '../devices/compute.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { locateCorpus, nameUnread, type CorpusRef } from '../documents/library/corpus.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { resolveSpeaker, type Speaker } from '../models/resolve.ts';
import { fingerprint } from '../training/run-store.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { SynthSettings, type SynthRequest } from './request.ts';
import { heldOutBeside } from './set-rows.ts';
import type { Ending } from './set-store.ts';

export interface Cast {
  readonly writer: Speaker;
  readonly checker: Speaker;
  readonly judge: Speaker;
  /** As rows name it. */
  readonly writerName: string;
}

export interface Commission {
  readonly workspace: Workspace;
  readonly set: string;
  readonly title: string;
  /** With whole paths, since it may be resumed from another folder. */
  readonly request: SynthRequest;
  readonly corpus: CorpusRef;
  readonly cast: Cast;
}

export function expectSoundSynthesis(request: Partial<SynthRequest>): void {
  const { method, runs, judge, criteria, length, minSolved = 0, maxSolved = 1, skip = [], out } = request;
  if (runs !== undefined && method !== 'actions') throw new UsageError('--runs is for --method actions; leave it out.');
  if (judge !== undefined && !criteria) throw new UsageError('The judge has nothing to judge; add a --criterion.');
  if (length && method === 'actions') throw new UsageError('The rows of actions have no context; leave out --length.');
  if (minSolved > maxSolved) throw new UsageError('--min-solved is above --max-solved; exchange them.');
  if ((minSolved > 0 || maxSolved < 1) && (skip.includes('robustness') || method === 'actions'))
    throw new UsageError('Only the robustness check measures difficulty; leave out --min-solved and --max-solved.');
  if (request.thinking === 'on')
    throw new UsageError('Drafts are written under a grammar, without thinking; leave out --thinking.');
  if (out !== undefined && !/\.jsonl$/i.test(out))
    throw new UsageError('The rows are JSON Lines; end --out with .jsonl.');
}

const whole = (file: string): string => path.resolve(file);
const anchored = async (model?: string) => (model !== undefined && (await statOf(model)) ? whole(model) : model);

const nameOf = (speaker: Speaker): string =>
  'url' in speaker ? (speaker.model ?? speaker.name) : (speaker.checkpoint ?? speaker.name);

export async function commission(workspace: Workspace, asked: SynthRequest, context: JobContext): Promise<Commission> {
  expectSoundSynthesis(asked);
  const request = {
    ...asked,
    model: (await anchored(asked.model)) ?? asked.model,
    checker: await anchored(asked.checker),
    judge: await anchored(asked.judge),
    documents: asked.documents?.map(whole),
    exclude: asked.exclude?.map(whole),
    runs: asked.runs && whole(asked.runs),
    out: asked.out && whole(asked.out),
  };
  const { documents: files, library, encoding, exclude = [], runs, out } = request;
  const inputs = [...exclude, ...(runs ? [runs] : [])];
  // Before any download.
  for (const file of inputs)
    if (!(await stat(file)).isFile()) throw new UsageError(`${file} is not a file; give a file of rows.`);
  const outputs = out ? [out, heldOutBeside(out)] : [];
  const lost = outputs.find((file) => inputs.includes(file) || files?.includes(file));
  if (lost) throw new UsageError(`${lost} is read by this job, and would be lost; choose another --out.`);
  const corpus = await locateCorpus(workspace, { files, library, encoding, answers: [...inputs, ...outputs] }, context);
  nameUnread(corpus, context);

  const writer = await resolveSpeaker(workspace, request.model, context);
  const cast = async (name?: string) => (name === undefined ? writer : resolveSpeaker(workspace, name, context));
  const [checker, judge] = [await cast(request.checker), await cast(request.judge)];
  const key = keyOf(
    SynthSettings.parse(request),
    corpus.documents.map(({ name, version }) => [name, version]),
    await Promise.all([writer, checker, judge].map(identityOf)),
    await Promise.all(inputs.map(fingerprint)),
  );
  const title = `${request.method} from ${library ?? path.basename(files?.[0] ?? '')}`;
  const writerName = nameOf(writer);
  return {
    workspace,
    set: `set-${key.slice(0, 8)}`,
    title,
    request,
    corpus,
    cast: { writer, checker, judge, writerName },
  };
}

export async function fulfil(order: Commission, context: JobContext): Promise<Ending> {
  const { workspace, request, cast } = order;
  await using worker = new JobWorker();
  const loadsModel = weightsOf([cast.writer, cast.checker, cast.judge]).length > 0;
  const device = request.device ?? 'auto';
  const compute = loadsModel ? await chooseCompute(workspace, worker, device, context) : { useGpu: false };
  return await worker.run('synthesise', { ...order, compute }, context);
}
