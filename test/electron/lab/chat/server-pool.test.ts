import { expect, test, vi } from 'vitest';
import { parseServer } from '../../../../electron/lab/chat/server-address.ts';
import { faultOfResponse, ServerFault } from '../../../../electron/lab/chat/server-faults.ts';
import { ServerModel } from '../../../../electron/lab/chat/server-model.ts';
import { RESTS, ServerPool } from '../../../../electron/lab/chat/server-pool.ts';
import { capacityOf, spread } from '../../../../electron/lab/chat/server-work.ts';
import { breakOff, crowd, mockServer, refuse, together } from '../../../support/mock-server.ts';
import { recordingContext } from '../../../support/scratch.ts';

const said = (content) => ({ messages: [{ role: 'user', content }] });
const echo = ({ messages }) => messages[0].content;
const numbers = (length) => Array.from({ length }, (_, index) => String(index));
const askAll = (model, texts) => Promise.all(texts.map(async (text) => (await model.reply(said(text), {})).text));

test("the roles of a job share each server's limit, and fill it", async () => {
  const hold = crowd(5);
  const [small, large] = [await mockServer((body) => hold(echo(body))), await mockServer((body) => hold(echo(body)))];
  const speakers = [`${small.url}?limit=2,${large.url}?limit=3#small`, together([small, large])].map(parseServer);
  const job = recordingContext();
  expect(capacityOf(speakers, job)).toBe(5);
  const roles = speakers.map((speaker) => askAll(new ServerModel(speaker, {}, job), numbers(8)));
  expect(await Promise.all(roles)).toEqual([numbers(8), numbers(8)]);
  expect([small.load.most, large.load.most]).toEqual([2, 3]);
});

test.each([
  [(response) => breakOff(response, 'half'), /broke off its reply|does not answer/],
  [(response) => refuse(response, 401, 'who?'), /refused access/],
  [() => undefined, /said nothing/],
])('another server takes over from one that fails, with one notice (%#)', async (fail, why) => {
  const [bad, good] = [await mockServer((_, response) => fail(response)), await mockServer(echo)];
  const job = recordingContext();
  const address = `${bad.url}${why.test('said nothing') ? '?timeout=0.05' : ''},${good.address}`;
  expect(await askAll(new ServerModel(parseServer(address), {}, job), numbers(8))).toEqual(numbers(8));
  expect(job.events).toEqual([{ kind: 'notice', message: expect.stringMatching(why) }]);
  expect(job.events[0].message).toContain(bad.url);
});

/** Servers as functions of their host's name, on a clock that the test turns. */
function simulated(hosts, behave) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const [server, notices, visits] = [parseServer([...hosts].map((host) => `http://${host}`).join()), [], []];
  const pool = new ServerPool(({ message }) => notices.push(message));
  const request = async ({ url }) => {
    const { host } = new URL(url);
    visits.push(`${host}@${performance.now() / 1000}`);
    await behave(host, url);
    return host;
  };
  const send = (signal) => pool.send(server, request, { rests: RESTS, retries: RESTS.length }, signal);
  return { notices, visits, send, pass: (seconds) => vi.advanceTimersByTimeAsync(1000 * seconds) };
}
const down = (url) => Promise.reject(new ServerFault('failed', url, 'does not answer', 'start it'));
const busy = (url, wait) =>
  Promise.reject(faultOfResponse(url, new Response(null, { status: 429, headers: { 'retry-after': wait } }), ''));

test('a request goes to the least busy server', async () => {
  const { send } = simulated('ab', (host) => host === 'a' && new Promise(() => undefined));
  void send();
  expect([await send(), await send(), await send()]).toEqual(['b', 'b', 'b']);
});

test('Retry-After rests its server for that long, and no other', async () => {
  const { send, pass, visits, notices } = simulated('ab', (_, url) => visits.length === 1 && busy(url, '90'));
  expect(await send()).toBe('b');
  await pass(89);
  expect(await send()).toBe('b');
  await pass(1);
  expect(await send()).toBe('a');
  expect(notices).toEqual([expect.stringMatching(/rest of 90 s/), expect.stringMatching(/answers again/)]);
});

test('a busy server is waited for more often than a failing one, unless it asks for hours or the job stops', async () => {
  const patient = simulated('a', (_, url) => patient.visits.length <= 6 && busy(url, '20'));
  const reply = patient.send();
  await patient.pass(120);
  expect([await reply, patient.visits.at(-1)]).toEqual(['a', 'a@120']);
  await expect(simulated('a', (_, url) => busy(url, '7200')).send()).rejects.toThrow(/rest of 7200 s/);

  const [stop, waiting] = [new AbortController(), simulated('a', (_, url) => busy(url, '60'))];
  const stopped = waiting.send(stop.signal);
  await waiting.pass(1);
  stop.abort();
  await expect(stopped).rejects.toMatchObject({ name: 'AbortError' });
});

test('a server that is down from the start is tried now and then, and taken back', async () => {
  const { send, pass, visits, notices } = simulated(
    'ab',
    (host, url) => host === 'a' && performance.now() < 30e3 && down(url),
  );
  const hosts = [];
  for (let second = 0; second < 40; second++) {
    hosts.push(await send());
    await pass(1);
  }
  expect(hosts.indexOf('a')).toBe(35);
  expect(visits.filter((visit) => visit < 'b').slice(0, 7)).toEqual([0, 1, 3, 11, 19, 27, 35].map((at) => `a@${at}`));
  expect(notices).toEqual([expect.stringMatching(/http:\/\/a.*others take/), expect.stringMatching(/answers again/)]);
});

test('a silent server is not given request after request to hold', async () => {
  const silent = (url) => new Promise((_, fail) => setTimeout(fail, 60e3, new ServerFault('silent', url, '', '')));
  const { send, pass } = simulated('ab', (host, url) => host === 'a' && silent(url));
  const first = send();
  await pass(200);
  expect([await first, await send(), await send()]).toEqual(['b', 'b', 'b']);
});

test('when all are down, all that wait end together, and each server is named', async () => {
  const { send, pass, visits } = simulated('ab', (_, url) => down(url));
  const outcomes = Promise.all(numbers(50).map(() => send().catch(({ message }) => message)));
  await pass(11);
  expect([...new Set(await outcomes)]).toEqual([
    expect.stringMatching(/^None of .* 2 servers.*http:\/\/a.*http:\/\/b/),
  ]);
  // Each was sent its limit, and then three single requests.
  expect(visits).toHaveLength(2 * (4 + 3));
});

test('work is given back in order, and a failure waits for what is under way and begins no more', async () => {
  const hold = crowd(3);
  expect(await spread(numbers(7), 3, hold)).toEqual(numbers(7));
  const done = [];
  const failing = spread(numbers(7), 2, async (item) => {
    if (item === '1') throw new Error('lost');
    done.push(await new Promise((resolve) => setImmediate(resolve, item)));
  });
  await expect(failing).rejects.toThrow('lost');
  expect(done).toEqual(['0']);
});
