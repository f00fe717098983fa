// A few answers along the way, so that a user can watch the model change.
import { z } from 'zod';
import { unlessMissing } from '../errors.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { runFile, type Run } from './run-store.ts';

const Samples = z.object({
  questions: z.array(z.object({ prompt: z.string(), reference: z.string() })),
  /** Each has an answer to every question. Step 0 is the model before this run. */
  steps: z.array(z.object({ step: z.number(), answers: z.array(z.string()) })),
});
export type Samples = z.infer<typeof Samples>;

export const readSamples = (run: Pick<Run, 'folder'>): Promise<Samples | undefined> =>
  unlessMissing(readRecord(runFile(run, 'samples'), Samples), undefined);

/** Later ones go, since a resumed run takes those steps again. */
export async function addSamples(run: Run, questions: Samples['questions'], latest: Samples['steps'][number]) {
  const earlier = (await readSamples(run))?.steps.filter(({ step }) => step < latest.step) ?? [];
  await writeRecord(runFile(run, 'samples'), { questions, steps: [...earlier, latest] } satisfies Samples);
}
