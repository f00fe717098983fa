// The methods and their sliders, as the screen offers them, and the changes that those make to a merge.
import type { MergeConfig } from '../../electron/api/contract.ts';

export type Method = MergeConfig['merge_method'];
export type Parameters = NonNullable<MergeConfig['parameters']>;

export const SLIDERS = {
  // Whole changes added together overshoot, and one run's habit then drowns the other's.
  weight: { title: 'Weight', start: 0.5, min: 0, max: 2 },
  density: { title: 'Share of changes kept', start: 0.5, min: 0.05, max: 1 },
  lambda: { title: 'Strength of the sum', start: 1, min: 0, max: 2 },
  t: { title: 'From the base to the other', start: 0.5, min: 0, max: 1 },
  select_topk: { title: 'Share of weights selected', start: 1, min: 0.05, max: 1 },
};
export type SliderName = keyof typeof SLIDERS;

interface Offer {
  readonly title: string;
  readonly text: string;
  /** Whether each model has a weight. */
  readonly weighs?: boolean;
  readonly shared: readonly SliderName[];
  /** What an empty choice of the base stands for. Without it, the method has none. */
  readonly base?: string;
}

const FROM_BASE = { weighs: true, base: 'The last state that they shared' };

export const METHODS: Readonly<Record<Method, Offer>> = {
  task_arithmetic: {
    ...FROM_BASE,
    title: 'Task arithmetic',
    text: 'Adds what each model learnt to their base.',
    shared: [],
  },
  linear: { title: 'Linear', text: 'The weighted average of the models.', weighs: true, shared: [] },
  ties: {
    ...FROM_BASE,
    title: 'TIES',
    text: 'Keeps the largest changes, and votes where they clash.',
    shared: ['density', 'lambda'],
  },
  dare_ties: {
    ...FROM_BASE,
    title: 'DARE TIES',
    text: 'Keeps random changes, enlarged, and votes.',
    shared: ['density'],
  },
  dare_linear: {
    ...FROM_BASE,
    title: 'DARE linear',
    text: 'Keeps random changes, enlarged, and adds them.',
    shared: ['density'],
  },
  sce: {
    base: FROM_BASE.base,
    title: 'SCE',
    text: 'Finds its own weights from how far each one moved.',
    shared: ['select_topk'],
  },
  slerp: {
    title: 'SLERP',
    text: 'Follows the arc between exactly two models.',
    shared: ['t'],
    base: 'The first model',
  },
  passthrough: { title: 'Passthrough', text: 'Stacks layers as they are, by slices in the YAML.', shared: [] },
};

const kept = (parameters: Parameters | undefined, names: readonly SliderName[]): Parameters | undefined =>
  names.length > 0
    ? Object.fromEntries(names.map((name) => [name, parameters?.[name] ?? SLIDERS[name].start]))
    : undefined;

const ownNames = (method: Method): SliderName[] => (METHODS[method].weighs ? ['weight'] : []);

/** Settings that the new method shares with the old one stay. */
export function withMethod(config: MergeConfig, method: Method): MergeConfig {
  const { base, shared } = METHODS[method];
  const keepsBase = config.slices !== undefined || base === METHODS[config.merge_method].base;
  const wasOnlyBase = (model: string) =>
    METHODS[config.merge_method].base === FROM_BASE.base && model === config.base_model;
  return {
    ...config,
    merge_method: method,
    base_model: keepsBase ? config.base_model : undefined,
    models: config.models
      ?.filter(({ model }) => !wasOnlyBase(model))
      .map(({ model, parameters }) => ({
        model,
        parameters: kept({ ...config.parameters, ...parameters }, ownNames(method)),
      })),
    parameters: kept(config.parameters, config.slices ? [...shared, ...ownNames(method)] : shared),
  };
}

export const withModel = (config: MergeConfig, model: string): MergeConfig => ({
  ...config,
  models: [...(config.models ?? []), { model, parameters: kept(undefined, ownNames(config.merge_method)) }],
});

/** A base that is listed among the models, as published merges do, has no weight. */
export const isWeighed = ({ merge_method, base_model }: MergeConfig, model: string): boolean =>
  Boolean(METHODS[merge_method].weighs) && (merge_method === 'linear' || model !== base_model);
