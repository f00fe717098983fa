// Records a teacher's research, and writes the runs that are worth imitating as rows for SFT.
import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { chooseCompute } from '../../devices/compute.ts';
import { locateCorpus, nameUnread } from '../../documents/library/corpus.ts';
import { describeFailure, NoRowsError, UsageError } from '../../errors.ts';
import { chooseDestination, openStaging, publish } from '../../export/destination.ts';
import type { JobContext } from '../../jobs/events.ts';
import { JobWorker } from '../../jobs/job-worker.ts';
import { resolveSpeaker } from '../../models/resolve.ts';
import { trainCommand } from '../../recipes/recipe-file.ts';
import { judgeBytes, settleReward } from '../../rewards/settle.ts';
import { statOf } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { LOCAL_TOOLS, Researcher, researchSettings, type ResearchSettings } from '../settings.ts';
import { castBytes, shortestContext, type Cast } from './cast.ts';
import type { Tally } from './distil-task.ts';
import { MEMBERS, type DistilRequest } from './request.ts';
import { whyNothingIsLeft } from './verdicts.ts';

export interface Distilled extends Tally {
  readonly path: string;
  /** The file of the questions without a kept run, if there are any. */
  readonly unsolvedPath?: string;
  /** What the teacher was shown, and the student must be. */
  readonly researcher: Researcher;
  /** Commands: to imitate the rows, and to go on by a reward on the other questions. */
  readonly next: { readonly train: string; readonly reinforce?: string };
}

const isTeam = (request: Omit<DistilRequest, 'out'>): boolean =>
  request.team || MEMBERS.some((member) => request[member]);

export function expectSoundDistillation(request: Omit<DistilRequest, 'out'>): void {
  const { agent = 'chain', documents, library } = request;
  if ((documents ?? library) === undefined)
    throw new UsageError('The teacher needs something to search; add --documents or --library.');
  if (isTeam(request) && agent !== 'chain')
    throw new UsageError("A team's runs take the form of --agent chain; choose that, or leave --agent out.");
}

async function destinationsOf({ out, data, overwrite }: DistilRequest) {
  const rows = await chooseDestination(out, 'distilled.jsonl', false, overwrite);
  if (!/\.jsonl$/i.test(rows.path)) throw new UsageError('The rows are JSON Lines; end --out with .jsonl.');
  const unsolved = await chooseDestination(rows.path.replace(/\.jsonl$/i, '.unsolved.jsonl'), '', false, overwrite);
  const source = await stat(data);
  for (const { path: file } of [rows, unsolved]) {
    const there = await statOf(file);
    if (there?.ino === source.ino && there.dev === source.dev)
      throw new UsageError(`${file} holds the questions, which would be lost; choose another --out.`);
  }
  return { rows, unsolved };
}

async function castOf(workspace: Workspace, request: DistilRequest, context: JobContext): Promise<Cast> {
  const teacher = await resolveSpeaker(workspace, request.model, context);
  const cast = async (name?: string) => (name === undefined ? teacher : resolveSpeaker(workspace, name, context));
  return {
    teacher,
    team: isTeam(request)
      ? {
          planner: await cast(request.planner),
          searcher: await cast(request.searcher),
          reflector: await cast(request.reflector),
          verifier: await cast(request.verifier),
        }
      : undefined,
    rewriter: request.rewriteThoughts || request.rewriter ? await cast(request.rewriter) : undefined,
  };
}

function nextCommands(request: DistilRequest, settings: ResearchSettings, data: string, unsolved?: string) {
  const { agent, tools, maxSteps } = settings;
  const { library, reward, judge } = request;
  const documents = request.documents?.map((file) => path.resolve(file));
  const byReward = { method: 'grpo', data: unsolved, agent, maxSteps, reward, judge, library, documents } as const;
  // Training by a reward never uses the web.
  const staysLocal = tools.every((tool) => LOCAL_TOOLS.some((local) => local === tool));
  return {
    train: trainCommand({ data, ...Researcher.parse(settings), maxSteps }),
    reinforce: unsolved && staysLocal ? trainCommand({ model: 'RUN', ...byReward }) : undefined,
  };
}

export async function distil(workspace: Workspace, request: DistilRequest, context: JobContext): Promise<Distilled> {
  expectSoundDistillation(request);
  const { rows, unsolved } = await destinationsOf(request);
  const { documents, library, data } = request;
  const answers = [data, rows.path, unsolved.path];
  const corpus = await locateCorpus(workspace, { files: documents, library, answers }, context);
  nameUnread(corpus, context);
  const reward = await settleReward(workspace, request, context);
  const cast = await castOf(workspace, request, context);
  const asked = { ...request, ...(cast.team && { agent: 'chain' as const }) };
  const settings = researchSettings(asked, cast.teacher.habits.researcher, await shortestContext(cast));

  await using staging = await openStaging(rows.folder);
  const files = { rows: path.join(staging.folder, 'rows'), unsolved: path.join(staging.folder, 'unsolved') };
  await using worker = new JobWorker();
  const loadsModel = (await castBytes(cast)) + (await judgeBytes(reward)) > 0;
  const compute = loadsModel ? await chooseCompute(workspace, worker, request.device, context) : { useGpu: false };
  const order = { workspace, request, cast, settings, corpus, reward, compute, files };
  const tally = await worker.run('distil', order, context).catch((error: unknown) => {
    if (error instanceof UsageError) throw error;
    const cause = context.signal.aborted ? 'Stopped.' : describeFailure(error);
    throw new Error(`${cause} The finished runs are recorded, and the same command goes on from them.`);
  });
  if (tally.rows === 0) throw new NoRowsError(whyNothingIsLeft(tally.dropped));

  await publish(files.rows, rows);
  const unsolvedPath = tally.unsolved > 0 ? unsolved.path : undefined;
  if (unsolvedPath) await publish(files.unsolved, unsolved);
  // That of an earlier distillation would name questions that now have rows.
  else if (request.overwrite) await rm(unsolved.path, { force: true });
  const next = nextCommands(request, settings, rows.path, unsolvedPath);
  return { path: rows.path, unsolvedPath, ...tally, researcher: Researcher.parse(settings), next };
}
