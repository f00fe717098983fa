// GRPO, DAPO and GSPO as a method of the training loop: their rows, their phases and their memory.
import { cacheBytesPerToken, distributionBytes, wavesOf } from '../../../../native/generate/generate.ts';
import type { Sequence } from '../../../../native/model/token-tree.ts';
import { at, sum } from '../../../../native/numbers.ts';
import type { Workload } from '../../../../native/train/plan.ts';
import { Vocabulary } from '../../chat/vocabulary.ts';
import { longestOf } from '../../datasets/encode.ts';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { openScorer, type Scorer } from '../../rewards/scorer.ts';
import { judgeBytes, type SettledReward } from '../../rewards/settle.ts';
import { counted, listed, quoted } from '../../wording.ts';
import { lessonsAmong } from '../agents/lessons.ts';
import { Batches, sampleBatches } from '../curriculum.ts';
import { withRlDefaults } from '../defaults.ts';
import type { Ground, Method, Outline } from '../method.ts';
import type { Run } from '../run-store.ts';
import { SAMPLED_BATCHES } from '../supervised.ts';
import { RlCourse, type Syllabus } from './course.ts';
import type { Wanted } from './lockstep.ts';
import { planPhases } from './phases.ts';
import { encodeQuestions, type Question } from './questions.ts';
import { Rollouts } from './rollouts.ts';

/** A larger cache would only let more replies be written at once. */
const MOST_CACHE_BYTES = 2e9;

export async function syllabusOf(run: Run, vocabulary: Vocabulary, context: JobContext): Promise<Syllabus> {
  const recipe = withRlDefaults(run.record.recipe);
  const notify = (message: string): void => context.report({ kind: 'notice', message });
  const split = await encodeQuestions(run, recipe, vocabulary, context);
  const { training } = split;
  const phases = planPhases(
    training.map(({ promptTokens }) => promptTokens),
    recipe,
  );
  const { limit, lastStep: totalSteps } = at(phases, phases.length - 1);
  const tooLong = [...training, ...split.validation]
    .filter(({ promptTokens }) => promptTokens > limit)
    .map(({ line }) => line);
  if (tooLong.length > 0)
    notify(`The last phase is too short for ${counted(tooLong.length, 'row')} (line ${listed(tooLong)}).`);
  const fewest = Math.min(...phases.map(({ rows }) => rows.length));
  if (fewest < recipe.batch) notify(`There are only ${counted(fewest, 'prompt')} for a batch of ${recipe.batch}.`);
  const tasks = new Set(training.map(({ task }) => task));
  const [unknown] =
    typeof recipe.taskBalance === 'object' ? Object.keys(recipe.taskBalance).filter((name) => !tasks.has(name)) : [];
  if (unknown !== undefined)
    throw new UsageError(`--task-balance names ${quoted(unknown)}, which is no row's task; correct or remove it.`);
  const first = at(phases, 0).rows.map((row) => at(training, row));
  const validation = split.validation.filter(({ promptTokens }) => promptTokens <= limit);
  return {
    recipe,
    training,
    validation,
    phases,
    totalSteps,
    warmUp: new Batches(recipe.sftSteps > 0 ? lessonsAmong(first, run, context) : first, {
      ...recipe,
      steps: recipe.sftSteps,
    }),
  };
}

/** A group whose replies all differ from their first token on, and all reach the limit. */
const largestGroup = ({ largestCall: { prompt, maxNewTokens } }: Question, length: number): Sequence[] =>
  Array.from({ length }, (_, reply) => {
    const tokens = new Int32Array(prompt.length + maxNewTokens).fill(reply);
    tokens.set(prompt);
    return { tokens, mask: new Uint8Array(tokens.length).fill(1, prompt.length) };
  });

function phasesShown({ recipe: { sftSteps }, phases }: Syllabus): Method['phases'] {
  const shown = phases.map(({ label, firstStep, lastStep, rows }) => ({
    label,
    firstStep,
    lastStep,
    rows: rows.length,
  }));
  return sftSteps > 0 ? [{ ...at(shown, 0), label: 'Warm-up', firstStep: 1, lastStep: sftSteps }, ...shown] : shown;
}

export const outlineOf = (syllabus: Syllabus, vocabulary: Vocabulary): Outline => ({
  phases: phasesShown(syllabus),
  stretches: syllabus.phases.map(({ firstStep, rows }, index) => ({
    // The warm-up is on the first phase's rows.
    firstStep: index === 0 ? 1 : firstStep,
    limit: Math.min(syllabus.recipe.maxLength ?? Infinity, vocabulary.contextLength),
    longest: longestOf(rows.map((row) => at(syllabus.training, row))),
  })),
});

export async function reinforcement(
  run: Run,
  { base, reach, reward, compute }: Ground & { reward: SettledReward },
  context: JobContext,
): Promise<Method> {
  const vocabulary = await Vocabulary.open(base, compute, reach);
  const syllabus = await syllabusOf(run, vocabulary, context).catch(async (error: unknown) => {
    await vocabulary[Symbol.asyncDispose]();
    throw error;
  });
  const { recipe, validation, totalSteps } = syllabus;
  const training = syllabus.phases.flatMap(({ rows }) => rows.map((row) => at(syllabus.training, row)));
  const longest = [...training, ...validation]
    .toSorted((a, b) => b.largestCall.prompt.length - a.largestCall.prompt.length)
    .slice(0, recipe.batch);
  const cacheOf = (requests: readonly Wanted[]): number => sum(wavesOf(requests, Infinity).map(({ tokens }) => tokens));
  const leastTokens = cacheOf([at(longest, 0).largestCall]);
  const perToken = ({ config, weights }: Workload) =>
    cacheBytesPerToken(config, weights.tensors.get('token_embd.weight')?.type ?? 'f32');
  let scorer: Scorer | undefined;

  return {
    totalSteps,
    training,
    validation,
    ...outlineOf(syllabus, vocabulary),
    branchTokens: recipe.group * Math.max(recipe.maxNewTokens, at(longest, 0).largestCall.maxNewTokens),
    typicalBatches: () => [
      ...sampleBatches(syllabus.warmUp, SAMPLED_BATCHES.forMemory),
      longest.flatMap((question) => largestGroup(question, recipe.group)),
    ],
    reservedBytes: async (workload) =>
      leastTokens * perToken(workload) +
      distributionBytes(workload.config, recipe.batch * recipe.group) +
      (await judgeBytes(reward)),
    takeMemory(workload, spareBytes) {
      const within = (bytes: number): number => leastTokens + Math.floor(bytes / perToken(workload));
      const shared = longest.flatMap(({ largestCall }) => Array<Wanted>(recipe.group).fill(largestCall));
      // After their first call, the trajectories of a group have prompts of their own.
      const wanted = longest.some(({ calls }) => calls > 1)
        ? sum(shared.map((call) => cacheOf([call])))
        : cacheOf(shared);
      // With the cache that it had, a resumed run's arithmetic stays exactly the same.
      const { cacheTokens: before = Infinity } = run.record;
      const cacheTokens =
        before <= within(spareBytes) ? before : Math.min(wanted, within(Math.min(MOST_CACHE_BYTES, spareBytes / 2)));
      run.record.cacheTokens = cacheTokens;
      return Math.max(0, cacheTokens - leastTokens) * perToken(workload);
    },
    async begin(bench) {
      const { cacheTokens = leastTokens } = run.record;
      const policy = { network: bench.model, adapter: bench.trainer.live, plan: { ...bench.plan, cacheTokens } };
      scorer = await openScorer(reward, compute, context);
      return new RlCourse(run, syllabus, bench, new Rollouts(policy, vocabulary, scorer, recipe, context), context);
    },
    async [Symbol.asyncDispose]() {
      await scorer?.[Symbol.asyncDispose]();
      await vocabulary[Symbol.asyncDispose]();
    },
  };
}
