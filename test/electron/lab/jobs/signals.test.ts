import { setImmediate, setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { alarmAfter, either } from '../../../../electron/lab/jobs/signals.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('an alarm that only a joined signal refers to still fires after a collection', async () => {
  const joined = either(new AbortController().signal, undefined, alarmAfter(0.2));
  // A weak reference holds until the task that made it has ended.
  await setImmediate();
  collectGarbage();
  await setTimeout(400);
  expect(joined.reason?.name).toBe('TimeoutError');
});
