import { NonFiniteError } from '../../../native/numbers.ts';
import { FinalError, isAbort } from '../errors.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { joinLock } from '../workspace/lock.ts';
import { readMetrics } from './metrics.ts';
import { withPreparedRun, type Setting } from './prepare-run.ts';
import { readRun, runFile, updateRun, type Run } from './run-store.ts';
import { train } from './training-loop.ts';

type RunInput = Omit<Setting, 'run' | 'thorough'> & { readonly place: Omit<Run, 'record'> };

const keepingNotices = (run: Run, context: JobContext): JobContext =>
  collectingNotices(context, (message) => {
    if (!run.record.notices.includes(message)) run.record.notices.push(message);
  });

async function explainNonFinite(run: Run): Promise<Error> {
  const last = (await readMetrics(runFile(run, 'metrics'))).at(-1);
  return new FinalError(
    last
      ? `The loss stopped being a number after step ${last.step}, so training has diverged; start again with a --lr below ${run.record.recipe.lr}.`
      : `The loss is not a number before any training, so the weights of ${run.record.parent ?? run.record.base.name} are damaged; download or convert them again.`,
  );
}

/** Goes as far as the first step, which leaves the estimate in the run's record. */
export async function planRun({ place, ...input }: RunInput, context: JobContext): Promise<void> {
  const run = await readRun(place);
  await withPreparedRun({ ...input, run, thorough: true }, keepingNotices(run, context), () => Promise.resolve());
}

/** Trains a run that the service has created and locked, from its latest checkpoint if it has one. */
export async function trainRun({ place, ...input }: RunInput, outer: JobContext) {
  const run = await readRun(place);
  const release = await joinLock(runFile(run, 'lock'));
  const context = keepingNotices(run, outer);
  try {
    const status = await withPreparedRun({ ...input, run, thorough: false }, context, (training) =>
      train(training, context),
    ).catch(async (error: unknown) => {
      if (isAbort(error)) return 'stopped' as const;
      throw error instanceof NonFiniteError ? await explainNonFinite(run) : error;
    });
    const { best, startingLoss, totalSteps } = run.record;
    const steps = (await readMetrics(runFile(run, 'metrics'))).at(-1)?.step ?? 0;
    if (status === 'completed' && best?.loss !== undefined && startingLoss !== undefined && best.loss >= startingLoss) {
      context.report({
        kind: 'notice',
        message: 'The validation loss never fell below its start; try a lower --lr or more rows.',
      });
    }
    // With no parent left, nobody asked for the stop.
    const endedBy = status === 'stopped' && !process.connected ? 'quit' : undefined;
    await updateRun(run, { status, endedBy, stoppedEarly: status === 'completed' && steps !== totalSteps });
  } finally {
    await release();
  }
}
