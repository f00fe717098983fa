// Takes drafts through the checks, the cheapest first. All go through one check before the next, whose prompts begin alike.
import { at } from '../../../../native/numbers.ts';
import { seededRandom } from '../../../../native/random.ts';
import { PromptTooLong } from '../../chat/language-model.ts';
import { allOf } from '../budget.ts';
import { failedCriterion, type Reason } from '../reasons.ts';
import type { ModelCheck } from '../request.ts';
import type { Draft, Studio } from '../studio.ts';
import { bareContext, paddedContext, slightlyPadded } from './padding.ts';
import { givesAway, isVague, Repeats, type Lookalikes } from './rules.ts';

export interface Candidate {
  readonly id: string;
  readonly draft: Draft;
  context: string;
  solved?: number;
  rejected?: Reason;
}

type Check = (candidate: Candidate) => Promise<Reason | false | undefined> | Reason | false | undefined;

export function orTooLong(error: unknown): Reason {
  if (error instanceof PromptTooLong) return 'too-long';
  throw error;
}

export class Sieve {
  /** Of all that was kept. */
  readonly repeats = new Repeats();

  constructor(
    private readonly studio: Studio,
    private readonly tests: Lookalikes,
  ) {}

  async judge(drafts: readonly Pick<Candidate, 'id' | 'draft'>[]): Promise<Candidate[]> {
    const candidates = drafts.map(({ id, draft }): Candidate => ({
      id,
      draft,
      context: bareContext(this.studio.passages, draft),
      rejected: draft.rejected,
    }));
    for (const check of this.#checks())
      await allOf(
        candidates
          .filter(({ rejected }) => !rejected)
          .map(async (candidate) => {
            candidate.rejected = (await Promise.resolve(check(candidate)).catch(orTooLong)) || undefined;
          }),
      );
    // Two of one batch may repeat each other.
    for (const candidate of candidates.filter(({ rejected }) => !rejected))
      if (this.repeats.has(candidate.draft)) candidate.rejected = 'duplicate';
      else this.repeats.add(candidate.draft);
    return candidates;
  }

  #checks(): Check[] {
    const { examiner, request } = this.studio;
    const unless = (name: ModelCheck, check: Check): Check[] => (request.skip.includes(name) ? [] : [check]);
    const ofAll: Check[] = [
      ({ draft }) => this.repeats.has(draft) && 'duplicate',
      ({ draft }) => this.tests.has(draft.question) && 'test-overlap',
    ];
    const criteria = Object.entries(request.criteria ?? {}).map(
      ([name, criterion]): Check =>
        async ({ draft }) =>
          !(await examiner.meets(criterion, draft)) && failedCriterion(name),
    );
    if (request.method === 'actions') return [...ofAll, ...criteria];
    return [
      ({ draft }) => givesAway(draft) && 'gives-away',
      ({ draft }) => !draft.isSettled && isVague(draft) && 'vague',
      ...ofAll,
      (candidate) => this.#pad(candidate),
      ...unless(
        'ambiguity',
        async ({ draft }) => !draft.isSettled && (await examiner.isAmbiguous(draft)) && 'ambiguous',
      ),
      ...unless('grounding', async ({ draft }) => (await examiner.isGuessable(draft)) && 'guessable'),
      ...unless('robustness', (candidate) => this.#measure(candidate)),
      ...criteria,
    ];
  }

  #randomOf({ id }: Candidate) {
    return seededRandom(this.studio.request.seed, parseInt(id.slice(0, 8), 16));
  }

  /** To one of the lengths that its own passages fit. */
  #pad(candidate: Candidate): Reason | undefined {
    const { passages, request } = this.studio;
    if (!request.length) return undefined;
    const random = this.#randomOf(candidate);
    const first = Math.floor(random() * request.length.length);
    for (let step = 0; step < request.length.length; step++) {
      const length = at(request.length, (first + step) % request.length.length);
      const context = paddedContext(passages, candidate.draft, length, random);
      if (context === undefined) continue;
      candidate.context = context;
      return undefined;
    }
    return 'too-long';
  }

  async #measure(candidate: Candidate): Promise<Reason | false> {
    const { passages, examiner, request } = this.studio;
    const context = request.length
      ? candidate.context
      : slightlyPadded(passages, candidate.draft, this.#randomOf(candidate));
    const solved = (candidate.solved = await examiner.shareSolved(context, candidate.draft));
    if (solved === 0) return 'unsolved';
    return solved < request.minSolved ? 'too-hard' : solved > request.maxSolved && 'too-easy';
  }
}
