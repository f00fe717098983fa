import { z } from 'zod';
import { chooseCompute, DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { judgeBytes, settleReward } from './settle.ts';
import { Attempt, RewardOptions, type Score } from './spec.ts';

export const TryRequest = z.strictObject({
  ...RewardOptions.shape,
  attempts: z.array(Attempt).max(4096),
  device: DeviceChoice.default('auto'),
});

/** Scores replies that are already written. With none, it only checks the reward. */
export async function tryReward(
  workspace: Workspace,
  { attempts, device, ...options }: z.infer<typeof TryRequest>,
  context: JobContext,
): Promise<Score[]> {
  const reward = await settleReward(workspace, options, context);
  if (attempts.length === 0) return [];
  await using worker = new JobWorker();
  const loadsModel = (await judgeBytes(reward)) > 0;
  const compute = loadsModel ? await chooseCompute(workspace, worker, device, context) : { useGpu: false };
  return await worker.run('score', { reward, attempts, compute }, context);
}
