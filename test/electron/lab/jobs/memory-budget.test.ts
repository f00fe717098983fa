import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { installedFile } from '../../../../electron/lab/installation.ts';
import { claimMemory, isMemoryWanted, memoryUse } from '../../../../electron/lab/jobs/memory-budget.ts';
import { start } from '../../../support/command.js';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

vi.stubEnv('TMPDIR', scratchFolder());
vi.stubEnv('WHETSTONE_MEMORY_GB', '0.1');

async function otherJob(bytes) {
  const module = pathToFileURL(installedFile('dist', 'electron', 'lab', 'jobs', 'memory-budget.js'));
  const script = `import("${module}").then(({ claimMemory }) => claimMemory("other", ${bytes})).then(() => console.log("held"))`;
  const job = start(process.execPath, ['-e', `${script}; setInterval(() => {}, 1000)`]);
  await job.printed(/held/);
  return { [Symbol.asyncDispose]: () => (job.signalGroup('SIGKILL'), job.ended) };
}

test('a job that is alone goes ahead whatever its size, and its parts claim nothing more', async () => {
  await using whole = await claimMemory('whole', 1e12);
  await (await claimMemory('part', 1e6))[Symbol.asyncDispose]();
  await whole.resize(5e6);
  expect(await memoryUse()).toEqual({ budgetBytes: 1e8, claims: [{ label: 'whole', bytes: 5e6, waiting: false }] });
});

test('a job that fits goes beside another, and one that does not waits until that one has died', async () => {
  const other = await otherJob(6e7);
  await (await claimMemory('small', 3e7))[Symbol.asyncDispose]();
  const context = recordingContext();
  const waiting = claimMemory('large', 5e7, context);
  await expect.poll(() => context.events[0]?.label).toBe('Waiting for 50 MB of memory, held by other');
  expect(await isMemoryWanted()).toBe(true);
  await other[Symbol.asyncDispose]();
  await using claim = await waiting;
  expect([claim !== undefined, (await memoryUse()).claims]).toEqual([
    true,
    [{ label: 'large', bytes: 5e7, waiting: false }],
  ]);
});

test('a job that is cancelled while it waits wants nothing any more', async () => {
  const other = await otherJob(9e7);
  await expect(claimMemory('late', 5e7, recordingContext(AbortSignal.timeout(100)))).rejects.toThrow(/abort/i);
  expect(await isMemoryWanted()).toBe(false);
  await other[Symbol.asyncDispose]();
});
