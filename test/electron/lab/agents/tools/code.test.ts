import { expect, test } from 'vitest';
import { failure, NO_FILES, toolsOn } from './toolkit.ts';

const { code } = await toolsOn(NO_FILES);

test.each([
  ['6 * 7', '42'],
  ['console.log("a", 1); console.error([1, "b"]); "done" // the end', 'a 1\n[1, "b"]\ndone'],
  ['const record = 2\nreturn record ** 10', '1024'],
  ['const half = await Promise.resolve(4)\n;(half / 2);;', '2'],
  ['```js\n1 + 1\n```', '2'],
  [
    '[2n ** 64n, 0 / 0, null, new Set([1]), new Map([["k", { v: 1 }]])]',
    '[18446744073709551616, NaN, null, [1], [["k", {v: 1}]]]',
  ],
  ['const a = {}; a.a = a', '{a: [circular]}'],
  ['new Date(Date.UTC(2024, 1, 29))', '2024-02-29T00:00:00.000Z'],
  ['0', '0'],
  ['const a = 1', 'The code gave no value. Use console.log.'],
  ['[typeof process, typeof fetch, typeof require].join()', 'undefined,undefined,undefined'],
])('%j gives %j', async (input, text) => {
  expect(await code(input)).toEqual({ text, body: '' });
});

test.each([
  ['console.log("so far")\nmissing()', /^so far\nThe code threw ReferenceError: .*missing.* at line 2\.$/],
  ['1 +\n* 2', /not valid JavaScript at line 2/],
  ['import fs from "fs"', /no modules/],
  ['throw "no"', /threw "no"/],
  ['for (;;);', /ran for too long/],
  ['const all = []; for (;;) all.push(new Uint8Array(1e7))', /128 MB/],
  ['const down = () => down(); down()', /too deeply/],
  ['await new Promise(() => {})', /nothing fulfils/],
])('%j says what went wrong', async (input, message) => {
  expect(await code(input)).toMatchObject(failure(message));
});

test('long output is cut and marked, and leaves room for an error', async () => {
  const flood = 'for (let i = 0; i < 5000; i++) console.log("line", i);';
  expect((await code(flood)).text).toMatch(/^line 0\nline 1\n[^]*…$/);
  expect((await code('"a".repeat(1e6)')).text).toMatch(/^a+…$/);
  expect(await code(`${flood} null.x`)).toMatchObject(failure(/…\nThe code threw TypeError/));
});

test('a stop, before or during the run, gives no result', async () => {
  await expect(code('1', AbortSignal.abort())).rejects.toMatchObject({ name: 'AbortError' });
  const stop = new AbortController();
  const running = code('1', stop.signal);
  stop.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
});
