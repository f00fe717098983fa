import type { Api, JobEvent } from '../api/contract.ts';
import type { Service } from '../api/service.ts';
import { ProgressDisplay } from './terminal.ts';

export type Job<Result> = (options: {
  signal: AbortSignal;
}) => Promise<{ next(): Promise<IteratorResult<JobEvent, Result>> }>;

/** One invocation of the command: its service, its output and its Ctrl-C. */
export class Session {
  readonly api: Api;
  readonly display = new ProgressDisplay();
  /** Aborted by the first Ctrl-C or termination signal. */
  readonly interrupted: AbortSignal;

  constructor(
    readonly service: Service,
    readonly json: boolean,
  ) {
    this.api = service.api;
    const controller = new AbortController();
    this.interrupted = controller.signal;
    let first = Infinity;
    const interrupt = (): void => {
      // npm passes on a Ctrl-C that the terminal has sent here too; only a later one means "now".
      if (performance.now() - first > 500) process.exit(1);
      first = Math.min(first, performance.now());
      controller.abort();
    };
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  }

  /** Runs a job to its end, showing its progress. */
  async follow<Result>(job: Job<Result>, onEvent?: (event: JobEvent) => void): Promise<Result> {
    const events = await job({ signal: this.interrupted });
    try {
      for (;;) {
        const next = await events.next();
        if (next.done) return next.value;
        this.display.show(next.value);
        onEvent?.(next.value);
      }
    } finally {
      this.display.clear();
    }
  }

  /** For a job that outlives its caller from the event `begun` on: Ctrl-C then has it save before it stops. */
  followSaving<Result>(job: Job<Result>, begun: JobEvent['kind']): Promise<Result> {
    const stop = (): void => {
      this.display.say('Saving and stopping…');
      void this.service.close();
    };
    return this.follow(job, (event) => {
      if (event.kind !== begun) return;
      if (this.interrupted.aborted) stop();
      else this.interrupted.addEventListener('abort', stop);
    });
  }

  print(result: object, forPeople: () => string): void {
    process.stdout.write(`${this.json ? JSON.stringify(result) : forPeople()}\n`);
  }
}
