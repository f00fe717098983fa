// The entry point of a worker process.
import { describeFailure, failureKind } from '../errors.ts';
import type { JobContext } from './events.ts';
import type { FromWorker, ToWorker } from './messages.ts';
import { TASKS, type TaskName } from './tasks.ts';

let current: AbortController | undefined;

function send(message: FromWorker): void {
  // With a callback, a parent that has just died is no error.
  if (process.connected) process.send?.(message, () => undefined);
}

async function run(task: TaskName, input: unknown): Promise<void> {
  current = new AbortController();
  const context: JobContext = { signal: current.signal, report: (event) => send({ kind: 'event', event }) };
  try {
    const perform = (await TASKS[task]()) as (input: unknown, context: JobContext) => Promise<unknown>;
    send({ kind: 'done', result: await perform(input, context) });
  } catch (error) {
    send({ kind: 'failed', message: describeFailure(error), failure: failureKind(error) });
  }
  current = undefined;
  if (!process.connected) process.exit();
}

function stop(): void {
  if (current) current.abort();
  else process.exit();
}

process.on('message', (message: ToWorker) => {
  if (message.kind === 'start') void run(message.task, message.input);
  else current?.abort();
});
// With the parent gone, a training run still saves its work.
process.on('disconnect', stop);
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, stop);
// A terminal sends Ctrl-C to the whole process group; the parent decides what it means.
process.on('SIGINT', () => undefined);
// Turns a limit on file size into an error that can be reported.
if (process.platform !== 'win32') process.on('SIGXFSZ', () => undefined);
