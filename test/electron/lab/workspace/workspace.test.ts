import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { JobQueue } from '../../../../electron/lab/jobs/queue.ts';
import { writeAtomically } from '../../../../electron/lab/workspace/files.ts';
import { acquireLock, isLocked } from '../../../../electron/lab/workspace/lock.ts';
import { readRecord } from '../../../../electron/lab/workspace/records.ts';
import { scratchFile, scratchFolder } from '../../../support/scratch.ts';

test('a write that fails half way leaves the old file and nothing else', async () => {
  const file = scratchFile('a.txt', 'old');
  function* pieces() {
    yield 'new';
    throw new Error('full');
  }
  await expect(writeAtomically(file, pieces())).rejects.toThrow('full');
  expect([readdirSync(path.dirname(file)), readFileSync(file, 'utf8')]).toEqual([['a.txt'], 'old']);
});

test('a record from a newer release is refused, not misread', () =>
  expect(readRecord(scratchFile('a.json', '{"format": 2}'), z.object({}))).rejects.toThrow('a newer Whetstone'));

test('a lock admits one holder at a time', async () => {
  const [folder, log] = [scratchFolder(), []];
  const hold = async () => {
    const release = await acquireLock(folder);
    log.push('in');
    await setTimeout(20);
    log.push('out');
    await release();
  };
  await Promise.all([hold(), hold(), hold()]);
  expect(log.join()).toBe('in,out,in,out,in,out');
});

test('the claim of an earlier process with the same id does not count', async () => {
  const folder = scratchFolder();
  writeFileSync(path.join(folder, `${process.pid}-1-0000`), '');
  expect(await isLocked(folder)).toBe(false);
});

test('queued jobs take turns, past a failure and past one that was withdrawn', async () => {
  const [queue, log, withdrawn] = [new JobQueue(), [], new AbortController()];
  const add = (name, signal = new AbortController().signal) =>
    queue.run(async () => {
      log.push(`${name} starts`);
      await setTimeout(20);
      log.push(`${name} ends`);
      if (name === 'a') throw new Error('failed');
    }, signal);
  const jobs = Promise.allSettled([add('a'), add('b', withdrawn.signal), add('c')]);
  withdrawn.abort();
  expect((await jobs).map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  expect(log).toEqual(['a starts', 'a ends', 'c starts', 'c ends']);
});
