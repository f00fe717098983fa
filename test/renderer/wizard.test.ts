import { expect, test } from 'vitest';
import { kebabCase } from '../../electron/lab/settings.ts';
import { Recipe } from '../../electron/lab/training/recipe.ts';
import { RlOptions } from '../../electron/lab/training/rl/settings.ts';
import { forWindow } from '../../renderer/shared/messages.ts';
import { adviceOn } from '../../renderer/wizard/advice.ts';
import { costKey, repliesKey } from '../../renderer/wizard/plan-keys.ts';
import { replyLengthFor, rlSettingsFor, sftRate } from '../../renderer/wizard/presets.ts';
import { RESEARCH_RL_SETTINGS, RL_SETTINGS, withSetting, written } from '../../renderer/wizard/settings.ts';

const settings = Object.fromEntries(
  Object.values(RL_SETTINGS)
    .flat()
    .concat(RESEARCH_RL_SETTINGS)
    .map((one) => [one.key, one]),
);
const recipe = { model: 'm', data: 'd', ...rlSettingsFor('balanced', 135e6), reward: 'exact', maxNewTokens: 32 };

test('the rates fall with the size of the model, and replies have room for their answers', () => {
  const sizes = [1e6, 135e6, 0.6e9, 2e9, 8e9];
  expect(sizes.map((size) => rlSettingsFor('quick', size).lr)).toEqual([2e-4, 2e-4, 7e-5, 3e-5, 3e-5]);
  expect(sizes.map(sftRate)).toEqual([1e-3, 1e-3, 4e-4, 2e-4, 2e-4]);
  expect([replyLengthFor('word', 0), replyLengthFor('number', 3), replyLengthFor('text', 600)]).toEqual([32, 256, 512]);
});

test("every option of reinforcement learning has a field, under the name that the window's messages give it", () => {
  for (const key of Object.keys(RlOptions.omit({ reward: true, judge: true }).shape)) {
    expect(forWindow(`--${kebabCase(key)}`)).toBe(`“${settings[key].label}”`);
    for (const choice of settings[key].choices ?? []) expect(RlOptions.parse({ [key]: choice })[key]).toBe(choice);
  }
});

test('bands, phases and weights are typed as their help shows, and an emptied field is unset', () => {
  const typed = { entropyBand: '0.2, 0.6', phases: '2000,8000', taskBalance: 'qa=2, long sums=0.5', kl: '0.1' };
  const overrides = Object.entries(typed).reduce((set, [key, text]) => withSetting(set, settings[key], text), {});
  expect(Recipe.parse({ ...recipe, ...overrides })).toMatchObject({
    entropyBand: [0.2, 0.6],
    phases: [2000, 8000],
    taskBalance: { qa: 2, 'long sums': 0.5 },
    kl: 0.1,
  });
  expect(written(overrides.taskBalance)).toBe(typed.taskBalance);
  expect(withSetting({ kl: 1, seed: 2 }, settings.kl, ' ')).toStrictEqual({ seed: 2 });
  expect(withSetting({}, settings.taskBalance, 'off')).toEqual({ taskBalance: 'off' });
});

test('a plan is made again only for what changes its cost, and replies sampled again only for what changes them', () => {
  const redone = (change) =>
    [costKey, repliesKey].map((keyOf) => keyOf({ ...change, ...recipe, ...change }) !== keyOf(recipe));
  const judged = { kind: 'max', of: ['f1', { kind: 'judge', model: 'j' }] };
  for (const change of [{ lr: 1 }, { reward: { kind: 'f1' } }, { sftSteps: undefined }])
    expect(redone(change)).toEqual([false, false]);
  for (const change of [{ sftSteps: 9 }, { steps: 5 }, { reward: judged }])
    expect(redone(change)).toEqual([true, false]);
  for (const change of [{ maxNewTokens: 64 }, { system: 'a' }, { model: 'n' }])
    expect(redone(change)).toEqual([true, true]);
});

test('no signal is met with a warm-up, cut-off replies with more tokens, and a failed check with its row', () => {
  const groups = [{ line: 7, flat: true, replies: [{}, {}] }];
  const none = { groups, verdict: 'none', cutOffShare: 0.5, sftSteps: 12 };
  const changes = (signal, more) => adviceOn(signal, { ...recipe, ...more }).map(({ offer }) => offer?.change);
  expect(changes(none)).toEqual([{ sftSteps: 12 }, { maxNewTokens: 64 }]);
  expect(changes(none, { sftSteps: 12 })).toStrictEqual([{ sftSteps: undefined }]);
  expect(changes({ ...none, verdict: 'good' }, { sftSteps: 12 })).toStrictEqual([undefined, { sftSteps: undefined }]);
  expect(adviceOn({ groups, verdict: 'solved', cutOffShare: 0 }, recipe)).toMatchObject([
    { title: 'The model can do this already' },
  ]);
  const failed = [{ ...groups[0], replies: [{}, { failure: 'It threw.' }] }];
  expect(adviceOn({ ...none, groups: failed }, recipe)[0]).toMatchObject({ tone: 'bad', text: 'Line 7: It threw.' });
});
