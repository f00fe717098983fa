// Has the policy answer questions, and scores what it wrote. Training sees only the tokens that were sampled.
import type { Decoding, Request, Trajectory } from '../../../../native/generate/call.ts';
import { generate, type Policy } from '../../../../native/generate/generate.ts';
import { at, sum } from '../../../../native/numbers.ts';
import { seededRandom, type Random } from '../../../../native/random.ts';
import type { Reply } from '../../chat/language-model.ts';
import { THINK_CLOSE } from '../../chat/messages.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { describeProblem } from '../../datasets/example.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import type { Scorer } from '../../rewards/scorer.ts';
import type { Score } from '../../rewards/spec.ts';
import type { RlRecipe } from '../defaults.ts';
import { inLockstep, type Wanted } from './lockstep.ts';
import type { Question } from './questions.ts';
import { readReply } from './reply-reading.ts';

export interface Rollout extends Score {
  readonly trajectory: Trajectory;
  /** What follows the reasoning. */
  readonly text: string;
  /** In tokens, of all that follows the prompt of the call that answers. */
  readonly length: number;
  readonly cutOff: boolean;
}

export interface Group<One = Rollout> {
  readonly question: Question;
  readonly carried?: boolean;
  readonly replies: readonly One[];
}

export interface Sampling extends Decoding {
  /** Replies to each question. */
  readonly count: number;
  readonly seeds: readonly number[];
  readonly label: string;
}

/** Work that is over sooner than this is not worth a progress bar. */
const QUIET_MILLISECONDS = 10_000;
const MOST_FAILURES_NAMED = 5;

/** A failure's 0 would be the best of a group of negative rewards, and teach the model to break its reward. */
export function withFailuresLast<One extends Score>(replies: readonly One[]): One[] {
  const lowest = Math.min(...replies.map(({ reward }) => reward));
  return replies.map((reply) => (reply.failure === undefined ? reply : { ...reply, reward: lowest }));
}

export class Rollouts {
  readonly #failedLines = new Set<number>();

  constructor(
    private readonly policy: Policy,
    readonly vocabulary: Vocabulary,
    private readonly scorer: Scorer,
    private readonly recipe: RlRecipe,
    private readonly context: JobContext,
  ) {}

  async sample(questions: readonly Question[], { count, seeds, label, ...decoding }: Sampling): Promise<Group[]> {
    const { context } = this;
    const players = questions.flatMap((question, index) =>
      Array.from({ length: count }, (_, reply) => ({
        question,
        random: seededRandom(this.recipe.seed, ...seeds, index, reply),
      })),
    );
    const expected = count * sum(questions.map(({ calls }) => calls));
    const [began, progress] = [performance.now(), progressReporter(context, label, expected)];
    let written = 0;
    const onProgress = (done: number): void => {
      if (performance.now() - began > QUIET_MILLISECONDS) progress(Math.min(expected, written + done));
    };
    const played = await inLockstep(
      players.map(({ question }) => question.play),
      async (round) => {
        const requests = round.map((wanted) => this.#request(wanted, at(players, wanted.player).random));
        const calls = await generate(this.policy, requests, { ...decoding, signal: context.signal, onProgress });
        written += calls.length;
        return calls;
      },
    );
    const groups: Group[] = [];
    for (const [index, question] of questions.entries()) {
      const replies: Rollout[] = [];
      for (let reply = 0; reply < count; reply++)
        replies.push(await this.#score(question, at(played, index * count + reply)));
      groups.push({ question, replies: withFailuresLast(replies) });
    }
    return groups;
  }

  #request({ prompt, maxNewTokens }: Wanted, random: Random): Request {
    const { vocabulary, recipe } = this;
    const budget = Math.max(1, recipe.thinkingBudget ?? Infinity);
    return {
      prompt,
      maxNewTokens,
      random,
      steer(reply) {
        if (vocabulary.endsReply(at(reply, reply.length - 1))) return 'end';
        const isOverBudget = reply.length === budget && readReply(vocabulary, prompt, reply).isReasoning;
        return isOverBudget ? vocabulary.encode(`\n${THINK_CLOSE}\n\n`) : [];
      },
    };
  }

  async #score(
    { line, task, question, reference }: Question,
    { result: { text, tokens, cutOff }, trajectory }: { result: Reply; trajectory: Trajectory },
  ): Promise<Rollout> {
    const attempt = { line, task, question, reference, text, tokens, cutOff };
    const score = await this.scorer.score(attempt, this.context.signal);
    if (score.failure && !this.#failedLines.has(line) && this.#failedLines.size < MOST_FAILURES_NAMED) {
      this.#failedLines.add(line);
      const message = `the reward failed, so that reply ranks last in its group. ${score.failure}`;
      this.context.report({ kind: 'notice', message: describeProblem(this.recipe.data, { line, message }) });
    }
    return { ...score, trajectory, text, length: tokens, cutOff };
  }
}
