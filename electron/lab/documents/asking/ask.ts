// The service's side of a question: the documents, the model and the plan.
import { searxngFor } from '../../agents/tools/web/setting.ts';
import { mergeHabits } from '../../chat/habits.ts';
import { chooseCompute } from '../../devices/compute.ts';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { JobWorker } from '../../jobs/job-worker.ts';
import { memoryUse } from '../../jobs/memory-budget.ts';
import { resolveSpeaker, type ResolvedModel } from '../../models/resolve.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { locateCorpus, type CorpusRef } from '../library/corpus.ts';
import type { Answer, ReadingPlan } from './answer.ts';
import { intentOf } from './intent.ts';
import { contextFolder, modelKey, readKept, shareKept } from './kept-context.ts';
import { likelyWindow, planReading, secondsOf, serverMode, windowOf, type Situation } from './plan.ts';
import { profileOf, type Profile } from './profile.ts';
import type { AskRequest } from './request.ts';

export interface Setting extends Situation {
  readonly model: ResolvedModel;
  readonly modelKey: string;
  /** Without one, the model's state is not kept. */
  readonly contextFolder?: string;
}

export async function settingOf(
  workspace: Workspace,
  request: AskRequest,
  { model, profile }: { model: ResolvedModel; profile: Profile },
  documents: CorpusRef['documents'],
): Promise<Setting> {
  const key = await modelKey(model, profile);
  const tokens = documents.map((document) => document.tokens);
  const placed = { request, model, profile, tokens, budgetBytes: (await memoryUse()).budgetBytes };
  const folder = contextFolder(workspace, key, model.habits, documents, likelyWindow(placed));
  const kept = await readKept(folder);
  return {
    ...placed,
    intent: intentOf(request),
    kept: kept ? shareKept(kept, windowOf(placed, kept.route.capacity)) : 0,
    modelKey: key,
    contextFolder: folder,
  };
}

async function prepare(workspace: Workspace, request: AskRequest, context: JobContext) {
  if (request.combine && !request.runs) throw new UsageError('--combine needs several runs; add --runs 3.');
  // Before any download.
  await searxngFor(request.tools ?? [], workspace);
  const ref = await locateCorpus(workspace, request, context);
  const resolved = await resolveSpeaker(workspace, request.model, context);
  if ('url' in resolved) {
    serverMode(request);
    return { ref, server: resolved };
  }
  const model = { ...resolved, habits: mergeHabits(resolved.habits, request) };
  const profile = await profileOf(workspace, model.file, request.device);
  return { ref, setting: await settingOf(workspace, request, { model, profile }, ref.documents) };
}

export async function planQuestion(workspace: Workspace, request: AskRequest, job: JobContext): Promise<ReadingPlan> {
  const { setting } = await prepare(workspace, request, job);
  if (!setting) throw new UsageError("A server's speed is not known, so nothing can be planned; ask without a plan.");
  return planReading(setting);
}

export async function ask(workspace: Workspace, request: AskRequest, context: JobContext): Promise<Answer> {
  const { ref, setting, server } = await prepare(workspace, request, context);
  const plan = setting && planReading(setting);
  if (plan) secondsOf(plan, plan.mode);
  await using worker = new JobWorker();
  // A server's sweep does not even search, so nothing is computed here.
  const isIdle = server && serverMode(request).mode === 'sweep';
  const compute = isIdle ? { useGpu: false } : await chooseCompute(workspace, worker, request.device, context);
  return await (server
    ? worker.run('askServer', { workspace, request, server, ref, compute }, context)
    : worker.run('ask', { workspace, setting, ref, compute }, context));
}
