import type { JobEvent } from '../../electron/api/contract.ts';
import { messageOf } from '../shared/connection.ts';

type Start = (options: { signal: AbortSignal }) => Promise<AsyncIterable<JobEvent>>;

/** Follows a run from the click to its first step. From there its own files tell the rest. */
export class Launcher {
  progress = $state.raw<JobEvent & { kind: 'progress' }>();
  error = $state<string>();
  #controller: AbortController | undefined;

  constructor(private readonly onRun: (run: string | undefined) => void) {}

  /** Until the run exists; afterwards it is stopped like any other. */
  cancellable = $state(false);

  async launch(start: Start): Promise<void> {
    const controller = (this.#controller = new AbortController());
    this.error = undefined;
    this.progress = { kind: 'progress', label: 'Starting' };
    this.cancellable = true;
    try {
      for await (const event of await start({ signal: controller.signal })) {
        if (event.kind === 'progress') this.progress = event;
        if (event.kind === 'run') {
          this.cancellable = false;
          this.onRun(event.run);
        }
        // A queued run may wait for hours, and a browser has only a few connections.
        if (event.kind === 'plan' || event.kind === 'queued') break;
      }
    } catch (error) {
      if (!controller.signal.aborted) this.error = messageOf(error);
      if (!this.cancellable) this.onRun(undefined);
    } finally {
      this.progress = undefined;
      this.cancellable = false;
    }
  }

  cancel(): void {
    this.#controller?.abort();
  }
}
