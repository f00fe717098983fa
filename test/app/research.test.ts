// Research in the window. A tiny random model is trained and asked; a stand-in server plays a model that finds things.
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createService } from '../../electron/api/service.ts';
import { AskRequest } from '../../electron/lab/documents/asking/request.ts';
import { threadsIn } from '../../electron/lab/documents/threads.ts';
import { saveRollouts } from '../../electron/lab/training/rl/rollout-store.ts';
import { found, standInWeb, status } from '../electron/lab/agents/tools/stand-in-web.ts';
import { whetstoneIn } from '../support/command.js';
import { mockHub } from '../support/mock-hub.ts';
import { delta, mockServer, stream } from '../support/mock-server.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { finished } from '../support/service.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const QUESTION = 'Who insures the firm that cleans our offices?';
const FACTS = ['Our offices are cleaned by Brightwell.', 'Brightwell is insured with Norvik Mutual.'];
const filler = Array.from({ length: 200 }, (_, day) => `On day ${day} it rained, and nobody came by at all.`);
const notes = scratchFile('Notes.txt', [FACTS[0], ...filler, FACTS[1]].join('\n\n'));

const workspace = { root: scratchFolder() };
const { api } = createService({ workspace });
const hub = await mockHub({});
const tiny = await finished(api.models.import({ path: await tinyGguf({ sizes: { layers: 1 } }) }));
const user = await launch(whetstoneIn(workspace.root, { HF_ENDPOINT: hub.url }).env);
const { page, press, see, look } = user;
beforeEach(({ onTestFailed }) => onTestFailed(() => look('failure')));
afterAll(async () => {
  hub[Symbol.dispose]();
  await user.app.close().catch(() => undefined);
});

const dialog = page.getByRole('dialog');
const options = page.getByRole('group', { name: 'How to research' });
const live = page.getByRole('region', { name: 'The research so far' });
const kept = page.getByRole('region', { name: 'The research', exact: true });
const unfold = (name, within = kept) => within.getByRole('button', { name }).click(PATIENCE);
const libraryId = async () => (await api.libraries.list())[0].id;
const latestRun = async () => api.runs.show({ run: (await api.runs.list()).runs[0].run });

async function openThread(title) {
  await page.reload();
  await page.getByRole('radio', { name: 'Questions' }).check(PATIENCE);
  await press(title);
}

/** The window lists no servers, but asks a saved question again with the model that it names. */
async function askServer(title, server, more) {
  const library = await libraryId();
  const request = AskRequest.parse({ question: QUESTION, library, model: server.address, mode: 'research', ...more });
  await threadsIn(workspace, library).save(title, { title, turns: [{ request, state: 'stopped' }] });
  await openThread(title);
  await press('Start again');
}

const round = (report, action) => `<think>Next, ${MARKUP}</think><report>${report}</report>${action}`;

test('the wizard teaches a researcher from documents alone', async () => {
  await page.getByRole('radio', { name: /^Teach a model to research my documents/ }).check(PATIENCE);
  await look('research-goal');
  await press('Continue');
  await see('Make a library:');
  expect(await page.getByRole('button', { name: 'Continue' }).isDisabled()).toBe(true);
  await user.drop(notes);
  await see(/^1 file · /);
  await page.getByLabel('Strategy').selectOption('Rewrite a report');
  await look('research-documents');
  await press('Continue');
  await page.getByRole('radio', { name: new RegExp(`^${tiny.name}`) }).check();
  await press('Continue');
  await page.getByText('Expert settings').click();
  // A token of this model is a byte, and judging it would take long.
  for (const [label, value] of Object.entries({ Questions: 2, Window: 2048, 'Held-out share': 0 }))
    await page.getByLabel(label, { exact: true }).fill(String(value));
  await page.getByText('Expert settings').click();
  await see(/^Timed on/);
  await look('research-review');
  await press('Start training');
  await see('What next');
  await look('research-result');
  expect(await latestRun()).toMatchObject({
    ...{ name: 'Researcher of Notes', status: 'completed' },
    recipe: { agent: 'iterative', method: 'sft' },
  });
});

test('its result leads to Research mode, whose options start as the model was trained', async () => {
  await press('Ask my documents');
  await press('Read: Research');
  expect(await options.getByLabel('Strategy').locator(':checked').innerText()).toBe('Rewrite a report (as trained)');
  await options.getByLabel('Search the files').press('Space');
  expect(await options.getByRole('checkbox', { checked: true }).count()).toBe(1);
  await options.getByLabel('Most steps').fill('1');
  await options.getByLabel('Runs', { exact: true }).fill('2');
  await options.getByLabel('How the runs become one answer').selectOption('judge');
  await options.getByText('More limits').click();
  await options.getByLabel('Longest reply').fill('24');
  await look('research-options');
  await page.getByLabel('Question', { exact: true }).fill(QUESTION);
  await press('Ask');
  await see(/^Rewrite a report · .* in \d runs?\./);
  expect(await page.locator('[data-text=answer]').innerText()).toMatch(/“Most steps” allows more/);
  await look('research-not-found');

  const library = await libraryId();
  const [{ id: thread }] = await api.threads.list({ library });
  const [{ request }] = (await api.threads.open({ library, thread })).turns;
  expect(request).toMatchObject({ model: (await latestRun()).run, maxSteps: 1, runs: 2, combine: 'judge' });
  expect([request.agent, request.tools]).toEqual([undefined, undefined]);
});

test('web tools are offered only while the web is on, and an address that refuses leaves it off', async () => {
  const routes = { '/search': status(403) };
  const { address } = await standInWeb(routes);
  const webSearch = options.getByLabel('Search the web');

  await press('Read: Research');
  await press('Turn the web on…');
  await dialog.getByText('Searches will leave this computer').waitFor();
  await dialog.getByLabel('Address of your SearXNG').fill(address);
  await press('Turn on', dialog);
  expect(await dialog.getByRole('alert').textContent(PATIENCE)).toContain('refuses format=json');
  await look('research-web-dialog');
  expect([await api.web.status(), await webSearch.count()]).toEqual([{ address: null }, 0]);
  routes['/search'] = found([]);
  await press('Turn on', dialog);
  await webSearch.check(PATIENCE);
  await see('Web searches leave this computer.');
  await look('research-web');
  expect(await api.web.status()).toEqual({ address });

  await press('Turn the web off');
  await see('The web is off');
  expect([await api.web.status(), await page.getByText(/Search the web|searches leave/).count()]).toEqual([
    { address: null },
    0,
  ]);
});

test('the trace is live, shows how the report changed, and stays with the answer', async () => {
  const rounds = [
    round('Nothing is known yet.', '<search>offices cleaned</search>'),
    round('Brightwell cleans. Its insurer is not known yet.', '<search>Brightwell insured</search>'),
  ];
  let held;
  const server = await mockServer((_, response, call) => rounds[call - 1] ?? void (held = response));
  await askServer('live', server, { agent: 'iterative' });
  await expect.poll(() => held, PATIENCE).toBeDefined();
  await page.reload();
  await live.getByText(FACTS[1]).waitFor(PATIENCE);
  await see('2 tool calls so far');
  expect(await live.locator('del').allTextContents()).toEqual(['Nothing']);
  expect(await live.locator('ins').allTextContents()).toEqual(['Brightwell cleans. Its insurer', ' not']);
  await look('research-live');
  const content = round('Brightwell cleans. Its insurer is Norvik Mutual.', '<answer>Norvik Mutual</answer>');
  stream(held, delta({ content }), delta({}, 'stop'));
  await see('Rewrite a report · Ended by itself.');

  await openThread('live');
  await see(/^2 tool calls · [\d,]+ tokens read, \d+ written · \d+ sec/);
  expect(await kept.getByRole('listitem').count()).toBe(0);
  await look('research-answer');
  await unfold(/^How it was researched/);
  expect([await kept.getByText(MARKUP).count(), await page.locator('main img').count()]).toEqual([3, 0]);
  await look('research-trace');
});

test('a cited web page shows its address as text, once the web is on', async () => {
  const url = 'https://insurers.example/clients?name=Brightwell';
  const { address } = await standInWeb({ '/search': found([{ url, title: `Clients ${MARKUP}`, content: FACTS[1] }]) });
  const replies = ['<web_search>Brightwell insured</web_search>', '<answer>Norvik Mutual</answer>'];
  const server = await mockServer((_, __, call) => replies[call - 1]);
  await askServer('off', server, { tools: ['web_search'] });
  await see('The web is off; choose Research under “Read” to turn it on');
  await api.web.turnOn({ address });
  await askServer('web', server, { tools: ['web_search'] });
  const source = page.getByRole('list', { name: 'Sources' }).getByRole('listitem').last();
  expect(await source.innerText(PATIENCE)).toContain(`Clients ${MARKUP} · ${url}`);
  expect(await source.locator('a, button, img').count()).toBe(0);
  await look('research-web-source');
});

test('fifty rounds keep the latest in sight, and a stop keeps them all', async () => {
  const server = await mockServer((_, __, call) =>
    call <= 50 ? round(`It rained on ${call} days.`, `<search>day ${call === 48 ? 47 : call}</search>`) : undefined,
  );
  await askServer('long', server, { agent: 'iterative', maxSteps: 60 });
  await see('50 tool calls so far');
  await user.expectInSight(live.getByRole('button', { name: '50 Searched day 50' }));
  expect(await live.locator('dl').count()).toBe(2);
  await look('research-long');
  await press('Stop answering');
  await unfold(/^How far it came/);
  await kept.getByRole('button', { name: '48 Searched day 47 Warning' }).press('Enter');
  await see('You made this call before');
  expect(await kept.getByRole('listitem').count()).toBe(50);
});

test('several runs are listed apart, with what was made of their answers', async () => {
  const search = '<think>Look.</think><search>Brightwell insured</search>';
  const replies = [search, '<answer>Brightwell</answer>', search, ...Array(2).fill('<answer>Norvik Mutual</answer>')];
  const { url } = await mockServer((_, __, call) => replies[call - 1]);
  // The replies go by their order, so the runs must take turns.
  await askServer('runs', { address: `${url}?limit=1#small` }, { runs: 2 });
  await unfold(/^How it was researched/);
  await see('Synthesis of the runs: Norvik Mutual');
  await unfold('Run 1 Brightwell 2 steps · Ended by itself');
  expect(await kept.getByRole('group', { name: 'Run 1' }).getByRole('listitem').count()).toBe(2);
  expect(await kept.getByRole('group', { name: 'Run 2' }).getByRole('listitem').count()).toBe(0);
  await look('research-runs');
});

test('the researcher goes on by reward', async () => {
  const warm = await latestRun();
  await user.menu('runs');
  await page
    .getByRole('button', { name: /^Researcher of Notes/ })
    .first()
    .click();
  await page.getByRole('radio', { name: 'Result' }).check(PATIENCE);
  await press('Go on by reward');
  await press('Pause');
  await user.expectStatus('Paused');
  const rewarded = await latestRun();
  expect(rewarded.recipe).toMatchObject({ method: 'grpo', agent: 'iterative', window: 2048 });
  expect(rewarded.parent).toContain(warm.run);
});

test('rollouts show rounds and masked spans', async () => {
  const small = { rows: 2, steps: 1, batch: 1, group: 2, maxNewTokens: 4, window: 2048, holdOut: 0, validation: 0 };
  const recipe = { name: 'Rounds', model: tiny.name, agent: 'iterative', method: 'grpo', documents: [notes], ...small };
  const rewarded = await finished(api.runs.train(recipe));
  // A random model never calls a tool, so a trajectory is laid in the run.
  const stretches = [
    [round('Nothing yet.', '<search>offices cleaned</search>'), 0.3],
    [`<result>${[FACTS[0], ...filler.slice(0, 12)].join('\n')}</result>`, null],
    [round('Brightwell cleans.', '<answer>Brightwell</answer>'), 1.2],
  ].map(([text, entropy]) => text.split(/(?= )/).map((piece) => ({ piece, entropy })));
  const [pieces, entropies] = ['piece', 'entropy'].map((key) => stretches.flat().map((token) => token[key]));
  const reply = {
    ...{ text: 'Brightwell', pieces, entropies, calls: [stretches[0].length, pieces.length - stretches[0].length] },
    ...{ cutOff: false, reward: 1, components: {}, penalty: 0, advantage: 1, fate: 'trained' },
  };
  const group = { line: 1, question: 'Who cleans?', promptTokens: 90, reference: 'Brightwell', replies: [reply] };
  await saveRollouts(rewarded, { step: 1, groups: [{ ...group, carried: false, flat: false }] });
  await user.menu('runs');
  await page
    .getByRole('button', { name: /^Rounds/ })
    .first()
    .click(PATIENCE);
  const rollouts = page.getByRole('region', { name: 'Rollouts' });
  const second = rollouts.getByRole('listitem').filter({ hasText: 'Round 2 of 2' });
  expect(await second.innerText(PATIENCE)).toContain(`Masked, ${stretches[1].length} tokens`);
  expect(await second.locator('[data-hint]').count()).toBe(stretches[2].length);
  expect(await rollouts.getByRole('group', { name: 'Legend' }).innerText()).toMatch(/Masked\s+Given to the model/);
  await rollouts.evaluate((section) => section.scrollIntoView());
  await look('research-rollouts');
  await press('More', second);
  await second.getByText(filler[11]).waitFor();
  expect(user.errors).toEqual([]);
});
