import type { z } from 'zod';
import { readGguf } from '../../../../../native/ggml/gguf-reader.ts';
import { readWhole } from '../../../../../native/ggml/tensor-source.ts';
import { UsageError } from '../../../errors.ts';
import type { JobContext } from '../../../jobs/events.ts';
import { resolveModel, type ResolvedModel } from '../../../models/resolve.ts';
import { expectSoundReward } from '../../../rewards/settle.ts';
import { findCheckpoint } from '../../../training/checkpoints.ts';
import { expectSoundRun } from '../../../training/create-run.ts';
import { givenOf } from '../../../training/defaults.ts';
import { planRecipe } from '../../../training/plan-run.ts';
import { PlantingOptions, Recipe, Resources, type NewRun } from '../../../training/recipe.ts';
import { isRl } from '../../../training/rl/settings.ts';
import { openRun, runExists } from '../../../training/run-store.ts';
import { showRun, type RunReport } from '../../../training/run-views.ts';
import type { Made } from '../stage-store.ts';
import { stoppable, type Kind, type Site } from './kind.ts';

const NewRunSettings = Recipe.partial({ data: true }).extend(PlantingOptions.shape);

const TrainStage = NewRunSettings.extend({
  /** Training by a reward that is tried on the model first. If it gives anything to learn from, this stage is skipped. */
  unlessSignal: NewRunSettings.omit({ model: true }).optional(),
});

async function expectSound(request: NewRun): Promise<void> {
  expectSoundRun(request);
  if (isRl(request.method) || request.reward) await expectSoundReward(request);
}

/** A new adapter does nothing for as long as its second factors are zero. */
async function hasMoved(adapterFile: string, { adapterFile: before }: ResolvedModel): Promise<boolean> {
  const earlier = before === undefined ? undefined : (await readGguf(before)).tensors;
  return [...(await readGguf(adapterFile)).tensors.values()].some((tensor) => {
    const [bytes, old] = [readWhole(tensor), earlier?.get(tensor.name)];
    return old ? Buffer.compare(bytes, readWhole(old)) !== 0 : tensor.name.endsWith('.lora_b') && bytes.some(Boolean);
  });
}

/** A warm-up, weight decay or the divergence term would move the weights even if the reward taught nothing. */
function expectTaught({ run, recipe, metrics }: RunReport): void {
  const teaches = ({ flatShare = 1, gradientNorm }: RunReport['metrics'][number]) => flatShare < 1 && gradientNorm > 0;
  if (!isRl(recipe.method) || metrics.some(teaches)) return;
  throw new Error(
    `The rewards of ${run} changed no weight, since all replies to a prompt always earned the same; add a warm-up or more steps, or change the rows or the reward.`,
  );
}

async function trained(request: NewRun, site: Site, context: JobContext): Promise<RunReport> {
  const { workspace, training, title: name, begun, device = request.device } = site;
  const earlier = begun.run && (await runExists(workspace, begun.run)) && (await showRun(workspace, begun.run));
  if (earlier && earlier.status === 'completed') return earlier;
  return stoppable(
    context,
    (event) => event.kind === 'run' && (() => training.stop(event.run)),
    (job) =>
      earlier
        ? training.resume(earlier.run, givenOf(Resources.parse({ ...request, device })), job)
        : training.start({ name, ...request, device }, job),
  );
}

/** As a MODEL that a merge reads from the very file that was trained on, and not from the Hub's finer weights. */
function asOutput(output: string, { file, adapterFile, checkpoint }: ResolvedModel): Made {
  const name = checkpoint ?? (adapterFile && `${file}+${adapterFile}`);
  return { files: { [output]: adapterFile ?? file }, models: name ? { [output]: name } : {} };
}

export const trainKind: Kind<z.infer<typeof TrainStage>> = {
  schema: TrainStage,
  outputs: { model: 'model', start: 'model' },
  needsWeights: true,
  async expectSound({ unlessSignal, ...request }) {
    await expectSound(request);
    if (!unlessSignal) return;
    if (!isRl(unlessSignal.method)) throw new UsageError('--unless-signal tries a reward; give it "method: grpo".');
    await expectSound({ ...unlessSignal, model: request.model });
  },
  async make({ unlessSignal, ...request }, site, context) {
    const { workspace, begun, device = request.device } = site;
    const model = await resolveModel(workspace, request.model, context);
    const start = asOutput('start', model);
    const trial = unlessSignal && !begun.run && { ...unlessSignal, model: request.model, device };
    const { signal } = trial ? await planRecipe(workspace, trial, context) : {};
    if (signal && signal.verdict !== 'none') {
      const { files, models } = asOutput('model', model);
      const skipped = `No warm-up is needed. ${signal.message}`;
      return { files: { ...start.files, ...files }, models: { ...start.models, ...models }, skipped };
    }
    const report = await trained(request, site, context);
    const { run } = report;
    expectTaught(report);
    const { adapterFile } = await findCheckpoint(await openRun(workspace, run), undefined);
    if (!(await hasMoved(adapterFile, model)))
      throw new Error(`${run} changed no weight; raise --lr, or give it more steps.`);
    return {
      files: { ...start.files, model: adapterFile },
      models: { ...start.models, model: run },
      rows: report.rows?.training,
    };
  },
};
