// The inputs' headers, checked against each other before any value is read.
import { stat } from 'node:fs/promises';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import type { FileTensor, TensorPlace } from '../../../native/ggml/tensor-source.ts';
import { adapterAlpha, matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { loraScale } from '../../../native/model/adapter.ts';
import { architectureOf, ARCHITECTURES, isTrainable, readConfig } from '../../../native/model/config.ts';
import type { ModelConfig } from '../../../native/model/config.ts';
import { fusedRope, readRope, withRope, type RetunedRope } from '../../../native/model/retuned-rope.ts';
import { readStoredWeights } from '../models/convert/hf-folder.ts';
import type { MergeInput } from './inputs.ts';
import type { Operand } from './operand.ts';

export interface OpenInput extends MergeInput {
  readonly isFolder: boolean;
  readonly weights: Weights<FileTensor>;
  /** With the positions that its adapter was trained with. */
  readonly config: ModelConfig;
  /** Where it was trained for length. */
  readonly rope?: RetunedRope;
  readonly factors: ReadonlyMap<string, NonNullable<Operand['lora']>>;
}

export const EMBEDDING = 'token_embd.weight';
export const HEAD = 'output.weight';

const SIZES = {
  architecture: 'architecture',
  width: 'hidden size',
  mlpWidth: 'intermediate size',
  heads: 'number of attention heads',
  keyHeads: 'number of key heads',
  headSize: 'head size',
} satisfies Partial<Record<keyof ModelConfig, string>>;

const placeOf = ({ name, type, shape, file, offset }: TensorPlace): TensorPlace => ({
  name,
  type,
  shape,
  file,
  offset,
});

function factorsOf(adapter: Weights<FileTensor>, base: Weights): OpenInput['factors'] {
  return new Map(
    matchAdapter(adapter, base).map(({ target, a, b }) => [
      target.name,
      { target, a: placeOf(a), b: placeOf(b), scale: loraScale(adapterAlpha(adapter), target.rank) },
    ]),
  );
}

async function openInput(input: MergeInput, weights: Weights<FileTensor>): Promise<OpenInput> {
  const { label, source, adapterFile } = input;
  if (!isTrainable(architectureOf(weights))) {
    throw new Error(
      `${label} has the architecture "${architectureOf(weights)}", which cannot be merged; choose ${ARCHITECTURES.join(', ')} models.`,
    );
  }
  const adapter = adapterFile === undefined ? undefined : await readGguf(adapterFile);
  const factors = adapter ? factorsOf(adapter, weights) : new Map<string, never>();
  const rope = (adapter && readRope(adapter.metadata)) ?? fusedRope(weights);
  const config = readConfig(withRope(weights, rope));
  return { ...input, isFolder: (await stat(source)).isDirectory(), weights, config, rope, factors };
}

export async function openInputs(inputs: readonly MergeInput[]): Promise<OpenInput[]> {
  const opened: OpenInput[] = [];
  for (const input of inputs) {
    const known = opened.find(({ source }) => source === input.source)?.weights;
    opened.push(await openInput(input, known ?? (await readStoredWeights(input.source))));
  }
  return opened;
}

export function expectSameShape(first: OpenInput, other: OpenInput): void {
  for (const [key, what] of Object.entries(SIZES) as [keyof typeof SIZES, string][]) {
    if (first.config[key] === other.config[key]) continue;
    throw new Error(
      `The ${what} is ${first.config[key]} in ${first.label} and ${other.config[key]} in ${other.label}; merge models that were tuned from one base.`,
    );
  }
}

/** Where a model has no head of its own, its embedding serves as one. */
export function operandOf({ label, weights, factors, isFolder }: OpenInput, name: string): Operand | undefined {
  const stored = weights.tensors.get(name) ?? (name === HEAD ? weights.tensors.get(EMBEDDING) : undefined);
  return stored && { label, stored: placeOf(stored), inHfOrder: isFolder, lora: factors.get(name) };
}
