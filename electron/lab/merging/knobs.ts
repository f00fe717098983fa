// The numbers of a merge that a search may turn.
import { at } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import type { MergeConfig, Setting } from './config.ts';
import { METHODS, type ParameterName } from './methods.ts';

export interface Knob {
  readonly name: ParameterName;
  /** The place in `models`, for a model's own. */
  readonly member?: number;
  readonly value: number;
  readonly range: readonly [number, number];
}

const RANGES = { weight: [0, 2], lambda: [0, 2], t: [0, 1], select_topk: [0.05, 1] } as const;

export function knobsOf({ merge_method: method, models, parameters, base_model: base }: MergeConfig): Knob[] {
  const { parameters: defaults, base: role } = METHODS[method];
  if (!models || method === 'passthrough')
    throw new UsageError('A search turns the weights of whole models; list them under "models", or leave it out.');
  const knob = (name: keyof typeof RANGES, own?: Setting, member?: number): Knob => {
    const value = own ?? parameters?.[name] ?? defaults[name];
    if (typeof value !== 'number')
      throw new UsageError(
        `A search starts from one number for each "${name}"; give that, with no gradient or filter.`,
      );
    const [low, high] = RANGES[name];
    return { name, member, value, range: [Math.min(low, value), Math.max(high, value)] };
  };
  if (method === 'slerp') return [knob('t')];
  if (method === 'sce') return [knob('select_topk')];
  const weights = models.flatMap(({ model, parameters: own }, member) =>
    role === 'reference' && model === base ? [] : [knob('weight', own?.weight, member)],
  );
  if ((parameters?.normalize ?? defaults.normalize) === 0) return weights;
  // Only the ratios count, so one weight can stay, which also keeps their sum from zero.
  const others = weights.toSpliced(
    Math.max(
      0,
      weights.findIndex(({ value }) => value > 0),
    ),
    1,
  );
  return role === 'reference' ? [...others, knob('lambda')] : others;
}

export function withKnobs(config: MergeConfig, knobs: readonly Knob[], values: readonly number[]): MergeConfig {
  const of = (member?: number) =>
    Object.fromEntries(
      knobs.flatMap((knob, index) => (knob.member === member ? [[knob.name, at(values, index)]] : [])),
    );
  const joined = (own: MergeConfig['parameters'], member?: number): MergeConfig['parameters'] =>
    knobs.some((knob) => knob.member === member) ? { ...own, ...of(member) } : own;
  return {
    ...config,
    models: config.models?.map((model, member) => ({ ...model, parameters: joined(model.parameters, member) })),
    parameters: joined(config.parameters),
  };
}
