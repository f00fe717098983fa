import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseServer } from '../../../../electron/lab/chat/server-address.ts';
import { retryAfterSeconds } from '../../../../electron/lab/chat/server-faults.ts';
import { recognise } from '../../../../electron/lab/chat/server-identity.ts';
import { keyFor } from '../../../../electron/lab/chat/server-keys.ts';
import { choiceIn } from '../../../../electron/lab/documents/asking/server-sweep.ts';
import { UsageError } from '../../../../electron/lab/errors.ts';
import { contentOf } from '../../../../electron/lab/recipes/staged/ingredients.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

const QUICK = { seed: 11, numRuns: 200 };

test('an address gives a route and a name', () => {
  expect(parseServer('http://host:1/v1/#org/name:q4')).toMatchObject({ url: 'http://host:1/v1', model: 'org/name:q4' });
  expect(parseServer('https://host')).toMatchObject({ url: 'https://host/v1', model: undefined });
  expect(parseServer('http://a/v1?timeout=9#m, http://b/v1#m,').addresses).toEqual([
    { url: 'http://a/v1', timeout: 9 },
    { url: 'http://b/v1' },
  ]);
});

test.each([
  ['http://me:secret@host/v1', /no password.*WHETSTONE_API_KEY/],
  ['http://a/v1,http://b/v1?key=secret', /^Address 2 .*WHETSTONE_API_KEY/],
  ['http://', /cannot be read/],
  ['http://a/v1,b:8000/v1#m', /cannot be read/],
  ['http://a/v1?limit=0', /1 to 1024/],
  ['http://a/v1?limit=secret', /1 to 1024/],
  ['http://a/v1#m,http://b/v1#n', /two models, m and n/],
  ['http://a/v1#m?limit=8', /write it last/],
  ['http://a/v1#m,b:8000/v1', /write it last/],
  ['http://a/v1,http://a', /named twice/],
])('%s is refused, and no secret is quoted', (text, message) => {
  expect(() => parseServer(text)).toThrow(message);
  expect(() => parseServer(text)).not.toThrow(/secret/);
});

test('a list of addresses is read as it was written', () => {
  const address = fc.record({
    url: fc.integer({ min: 1025, max: 65535 }).map((port) => `http://host:${port}/v1`),
    limit: fc.option(fc.integer({ min: 1, max: 1024 }), { nil: undefined }),
  });
  const lists = fc.uniqueArray(address, { minLength: 1, selector: ({ url }) => url });
  fc.assert(
    fc.property(lists, fc.constantFrom(',', ', ', ' ', '\n'), fc.stringMatching(/^[\w/:.#-]+$/), (all, gap, model) => {
      const text = all.map(({ url, limit }) => url + (limit ? `?limit=${limit}` : '')).join(gap);
      expect(parseServer(`${text}#${model}`)).toMatchObject({ model, addresses: JSON.parse(JSON.stringify(all)) });
    }),
    QUICK,
  );
});

test('any other text is an address or wrong usage', () => {
  const parts = fc.array(fc.constantFrom('http://', 'a', ':', '1', '/', '?', 'limit=', '#', ',', ' ', '@', '%', '['));
  fc.assert(
    fc.property(parts, (rest) => {
      try {
        return parseServer(`http://${rest.join('')}`).addresses.every(({ url }) => /^http:\/\/[^?#\s]+$/.test(url));
      } catch (error) {
        return error instanceof UsageError;
      }
    }),
    QUICK,
  );
});

test('a model is known again by any address that it was named with, and by no other', async () => {
  const workspace = { root: scratchFolder() };
  const known = async (hosts, model = 'm') =>
    (await recognise(workspace, parseServer(`${[...hosts].map((host) => `http://${host}`)}#${model}`))).url;
  const first = await known('b');
  for (const hosts of ['abc', 'ca', 'a', 'cd', 'd']) expect(await known(hosts)).toBe(first);
  expect(await known('e')).not.toBe(first);
  expect(await known('a', 'other')).not.toBe(first);
});

test("a recipe's stage has the same content with its servers in another order, or one fewer", async () => {
  const workspace = { root: scratchFolder() };
  const content = (model) => contentOf(workspace, [model], 'speaker', recordingContext());
  const first = await content('http://a,http://b#m');
  for (const model of ['http://b,http://a#m', 'http://b?limit=9#m']) expect(await content(model)).toEqual(first);
  expect(await content('http://c#m')).not.toEqual(first);
});

test('a listed key is for its own origin alone, and a list that cannot be read is not quoted', () => {
  vi.stubEnv('WHETSTONE_API_KEY', 'common');
  expect(keyFor('http://c/v1')).toBe('common');
  vi.stubEnv('WHETSTONE_API_KEYS', 'http://a:1=one==, https://B/v1=two');
  const urls = ['http://a:1/v1', 'https://b/v1', 'http://a:2/v1', 'http://b/v1', 'http://c/v1'];
  expect(urls.map(keyFor)).toEqual(['one==', 'two', undefined, undefined, undefined]);
  vi.stubEnv('WHETSTONE_API_KEYS', 'http://a:1=one,a:2=secret');
  expect(() => keyFor('http://a:1/v1')).toThrow(/^(?!.*secret)Entry 2 of WHETSTONE_API_KEYS/);
});

test("Retry-After is seconds or a date, by the server's own clock", () => {
  const now = Date.parse('1994-11-06T08:49:00Z');
  const wait = (value, more) => retryAfterSeconds(new Headers({ 'retry-after': value, ...more }), now);
  const dates = ['Sun, 06 Nov 1994 08:49:37 GMT', 'Sunday, 06-Nov-94 08:49:37 GMT', 'Sun Nov  6 08:49:37 1994'];
  expect(['37', ...dates].map((value) => wait(value))).toEqual([37, 37, 37, 37]);
  expect(wait(dates[0], { date: 'Sun, 06 Nov 1994 08:49:30 GMT' })).toBe(7);
  expect(['Sun, 06 Nov 1994 08:00:00 GMT', '-1', 'soon'].map((value) => wait(value))).toEqual([
    0,
    undefined,
    undefined,
  ]);
  fc.assert(
    fc.property(fc.string(), (value) => (wait(value) ?? 0) >= 0),
    QUICK,
  );
});

test('the sentences that a server copies are found again, however it spells its reply', () => {
  const texts = ['The "Heron" sank at dawn.', 'The Tern [a sloop] did not sink.', 'Rent is 900 pounds a month.'];
  const replies = [
    ['{"sentences": ["900 pounds", "the Heron sank at dawn"]}', [0, 2]],
    [`\`\`\`json\n{"sentences": ["${texts[1]} ${texts[2]}", "The`, [1, 2]],
    [texts[1], [1]],
    ['None.', []],
    ['{"sentences": ["The Osprey was lost with all hands."]}', undefined],
    ['What a text!', undefined],
  ];
  for (const [reply, places] of replies) expect(choiceIn(reply, texts), reply).toEqual(places);
  fc.assert(
    fc.property(fc.subarray([0, 1, 2]), fc.string(), (places, noise) => {
      expect(choiceIn(JSON.stringify({ sentences: places.map((place) => texts[place]) }), texts)).toEqual(places);
      expect(choiceIn(`["${noise}`, texts)?.every((place) => place in texts) ?? true).toBe(true);
    }),
    QUICK,
  );
});
