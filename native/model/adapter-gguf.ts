import { z } from 'zod';
import type { Ggml } from '../ggml/binding.ts';
import type { Weights } from '../ggml/gguf-reader.ts';
import { encodeGguf, type GgufMetadata } from '../ggml/gguf-writer.ts';
import { bytesOf, dequantise } from '../ggml/quantise.ts';
import { readWhole, tensorInMemory, type TensorSource } from '../ggml/tensor-source.ts';
import { at } from '../numbers.ts';
import { Adapter, type AdapterTarget, type Factors } from './adapter.ts';
import { architectureOf } from './config.ts';

export function transposeValues(values: Float32Array, rowLength: number): Float32Array {
  const rows = values.length / rowLength;
  const result = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < rowLength; column++) {
      result[column * rows + row] = values[row * rowLength + column] ?? 0;
    }
  }
  return result;
}

export const adapterMetadata = (architecture: string, alpha: number): GgufMetadata => ({
  'general.architecture': architecture,
  'general.type': 'adapter',
  'adapter.type': 'lora',
  'adapter.lora.alpha': { float: alpha },
});

/** The adapter in llama.cpp's format. */
export function encodeAdapter(adapter: Adapter, metadata: GgufMetadata = {}): Generator<Uint8Array> {
  const tensors = adapter
    .factors()
    .flatMap(({ target: { name, inputs, outputs, rank }, down, up }) => [
      tensorInMemory({ name: `${name}.lora_a`, type: 'f32', shape: [inputs, rank] }, bytesOf(down)),
      tensorInMemory(
        { name: `${name}.lora_b`, type: 'f32', shape: [rank, outputs] },
        bytesOf(transposeValues(up, outputs)),
      ),
    ]);
  return encodeGguf({ ...adapterMetadata(adapter.architecture, adapter.alpha), ...metadata }, tensors);
}

interface StoredPair<Tensor extends TensorSource = TensorSource> {
  readonly target: AdapterTarget;
  readonly a: Tensor;
  readonly b: Tensor;
}

/** The adapter's pairs of factors, checked against the base that they are to change. */
export function matchAdapter<Tensor extends TensorSource>(file: Weights<Tensor>, base: Weights): StoredPair<Tensor>[] {
  if (file.metadata['adapter.type'] !== 'lora') {
    throw new Error(`${file.label} is not a LoRA adapter; give a run, a PEFT folder or a lora-gguf export.`);
  }
  const misfit = (reason: string): Error =>
    new Error(`${file.label} does not fit ${base.label} (${reason}); use the model that it was trained on.`);
  if (architectureOf(file) !== architectureOf(base)) throw misfit(`it is for ${architectureOf(file)}`);
  const names = new Set([...file.tensors.keys()].map((name) => name.replace(/\.lora_[ab]$/, '')));
  return [...names].map((name) => {
    const [a, b] = [file.tensors.get(`${name}.lora_a`), file.tensors.get(`${name}.lora_b`)];
    if (!a || !b) throw new Error(`${file.label} holds only half of ${name}; export the adapter again.`);
    const [inputs = 0, outputs = 0] = base.tensors.get(name)?.shape ?? [];
    const rank = a.shape[1] ?? 1;
    if (a.shape[0] !== inputs || b.shape.join() !== [rank, outputs].join()) throw misfit(`${name} differs in shape`);
    return { target: { name, inputs, outputs, rank }, a, b };
  });
}

export const adapterAlpha = ({ metadata }: Weights): number =>
  z.number().catch(0).parse(metadata['adapter.lora.alpha']);

export function decodeFactors(ggml: Ggml, { target, a, b }: StoredPair): Factors {
  const valuesOf = (source: TensorSource): Float32Array => dequantise(ggml, source.type, readWhole(source));
  return { target, down: valuesOf(a), up: transposeValues(valuesOf(b), target.rank) };
}

export function decodeAdapter(ggml: Ggml, file: Weights, base: Weights): Adapter {
  const pairs = matchAdapter(file, base);
  const targets = pairs.map(({ target }) => target);
  const adapter = new Adapter(architectureOf(file), targets, adapterAlpha(file));
  for (const [index, { down, up }] of adapter.factors().entries()) {
    const stored = decodeFactors(ggml, at(pairs, index));
    down.set(stored.down);
    up.set(stored.up);
  }
  return adapter;
}
