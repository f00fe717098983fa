export interface AdamWState {
  steps: number;
  readonly firstMoment: Float32Array;
  readonly secondMoment: Float32Array;
}

export interface AdamWStep {
  readonly learningRate: number;
  readonly weightDecay: number;
  /** Applied to the gradient first: clipping and averaging, without another pass over it. */
  readonly gradientFactor: number;
}

const BETA_1 = 0.9;
const BETA_2 = 0.999;
const EPSILON = 1e-8;

export const newAdamWState = (size: number): AdamWState => ({
  steps: 0,
  firstMoment: new Float32Array(size),
  secondMoment: new Float32Array(size),
});

/** AdamW (arXiv 1711.05101) with PyTorch's constants, in place. */
export function adamW(parameters: Float32Array, gradient: Float32Array, state: AdamWState, step: AdamWStep): void {
  const { firstMoment, secondMoment } = state;
  const { learningRate, weightDecay, gradientFactor } = step;
  state.steps++;
  const stepSize = learningRate / (1 - BETA_1 ** state.steps);
  const secondCorrection = 1 / (1 - BETA_2 ** state.steps);
  const decay = 1 - learningRate * weightDecay;
  for (let i = 0; i < parameters.length; i++) {
    const g = (gradient[i] ?? 0) * gradientFactor;
    const first = BETA_1 * (firstMoment[i] ?? 0) + (1 - BETA_1) * g;
    const second = BETA_2 * (secondMoment[i] ?? 0) + (1 - BETA_2) * g * g;
    firstMoment[i] = first;
    secondMoment[i] = second;
    parameters[i] =
      (parameters[i] ?? 0) * decay - (stepSize * first) / (Math.sqrt(second * secondCorrection) + EPSILON);
  }
}
