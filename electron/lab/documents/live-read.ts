import { once } from 'node:events';
import type { TraceEntry } from '../agents/trace.ts';
import type { JobContext, JobEvent } from '../jobs/events.ts';
import type { Answer } from './asking/answer.ts';
import type { AskRequest } from './asking/request.ts';

export type Ask = (request: AskRequest, context: JobContext) => Promise<Answer>;

/** One question while it is answered. Any number of pages can follow it, and a page that comes late misses nothing. */
export class LiveRead {
  #attempt = new AbortController();
  #wantsAnswerSoFar = false;
  #isAbandoned = false;
  /** The latest of each kind, with all the text so far. */
  readonly #state = new Map<string, JobEvent>();
  readonly #trace: TraceEntry[] = [];
  readonly #followers = new Set<JobContext['report']>();

  get coverage(): number {
    const latest = this.#state.get('reading');
    return latest?.kind === 'reading' ? latest.strip.coverage : 0;
  }

  get trace(): readonly TraceEntry[] {
    return this.#trace;
  }

  /** Whether it was left as it stood, to be resumed. */
  get isAbandoned(): boolean {
    return this.#isAbandoned;
  }

  async answer(ask: Ask, request: AskRequest): Promise<{ state: 'answered' | 'stopped'; answer?: Answer }> {
    const attempt = (soFar: boolean): Promise<Answer | undefined> => {
      const { signal } = this.#attempt;
      return ask({ ...request, soFar }, { signal, report: (event) => this.#tell(event) }).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return undefined;
      });
    };
    const answer = await attempt(false);
    if (answer) return { state: 'answered', answer };
    if (!this.#wantsAnswerSoFar) return { state: 'stopped' };
    this.#attempt = new AbortController();
    this.#tell({ kind: 'progress', label: 'Answering from what was read' });
    return { state: 'stopped', answer: await attempt(true) };
  }

  /** In the middle of a long read, this goes on to the answer so far. At any other time it ends the work. */
  stop(): void {
    const mode = this.#state.get('mode');
    const keepsProgress = mode?.kind === 'mode' && (mode.mode === 'sweep' || mode.mode === 'memory');
    const isWriting = this.#state.has('answer') || this.#state.has('reasoning');
    this.#wantsAnswerSoFar = !this.#attempt.signal.aborted && keepsProgress && this.coverage > 0 && !isWriting;
    this.#attempt.abort();
  }

  abandon(): void {
    [this.#isAbandoned, this.#wantsAnswerSoFar] = [true, false];
    this.#attempt.abort();
  }

  async follow(ended: Promise<unknown>, { signal, report }: JobContext): Promise<void> {
    signal.throwIfAborted();
    for (const event of this.#state.values()) report(event);
    for (const entry of this.#trace) report({ kind: 'trace', entry });
    this.#followers.add(report);
    await Promise.race([ended, once(signal, 'abort')]);
    this.#followers.delete(report);
  }

  #tell(event: JobEvent): void {
    const key = event.kind === 'text' ? event.part : event.kind === 'notice' ? event.message : event.kind;
    const before = this.#state.get(key);
    const isMoreText = event.kind === 'text' && before?.kind === 'text';
    if (event.kind === 'trace') this.#trace.push(event.entry);
    else this.#state.set(key, isMoreText ? { ...event, text: before.text + event.text } : event);
    for (const report of this.#followers) report(event);
  }
}
