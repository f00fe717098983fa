import { SvelteMap } from 'svelte/reactivity';
import type { Question, Review } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { reviewOf, textsOf, type Texts } from './edits.ts';

export const PAGE = 20;

interface Place {
  /** `kept`, `rejected` or a reason. Undefined for all drafts. */
  readonly only: string | undefined;
  readonly position: number;
}

const pageStart = (position: number): number => position - (position % PAGE);

/** The user's way through one set's questions. */
export class Reviewer {
  /** What is shown, which changes only once the questions for it have come. */
  place = $state.raw<Place>({ only: 'kept', position: 0 });
  questions = $state.raw<Question[]>();
  total = $state(0);
  error = $state<string>();
  /** Counts the reviews that were saved. */
  changes = $state(0);
  /** Edits that are not yet saved, by the question's id. */
  readonly drafts = new SvelteMap<string, Texts>();
  #history = $state.raw<{ id: string; review: Review | undefined; place: Place }[]>([]);
  #queue: Promise<unknown> = Promise.resolve();

  readonly offset = $derived(pageStart(this.place.position));
  readonly current = $derived(this.questions?.[this.place.position - this.offset]);
  readonly canUndo = $derived(this.#history.length > 0);

  constructor(readonly set: string) {}

  refresh(): Promise<void> {
    return this.#inTurn(() => this.#load(this.place), { quietly: true });
  }

  filter(only: Place['only']): Promise<void> {
    return this.#inTurn(() => this.#load({ only, position: 0 }));
  }

  /** `to` is given the position at the time of the move. */
  move(to: (position: number) => number): Promise<void> {
    return this.#inTurn(() => this.#goTo(to(this.place.position)), { quietly: true });
  }

  /** Without a question it is the current one, and the next becomes current. Edits are kept either way. */
  judge(verdict: Review['verdict'], question?: Question): Promise<void> {
    return this.#inTurn(async () => {
      const judged = question ?? this.current;
      if (judged) await this.#save(judged, { ...judged.review, verdict });
      if (!question) await this.#goTo(this.place.position + 1);
    });
  }

  /** Back to the writer's words and the checks' verdict. */
  revert(question: Question): Promise<void> {
    return this.#inTurn(() => this.#save(question, undefined));
  }

  edit(question?: Question): Promise<void> {
    return this.#inTurn(() => {
      const edited = question ?? this.current;
      if (edited && !this.drafts.has(edited.id)) this.drafts.set(edited.id, textsOf(edited));
    });
  }

  saveEdit(question: Question): Promise<void> {
    return this.#inTurn(async () => {
      const texts = this.drafts.get(question.id);
      if (texts) await this.#save(question, reviewOf(question, texts));
      this.drafts.delete(question.id);
    });
  }

  undo(): Promise<void> {
    return this.#inTurn(async () => {
      const last = this.#history.at(-1);
      if (!last) return;
      await api.questions.review({ set: this.set, id: last.id, review: last.review });
      this.#history = this.#history.slice(0, -1);
      this.changes++;
      await this.#load(last.place);
    });
  }

  async #save({ id, review: before }: Question, review: Review | undefined): Promise<void> {
    const index = this.questions?.findIndex((question) => question.id === id) ?? -1;
    const place = index < 0 ? this.place : { ...this.place, position: this.offset + index };
    await api.questions.review({ set: this.set, id, review });
    this.#history = [...this.#history, { id, review: before, place }];
    this.changes++;
    await this.#load(place);
  }

  async #goTo(wanted: number): Promise<void> {
    const place = { ...this.place, position: Math.max(0, Math.min(wanted, this.total - 1)) };
    if (pageStart(place.position) === this.offset) this.place = place;
    else await this.#load(place);
  }

  async #load(place: Place): Promise<void> {
    const { only, position } = place;
    const page = await api.questions.page({ set: this.set, only, offset: pageStart(position), limit: PAGE });
    if (position > 0 && position >= page.total) return this.#load({ only, position: 0 });
    [this.place, this.questions, this.total] = [place, page.questions, page.total];
  }

  /** Keys come faster than the service answers, and each must act on what the last one left. */
  #inTurn(work: () => Promise<void> | void, { quietly = false } = {}): Promise<void> {
    const done = this.#queue.then(work).then(
      () => {
        if (!quietly) this.error = undefined;
      },
      (error: unknown) => void (this.error = messageOf(error)),
    );
    return (this.#queue = done);
  }
}
