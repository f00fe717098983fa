// Samples a few groups before the start. That shows whether there is any signal, and how long a step takes.
import { targetCount } from '../../../../native/model/token-tree.ts';
import { at, sum } from '../../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../../native/random.ts';
import { measureSpeed } from '../../../../native/train/speed.ts';
import { mean } from '../../evaluation/statistics.ts';
import { sequencesOf } from '../curriculum.ts';
import type { Bench, Outlook } from '../method.ts';
import { treesIn } from '../supervised.ts';
import type { Syllabus } from './course.ts';
import { gradeGroups } from './grading.ts';
import { STREAMS } from './prompt-draw.ts';
import type { Rollouts } from './rollouts.ts';
import { showGroups } from './show-groups.ts';
import { judgeSignal } from './signal.ts';

const PROMPTS = { thorough: 8, quick: 2 };
/** Flat groups cost no update, but a run that is worth its time has at least this share of the others. */
const LEAST_USEFUL = 0.5;

export async function probe(
  syllabus: Syllabus,
  bench: Bench,
  rollouts: Rollouts,
  outlook: Outlook,
  signal: AbortSignal,
) {
  const { recipe, training, validation, phases, totalSteps } = syllabus;
  const { group: count, temperature, topP, sftSteps, updates } = recipe;
  const { stepsDone, validationsLeft, thorough } = outlook;
  if (stepsDone >= totalSteps) return { seconds: 0 };
  const orders = phases.map(({ rows }) => shuffled(rows, seededRandom(recipe.seed, STREAMS.probe)));
  const length = thorough ? PROMPTS.thorough : Math.min(PROMPTS.quick, recipe.batch);
  const questions = Array.from(
    { length },
    (_, index) => at(orders, index % orders.length)[Math.floor(index / orders.length)],
  ).flatMap((row) => (row === undefined ? [] : [at(training, row)]));

  const began = performance.now();
  const groups = await rollouts.sample(questions, {
    count,
    temperature,
    topP,
    seeds: [STREAMS.probe],
    label: 'Sampling replies',
  });
  const sampling = (performance.now() - began) / 1000;
  const found = judgeSignal(
    showGroups(rollouts.vocabulary, gradeGroups(groups, 'open', { ...recipe, resample: 0, refill: 'off' })),
    recipe.reward,
  );

  const calls = groups.flatMap(({ replies }) => replies.flatMap(({ trajectory }) => trajectory));
  const references = sequencesOf(questions);
  const [sampled, written] = [treesIn(calls, bench), treesIn(references, bench)];
  const speed = await measureSpeed(bench.model, bench.trainer.currentAdapter(), bench.plan, sampled, signal);
  const timeOf = (trees: typeof sampled, work: 'training' | 'scoring') => sum(trees.map((tree) => speed[work](tree)));
  // After a warm-up, replies are about as long as the references.
  const warmsUp = stepsDone < sftSteps && references.length > 0;
  const kept = warmsUp ? Math.min(1, mean(references.map(targetCount)) / mean(calls.map(targetCount))) : 1;
  const between = (short: number, long: number): number =>
    (short + kept * Math.max(0, long - short)) / questions.length;
  const perPrompt = (work: 'training' | 'scoring'): number => between(timeOf(written, work), timeOf(sampled, work));
  const reading = timeOf(written, 'scoring');
  const rollout = between(reading, sampling);

  const useful = Math.max(LEAST_USEFUL, 1 - found.flatShare);
  const [drawn, trained] = recipe.resample > 0 ? [1 / useful, 1] : [1, recipe.kl > 0 ? 1 : useful];
  const scorings = (trained * (updates - 1)) / updates + (recipe.kl > 0 ? drawn : 0);
  const batch = Math.min(recipe.batch, training.length);
  const perStep =
    batch * (drawn * rollout + trained * perPrompt('training') + scorings * perPrompt('scoring')) +
    updates * speed.update;
  const perWarmUpStep = (batch * timeOf(written, 'training')) / questions.length + speed.update;
  const surveyed = recipe.difficultyBins > 1 ? phases.filter(({ firstStep }) => firstStep > stepsDone) : [];
  const perValidationRow = between(reading, reading + (sampling - reading) / count);
  const seconds =
    perWarmUpStep * Math.max(0, sftSteps - stepsDone) +
    perStep * (totalSteps - Math.max(sftSteps, stepsDone)) +
    rollout * sum(surveyed.map(({ rows }) => rows.length)) +
    perValidationRow * validation.length * validationsLeft;
  return { seconds, signal: thorough ? found : undefined };
}
