import { fork, type ChildProcess } from 'node:child_process';
import { describeFailure, FAILURES } from '../errors.ts';
import { installedFile } from '../installation.ts';
import type { JobContext } from './events.ts';
import type { FromWorker, ToWorker } from './messages.ts';
import { nodeCommand } from './node-command.ts';
import type { TaskInput, TaskName, TaskResult } from './tasks.ts';

const LOG_TAIL = 4000;
/** How long a task that has nothing to save may take to notice a stop. */
const STOP_GRACE = 2000;

function describeDeath(code: number | null, signal: NodeJS.Signals | null, log: string): string {
  if (signal === 'SIGKILL' || /out of memory|bad_alloc|failed to allocate/i.test(log)) {
    return 'The worker was killed, most likely for lack of memory; close other programs or choose a smaller model.';
  }
  const reason = log.split('\n').findLast((line) => /assert|error|abort/i.test(line));
  const cause =
    reason
      ?.replace(/^\S*[/\\]/, '')
      .trim()
      .slice(0, 200) ??
    signal ??
    `exit status ${code}`;
  return `The worker crashed (${cause}); try again, with --device cpu if it happens twice.`;
}

interface Call {
  readonly child: ChildProcess;
  readonly hear: (message: FromWorker) => void;
  readonly fail: (error: Error) => void;
}

/**
 * A child process for native work, so that an abort or a kill fails one job and nothing else. One that is `shared` runs
 * several callers' tasks at once, so it is never killed to stop one of them.
 */
export class JobWorker implements AsyncDisposable {
  #child: ChildProcess | undefined;
  readonly #calls = new Map<number, Call>();
  #lastCall = 0;

  constructor(private readonly options: { readonly shared?: boolean } = {}) {}

  async run<Name extends TaskName>(task: Name, input: TaskInput<Name>, { signal, report }: JobContext) {
    signal.throwIfAborted();
    const [child, call] = [(this.#child ??= this.#start()), ++this.#lastCall];
    const send = (message: ToWorker): boolean => child.send(message, () => undefined);
    let deadline: NodeJS.Timeout | undefined;
    const stop = (): void => {
      send({ call, kind: 'stop' });
      if (task !== 'train' && !this.options.shared) deadline = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE);
    };
    signal.addEventListener('abort', stop);
    try {
      return await new Promise<TaskResult<Name>>((resolve, fail) => {
        const hear = (message: FromWorker): void => {
          if (message.kind === 'event') report(message.event);
          else if (message.kind === 'done') resolve(message.result as TaskResult<Name>);
          else fail(new FAILURES[message.failure](message.message));
        };
        this.#calls.set(call, { child, hear, fail });
        send({ call, kind: 'start', task, input });
      });
    } catch (error) {
      if (task !== 'train') signal.throwIfAborted();
      throw error;
    } finally {
      this.#calls.delete(call);
      clearTimeout(deadline);
      signal.removeEventListener('abort', stop);
    }
  }

  /** Ends the process and waits until its memory is free. The next task starts a new one. */
  async close(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    await new Promise((resolve) => child.once('exit', resolve).kill('SIGKILL'));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #start(): ChildProcess {
    const child = fork(installedFile('dist', 'electron', 'lab', 'jobs', 'worker.js'), {
      ...nodeCommand(),
      execArgv: [],
      // Native code prints on standard output, which belongs to --json.
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let log = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      log = (log + text).slice(-LOG_TAIL);
      if (process.env.WHETSTONE_DEBUG) process.stderr.write(text);
    });
    const forget = (): void => {
      if (this.#child === child) this.#child = undefined;
    };
    const failAll = (reason: string): void => {
      forget();
      for (const call of this.#calls.values()) if (call.child === child) call.fail(new Error(reason));
    };
    return child
      .on('message', (message: FromWorker) => this.#calls.get(message.call)?.hear(message))
      .on('exit', forget)
      .on('close', (code, cause) => failAll(describeDeath(code, cause, log)))
      .on('error', (error) => failAll(`No worker could be started: ${describeFailure(error)}`));
  }
}

/** Runs one task in a worker of its own. */
export async function runJob<Name extends TaskName>(task: Name, input: TaskInput<Name>, context: JobContext) {
  await using worker = new JobWorker();
  return await worker.run(task, input, context);
}
