export const PRESETS = {
  quick: { title: 'Quick', text: 'A first look at whether it works', epochs: 1, leastSteps: 20, rank: 8 },
  balanced: { title: 'Balanced', text: 'Right for most data', epochs: 2, leastSteps: 45, rank: 16 },
  thorough: { title: 'Thorough', text: 'Longer, with more room to learn', epochs: 4, leastSteps: 100, rank: 32 },
} as const;

export type Preset = keyof typeof PRESETS;

const BATCH = 8;
const MOST_EPOCHS = 10;
/** About what is left once rows are held out for the result and for validation. */
const TRAINED_SHARE = 0.75;

/** Few rows need more passes, and small models a higher rate: 1e-3 at 135M, falling to the usual 2e-4 by 2B. */
export function settingsFor(preset: Preset, rows: number, parameters: number) {
  const { epochs, leastSteps, rank } = PRESETS[preset];
  const stepsPerEpoch = Math.ceil((TRAINED_SHARE * Math.max(1, rows)) / BATCH);
  const rate = Math.min(1e-3, Math.max(2e-4, 1e-3 * (135e6 / parameters) ** 0.6));
  return {
    epochs: Math.min(MOST_EPOCHS, Math.max(epochs, Math.round(leastSteps / stepsPerEpoch))),
    batch: BATCH,
    lr: Number(rate.toPrecision(1)),
    rank,
  };
}
