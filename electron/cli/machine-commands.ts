import { once } from 'node:events';
import type { Api } from '../api/contract.ts';
import { formatBytes, UsageError } from '../api/helpers.ts';
import { serveOnLoopback } from '../api/loopback-server.ts';
import { examples, number, withDevice, type Commands, type InputOf } from './options.ts';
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
    .description('show the app in a browser on this machine')
    .option('--port <number>', 'default: any free port', number, 0)
    .action(async ({ port }: { port: number }) => {
      if (!Number.isInteger(port) || port < 0 || port > 65_535)
        throw new UsageError('--port must be a whole number up to 65535.');
      const { url, token, close } = await serveOnLoopback(session.service, port);
      session.print({ url, token }, () => `Whetstone is at ${url}/#token=${token}`);
      if (!session.interrupted.aborted) await once(session.interrupted, 'abort');
      close();
      await session.service.close({ quitting: true });
    });
  examples(serve, 'serve', 'serve --port 8321 --json');
};
