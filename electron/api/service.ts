import { createRouterClient, implement } from '@orpc/server';
import { ChatService } from '../lab/chat/chat-service.ts';
import { checkData } from '../lab/datasets/check.ts';
import { diagnose } from '../lab/devices/compute.ts';
import { evaluate } from '../lab/evaluation/evaluate.ts';
import { installedFile, VERSION } from '../lab/installation.ts';
import { CATALOGUE } from '../lab/models/catalogue.ts';
import { exportModel } from '../lab/export/export.ts';
import { pullModel } from '../lab/models/install.ts';
import { removeModel } from '../lab/models/remove.ts';
import { describeLibrary, importFromDisk } from '../lab/models/library.ts';
import { listRuns, showRun, watchRun } from '../lab/training/run-views.ts';
import { TrainingService, type ActivityListener } from '../lab/training/training-service.ts';
import { defaultWorkspace, type Workspace } from '../lab/workspace/workspace.ts';
import { contract, type Api } from './contract.ts';
import { toApiError } from './failures.ts';
import { streamJob } from './stream-job.ts';

export type { ActivityListener };

function createRouter(workspace: Workspace, training: TrainingService, chat: ChatService) {
  const api = implement(contract).use(async ({ next }) => {
    try {
      return await next();
    } catch (error) {
      throw toApiError(error);
    }
  });
  return {
    overview: api.overview.handler(() => ({
      version: VERSION,
      workspace: workspace.root,
      sampleData: installedFile('resources', 'samples', 'tickets-train.csv'),
      sampleTest: installedFile('resources', 'samples', 'tickets-test.csv'),
    })),
    doctor: api.doctor.handler(({ input, signal }) =>
      streamJob(signal, (job) => diagnose(workspace, input.device, job)),
    ),
    models: {
      list: api.models.list.handler(() => describeLibrary(workspace)),
      pull: api.models.pull.handler(({ input, signal }) =>
        streamJob(signal, (job) => pullModel(workspace, input.name ?? CATALOGUE.default, input.quant, job)),
      ),
      import: api.models.import.handler(({ input, signal }) =>
        streamJob(signal, (job) => importFromDisk(workspace, input, job)),
      ),
      remove: api.models.remove.handler(({ input }) => removeModel(workspace, input.name)),
      export: api.models.export.handler(({ input, signal }) =>
        streamJob(signal, (job) => exportModel(workspace, input, job)),
      ),
    },
    data: {
      check: api.data.check.handler(({ input, signal }) =>
        streamJob(signal, (job) => checkData(workspace, input, job)),
      ),
    },
    runs: {
      train: api.runs.train.handler(({ input, signal }) => streamJob(signal, (job) => training.start(input, job))),
      resume: api.runs.resume.handler(({ input: { run, ...resources }, signal }) =>
        streamJob(signal, (job) => training.resume(run, resources, job)),
      ),
      stop: api.runs.stop.handler(({ input }) => training.stop(input.run)),
      list: api.runs.list.handler(async () => ({ runs: await listRuns(workspace) })),
      show: api.runs.show.handler(({ input }) => showRun(workspace, input.run)),
      watch: api.runs.watch.handler(async function* ({ input, signal }) {
        try {
          yield* watchRun(workspace, input.run, signal ?? new AbortController().signal);
        } catch (error) {
          throw toApiError(error);
        }
      }),
    },
    evaluate: api.evaluate.handler(({ input, signal }) => streamJob(signal, (job) => evaluate(workspace, input, job))),
    chat: api.chat.handler(({ input, signal }) => streamJob(signal, (job) => chat.reply(input, job))),
  };
}

export interface Service {
  readonly router: ReturnType<typeof createRouter>;
  /** Calls the router in this process. */
  readonly api: Api;
  /** Saves and stops this service's runs, and ends its workers. */
  close(): Promise<void>;
}

export function createService({
  workspace = defaultWorkspace(),
  onActivity,
}: { workspace?: Workspace; onActivity?: ActivityListener } = {}): Service {
  const [training, chat] = [new TrainingService(workspace, onActivity), new ChatService(workspace)];
  const router = createRouter(workspace, training, chat);
  return {
    router,
    api: createRouterClient(router),
    async close() {
      await Promise.all([training.stopAll(), chat.close()]);
    },
  };
}
