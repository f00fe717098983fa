// A run goes to a cluster from its dashboard, and comes back on the Runs screen.
import path from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createService } from '../../electron/api/service.ts';
import { finishJob } from '../support/cluster-jobs.ts';
import { dataFile, louderHead, remainders } from '../support/lessons.ts';
import { scratchFolder } from '../support/scratch.ts';
import { finished } from '../support/service.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const home = scratchFolder();
const { api } = createService({ workspace: { root: home } });
const model = await tinyGguf({ tiedHead: false, change: louderHead });
const sampling = { maxNewTokens: 3, reward: { kind: 'regex', pattern: '[a-z]' }, device: 'cpu' };
const recipe = { name: 'Remainders', model, data: dataFile(remainders(12)), method: 'grpo', validation: 0.2 };
const run = await finished(api.runs.train({ ...recipe, ...sampling, steps: 4, batch: 2, group: 4, rank: 2 }));
const job = path.join(scratchFolder(), 'remainders-job');

const user = await launch({ WHETSTONE_HOME: home });
const { app, page, press, see, look, menu, willChoose } = user;
const dialog = page.getByRole('dialog');

beforeEach(({ onTestFailed }) => onTestFailed(() => look('failure')));
afterAll(() => app.close().catch(() => undefined));

test('a job is written from a dashboard, and once it has finished it is imported as a run', async () => {
  await page
    .getByRole('button', { name: /^Remainders/ })
    .first()
    .click(PATIENCE);
  await willChoose(job);
  await press('Train on a cluster');
  await press('Write the job…', dialog);
  expect(await dialog.getByRole('alert').textContent(PATIENCE)).toContain('under “Original weights”');
  await look('cluster-export');
  await dialog.getByLabel('Original weights').fill('maker/tiny');
  await press('Write the job…', dialog);
  await see('The entropy gate: worse replies');
  await look('cluster-exported');
  await press('Done', dialog);

  await menu('runs');
  await press('Import a cluster job…');
  await press('Choose its folder…', dialog);
  await press('Import', dialog);
  expect(await dialog.getByRole('alert').textContent(PATIENCE)).toContain('has not been run');
  await look('cluster-import');

  const data = path.join(job, 'data', 'scored-rows.jsonl');
  await finishJob(job, model, run, await finished(api.evaluate({ model: run.run, data, ...sampling })));
  await press('Import', dialog);
  await see('It scores here what it scored there');
  await page.getByRole('img', { name: /^Reward over 4 steps/ }).waitFor(PATIENCE);
  expect(await page.getByRole('region', { name: 'Rollouts' }).count()).toBe(0);
  await look('cluster-imported');
  expect(user.errors).toEqual([]);
});
