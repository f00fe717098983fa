// Stores one of every kind of work as this version writes it, for all later versions to open.
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../../electron/api/helpers.ts';
import { createService } from '../../electron/api/service.ts';
import { knownWorld, writeKnownCorpus } from '../support/known-facts.ts';
import { louderHead, remainders } from '../support/lessons.ts';
import { mockServer } from '../support/mock-server.ts';
import { forgetful } from '../support/puzzle-solver.ts';
import { jsonLines, scratchFolder } from '../support/scratch.ts';
import { scriptedTeacher } from '../support/scripted-teacher.ts';
import { finished } from '../support/service.ts';
import { PLAIN_TEMPLATE, writeTinyFolder } from '../support/tiny-models.ts';
import { surface } from './surface.ts';
import { PLACE, replacePaths, viewsOf } from './views.ts';

const root = scratchFolder();
const service = createService({ workspace: { root } });
const { api } = service;
const own = (name) => path.join(root, 'own', name);
const device = 'cpu';

async function storeTraining() {
  const tiny = { architecture: 'llama', template: PLAIN_TEMPLATE, sizes: { layers: 1 }, change: louderHead };
  cpSync(writeTinyFolder(tiny), own('tiny'), { recursive: true });
  const { name: model } = await finished(api.models.import({ path: own('tiny'), quant: 'q8_0' }));
  rmSync(own('tiny'), { recursive: true });
  const data = own('rows.jsonl');
  writeFileSync(data, jsonLines(remainders(24)));
  const settings = { model, data, device, rank: 1, batch: 2, lr: 0.003 };
  const { run } = await finished(api.runs.train({ ...settings, steps: 2, goal: 'categories' }));
  await api.runs.rename({ run, name: 'Renamed' });

  const byReward = {
    method: 'grpo',
    reward: { kind: 'regex', pattern: '^[a-z]' },
    temperature: 2,
    group: 4,
    maxNewTokens: 2,
  };
  for (const method of [{}, byReward]) {
    let id;
    await finished(api.runs.train({ ...settings, ...method, steps: 30, patience: 0 }), async (event) => {
      id ??= event.run;
      if (event.metric?.step === 1) await api.runs.stop({ run: id });
    });
  }

  const scores = { all: { data: '$rows', limit: 2, 'max-new-tokens': 2 } };
  const members = [{ model: '$first' }, { model: '$second' }];
  const stages = [
    { filter: 'rows', data },
    { train: 'first', model, data: '$rows', rank: 1, steps: 1 },
    { train: 'second', model: '$first', data: '$rows', steps: 1, lr: 0.01, scores },
    { merge: 'both', config: { merge_method: 'sce', base_model: model, models: members } },
    { eval: 'scored', model: '$both', scores },
  ];
  writeFileSync(own('mine.yaml'), JSON.stringify({ stages }));
  await finished(api.recipes.run({ source: own('mine.yaml'), device }));

  const { text } = await finished(
    api.chat({ model: run, messages: [{ role: 'user', content: 'n=3' }], maxNewTokens: 2, device }),
  );
  const turns = [{ prompt: 'n=3', answers: [{ model: run, text }] }];
  await api.conversations.save({
    id: 'first',
    title: 'n=3',
    sides: [{ model: run, strength: 1 }],
    settings: {},
    turns,
  });
}

async function storeReading() {
  const facts = writeKnownCorpus(own('pages'));
  for (const { file } of knownWorld().pages.slice(3)) rmSync(path.join(own('pages'), file));
  const { id: library } = await api.libraries.create({ name: 'Pages', sources: [own('pages')] });
  const { address: model } = await scriptedTeacher(facts);
  const { set } = await finished(api.questions.synth({ model, library, count: 4, tries: 1 }));
  const [{ id, question }] = (await api.questions.page({ set, only: 'kept' })).questions;
  await api.questions.review({ set, id, review: { verdict: 'accepted', question, answer: 'My own' } });

  const place = { library, thread: 'first' };
  await api.threads.ask({ ...place, request: { question, model, library, device } });
  await finished(api.threads.follow(place));

  const { address: reader } = await mockServer(forgetful());
  await finished(api.context.test({ model: reader, lengths: [1024], tasks: ['passkey'], depths: 2 }));
}

async function storeSettings() {
  const searxng = createServer((_, response) =>
    response.setHeader('content-type', 'application/json').end('{"results":[]}'),
  );
  await once(searxng.listen(0, '127.0.0.1'), 'listening');
  await api.web.turnOn({ address: `127.0.0.1:${searxng.address().port}` }).finally(() => searxng.close());
  await api.serving.change({ port: 9000, origins: ['http://localhost:3000'] });
}

test(`version ${VERSION} is stored`, async () => {
  const folder = path.join(import.meta.dirname, VERSION);
  expect(existsSync(folder), 'A stored release is never made again; raise the version first.').toBe(false);
  mkdirSync(own(''));
  process.chdir(root);
  for (const store of [storeTraining, storeReading, storeSettings]) await store();
  const views = await viewsOf(api, root);
  await service.close();
  expect(views.runs.filter(({ status }) => status === 'stopped')).toHaveLength(2);

  for (const cache of ['cache', 'models/.cache', 'devices.json'])
    rmSync(path.join(root, cache), { recursive: true, force: true });
  replacePaths(root, root, PLACE);
  cpSync(root, path.join(folder, 'workspace'), { recursive: true });
  writeFileSync(path.join(folder, 'views.json'), `${JSON.stringify(views)}\n`);
  writeFileSync(path.join(folder, 'surface.txt'), `${surface().join('\n')}\n`);
});
