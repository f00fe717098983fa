// A step of reinforcement learning: draw prompts, sample and score replies, pass the gate, update.
import { at, ranges } from '../../../../native/numbers.ts';
import { seededRandom } from '../../../../native/random.ts';
import { THINKING_SAMPLING } from '../../chat/language-model.ts';
import { mean } from '../../evaluation/statistics.ts';
import type { JobContext } from '../../jobs/events.ts';
import { counted } from '../../wording.ts';
import type { Batches } from '../curriculum.ts';
import type { RlRecipe } from '../defaults.ts';
import { stepSettings, type Bench, type Course, type Outlook } from '../method.ts';
import type { Progress, Validation } from '../progress.ts';
import type { Run } from '../run-store.ts';
import { supervisedStep } from '../supervised.ts';
import { bandAt } from './band-changes.ts';
import { measuresOf } from './batch-measures.ts';
import { batchEntropy, passGate } from './entropy-gate.ts';
import { entropiesOf, gradeGroups, promptsToRefill, withCopies } from './grading.ts';
import type { Phase } from './phases.ts';
import { probe } from './probe.ts';
import { PromptDraw, STREAMS } from './prompt-draw.ts';
import type { Question } from './questions.ts';
import { saveRollouts } from './rollout-store.ts';
import type { Group, Rollouts } from './rollouts.ts';
import { select, SELECTIONS } from './selection.ts';
import { showGroups } from './show-groups.ts';
import { FIRST_STATE, type DrawState, type RlState } from './state.ts';
import { updatePolicy } from './update.ts';

/** Prompts whose replies are held at once while a phase's rows are scored for difficulty. */
const SURVEY_PROMPTS = 32;
/** After so many steps in a row without an update, a run says so, also where nobody looks at its findings. */
const IDLE_STEPS = 5;

export interface Syllabus {
  readonly recipe: RlRecipe;
  readonly training: readonly Question[];
  readonly validation: readonly Question[];
  readonly warmUp: Batches;
  readonly phases: readonly Phase[];
  readonly totalSteps: number;
}

/** The warm-up has a schedule of its own. */
export function settingsAt({ recipe, totalSteps }: Syllabus, step: number) {
  const { sftSteps, sftLr } = recipe;
  return step <= sftSteps
    ? stepSettings({ ...recipe, lr: sftLr, schedule: 'linear', warmup: 0, rampSteps: 0 }, step, sftSteps)
    : stepSettings(recipe, step - sftSteps, totalSteps - sftSteps);
}

const meanReward = ({ replies }: Group): number => mean(replies.map(({ reward }) => reward));

export class RlCourse implements Course {
  readonly #draw: PromptDraw;
  #idleSteps = 0;

  constructor(
    private readonly run: Run,
    private readonly syllabus: Syllabus,
    private readonly bench: Bench,
    private readonly rollouts: Rollouts,
    private readonly context: JobContext,
  ) {
    this.#draw = new PromptDraw(
      syllabus.training.map(({ task }) => task),
      syllabus.recipe,
    );
  }

  estimate(outlook: Outlook) {
    return probe(this.syllabus, this.bench, this.rollouts, outlook, this.context.signal);
  }

  /** As `eval` answers: greedily, unless the model thinks. */
  async validate(): Promise<Validation> {
    const { recipe, validation } = this.syllabus;
    const { temperature, topP } = recipe.thinking === 'on' ? THINKING_SAMPLING : { temperature: 0, topP: 1 };
    const sampling = { count: 1, temperature, topP, seeds: [STREAMS.validation], label: 'Answering the held-out rows' };
    const groups = await this.rollouts.sample(validation, sampling);
    const rows = groups.map((group) => ({ line: group.question.line, value: meanReward(group) }));
    return { score: mean(rows.map(({ value }) => value)), rows };
  }

  async step({ step: done, rl: before }: Progress, isCheck: boolean) {
    const {
      run,
      syllabus,
      bench: { trainer },
      context: { signal },
    } = this;
    const { recipe, phases } = syllabus;
    const step = done + 1;
    const settings = settingsAt(syllabus, step);
    if (step <= recipe.sftSteps) {
      return { measures: { ...(await supervisedStep(trainer, syllabus.warmUp.at(step), settings, signal)), phase: 0 } };
    }
    if (!before) trainer.restartOptimiser();

    const phase = phases.findIndex(({ lastStep }) => step <= lastStep);
    const { groups, ...drawn } = await this.#sampleBatch(step, at(phases, phase), before ?? FIRST_STATE);
    const entropy = batchEntropy(groups.flatMap(({ replies }) => replies.map(entropiesOf)));
    const choice = (await bandAt(run, step)) ?? recipe.entropyBand;
    const { band, gate, firstEntropies } = passGate(before ?? FIRST_STATE, entropy, choice);
    const graded = gradeGroups(groups, gate, recipe);
    const batch =
      recipe.refill === 'copies'
        ? withCopies(graded, recipe.batch, seededRandom(recipe.seed, STREAMS.copies, step))
        : graded;
    const update = await updatePolicy(trainer, batch, recipe, { step: settings, measureKl: isCheck, signal });
    await saveRollouts(run, { step, groups: showGroups(this.rollouts.vocabulary, graded) });
    this.#noteIdleness(update.updates);
    const { learningRate } = settings;
    return {
      measures: { ...update, learningRate, phase: phase + 1, ...measuresOf(graded), entropy, band, gate },
      rl: { gate, firstEntropies, ...drawn },
    };
  }

  #noteIdleness(updates: number): void {
    this.#idleSteps = updates > 0 ? 0 : this.#idleSteps + 1;
    if (this.#idleSteps !== IDLE_STEPS) return;
    const message = `For ${IDLE_STEPS} steps in a row there were only flat groups to train on, so nothing was learned. If the reward is low, a warm-up (--sft-steps) helps.`;
    this.context.report({ kind: 'notice', message });
  }

  #sample(rows: readonly number[], seeds: readonly number[]): Promise<Group[]> {
    const {
      recipe: { group: count, temperature, topP },
      training,
    } = this.syllabus;
    const questions = rows.map((row) => at(training, row));
    return this.rollouts.sample(questions, { count, temperature, topP, seeds, label: 'Sampling replies' });
  }

  async #beginPhase(phase: Phase, step: number): Promise<DrawState> {
    const { rollouts, context } = this;
    const { recipe, training } = this.syllabus;
    const { select: selection = 'off' } = recipe;
    if (selection === 'off') return { ...(await this.#binned(phase, step)), select: recipe.select };
    const questions = phase.rows.map((row) => at(training, row));
    const seeds = [STREAMS.selection, phase.firstStep];
    const stays = await select(questions, selection, { rollouts, recipe, seeds }, context);
    const rows = phase.rows.filter((_, index) => stays[index]);
    const found = `${rows.length} of ${counted(questions.length, 'question')} ${SELECTIONS[selection].those}`;
    if (rows.length === 0) throw new Error(`${found}, so there is nothing to train on; train with --select off.`);
    context.report({ kind: 'notice', message: `${found}, and are trained on from step ${step}.` });
    return { chosen: rows, ...(await this.#binned({ ...phase, rows }, step)), select: selection };
  }

  async #binned(phase: Phase, step: number): Promise<DrawState> {
    if (this.syllabus.recipe.difficultyBins < 2) return this.#draw.begin(phase);
    const scores: number[] = [];
    for (const { start, length } of ranges(phase.rows.length, SURVEY_PROMPTS)) {
      this.context.report({
        kind: 'progress',
        label: 'Scoring rows for difficulty',
        done: start,
        total: phase.rows.length,
      });
      const groups = await this.#sample(phase.rows.slice(start, start + length), [
        STREAMS.survey,
        phase.firstStep,
        start,
      ]);
      scores.push(...groups.map(meanReward));
    }
    const state = this.#draw.begin(phase, scores);
    const message = `From step ${step}, binning by difficulty keeps ${new Set(state.chosen).size} of ${counted(scores.length, 'row')}.`;
    this.context.report({ kind: 'notice', message });
    return state;
  }

  async #sampleBatch(step: number, phase: Phase, before: RlState) {
    const { recipe, training, phases } = this.syllabus;
    let draw =
      before.draw?.phase === phase.limit &&
      before.draw.bins === recipe.difficultyBins &&
      before.draw.select === recipe.select
        ? before.draw
        : await this.#beginPhase(phase, step);
    const shortest = phases[phases.indexOf(phase) - 1]?.limit ?? 0;
    const isEarlier = (row: number): boolean => at(training, row).promptTokens <= shortest;
    const means = new Map(before.meanRewards);
    const groups: Group[] = [];
    let wanted = recipe.batch;
    for (let round = 0; round <= recipe.resample && wanted > 0; round++) {
      const { drawn, state } = this.#draw.next(
        phase,
        draw,
        [...means].filter(([row]) => isEarlier(row)),
        wanted,
      );
      const sampled = await this.#sample(
        drawn.map(({ row }) => row),
        [STREAMS.reply, step, round],
      );
      for (const [index, group] of sampled.entries()) {
        const { row, carried } = at(drawn, index);
        groups.push({ ...group, carried });
        if (carried || phase !== phases.at(-1)) means.set(row, meanReward(group));
      }
      [draw, wanted] = [state, promptsToRefill(groups, Math.min(recipe.batch, phase.rows.length))];
    }
    return { groups, draw, meanRewards: [...means] };
  }
}
