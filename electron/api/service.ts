import { createRouterClient } from '@orpc/server';
import { ChatService } from '../lab/chat/chat-service.ts';
import { ContextTestService, type TestListener } from '../lab/context-test/test-service.ts';
import { ask } from '../lab/documents/asking/ask.ts';
import { ThreadService, type ReadListener } from '../lab/documents/thread-service.ts';
import { RecipeService, type RecipeListener } from '../lab/recipes/staged/recipe-service.ts';
import { SetService, type SetListener } from '../lab/synthesis/set-service.ts';
import { TrainingService, type ActivityListener } from '../lab/training/training-service.ts';
import { defaultWorkspace, type Workspace } from '../lab/workspace/workspace.ts';
import type { Api } from './contract.ts';
import { OpenAiServer } from './openai/server.ts';
import { createRouter } from './router.ts';

/** How many long jobs are under way, and the one that has just ended. */
export interface Activity {
  readonly active: number;
  readonly run?: Parameters<ActivityListener>[0]['ended'];
  readonly read?: Parameters<ReadListener>[0]['ended'];
  readonly test?: Parameters<TestListener>[0]['ended'];
  readonly set?: Parameters<SetListener>[0]['ended'];
  readonly recipe?: Parameters<RecipeListener>[0]['ended'];
}

export interface Service {
  readonly router: ReturnType<typeof createRouter>;
  /** Calls the router in this process. */
  readonly api: Api;
  readonly openai: OpenAiServer;
  /** Saves and stops this service's long jobs, and ends its workers. After `quitting`, the window offers to resume them. */
  close(options?: { quitting: boolean }): Promise<void>;
}

export function createService({
  workspace = defaultWorkspace(),
  onActivity,
}: { workspace?: Workspace; onActivity?: (activity: Activity) => void } = {}): Service {
  const counts = { runs: 0, reads: 0, tests: 0, sets: 0, recipes: 0, serving: 0 };
  const tell = (changed: Partial<typeof counts>, ended: Omit<Activity, 'active'>): void => {
    const active = Object.values<number>(Object.assign(counts, changed)).reduce((all, count) => all + count);
    onActivity?.({ active, ...ended });
  };
  const training = new TrainingService(workspace, ({ active, ended }) => tell({ runs: active }, { run: ended }));
  const threads = new ThreadService(
    workspace,
    (request, job) => ask(workspace, request, job),
    ({ active, ended }) => tell({ reads: active }, { read: ended }),
  );
  const tests = new ContextTestService(workspace, ({ active, ended }) => tell({ tests: active }, { test: ended }));
  const sets = new SetService(workspace, ({ active, ended }) => tell({ sets: active }, { set: ended }));
  const recipes = new RecipeService({ workspace, training, sets }, ({ active, ended }) =>
    tell({ recipes: active }, { recipe: ended }),
  );
  const chat = new ChatService(workspace);
  const openai = new OpenAiServer(workspace, (busy) => tell({ serving: Number(busy) }, {}));
  const router = createRouter(workspace, { training, chat, threads, tests, sets, recipes, openai });
  return {
    router,
    openai,
    api: createRouterClient(router),
    async close(options) {
      await Promise.all([
        training.stopAll(options),
        chat.close(),
        threads.close(),
        tests.close(),
        sets.close(),
        recipes.close(),
        openai.close(),
      ]);
    },
  };
}
