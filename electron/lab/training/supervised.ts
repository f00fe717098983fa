// SFT and continued pre-training: the likelihood of the rows as they are written.
import { targetCount, treesOf, type Sequence } from '../../../native/model/token-tree.ts';
import { sum } from '../../../native/numbers.ts';
import { measureSpeed } from '../../../native/train/speed.ts';
import { likelihood, type StepSettings, type Trainer } from '../../../native/train/trainer.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { longestOf, type Item } from '../datasets/encode.ts';
import type { JobContext } from '../jobs/events.ts';
import { counted } from '../wording.ts';
import { hasLesson, lessonsAmong } from './agents/lessons.ts';
import { Batches, sampleBatches, sequencesOf } from './curriculum.ts';
import { encodeRows } from './encode-rows.ts';
import { stepSettings, type Bench, type Ground, type Measures, type Method } from './method.ts';
import type { Outline, Outlook } from './method.ts';
import type { Validation } from './progress.ts';
import type { Run } from './run-store.ts';
import { planStages, StagedBatches } from './stages.ts';

export const SAMPLED_BATCHES = { forMemory: 200, forTime: 24 };

export const treesIn = (batch: readonly Sequence[], { plan }: Bench) =>
  Array.from(treesOf(batch, plan), ({ tree }) => tree);

export async function supervisedStep(
  trainer: Trainer,
  batch: readonly Sequence[],
  settings: StepSettings,
  signal: AbortSignal,
): Promise<Measures> {
  return {
    ...(await trainer.step(likelihood(batch), settings, signal)),
    learningRate: settings.learningRate,
    tokens: sum(batch.map(({ tokens }) => tokens.length)),
    trainedTokens: sum(batch.map(targetCount)),
  };
}

async function validationLoss(trainer: Trainer, items: readonly Item[], signal: AbortSignal): Promise<Validation> {
  const all = await trainer.logProbabilities(sequencesOf(items), { signal });
  const lossOf = (scores: readonly Float64Array[]): number =>
    -sum(scores.map(sum)) / sum(scores.map(({ length }) => length));
  let next = 0;
  const rows = items.map(({ line, sequences }) => ({
    line,
    value: lossOf(all.slice(next, (next += sequences.length))),
  }));
  return { loss: lossOf(all), rows };
}

/** The run's rows, and the order in which they are trained. */
export async function lessonPlanOf(run: Run, vocabulary: Vocabulary, context: JobContext) {
  const { recipe } = run.record;
  const rows = await encodeRows(run, vocabulary, context, (item) => item);
  const [training, validation] = [lessonsAmong(rows.training, run, context), rows.validation.filter(hasLesson)];
  const stages = recipe.stages === undefined ? undefined : planStages(training, recipe);
  const batches = stages ? new StagedBatches(stages, recipe) : new Batches(training, recipe);
  const limit = Math.min(recipe.maxLength ?? Infinity, vocabulary.contextLength);
  const outline: Outline = {
    phases: stages?.map(({ length, firstStep, lastStep, long, short }) => ({
      label: `Up to ${counted(length, 'token')}`,
      firstStep,
      lastStep,
      rows: long.length + short.length,
    })),
    stretches: stages?.map(({ firstStep, length, long, ropeBase }) => ({
      firstStep,
      limit: length,
      longest: longestOf(long),
      ropeBase,
    })) ?? [{ firstStep: 1, limit, longest: longestOf(training) }],
  };
  return { training, validation, batches, outline };
}

export async function supervised(run: Run, { base, reach, compute }: Ground, context: JobContext): Promise<Method> {
  const [{ recipe }, { signal }] = [run.record, context];
  await using vocabulary = await Vocabulary.open(base, compute, reach);
  const { training, validation, batches, outline } = await lessonPlanOf(run, vocabulary, context);
  const { totalSteps } = batches;

  async function estimate(bench: Bench, { stepsDone, validationsLeft }: Outlook) {
    const sampled = sampleBatches(batches, SAMPLED_BATCHES.forTime, stepsDone);
    if (sampled.length === 0) return { seconds: 0 };
    const trees = sampled.flatMap((batch) => treesIn(batch, bench));
    const speed = await measureSpeed(bench.model, bench.trainer.currentAdapter(), bench.plan, trees, signal);
    const perStep = speed.update + sum(trees.map((tree) => speed.training(tree))) / sampled.length;
    const perValidation = sum(treesIn(sequencesOf(validation), bench).map((tree) => speed.scoring(tree)));
    return { seconds: perStep * (totalSteps - stepsDone) + perValidation * validationsLeft };
  }

  return {
    totalSteps,
    training,
    validation,
    ...outline,
    typicalBatches() {
      const longest = sequencesOf(training).reduce((a, b) => (b.tokens.length > a.tokens.length ? b : a));
      return [...sampleBatches(batches, SAMPLED_BATCHES.forMemory), [longest], sequencesOf(validation)];
    },
    reservedBytes: () => Promise.resolve(0),
    takeMemory: () => 0,
    begin: (bench) =>
      Promise.resolve({
        estimate: (outlook) => estimate(bench, outlook),
        async step({ step: done }) {
          const settings = stepSettings(recipe, done + 1, totalSteps);
          return { measures: await supervisedStep(bench.trainer, batches.at(done + 1), settings, signal) };
        },
        validate: () => validationLoss(bench.trainer, validation, signal),
      }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
