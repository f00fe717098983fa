import { chooseCompute } from '../devices/compute.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { settleReward } from '../rewards/settle.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isRl } from './rl/settings.ts';
import { updateRun, type Run } from './run-store.ts';

/** Hands a locked run to a worker, on the best device that passes the self-test. */
export async function inWorker(task: 'train' | 'plan', workspace: Workspace, run: Run, context: JobContext) {
  const { recipe } = run.record;
  const reward = isRl(recipe.method) ? await settleReward(workspace, recipe, context) : undefined;
  await using worker = new JobWorker();
  const notices = new Set(run.record.notices);
  const noting = collectingNotices(context, (message) => notices.add(message));
  const compute = await chooseCompute(workspace, worker, recipe.device ?? 'auto', noting);
  await updateRun(run, { notices: [...notices] });
  await worker.run(task, { workspace, place: { id: run.id, folder: run.folder }, compute, reward }, context);
}
