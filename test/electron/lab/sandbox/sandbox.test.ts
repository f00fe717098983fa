import { expect, test } from 'vitest';
import { runSandboxed } from '../../../../electron/lab/sandbox/sandbox.ts';

const run = (code) => runSandboxed({ code });

test('code sees nothing of the host, and nothing of an earlier run', async () => {
  await run('globalThis.kept = 1; Array.prototype.kept = 1');
  const names = ['process', 'require', 'fetch', 'std', 'os', 'performance', 'setTimeout', 'kept', '[].kept'];
  expect(await run(`[${names.map((name) => `typeof ${name}`)}]`)).toEqual(names.map(() => 'undefined'));
  await expect(run('import("fs")')).rejects.toThrow(/could not load module/);
});

test('chance and time are the same in every run', async () => {
  const code = '[Math.random(), Math.random(), Date.now(), +new Date(), +new (new Date().constructor)(), +new Date(5)]';
  const [first, second] = await Promise.all([run(code), run(code)]);
  expect(first).toEqual(second);
  expect(first[0]).not.toBe(first[1]);
  expect(first.slice(2)).toEqual([0, 0, 0, 5]);
});

test.each([
  ['for (;;) try { for (;;); } catch {}', /too long/],
  ['(async () => { for (;;); })().catch(() => 1); 1', /too long/],
  ['/(a+)+$/.test("a".repeat(60) + "!")', /too long/],
  ['const all = []; for (;;) all.push(new Uint8Array(1e7))', /128 MB/],
  ['(function down() { down() })()', /too deeply/],
  ['JSON.parse("[".repeat(1e6))', /too deeply/],
  ['new Promise(() => {})', /nothing fulfils/],
  ['throw "no"', /threw "no"/],
])('%s is ended, and the next run is sound', async (code, message) => {
  await expect(run(code)).rejects.toThrow(message);
  expect(await run('const down = (n) => (n ? 1 + down(n - 1) : 0); down(1000)')).toBe(1000);
});
