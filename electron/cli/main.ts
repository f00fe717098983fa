#!/usr/bin/env node
import { CommanderError } from 'commander';
import { isUsageFailure, toApiError } from '../api/failures.ts';
import { UsageError } from '../api/helpers.ts';
import { createService } from '../api/service.ts';
import { createProgram } from './program.ts';
import { Session } from './session.ts';

function fromCommander({ code, message }: CommanderError): UsageError {
  if (code === 'commander.help') return new UsageError('A command is missing; choose one of those listed.');
  const sentence = message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replaceAll('\n', ' ');
  return new UsageError(`${sentence.replace(/\.$/, '')}; --help shows the usage.`);
}

const words = process.argv.slice(2);
const json = (words.includes('--') ? words.slice(0, words.indexOf('--')) : words).includes('--json');
const session = new Session(createService(), json);
// A reader such as `head` may leave before the end.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await createProgram(session).parseAsync();
} catch (thrown) {
  if (!(thrown instanceof CommanderError) || thrown.exitCode !== 0) {
    const error = thrown instanceof CommanderError ? fromCommander(thrown) : thrown;
    const { message } = toApiError(error);
    if (json) session.print({ error: { message } }, () => message);
    else session.display.say(message);
    process.exitCode = isUsageFailure(error) ? 2 : 1;
  }
} finally {
  await session.service.close();
}
