// Has the policy answer questions, and scores what it wrote. Training sees only the tokens that were sampled.
import type { Call, Decoding, Request, Trajectory } from '../../../../native/generate/call.ts';
import { generate, type Policy } from '../../../../native/generate/generate.ts';
import { at } from '../../../../native/numbers.ts';
import { seededRandom } from '../../../../native/random.ts';
import { THINK_CLOSE } from '../../chat/messages.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { describeProblem } from '../../datasets/example.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import type { Scorer } from '../../rewards/scorer.ts';
import type { Score } from '../../rewards/spec.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Question } from './questions.ts';
import { readReply } from './reply-reading.ts';

export interface Rollout extends Score {
  readonly trajectory: Trajectory;
  /** What follows the reasoning. */
  readonly text: string;
  /** In tokens, of all that follows the prompt. */
  readonly length: number;
  readonly cutOff: boolean;
}

export interface Group<Reply = Rollout> {
  readonly question: Question;
  readonly carried?: boolean;
  readonly replies: readonly Reply[];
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
export function withFailuresLast<Reply extends Score>(replies: readonly Reply[]): Reply[] {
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
    const requests = questions.flatMap((question, index) =>
      Array.from({ length: count }, (_, reply) => this.#request(question, [...seeds, index, reply])),
    );
    const [began, progress] = [performance.now(), progressReporter(context, label, requests.length)];
    const onProgress = (done: number): void => {
      if (performance.now() - began > QUIET_MILLISECONDS) progress(done);
    };
    const calls = await generate(this.policy, requests, { ...decoding, signal: context.signal, onProgress });
    const groups: Group[] = [];
    for (const [index, question] of questions.entries()) {
      const replies: Rollout[] = [];
      for (let reply = 0; reply < count; reply++)
        replies.push(await this.#score(question, at(calls, index * count + reply)));
      groups.push({ question, replies: withFailuresLast(replies) });
    }
    return groups;
  }

  #request({ prompt, maxNewTokens }: Question, seeds: readonly number[]): Request {
    const { vocabulary, recipe } = this;
    const budget = Math.max(1, recipe.thinkingBudget ?? Infinity);
    return {
      prompt,
      maxNewTokens,
      random: seededRandom(recipe.seed, ...seeds),
      steer(reply) {
        if (vocabulary.endsReply(at(reply, reply.length - 1))) return 'end';
        const isOverBudget = reply.length === budget && readReply(vocabulary, prompt, reply).isReasoning;
        return isOverBudget ? vocabulary.encode(`\n${THINK_CLOSE}\n\n`) : [];
      },
    };
  }

  async #score({ line, task, question, reference, prompt }: Question, call: Call): Promise<Rollout> {
    const { cutOff } = call;
    const reply = [...call.tokens.subarray(prompt.length)];
    const text = readReply(this.vocabulary, prompt, cutOff ? reply : reply.slice(0, -1)).answer;
    const attempt = { line, task, question, reference, text, tokens: reply.length, cutOff };
    const score = await this.scorer.score(attempt, this.context.signal);
    if (score.failure && !this.#failedLines.has(line) && this.#failedLines.size < MOST_FAILURES_NAMED) {
      this.#failedLines.add(line);
      const message = `the reward failed, so that reply ranks last in its group. ${score.failure}`;
      this.context.report({ kind: 'notice', message: describeProblem(this.recipe.data, { line, message }) });
    }
    return { ...score, trajectory: [call], text, length: reply.length, cutOff };
  }
}
