import type { Api, InputOf, JobEvent, TraceEntry, Turn } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { counted } from '../shared/format.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { callsIn } from './research/trace.ts';

export type Request = InputOf<Api['threads']['ask']>['request'];

/** A follow-up is read with this many of the turns before it. */
const HISTORY = 6;

/** A read as the page sees it. The read itself is the service's, and goes on when nobody follows. */
export class Following extends Job<unknown> {
  mode = $state.raw<JobEvent & { kind: 'mode' }>();
  reading = $state.raw<JobEvent & { kind: 'reading' }>();
  text = $state({ answer: '', reasoning: '' });
  trace = $state.raw<readonly TraceEntry[]>([]);

  constructor(readonly turn: number) {
    super();
  }

  hear(event: JobEvent): undefined {
    if (event.kind === 'mode') this.mode = event;
    if (event.kind === 'reading') this.reading = event;
    if (event.kind === 'trace') {
      this.trace = [...this.trace, event.entry];
      // In place of what a search last said of its index.
      this.progress = { label: `Researching, ${counted(callsIn(this.trace), 'tool call')} so far` };
    }
    if (event.kind === 'text') this.text[event.part] += event.text;
  }
}

export class OpenThread {
  turns = $state.raw<Turn[]>([]);
  live = $state.raw<Following>();
  /** What the last read had to say besides its answer. */
  notices = $state.raw<{ turn: number; messages: string[] }>();
  error = $state<string>();
  /** From a question's sending until its read is followed. */
  #sending = $state(false);
  #watches = 0;

  constructor(
    readonly place: { readonly library: string; readonly thread: string },
    private readonly onSaved: () => void,
  ) {}

  get busy(): boolean {
    return this.#sending || this.live !== undefined;
  }

  historyBefore(turn = this.turns.length): NonNullable<Request['history']> {
    return this.turns
      .slice(0, turn)
      .flatMap(({ request: { question }, answer }) => (answer ? { question, answer: answer.answer } : []))
      .slice(-HISTORY);
  }

  /** In place of that turn, or after the last. Gives whether the question was taken. */
  async ask(request: Request, turn?: number): Promise<boolean> {
    if (this.busy) return false;
    [this.#sending, this.error] = [true, undefined];
    try {
      await api.threads.ask({ ...this.place, turn, request });
    } catch (error) {
      [this.#sending, this.error] = [false, messageOf(error)];
      return false;
    }
    this.onSaved();
    void this.watch();
    return true;
  }

  stop(): Promise<void> {
    return lab.attempt(() => api.threads.stop(this.place));
  }

  /** Shows what is saved, and follows its read to the end if there is one. */
  async watch(): Promise<void> {
    const watch = this.leave();
    try {
      const read = (await api.threads.reading()).find(({ thread }) => thread === this.place.thread);
      const { turns } = await api.threads.open(this.place);
      if (watch !== this.#watches) return;
      const live = read && new Following(read.turn);
      [this.turns, this.live, this.#sending] = [turns, live, false];
      if (!live) return;
      await live.run(
        'Starting',
        (call) => api.threads.follow(this.place, call),
        (event) => live.hear(event),
      );
      if (watch !== this.#watches) return;
      [this.notices, this.error] = [{ turn: live.turn, messages: live.notices }, live.error];
      if (live.error) this.live = undefined;
      else await this.watch();
    } catch (error) {
      if (watch === this.#watches) [this.live, this.#sending, this.error] = [undefined, false, messageOf(error)];
    }
  }

  /** Stops following, since a browser has only a few connections. */
  leave(): number {
    this.live?.cancel();
    return ++this.#watches;
  }
}
