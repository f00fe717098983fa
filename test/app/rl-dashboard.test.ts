// The dashboard of reinforcement learning, on a tiny random model that is rewarded for writing a letter.
import { afterAll, beforeEach, expect, test } from 'vitest';
import { whetstoneIn } from '../support/command.js';
import { dataFile, louderHead } from '../support/lessons.ts';
import { jsonLines, scratchFile, scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const rows = Array.from({ length: 40 }, (_, n) => ({
  prompt: `${MARKUP} ${n}`,
  answer: 'e',
  task: n % 2 ? 'odd' : 'even',
}));
const recipe = {
  name: 'Letters',
  model: await tinyGguf({ tiedHead: false, change: louderHead }),
  data: dataFile(rows),
  method: 'grpo',
  reward: {
    kind: 'sum',
    of: [
      { kind: 'regex', pattern: '[a-z]', name: 'letter' },
      { kind: 'length', max: 2, unit: 'characters', name: 'short', weight: -0.5 },
    ],
  },
  // Far below a random model's entropy, so the gate closes at once.
  entropyBand: [0.01, 0.02],
  sftSteps: 2,
  sftLr: 1e-5,
  steps: 1e5,
  batch: 2,
  group: 6,
  maxNewTokens: 3,
  holdOut: 0.1,
  validation: 0.1,
  validateEvery: 10,
};

const whetstone = whetstoneIn(scratchFolder());
const training = whetstone.start('train', scratchFile('recipe.yaml', jsonLines([recipe])));
const user = await launch(whetstone.env);
const { app, page, press, see, look, menu, expectStatus } = user;
const dialog = page.getByRole('dialog');
const gate = page.getByRole('region', { name: 'Entropy gate' });
const rollouts = page.getByRole('region', { name: 'Rollouts' });
const gateInWords = () => gate.getByRole('img').getAttribute('aria-label');
const bringUp = (part) => part.evaluate((element) => element.scrollIntoView());

beforeEach(({ onTestFailed }) => onTestFailed(() => look('failure')));
afterAll(async () => {
  await app.close().catch(() => undefined);
  if (!(await Promise.race([training.ended, undefined]))) training.signalGroup('SIGKILL');
});

test('the gate’s chart says when it was closed, and a band that is moved during the run opens it', async () => {
  await page.getByRole('button', { name: /^Letters/ }).click(PATIENCE);
  await expect.poll(gateInWords, PATIENCE).toMatch(/band is 0.01 to 0.02\. The gate was closed at steps 3 to \d+/);
  await gate.getByLabel('Bottom of the band').fill('12');
  await press('Move the band');
  expect(await gate.getByRole('alert').textContent()).toContain('must be below its top');
  await gate.getByLabel('Top of the band').fill('13');
  await press('Move the band');
  await expect.poll(gateInWords, PATIENCE).toContain('band is 12 to 13');
  await see('Most replies are cut off');
  await press('Stop');
  await expectStatus('Complete');

  const { bandChanges } = await whetstone.json('runs', 'show', (await whetstone.json('runs', 'list')).runs[0].run);
  const [{ step }] = bandChanges;
  expect(await gateInWords()).toContain(`closed at steps 3 to ${step - 1}.`);
  expect(await gate.getByRole('listitem').allInnerTexts()).toEqual([`From step ${step}: 12 to 13`]);
  expect(await page.getByRole('region', { name: 'Progress' }).innerText()).toMatch(/Gate\s+Open/);
  const described = await page.locator('figure [role=img]').evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
  expect(described).toEqual(
    expect.arrayContaining(
      [
        /^Reward over/,
        /^Reward by task.*odd over/,
        /^Reward by part: letter over.*short over/,
        /^Warm-up loss over 2 steps/,
      ].map((one) => expect.stringMatching(one)),
    ),
  );
  await bringUp(page.getByRole('region', { name: 'Charts' }));
  await look('rl-charts');
});

test('a click on a chart opens that step’s replies, with what the gate dropped and each token’s entropy', async () => {
  await gate.getByRole('img').click({ position: { x: 5, y: 100 } });
  await expect.poll(() => rollouts.getByRole('button', { name: 'Earlier step' }).isDisabled(), PATIENCE).toBe(true);
  await see('The gate was closed at this step');
  expect([await rollouts.getByText(MARKUP).count(), await rollouts.locator('img').count()]).toEqual([2, 0]);
  const token = rollouts.locator('td [data-hint]').getByText(/[a-z]/).first();
  await token.hover();
  expect(await token.evaluate((span) => getComputedStyle(span, '::after').content)).toMatch(/Entropy \d+\.\d\d/);
  await look('rl-rollouts');

  const fates = () => rollouts.locator('td:last-child').allInnerTexts();
  expect(await fates()).toContain('More of this');
  await press('Show only those');
  expect(new Set(await fates())).toEqual(new Set(['Dropped by the gate']));
  await rollouts.getByLabel('Step of the rollouts').press('End');
  await see('This step has no such replies');
});

test('the result of a reward is a number, not a share', async () => {
  await page.getByRole('radio', { name: 'Result' }).check();
  await see('Mean reward on the held-out rows');
  expect(await page.locator('[data-score=tuned] strong').innerText()).toMatch(/^-?\d\.\d\d$/);
  await look('rl-result');
});

test('a duplicate with two seeds is drawn as a series over the original, with their paired difference', async () => {
  await page.getByRole('radio', { name: 'Training' }).check();
  await page.getByText('Most replies are cut off').locator('../..').getByRole('button', { name: 'Try that' }).click();
  expect(await dialog.getByLabel('Longest reply').inputValue()).toBe('6');
  await dialog.getByLabel('Steps', { exact: true }).fill('2.5');
  await press('Start the run', dialog);
  expect(await dialog.getByRole('alert').textContent(PATIENCE)).toContain('whole number');
  await dialog.getByLabel('Steps', { exact: true }).fill('4');
  await dialog.getByLabel('Entropy band').fill('off');
  await dialog.getByLabel('Repeats').fill('2');
  await dialog.getByLabel('Name').fill('Ungated');
  await look('rl-duplicate');
  await press('Start 2 runs', dialog);

  const against = page.getByRole('region', { name: 'Against Letters' });
  await expect
    .poll(() => against.allInnerTexts(), PATIENCE)
    .toEqual([expect.stringMatching(/This run, 2 seeds[^]*Difference/)]);
  expect(await page.getByRole('row', { name: /^entropy-band/ }).innerText()).toMatch(/off\s+0.01,0.02/);
  expect(await gateInWords()).toContain('There is no band. The gate has not closed.');
  await bringUp(gate);
  await look('rl-series');
  await menu('runs');
  await see('2 seeds');
  await look('rl-runs');
  expect(user.errors).toEqual([]);
});
