// Takes the runs of one question after another through the filters, and counts what each drops.
import { RefusedPrompt } from '../../chat/server-faults.ts';
import { estimateTokens } from '../../documents/passages.ts';
import { describeFailure, UsageError } from '../../errors.ts';
import type { Question } from '../../evaluation/questions.ts';
import type { JobContext } from '../../jobs/events.ts';
import { questionOf } from '../../rewards/attempt.ts';
import type { Scorer } from '../../rewards/scorer.ts';
import { actionOf } from '../blocks.ts';
import { answerIn } from '../loop.ts';
import type { Step } from '../strategies/strategy.ts';
import { bestFirst, droppedBy, type Candidate, type Thresholds } from './filters.ts';
import { withBlankThoughts } from './rewrite.ts';
import type { Lesson } from './teaching.ts';
import { noneDropped } from './verdicts.ts';

export class Sieve {
  readonly dropped = noneDropped();
  readonly #noticed = new Set<string>();

  constructor(
    private readonly thresholds: Thresholds,
    private readonly scorer: Scorer,
    private readonly context: JobContext,
  ) {}

  /** Undefined if the attempt is dropped. */
  async attempt(row: Question, lesson: Lesson, index: number, lot: number): Promise<Candidate | undefined> {
    const recorded = await this.#unlessRefused(row, () => lesson.attempt(index));
    if (!recorded) return undefined;
    const steps = lesson.rewrite ? withBlankThoughts(recorded, this.thresholds) : recorded;
    return this.#passing({ question: questionOf(row), steps, lot, reward: await this.#rewardOf(row, steps) });
  }

  /** Thoughts are written only for runs that are wanted, which then pass the filters again. */
  async choose(row: Question, { rewrite }: Lesson, passed: readonly Candidate[]): Promise<Candidate[]> {
    const [kept, seen]: [Candidate[], Set<string>] = [[], new Set()];
    const rewritten = async (run: Candidate): Promise<Candidate | undefined> => {
      const outcome = await this.#unlessRefused(row, async () => ({ steps: await rewrite?.(run.steps) }));
      if (outcome?.steps) return this.#passing({ ...run, steps: outcome.steps });
      if (outcome) this.dropped.leaky++;
      return undefined;
    };
    for (const run of bestFirst(passed, this.thresholds)) {
      const written = run.steps.map(({ said }) => said.text).join();
      if (kept.length >= this.thresholds.keep || seen.has(written)) {
        this.dropped.surplus++;
        continue;
      }
      const final = rewrite ? await rewritten(run) : run;
      if (!final) continue;
      seen.add(written);
      kept.push(final);
    }
    return kept;
  }

  #passing(run: Candidate): Candidate | undefined {
    const filter = droppedBy(run, this.thresholds);
    if (filter) this.dropped[filter]++;
    return filter ? undefined : run;
  }

  async #rewardOf(row: Question, steps: readonly Step[]): Promise<number> {
    const action = actionOf(steps.at(-1)?.blocks ?? []);
    if (action?.tag !== 'answer') return -Infinity;
    const [text, { line, task, reference }] = [answerIn(action), row];
    const tokens = Math.ceil(estimateTokens(text));
    const attempt = { line, task, question: questionOf(row), reference, text, tokens, cutOff: false };
    const { reward, failure } = await this.scorer.score(attempt, this.context.signal);
    if (failure) this.#noticeFirst('The reward failed', row, failure);
    return reward;
  }

  /** One question that is too long must not end a night's work. It is not recorded, and so is tried again. */
  async #unlessRefused<Result>(row: Question, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RefusedPrompt || error instanceof UsageError)) throw error;
      this.dropped.refused++;
      this.#noticeFirst('A run could not be made', row, describeFailure(error));
      return undefined;
    }
  }

  #noticeFirst(what: string, { line }: Question, why: string): void {
    if (!this.#noticed.has(what))
      this.context.report({ kind: 'notice', message: `${what}, first at line ${line}: ${why}` });
    this.#noticed.add(what);
  }
}
