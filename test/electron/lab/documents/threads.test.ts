import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { AskRequest } from '../../../../electron/lab/documents/asking/request.ts';
import { createLibrary } from '../../../../electron/lab/documents/library/libraries.ts';
import { ThreadService } from '../../../../electron/lab/documents/thread-service.ts';
import { threadsFolder, threadsIn } from '../../../../electron/lab/documents/threads.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

const stripAt = (coverage) => ({ cells: [], documents: [], coverage });
const answerOf = (answer, coverage = 1) => ({
  ...{ answer, coverage, found: true, mode: 'sweep', reason: '', cutOff: false, seconds: 1 },
  ...{ citations: [], unread: [], strip: stripAt(coverage) },
});
const HALF_READ = [
  { kind: 'mode', mode: 'sweep', reason: '', seconds: 9 },
  { kind: 'reading', strip: stripAt(0.5), secondsLeft: 4 },
];
const word = (text) => ({ kind: 'text', part: 'answer', text });

/** A service whose reads wait in `calls` until the test ends them. */
async function setUp() {
  const workspace = { root: scratchFolder() };
  const { id: library } = await createLibrary(workspace, { name: 'Leases', sources: [] });
  const [place, calls, activity] = [{ library, thread: 'one' }, [], []];
  const read = (request, { signal, report }) =>
    new Promise((resolve, reject) => {
      calls.push({ request, report, resolve, reject });
      once(signal, 'abort').then(() => reject(signal.reason));
    });
  const start = () => new ThreadService(workspace, read, (event) => activity.push(event));
  const service = start();
  return {
    ...{ workspace, place, calls, activity, service, start },
    ask: (question, turn) => service.ask({ ...place, turn, request: AskRequest.parse({ question, model: 'm' }) }),
    ended: () => service.follow(place, recordingContext()),
    turns: async () => (await threadsIn(workspace, library).open('one')).turns,
  };
}

test('a question is saved before it is answered, and its answer and follow-ups are kept with it', async () => {
  const { workspace, place, calls, activity, service, ask, ended, turns } = await setUp();
  await ask('Who\npays?');
  expect(await turns()).toMatchObject([{ state: 'reading', request: { library: place.library } }]);
  expect(await service.interrupted()).toEqual([]);
  await expect(ask('Too soon')).rejects.toThrow('still being read');
  calls[0].resolve(answerOf('The tenant.'));
  await ended();
  await ask('When?');
  calls[1].reject(new Error('The worker was killed.'));
  await ended();
  expect(await turns()).toMatchObject([
    { state: 'answered', answer: { answer: 'The tenant.' } },
    { state: 'failed', error: 'The worker was killed.' },
  ]);
  expect(await threadsIn(workspace, place.library).list()).toMatchObject([{ id: 'one', title: 'Who pays?' }]);
  expect(activity.map(({ active, ended }) => [active, ended?.state])).toEqual([
    [1, undefined],
    [0, 'answered'],
    [1, undefined],
    [0, 'failed'],
  ]);
});

test('a read goes on when its page leaves, and a page that comes late is told all of it', async () => {
  const { place, calls, service, ask } = await setUp();
  await ask('Who pays?');
  const leaving = new AbortController();
  const early = service.follow(place, recordingContext(leaving.signal));
  leaving.abort();
  await early;
  [...HALF_READ, word('The '), word('ten')].forEach(calls[0].report);
  expect(service.reading()).toEqual([{ ...place, turn: 0, question: 'Who pays?', coverage: 0.5 }]);
  const late = recordingContext();
  const followed = service.follow(place, late);
  calls[0].report(word('ant.'));
  calls[0].resolve(answerOf('The tenant.'));
  await followed;
  expect(late.events).toEqual([...HALF_READ, word('The ten'), word('ant.')]);
});

test('a stopped sweep gives the answer so far, which stays until reading on replaces it', async () => {
  const { place, calls, service, ask, ended, turns } = await setUp();
  await ask('Who pays?');
  HALF_READ.forEach(calls[0].report);
  await service.stop(place);
  await vi.waitFor(() => expect(calls[1].request).toEqual({ ...calls[0].request, soFar: true }));
  calls[1].resolve(answerOf('Nobody yet.', 0.5));
  await ended();
  expect(await turns()).toMatchObject([{ state: 'stopped', answer: { coverage: 0.5 } }]);
  await ask('Who pays?', 0);
  expect([calls[2].request, await turns()]).toMatchObject([calls[0].request, [{ answer: { coverage: 0.5 } }]]);
  calls[2].resolve(answerOf('The tenant.'));
  await ended();
  expect(await turns()).toMatchObject([{ state: 'answered', answer: { coverage: 1 } }]);
});

test.each([
  ['before anything is read', [], 1],
  ['while the answer is written', [...HALF_READ, word('"Unchecked')], 1],
  ['twice', HALF_READ, 2],
])('stopping %s ends the work, and keeps no unchecked words', async (_, events, stops) => {
  const { place, calls, service, ask, ended, turns } = await setUp();
  await ask('Who pays?');
  events.forEach(calls[0].report);
  for (let stop = 0; stop < stops; stop++) {
    await vi.waitFor(() => expect(calls.length).toBe(stop + 1));
    await service.stop(place);
  }
  await ended();
  expect([calls.length, await turns()]).toEqual([stops, [{ request: calls[0].request, state: 'stopped' }]]);
});

test('after a quit the question is offered, until that is declined', async () => {
  const { place, calls, service, start, ask } = await setUp();
  await ask('Who pays?');
  HALF_READ.forEach(calls[0].report);
  await service.close();
  const next = start();
  expect(await next.interrupted()).toEqual([{ ...place, turn: 0, question: 'Who pays?' }]);
  await next.stop(place);
  expect([await next.interrupted(), calls.length]).toEqual([[], 1]);
});

test('deleting a library during a read ends the read and leaves none of its questions', async () => {
  const { workspace, place, service, ask } = await setUp();
  await ask('Who pays?');
  await service.removeAll('leases');
  expect([service.reading(), existsSync(threadsFolder(workspace, place.library))]).toEqual([[], false]);
});

test('research that is stopped keeps its trace, until it is started again', async () => {
  const { place, calls, service, ask, ended, turns } = await setUp();
  const entry = { run: 1, step: 1, kind: 'call', tool: 'search', text: 'rent' };
  await ask('Who pays?');
  calls[0].report({ kind: 'trace', entry });
  expect(service.reading()).toEqual([{ ...place, turn: 0, question: 'Who pays?' }]);
  const late = recordingContext();
  await Promise.all([service.follow(place, late), service.stop(place)]);
  expect(late.events).toEqual([{ kind: 'trace', entry }]);
  expect(await turns()).toMatchObject([{ state: 'stopped', trace: [entry] }]);
  await ask('Who pays?', 0);
  calls[1].report({ kind: 'trace', entry });
  calls[1].resolve(answerOf('The tenant.'));
  await ended();
  expect((await turns())[0].trace).toBeUndefined();
});
