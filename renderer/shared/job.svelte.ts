import type { JobEvent } from '../../electron/api/contract.ts';
import { messageOf } from './connection.ts';

export type Progress = Omit<JobEvent & { kind: 'progress' }, 'kind'>;

type Events<Result> = AsyncIterator<JobEvent, Result>;

/** Long work as a page shows it. Starting it again replaces the attempt that is under way. */
export class Job<Result> {
  progress = $state.raw<Progress>();
  result = $state.raw<Result>();
  error = $state<string>();
  notices = $state<string[]>([]);
  #controller: AbortController | undefined;

  get running(): boolean {
    return this.progress !== undefined;
  }

  /** Gives nothing if it fails or is cancelled, or if `onEvent` says to leave before the end. */
  async run(
    label: string,
    start: (call: { signal: AbortSignal }) => Promise<Events<Result>>,
    onEvent?: (event: JobEvent) => 'leave' | undefined,
  ): Promise<Result | undefined> {
    this.reset();
    const { signal } = (this.#controller = new AbortController());
    this.progress = { label };
    try {
      const events = await start({ signal });
      for (let next = await events.next(); !signal.aborted; next = await events.next()) {
        if (next.done) return (this.result = next.value);
        if (next.value.kind === 'progress') this.progress = next.value;
        if (next.value.kind === 'notice') this.notices.push(next.value.message);
        if (onEvent?.(next.value) === 'leave') this.cancel();
      }
    } catch (error) {
      if (!signal.aborted) this.error = messageOf(error);
    } finally {
      if (!signal.aborted) this.progress = undefined;
    }
    return undefined;
  }

  /** For work that goes on by itself once it is stored: follows it until an event gives its id. */
  async untilStored(
    start: (call: { signal: AbortSignal }) => Promise<Events<Result>>,
    idIn: (event: JobEvent) => string | undefined,
  ): Promise<string | undefined> {
    let id: string | undefined;
    await this.run('Starting', start, (event) => {
      id = idIn(event);
      return id ? 'leave' : undefined;
    });
    return id;
  }

  cancel(): void {
    this.#controller?.abort();
    this.progress = undefined;
  }

  reset(): void {
    this.cancel();
    this.result = this.error = undefined;
    this.notices = [];
  }
}
