export interface Schedule {
  readonly peak: number;
  readonly totalSteps: number;
  readonly warmupSteps: number;
  readonly decay: 'linear' | 'cosine' | 'constant';
}

/** The rate of step 1, 2, ... No step has a rate of zero, which would waste its batch. */
export function learningRateAt(step: number, { peak, totalSteps, warmupSteps, decay }: Schedule): number {
  if (step <= warmupSteps) return (peak * step) / (warmupSteps + 1);
  const progress = (step - 1 - warmupSteps) / (totalSteps - warmupSteps);
  const share = { linear: 1 - progress, cosine: (1 + Math.cos(Math.PI * progress)) / 2, constant: 1 };
  return peak * share[decay];
}
