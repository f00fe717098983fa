/** A factor on the loss that keeps gradients inside the range of half precision, which most kernels pass through. */
export interface LossScale {
  readonly factor: number;
  readonly cleanSteps: number;
}

/** Per token: the sum is divided by the batch's size only after the backward pass, so any batch is as precise. */
export const INITIAL_LOSS_SCALE: LossScale = { factor: 256, cleanSteps: 0 };

const LARGEST = 4096;
const SMALLEST = 2 ** -8;
const GROWTH_INTERVAL = 50;

export function afterCleanStep({ factor, cleanSteps }: LossScale): LossScale {
  if (cleanSteps + 1 < GROWTH_INTERVAL) return { factor, cleanSteps: cleanSteps + 1 };
  return { factor: Math.min(LARGEST, factor * 2), cleanSteps: 0 };
}

/** Undefined once the scale is so small that it cannot be the cause. */
export function afterOverflow({ factor }: LossScale): LossScale | undefined {
  return factor > SMALLEST ? { factor: factor / 4, cleanSteps: 0 } : undefined;
}
