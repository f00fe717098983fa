// What each method takes. The names and defaults are mergekit's.
export const METHOD_NAMES = [
  'linear',
  'slerp',
  'task_arithmetic',
  'ties',
  'dare_linear',
  'dare_ties',
  'sce',
  'passthrough',
] as const;
export type MethodName = (typeof METHOD_NAMES)[number];

/** Set for each model, or for all of them at once. */
export const MODEL_PARAMETERS = ['weight', 'density', 'scale'] as const;
export const SHARED_PARAMETERS = ['normalize', 'rescale', 'lambda', 't', 'select_topk', 'int8_mask'] as const;
export type ParameterName = (typeof MODEL_PARAMETERS)[number] | (typeof SHARED_PARAMETERS)[number];

interface Method {
  /** `reference`: the others count by how they differ from it. `start`: one of the models, which goes first. */
  readonly base: 'none' | 'start' | 'reference';
  /** Those that it reads, with their defaults. Null has none. */
  readonly parameters: Partial<Record<ParameterName, number | null>>;
  readonly votes?: boolean;
  readonly thinning?: 'magnitude' | 'random';
}

const SUMMED = { weight: null, lambda: 1, normalize: 0 };
const DARE = { ...SUMMED, density: 1, rescale: 1 };

export const METHODS: Readonly<Record<MethodName, Method>> = {
  linear: { base: 'none', parameters: { weight: null, normalize: 1 } },
  slerp: { base: 'start', parameters: { t: null } },
  task_arithmetic: { base: 'reference', parameters: SUMMED },
  ties: {
    base: 'reference',
    parameters: { ...SUMMED, density: 1, normalize: 1, rescale: 0 },
    votes: true,
    thinning: 'magnitude',
  },
  dare_linear: { base: 'reference', parameters: DARE, thinning: 'random' },
  dare_ties: { base: 'reference', parameters: DARE, votes: true, thinning: 'random' },
  sce: { base: 'reference', parameters: { select_topk: 1 } },
  passthrough: { base: 'none', parameters: { scale: 1 } },
};
