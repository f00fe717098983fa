import { once } from 'node:events';
import type { Api } from '../api/contract.ts';
import { formatBytes } from '../api/helpers.ts';
import { startServing } from '../api/openai/start-serving.ts';
import { streamJob } from '../api/stream-job.ts';
import { examples, MODEL_HELP, names, number, withDevice, type Commands, type InputOf } from './options.ts';
import { table } from './terminal.ts';

export const machineCommands: Commands = (program, session) => {
  const doctor = program
    .command('doctor')
    .description('name the device, and test a training step on it against the CPU');
  withDevice(doctor).action(async (options: InputOf<Api['doctor']>) => {
    const result = await session.follow((call) => session.api.doctor(options, call));
    const { passed, reason, lossError, cosine } = result.selfTest;
    const verdict = passed
      ? `passed (loss within ${(100 * (lossError ?? 0)).toFixed(2)}%, gradient cosine ${cosine?.toFixed(4)})`
      : `FAILED: ${reason}. Training will use ${result.backend === 'cpu' ? 'its slower, plain routines' : 'the CPU'}.`;
    session.print(result, () =>
      table([
        ['Whetstone', result.version],
        ['Device', `${result.device} (${result.backend})`],
        ['Memory', formatBytes(result.memoryBytes)],
        ['Workspace', result.workspace],
        ['Self-test', verdict],
      ]),
    );
    if (!passed) process.exitCode = 1;
  });
  examples(doctor, 'doctor', 'doctor --device cpu --json');

  const serve = program
    .command('serve')
    .description('serve models and runs through an OpenAI-compatible API, and show the app in a browser')
    .option('--port <number>', 'default: any free port', number)
    .option('--model <model>', `loaded at once, and used when a request names none: ${MODEL_HELP}`)
    .option('--keep-key', 'use the key that the workspace keeps, instead of a new one')
    .option('--host <address>', 'offer the API, and not the app, at another address; 0.0.0.0 is all of them')
    .option('--allow-origin <origins>', 'web pages that may call the API, as in "http://localhost:3000"', names)
    .option('--parallel <count>', 'replies that a model writes at once (default 8)', number)
    .option('--queue <count>', 'requests that may wait beside those (default 64)', number);
  withDevice(serve).action(async (options: unknown) => {
    const { url, token, urls, key, model, isExposed, close } = await session.follow(({ signal }) =>
      Promise.resolve(streamJob(signal, (job) => startServing(session.service, options, job))),
    );
    if (isExposed) session.display.say('The API is not encrypted; offer it only on a network that you trust.');
    session.print({ url, token, api: urls[0], key, model }, () =>
      table([['App', `${url}/#token=${token}`], ...urls.map((one) => ['API', one]), ['Key', key]]),
    );
    if (!session.interrupted.aborted) await once(session.interrupted, 'abort');
    close();
    await session.service.close({ quitting: true });
  });
  examples(serve, 'serve', 'serve --model RUN --port 8321 --keep-key --json', 'serve --host 0.0.0.0 --port 8321');
};
