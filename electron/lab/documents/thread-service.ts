import { rm } from 'node:fs/promises';
import { isServerAddress, parseServer } from '../chat/server-address.ts';
import { describeFailure, unlessMissing } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobQueue } from '../jobs/queue.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findLibrary, listLibraries, openLibrary } from './library/store.ts';
import { LiveRead, type Ask } from './live-read.ts';
import { threadsFolder, threadsIn, type OneThread, type OpenQuestion } from './threads.ts';
import type { ThreadQuestion, Turn } from './threads.ts';

const TITLE_LENGTH = 80;

/** Hears when a read starts or ends. */
export type ReadListener = (activity: {
  readonly active: number;
  readonly ended?: OpenQuestion & Pick<Turn, 'state'>;
}) => void;

interface Entry {
  readonly place: OpenQuestion;
  readonly read: LiveRead;
  /** Settles once the outcome is saved. */
  readonly ended: Promise<void>;
}

const titleOf = (question: string): string => Array.from(question.replace(/\s+/g, ' ')).slice(0, TITLE_LENGTH).join('');

/** Answers questions and keeps both. As a run does, a read outlives the window that began it, and ends by `stop`. */
export class ThreadService {
  /** By thread: a follow-up needs the answer before it. */
  readonly #reads = new Map<string, Entry>();
  readonly #changes = new JobQueue();

  constructor(
    private readonly workspace: Workspace,
    private readonly answer: Ask,
    private readonly onActivity?: ReadListener,
  ) {}

  /** Returns once the question is saved. */
  ask({ library, thread, turn: replaced, request: asked }: ThreadQuestion): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#reads.has(thread)) throw new Error('The question before this is still being read; wait, or stop it.');
      // Before it is saved, since an address may hold a key by mistake.
      if (isServerAddress(asked.model)) parseServer(asked.model);
      await openLibrary(this.workspace, library);
      const records = threadsIn(this.workspace, library);
      const request = { ...asked, library };
      const { title, turns } = await unlessMissing(records.open(thread), {
        title: titleOf(request.question),
        turns: [] as Turn[],
      });
      const turn = Math.min(replaced ?? Infinity, turns.length);
      turns[turn] = { request, state: 'reading', answer: turns[turn]?.answer };
      await records.save(thread, { title, turns });
      const [place, read] = [{ library, thread, turn, question: request.question }, new LiveRead()];
      const ended = this.#see(place, read, request);
      // Its followers hear if the outcome cannot be saved.
      ended.catch(() => undefined);
      this.#reads.set(thread, { place, read, ended });
      this.onActivity?.({ active: this.#reads.size });
    });
  }

  /** Reports what has happened so far and all that follows. Ends at once if the thread is not being read. */
  async follow({ thread }: OneThread, context: JobContext): Promise<undefined> {
    const entry = this.#reads.get(thread);
    await entry?.read.follow(entry.ended, context);
  }

  /** An interrupted question counts as stopped from now on, and is no longer offered for resuming. */
  stop(place: OneThread): Promise<void> {
    return this.#inTurn(async () => {
      const entry = this.#reads.get(place.thread);
      if (entry) return entry.read.stop();
      await this.#change(place, (turn) => (turn.state === 'reading' ? { ...turn, state: 'stopped' } : turn));
    });
  }

  reading(): OpenQuestion[] {
    return [...this.#reads.values()].map(({ place, read }) => ({
      ...place,
      coverage: read.trace.length > 0 ? undefined : read.coverage,
    }));
  }

  /** Those that a crash or a quit cut short. */
  async interrupted(): Promise<OpenQuestion[]> {
    const found: OpenQuestion[] = [];
    for (const { id: library } of await listLibraries(this.workspace)) {
      const records = threadsIn(this.workspace, library);
      for (const { id: thread, error } of await records.list()) {
        const turns = error || this.#reads.has(thread) ? [] : (await records.open(thread)).turns;
        for (const [turn, { state, request }] of turns.entries())
          if (state === 'reading') found.push({ library, thread, turn, question: request.question });
      }
    }
    return found;
  }

  async remove({ library, thread }: OneThread): Promise<void> {
    await this.#abandon((place) => place.thread === thread);
    await threadsIn(this.workspace, library).remove(thread);
  }

  /** All the threads of a library, by its name or id. */
  async removeAll(library: string): Promise<void> {
    const { id } = await findLibrary(this.workspace, library);
    await this.#abandon((place) => place.library === id);
    await rm(threadsFolder(this.workspace, id), { recursive: true, force: true });
  }

  close(): Promise<void> {
    return this.#abandon(() => true);
  }

  async #abandon(isMeant: (place: OpenQuestion) => boolean): Promise<void> {
    const entries = [...this.#reads.values()].filter(({ place }) => isMeant(place));
    for (const { read } of entries) read.abandon();
    await Promise.allSettled(entries.map(({ ended }) => ended));
  }

  async #see(place: OpenQuestion, read: LiveRead, request: Turn['request']): Promise<void> {
    const outcome = await read
      .answer(this.answer, request)
      .catch((error: unknown) => ({ state: 'failed' as const, error: describeFailure(error), answer: undefined }));
    const trace = outcome.answer || read.trace.length === 0 ? undefined : [...read.trace];
    const record = (turn: Turn, index: number): Turn =>
      index === place.turn ? { ...turn, ...outcome, answer: outcome.answer ?? turn.answer, trace } : turn;
    try {
      if (!read.isAbandoned || outcome.state === 'answered') await this.#inTurn(() => this.#change(place, record));
    } finally {
      this.#reads.delete(place.thread);
      this.onActivity?.({ active: this.#reads.size, ended: { ...place, state: outcome.state } });
    }
  }

  async #change({ library, thread }: OneThread, change: (turn: Turn, index: number) => Turn): Promise<void> {
    const records = threadsIn(this.workspace, library);
    const { title, turns } = await records.open(thread);
    await records.save(thread, { title, turns: turns.map(change) });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    return this.#changes.run(change, new AbortController().signal);
  }
}
