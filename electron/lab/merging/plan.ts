// Every tensor of the output: what it is made from, and by which rule.
import { elementCount } from '../../../native/ggml/tensor-types.ts';
import { expectedTensors, readConfig, type ModelConfig } from '../../../native/model/config.ts';
import { withRope, type RetunedRope } from '../../../native/model/retuned-rope.ts';
import { at, sum } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import { FREQUENCY_TENSOR } from '../models/convert/hf-folder.ts';
import { hfName } from '../models/convert/hf-names.ts';
import type { Rule } from './arithmetic/rule.ts';
import { MOST_LAYERS, type MergeConfig } from './config.ts';
import { METHODS } from './methods.ts';
import { EMBEDDING, expectSameShape, HEAD, openInputs, operandOf, type OpenInput } from './open-inputs.ts';
import type { Operand } from './operand.ts';
import { depthOf, ruleFor } from './parameters.ts';
import { settleRope } from './positions.ts';
import { inputNamed, parentsOf, type SettledMerge } from './settle.ts';
import { stagesOf, type Stage } from './stages.ts';
import { settleTokens, type OutputTokens } from './tokens.ts';

export interface PlannedTensor {
  /** As GGUF names it. */
  readonly name: string;
  readonly shape: readonly number[];
  /** In the order that the rule takes them. */
  readonly operands: readonly Operand[];
  /** Which of them is the base, whose rows are borrowed for tokens that another lacks; or -1. */
  readonly base: number;
  readonly rule: Rule;
}

export interface MergePlan {
  readonly inputs: readonly OpenInput[];
  /** Whose settings the output takes. */
  readonly donor: OpenInput;
  readonly config: ModelConfig;
  readonly rope?: RetunedRope;
  readonly tokens: OutputTokens;
  readonly tensors: readonly PlannedTensor[];
}

const LAYER = /^blk\.(\d+)\./;

function tensorsOf(merge: MergeConfig, stages: readonly Stage[], config: ModelConfig, { rowsOf }: OutputTokens) {
  const layers = stages.flatMap((stage) => Array.from({ length: stage.layers }, (_, index) => ({ stage, index })));
  const untied = stages.some(({ sources }) => sources.some(({ input }) => input.weights.tensors.has(HEAD)));
  return expectedTensors(config).flatMap(({ name, shape }, order): PlannedTensor[] => {
    if (name === FREQUENCY_TENSOR || (name === HEAD && !untied)) return [];
    const layer = layers[Number(LAYER.exec(name)?.[1])];
    const stage = layer?.stage ?? at(stages, name === EMBEDDING ? 0 : stages.length - 1);
    const operands = stage.sources.flatMap(({ input, start }) => {
      const operand = operandOf(input, name.replace(LAYER, `blk.${start + (layer?.index ?? 0)}.`));
      const rows = name === EMBEDDING || name === HEAD ? rowsOf.get(input.label) : undefined;
      return operand ? [{ ...operand, rows }] : [];
    });
    if (operands.length === 0) return [];
    const depth = layer ? depthOf(layer.index, stage.layers) : 0;
    const site = { name: hfName(name) ?? name, depth, size: elementCount(shape) };
    if (operands.length < stage.sources.length)
      throw new Error(`Of these models, not all have ${site.name}; merge models that were tuned from one base.`);
    const members = stage.sources.slice(Number(METHODS[merge.merge_method].base === 'reference'));
    const settings = {
      method: merge.merge_method,
      members: members.map(({ input, parameters }) => ({ label: input.label, parameters })),
      shared: [stage.parameters, merge.parameters],
      seeds: [merge.random_seed ?? 0, order],
    };
    const base = stage.sources.findIndex(({ input }) => input === stage.base);
    return [{ name, shape, operands, base, rule: ruleFor(settings, site) }];
  });
}

export async function planMerge(merge: SettledMerge, notice: (message: string) => void): Promise<MergePlan> {
  const inputs = await openInputs(merge.inputs);
  const { base_model: base } = merge.config;
  for (const other of inputs) expectSameShape(at(inputs, 0), other);
  const stages = stagesOf(merge.config, inputs);
  const layers = sum(stages.map((stage) => stage.layers));
  if (layers > MOST_LAYERS) throw new UsageError(`The slices have ${layers} layers; use at most ${MOST_LAYERS}.`);
  const read = stages.flatMap(({ sources }) => sources.map(({ input }) => input));
  const merged = [...new Set(base ? [inputNamed(inputs, base), ...read] : read)];
  const donor = at(merged, 0);
  const named = new Set(parentsOf(merge).map(({ label }) => label));
  const rope = settleRope(
    donor,
    merged.filter(({ label }) => named.has(label)),
    notice,
  );
  const tokens = await settleTokens(merge.config, inputs, merged, notice);
  const config = { ...readConfig(withRope(donor.weights, rope)), layers, vocabulary: tokens.rows };
  return { inputs, donor, config, rope, tokens, tensors: tensorsOf(merge.config, stages, config, tokens) };
}
