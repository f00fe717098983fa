// Has the policy answer questions, and scores what it wrote. Training sees only the tokens that were sampled.
import type { Decoding, Request, Trajectory } from '../../../../native/generate/call.ts';
import { Decoder, generate, type Policy } from '../../../../native/generate/generate.ts';
import { at, sum } from '../../../../native/numbers.ts';
import { seededRandom, type Random } from '../../../../native/random.ts';
import { THINK_CLOSE } from '../../chat/messages.ts';
import { spread } from '../../chat/server-work.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import { describeProblem } from '../../datasets/example.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import type { Scorer } from '../../rewards/scorer.ts';
import type { Score } from '../../rewards/spec.ts';
import type { Answered } from '../agents/agents.ts';
import type { RlRecipe } from '../defaults.ts';
import type { Episode } from './environment.ts';
import { inLockstep, type Wanted } from './lockstep.ts';
import type { Question } from './questions.ts';
import { readReply } from './reply-reading.ts';
import { segmentsOf } from './segments.ts';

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

interface Played {
  readonly result: Answered;
  readonly trajectory: Trajectory;
}

/** No stop has more characters, and so none has more tokens. */
const STOP_TOKENS = 16;
/** Work that is over sooner than this is not worth a progress bar. */
const QUIET_MILLISECONDS = 10_000;
const MOST_FAILURES_NAMED = 5;

/** A failure's 0 would be the best of a group of negative rewards, and teach the model to break its reward. */
export function withFailuresLast<One extends Score>(replies: readonly One[]): One[] {
  const lowest = Math.min(...replies.map(({ reward }) => reward));
  return replies.map((reply) => (reply.failure === undefined ? reply : { ...reply, reward: lowest }));
}

export function withForm(score: Score, form: Answered['form']): Score {
  if (!form) return score;
  const reward = form.isKept ? score.reward || form.floor : Math.min(0, score.reward);
  return { ...score, reward, components: { ...score.components, 'in form': Number(form.isKept) } };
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

  /** `count` trajectories of each episode, one after the other. */
  async play(episodes: readonly Episode[], { count, seeds, label, ...decoding }: Sampling): Promise<Played[]> {
    const { context, policy } = this;
    const players = episodes.flatMap((episode, index) =>
      Array.from({ length: count }, (_, reply) => ({
        episode,
        random: seededRandom(this.recipe.seed, ...seeds, index, reply),
      })),
    );
    const expected = count * sum(episodes.map(({ calls }) => calls));
    const [began, progress] = [performance.now(), progressReporter(context, label, expected)];
    let written = 0;
    const onProgress = (done: number): void => {
      if (performance.now() - began > QUIET_MILLISECONDS) progress(Math.min(expected, written + done));
    };
    const options = { ...decoding, signal: context.signal };
    const goesOn = episodes.some(({ hasTools }) => hasTools);
    using decoder = new Decoder(policy, { ...options, onProgress }, goesOn);
    const played = await inLockstep(
      players.map(({ episode }) => episode.play),
      async (round) => {
        const requestsOf = (aside: boolean): Request[] =>
          round
            .filter(({ isAside = false }) => isAside === aside)
            .map((wanted) => this.#request(wanted, at(players, wanted.player).random));
        const [own, asides] = [await decoder.answer(requestsOf(false)), requestsOf(true)];
        // There is memory for one cache.
        if (asides.length > 0) decoder[Symbol.dispose]();
        const others = await generate({ ...policy, adapter: undefined }, asides, options);
        written += own.length;
        return round.flatMap(({ isAside }) => (isAside ? others : own).splice(0, 1));
      },
    );
    return played.map(({ result, trajectory }) => ({ result, trajectory: segmentsOf(trajectory) }));
  }

  async sample(questions: readonly Question[], sampling: Sampling): Promise<Group[]> {
    const [played, { count }] = [await this.play(questions, sampling), sampling];
    const scored = await spread(played, this.scorer.width, (one, index) =>
      this.#score(at(questions, Math.floor(index / count)), one),
    );
    return questions.map((question, index) => ({
      question,
      replies: withFailuresLast(scored.slice(index * count, (index + 1) * count)),
    }));
  }

  #request({ prompt, maxNewTokens, stops }: Wanted, random: Random): Request {
    const { vocabulary, recipe } = this;
    const budget = Math.max(1, recipe.thinkingBudget ?? Infinity);
    return {
      prompt,
      maxNewTokens,
      random,
      steer(reply) {
        if (vocabulary.endsReply(at(reply, reply.length - 1))) return 'end';
        const ending = stops && vocabulary.decode(reply.slice(-STOP_TOKENS));
        if (ending !== undefined) return stops?.some((stop) => ending.includes(stop)) ? 'end' : [];
        const isOverBudget = reply.length === budget && readReply(vocabulary, prompt, reply).isReasoning;
        return isOverBudget ? vocabulary.encode(`\n${THINK_CLOSE}\n\n`) : [];
      },
    };
  }

  async #score(
    { line, task, question, reference }: Question,
    { result: { text, tokens, cutOff, form }, trajectory }: Played,
  ): Promise<Rollout> {
    const attempt = { line, task, question, reference, text, tokens, cutOff };
    const score = await this.scorer.score(attempt, this.context.signal);
    if (score.failure && !this.#failedLines.has(line) && this.#failedLines.size < MOST_FAILURES_NAMED) {
      this.#failedLines.add(line);
      const message = `the reward failed, so that reply ranks last in its group. ${score.failure}`;
      this.context.report({ kind: 'notice', message: describeProblem(this.recipe.data, { line, message }) });
    }
    return { ...withForm(score, form), trajectory, text, length: tokens, cutOff };
  }
}
