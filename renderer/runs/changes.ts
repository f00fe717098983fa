// The settings that a duplicate may change, and how their fields are read.
import type { Recipe } from '../../electron/api/contract.ts';

export interface Changeable {
  readonly key: keyof Recipe;
  readonly label: string;
  /** Only reinforcement learning has it. */
  readonly rl?: boolean;
  readonly choices?: readonly string[];
  /** Its field is there from the start. */
  readonly usual?: boolean;
}

// prettier-ignore
export const CHANGEABLE: readonly Changeable[] = [
  { key: 'method', label: 'Method', rl: true, choices: ['grpo', 'dapo', 'gspo'], usual: true },
  { key: 'entropyBand', label: 'Entropy band (auto, off, or as in 0.2,0.6)', rl: true, usual: true },
  { key: 'lr', label: 'Learning rate', usual: true },
  { key: 'epochs', label: 'Epochs', usual: true },
  { key: 'steps', label: 'Steps', usual: true },
  { key: 'batch', label: 'Batch' },
  { key: 'group', label: 'Replies to each question', rl: true },
  { key: 'maxNewTokens', label: 'Longest reply', rl: true },
  { key: 'temperature', label: 'Temperature', rl: true },
  { key: 'topP', label: 'Top-p', rl: true },
  { key: 'sftSteps', label: 'Warm-up steps', rl: true },
  { key: 'sftLr', label: 'Learning rate of the warm-up', rl: true },
  { key: 'kl', label: 'Weight of drift (KL)', rl: true },
  { key: 'updates', label: 'Updates a step', rl: true },
  { key: 'clipLow', label: 'Lower clip', rl: true },
  { key: 'clipHigh', label: 'Upper clip', rl: true },
  { key: 'resample', label: 'Rounds that replace flat groups', rl: true },
  { key: 'overlong', label: 'Tokens of the penalty for length', rl: true },
  { key: 'cutOff', label: 'Cut-off replies', rl: true, choices: ['train', 'skip'] },
  { key: 'advantage', label: 'Advantage', rl: true, choices: ['group', 'task', 'unscaled'] },
  { key: 'aggregation', label: 'Aggregation', rl: true, choices: ['token', 'sequence', 'constant'] },
  { key: 'spareTokensAbove', label: 'Spare tokens above this entropy', rl: true },
  { key: 'spareRepliesAbove', label: 'Spare replies above this entropy', rl: true },
  { key: 'carry', label: 'Share of carried questions', rl: true },
  { key: 'schedule', label: 'Schedule', choices: ['linear', 'cosine', 'constant'] },
  { key: 'weightDecay', label: 'Weight decay' },
  { key: 'patience', label: 'Patience' },
  { key: 'seed', label: 'Seed' },
];

/** As a field or a table shows a setting. */
export function settingText(value: Recipe[keyof Recipe]): string {
  if (Array.isArray(value)) return value.join(',');
  return typeof value === 'object' ? JSON.stringify(value) : String(value ?? '');
}

/** The settings whose field differs from the recipe. The service checks them, and words what is wrong. */
export function changesIn(fields: Readonly<Record<string, string>>, recipe: Partial<Recipe>): Partial<Recipe> {
  const valueOf = (text: string): string | number => (Number.isFinite(Number(text)) ? Number(text) : text);
  return Object.fromEntries(
    Object.entries(fields)
      .map(([key, text]) => [key as keyof Recipe, text.trim()] as const)
      .filter(([key, text]) => text !== '' && valueOf(text) !== valueOf(settingText(recipe[key]) || 'unset'))
      .map(([key, text]) => [key, valueOf(text)]),
  );
}

export const flagOf = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
