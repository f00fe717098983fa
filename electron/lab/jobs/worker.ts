// The entry point of a worker process.
import { describeFailure, failureKind } from '../errors.ts';
import type { JobContext } from './events.ts';
import type { FromWorker, ToWorker } from './messages.ts';
import { TASKS, type TaskName } from './tasks.ts';

const running = new Map<number, AbortController>();

function send(message: FromWorker): void {
  // With a callback, a parent that has just died is no error.
  if (process.connected) process.send?.(message, () => undefined);
}

async function run(call: number, task: TaskName, input: unknown): Promise<void> {
  const stopper = new AbortController();
  running.set(call, stopper);
  const context: JobContext = { signal: stopper.signal, report: (event) => send({ call, kind: 'event', event }) };
  try {
    const perform = (await TASKS[task]()) as (input: unknown, context: JobContext) => Promise<unknown>;
    send({ call, kind: 'done', result: await perform(input, context) });
  } catch (error) {
    send({ call, kind: 'failed', message: describeFailure(error), failure: failureKind(error) });
  }
  running.delete(call);
  if (!process.connected && running.size === 0) process.exit();
}

function stop(): void {
  if (running.size === 0) process.exit();
  for (const stopper of running.values()) stopper.abort();
}

process.on('message', (message: ToWorker) => {
  if (message.kind === 'start') void run(message.call, message.task, message.input);
  else running.get(message.call)?.abort();
});
// With the parent gone, a training run still saves its work.
process.on('disconnect', stop);
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, stop);
// A terminal sends Ctrl-C to the whole process group; the parent decides what it means.
process.on('SIGINT', () => undefined);
// Turns a limit on file size into an error that can be reported.
if (process.platform !== 'win32') process.on('SIGXFSZ', () => undefined);
