import path from 'node:path';
import { z } from 'zod';
import type { Backend } from '../../../native/ggml/device.ts';
import { describeFailure } from '../errors.ts';
import { VERSION } from '../installation.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';

export const DeviceChoice = z.enum(['auto', 'cpu']);
export type DeviceChoice = z.infer<typeof DeviceChoice>;

/** Where a worker computes. */
export interface Compute {
  readonly useGpu: boolean;
  /** Turns the CPU's shortcuts off. */
  readonly portable?: boolean;
}

export interface DeviceDescription {
  readonly backend: Backend;
  readonly name: string;
  readonly memoryBytes: number;
}

const Verdict = z.object({
  passed: z.boolean(),
  reason: z.string().optional(),
  lossError: z.number().nullish(),
  tokenError: z.number().nullish(),
  normError: z.number().nullish(),
  cosine: z.number().nullish(),
});
export type Verdict = z.infer<typeof Verdict>;

const Verdicts = z.object({ selfTests: z.record(z.string(), Verdict) });

async function takeTest(worker: JobWorker, compute: Compute, context: JobContext): Promise<Verdict> {
  try {
    const result = await worker.run('testDevice', compute, context);
    if (result.passed) return result;
    const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
    const reason = `its loss is ${percent(result.lossError)} off, one token's by ${result.tokenError.toFixed(2)}, and its gradient ${percent(result.normError)} off with a cosine of ${result.cosine.toFixed(3)}`;
    return { ...result, reason };
  } catch (error) {
    context.signal.throwIfAborted();
    return { passed: false, reason: describeFailure(error).replace(/; [^;]*$|\.$/, '') };
  }
}

/** The device, and its self-test: the stored one for this device and version, unless `again`. */
async function examine(workspace: Workspace, worker: JobWorker, compute: Compute, context: JobContext, again = false) {
  const device = await worker.run('describeDevice', compute, context);
  const file = path.join(workspace.root, 'devices.json');
  const key = `${VERSION} ${device.backend} ${device.name}`;
  // The file is only a cache: if it is missing or broken, the test runs again.
  const { selfTests } = await readRecord(file, Verdicts).catch((): z.infer<typeof Verdicts> => ({ selfTests: {} }));
  let verdict = again ? undefined : selfTests[key];
  if (!verdict) {
    context.report({ kind: 'progress', label: `Testing ${device.name}` });
    verdict = await takeTest(worker, compute, context);
    await writeRecord(file, { selfTests: { ...selfTests, [key]: verdict } });
  }
  return { device, verdict };
}

/** The best device that passes the self-test. The worker is left ready to compute there. */
export async function chooseCompute(
  workspace: Workspace,
  worker: JobWorker,
  choice: DeviceChoice,
  context: JobContext,
): Promise<Compute> {
  const compute = { useGpu: choice === 'auto' };
  const fallBack = async (message: string, portable = false): Promise<Compute> => {
    context.report({ kind: 'notice', message });
    await worker.close();
    return portable ? { useGpu: false, portable } : chooseCompute(workspace, worker, 'cpu', context);
  };
  const examined = await examine(workspace, worker, compute, context).catch((error: unknown) => {
    if (!compute.useGpu || context.signal.aborted) throw error;
    return describeFailure(error);
  });
  if (typeof examined === 'string') return fallBack(`The GPU could not be opened, so the CPU is used. ${examined}`);
  const { device, verdict } = examined;
  if (verdict.passed) return compute;
  const onCpu = device.backend === 'cpu';
  const instead = onCpu ? 'its slower, plain routines are' : 'the CPU is';
  return fallBack(
    `${device.name} failed the self-test (${verdict.reason}), so ${instead} used; "whetstone doctor" tests it again.`,
    onCpu,
  );
}

export interface Diagnosis {
  readonly version: string;
  readonly backend: Backend;
  readonly device: string;
  readonly memoryBytes: number;
  readonly workspace: string;
  readonly selfTest: Verdict;
}

export async function diagnose(workspace: Workspace, choice: DeviceChoice, context: JobContext): Promise<Diagnosis> {
  await using worker = new JobWorker();
  const { device, verdict } = await examine(workspace, worker, { useGpu: choice === 'auto' }, context, true);
  const { backend, name, memoryBytes } = device;
  return { version: VERSION, backend, device: name, memoryBytes, workspace: workspace.root, selfTest: verdict };
}
