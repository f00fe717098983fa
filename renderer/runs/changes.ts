// The settings that a duplicate may change. Their names, help and reading are the wizard's.
import type { Recipe } from '../../electron/api/contract.ts';
import { learnsFromReward } from '../shared/methods.ts';
import {
  RESEARCH_RL_SETTINGS,
  RL_SETTINGS,
  SFT_SETTINGS,
  withSetting,
  written,
  type Overrides,
  type Setting,
} from '../wizard/settings.ts';
import { researches } from './researcher.ts';

/** A duplicate keeps its rows and its adapter's shape, and the dialog asks for its name and seeds apart. */
const LEFT_OUT: readonly Setting['key'][] = ['name', 'seeds', 'rank', 'alpha', 'maxLength', 'holdOut', 'validation'];

export const changeableIn = ({ method, agent }: Pick<Recipe, 'method' | 'agent'>): Setting[] =>
  Object.values(learnsFromReward(method) ? RL_SETTINGS : SFT_SETTINGS)
    .flat()
    .concat(learnsFromReward(method) && researches(agent) ? RESEARCH_RL_SETTINGS : [])
    .filter(({ key }) => !LEFT_OUT.includes(key));

/** As the command line takes it. */
export const settingText = (value: Overrides[keyof Overrides]): string =>
  Array.isArray(value) ? value.join(',') : written(value);

/** The settings whose field differs from the recipe. The service checks them, and words what is wrong. */
export function changesIn(fields: Readonly<Record<string, string>>, recipe: Overrides): Overrides {
  return changeableIn(recipe).reduce<Overrides>((changes, setting) => {
    const changed = withSetting(changes, setting, fields[setting.key] ?? '');
    return settingText(changed[setting.key]) === settingText(recipe[setting.key]) ? changes : changed;
  }, {});
}

export const flagOf = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
