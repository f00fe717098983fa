import type { AnswerShape } from '../rewards/suggestion.ts';

/** `rlSteps` replace the epochs when the model learns from a reward. A researcher gets `questions` planted for it. */
// prettier-ignore
export const PRESETS = {
  quick: { title: 'Quick', text: 'A first look at whether it works', epochs: 1, leastSteps: 20, rlSteps: 20, questions: 150, rank: 8 },
  balanced: { title: 'Balanced', text: 'Right for most data', epochs: 2, leastSteps: 45, rlSteps: 60, questions: 400, rank: 16 },
  thorough: { title: 'Thorough', text: 'Longer, with more room to learn', epochs: 4, leastSteps: 100, rlSteps: 200, questions: 1200, rank: 32 },
} as const;

export type Preset = keyof typeof PRESETS;

const BATCH = 8;
const MOST_EPOCHS = 10;
/** About what is left once rows are held out for the result and for validation. */
const TRAINED_SHARE = 0.75;

const SMALLEST_MODEL = 135e6;

/** Small models need a higher rate: `most` at 135M, falling to the usual `least` by 2B. */
const rateFor = (parameters: number, most: number, least: number, power: number): number =>
  Number(Math.min(most, Math.max(least, most * (SMALLEST_MODEL / parameters) ** power)).toPrecision(1));

export const sftRate = (parameters: number): number => rateFor(parameters, 1e-3, 2e-4, 0.6);

/** Few rows need more passes. */
export function settingsFor(preset: Preset, rows: number, parameters: number) {
  const { epochs, leastSteps, rank } = PRESETS[preset];
  const stepsPerEpoch = Math.ceil((TRAINED_SHARE * Math.max(1, rows)) / BATCH);
  return {
    epochs: Math.min(MOST_EPOCHS, Math.max(epochs, Math.round(leastSteps / stepsPerEpoch))),
    batch: BATCH,
    lr: sftRate(parameters),
    rank,
  };
}

export function rlSettingsFor(preset: Preset, parameters: number) {
  const { rlSteps, rank } = PRESETS[preset];
  return {
    method: 'grpo',
    steps: rlSteps,
    batch: BATCH,
    group: 8,
    lr: rateFor(parameters, 2e-4, 3e-5, 0.7),
    rank,
  } as const;
}

export const researchSettingsFor = (preset: Preset) => ({
  rows: PRESETS[preset].questions,
  rank: PRESETS[preset].rank,
});

/** In tokens: twice the usual answer, at three characters each, and for a number room to work it out. */
export const replyLengthFor = (shape: AnswerShape, meanCharacters: number): number =>
  Math.max(shape === 'number' ? 256 : 32, 2 ** Math.ceil(Math.log2((2 * meanCharacters) / 3)));
