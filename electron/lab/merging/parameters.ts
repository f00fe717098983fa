// From a merge's settings to the rule for one tensor.
import { at, sum } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import { linearFactors } from './arithmetic/blends.ts';
import type { Rule } from './arithmetic/rule.ts';
import { membersOf, type MergeConfig, type Parameters, type Setting } from './config.ts';
import { METHODS, SHARED_PARAMETERS, type MethodName, type ParameterName } from './methods.ts';

const LEAST_SUM = 1e-8;

export interface TensorSite {
  /** As Hugging Face names it, which is what filters match. */
  readonly name: string;
  /** From 0 at a slice's first layer to 1 at its last. */
  readonly depth: number;
  readonly size: number;
}

export const depthOf = (index: number, layers: number): number => (layers > 1 ? index / (layers - 1) : 1);

function interpolate(gradient: readonly number[], depth: number): number {
  const place = depth * (gradient.length - 1);
  const [before, part] = [Math.floor(place), place % 1];
  return (1 - part) * at(gradient, before) + part * at(gradient, Math.min(before + 1, gradient.length - 1));
}

const isGradient = (list: readonly unknown[]): list is number[] => typeof list[0] === 'number';

export function valueAt(setting: Setting | undefined, site: Omit<TensorSite, 'size'>): number | undefined {
  if (!Array.isArray(setting)) return setting;
  if (isGradient(setting)) return interpolate(setting, site.depth);
  return valueAt(setting.find(({ filter = '*' }) => filter === '*' || site.name.includes(filter))?.value, site);
}

export interface RuleSettings {
  readonly method: MethodName;
  /** Without a base that is only measured from. */
  readonly members: readonly { readonly label: string; readonly parameters?: Parameters }[];
  /** The slice's, and then the whole merge's. */
  readonly shared: readonly (Parameters | undefined)[];
  readonly seeds: readonly number[];
}

export function ruleFor({ method, members, shared, seeds }: RuleSettings, site: TensorSite): Rule {
  const { parameters: defaults, votes = false, thinning } = METHODS[method];
  const lookUp = (name: ParameterName, member?: (typeof members)[number]): number => {
    const found = [member?.parameters, ...shared].map((level) => valueAt(level?.[name], site));
    const value = found.find((one) => one !== undefined) ?? defaults[name];
    if (value !== undefined && value !== null) return value;
    throw new UsageError(
      `${method} needs "${name}"${member ? ` for ${member.label}` : ''}, and none applies to ${site.name}; add it under "parameters", with no filter.`,
    );
  };
  const each = (name: ParameterName): number[] => members.map((member) => lookUp(name, member));
  const positive = (name: ParameterName, value: number, least: number): number => {
    if (value > 0 && value >= least) return Math.min(1, value);
    throw new UsageError(`A "${name}" of ${value} keeps nothing of ${site.name}; raise it, to at most 1.`);
  };

  if (method === 'passthrough') return { kind: 'sum', factors: each('scale') };
  if (method === 'slerp') return { kind: 'slerp', t: lookUp('t') };
  if (method === 'sce') return { kind: 'sce', share: positive('select_topk', lookUp('select_topk'), 0) };
  const [weights, normalize] = [each('weight'), lookUp('normalize') !== 0];
  if (method === 'linear') {
    if (normalize && Math.abs(sum(weights)) < LEAST_SUM)
      throw new UsageError(`The weights of ${site.name} add up to zero; change one, or set "normalize: false".`);
    return { kind: 'sum', factors: linearFactors(weights, normalize) };
  }
  const least = thinning === 'magnitude' ? 1 / site.size : 0;
  const densities = thinning ? each('density').map((density) => positive('density', density, least)) : [];
  return {
    kind: 'task-vectors',
    vectors: weights.map((weight, index) => ({ weight, density: densities[index] ?? 1 })),
    thinning: thinning ?? 'magnitude',
    rescale: thinning !== undefined && lookUp('rescale') !== 0,
    lambda: lookUp('lambda'),
    ...{ votes, normalize, seeds },
  };
}

/** mergekit passes over these in silence, so published merges are full of them. */
export function idleParameters(config: MergeConfig): string[] {
  const { merge_method: method, parameters, slices = [] } = config;
  const keysOf = (levels: readonly (Parameters | undefined)[]) =>
    [...new Set(levels.flatMap((level) => Object.keys(level ?? {})))].filter((key) => key !== 'int8_mask');
  const own = membersOf(config).map((member) => member.parameters);
  const isRead = (key: string): boolean => key in METHODS[method].parameters;
  const all = keysOf([parameters, ...slices.map((slice) => slice.parameters), ...own]);
  const misplaced = keysOf(own).filter((key) => isRead(key) && SHARED_PARAMETERS.some((name) => name === key));
  return [
    ...all.filter((key) => !isRead(key)).map((key) => `"${key}" has no effect on ${method}.`),
    ...misplaced.map((key) => `"${key}" has no effect under one model; move it to the top "parameters".`),
  ];
}
