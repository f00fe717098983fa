import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPublicAddress } from '../../../../../electron/lab/agents/tools/web/addresses.ts';
import { download, WEB_LIMITS } from '../../../../../electron/lab/agents/tools/web/download.ts';
import { page, PUBLIC, redirect, standInWeb } from './stand-in-web.ts';

const get = (address, web, signal) => download(new URL(address), web, signal);

test('only addresses of the public internet count as public', () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.168.1.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2606:4700::1%eth0 host 0x7f.1`;
  expect(special.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  const open = [PUBLIC, '172.15.255.255', '172.32.0.0', '100.128.0.0', '2606:4700::1'];
  expect(open.filter(isPublicAddress)).toEqual(open);
});

test('a private address is refused in any spelling, before any connection', async () => {
  const connections = [];
  const network = { lookUp: async () => [PUBLIC], connect: (addresses) => connections.push(addresses) };
  const byte = fc.nat(255);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom([10, 9], [127, 0], [192, 168], [172, 20]), byte, byte, async (start, c, d) => {
      const bytes = [...start, c, d];
      const whole = bytes.reduce((sum, next) => 256 * sum + next);
      const octal = bytes.map((one) => `0${one.toString(8)}`).join('.');
      for (const host of [bytes.join('.'), whole, `0x${whole.toString(16)}`, octal, `[::ffff:${bytes.join('.')}]`])
        await expect(get(`http://${host}/`, { address: 'http://searx.test', network })).rejects.toThrow(/private/);
    }),
    { numRuns: 30 },
  );
  expect(connections).toEqual([]);
});

const HOSTS = {
  'inner.test': () => ['192.168.1.5'],
  'mixed.test': () => [PUBLIC, '::1'],
  'nowhere.test': () => Promise.reject(new Error('ENOTFOUND')),
};

test.each([
  ['http://inner.test/', /private/],
  ['http://mixed.test/', /private/],
  ['http://10.0.0.7/', /private/],
  ['http://127.0.0.1:1/', /private/],
  ['http://nowhere.test/', /not found/],
  ['ftp://site.test/', /no http/],
  ['http://me:word@site.test/', /password/],
])('%s is refused, also at the end of a redirect', async (address, message) => {
  const web = await standInWeb({ '/go': redirect(address) }, HOSTS);
  await expect(get(address, web)).rejects.toThrow(message);
  expect(web.connections).toEqual([]);
  await expect(get('http://site.test/go', web)).rejects.toThrow(message);
  await expect(get(`${web.address}/go`, web)).rejects.toThrow(message);
  expect(web.connections).toEqual([`${PUBLIC}:80`, `127.0.0.1:${web.port}`]);
});

test('the connection goes to the address that was checked, and a name is checked anew at each hop', async () => {
  const answers = [[PUBLIC], ['10.0.0.7']];
  const web = await standInWeb({ '/go': redirect('/next') }, { 'fickle.test': () => answers.shift() });
  await expect(get('http://fickle.test/go', web)).rejects.toThrow(/private/);
  expect(web.connections).toEqual([`${PUBLIC}:80`]);
});

test("SearXNG's name may stand for a private address, but only at its port", async () => {
  const web = { ...(await standInWeb({ '/': page('Hello') }, HOSTS)), address: 'http://inner.test:8888' };
  expect(String((await get('http://inner.test:8888/', web)).body)).toBe('Hello');
  await expect(get('http://inner.test:8889/', web)).rejects.toThrow(/private/);
});

const zipped = (bytes) => page(bytes, 'text/html', { 'content-encoding': 'gzip' });

test.each([
  ['a long page', page('a'.repeat(3000)), /larger than 2 kB/],
  ['one that unpacks to much', zipped(gzipSync('a'.repeat(1e5))), /larger than 2 kB/],
  ['one that does not unpack', zipped('plain'), /damaged/],
  ['a circle of redirects', redirect('/'), /more than 5 times/],
  ['a dropped connection', (response) => response.destroy(), /could not be reached|no answer/],
])('%s is given up', async (_, route, message) => {
  const web = { ...(await standInWeb({ '/': route })), limits: { ...WEB_LIMITS, bytes: 2000 } };
  await expect(get('http://site.test/', web)).rejects.toThrow(message);
});

test('a page that never ends is left at the limit, or at a stop', async () => {
  const stop = new AbortController();
  const web = await standInWeb({ '/slow': (response) => response.write('a'), '/stop': () => stop.abort() });
  const hasty = { ...web, limits: { ...WEB_LIMITS, seconds: 0.05 } };
  await expect(get('http://site.test/slow', hasty)).rejects.toThrow(/took longer/);
  await expect(get('http://site.test/stop', web, stop.signal)).rejects.toMatchObject({ name: 'AbortError' });
});
