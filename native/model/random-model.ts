import type { Ggml } from '../ggml/binding.ts';
import type { Weights } from '../ggml/gguf-reader.ts';
import { asRead } from '../ggml/gguf-writer.ts';
import { quantise } from '../ggml/quantise.ts';
import { tensorInMemory } from '../ggml/tensor-source.ts';
import { elementCount, type TensorType } from '../ggml/tensor-types.ts';
import { at } from '../numbers.ts';
import { fillUniform, seededRandom } from '../random.ts';
import { Adapter } from './adapter.ts';
import { configMetadata, expectedTensors, type ModelConfig } from './config.ts';

export interface RandomModelOptions {
  readonly typeOf?: (name: string) => TensorType;
  readonly tiedHead?: boolean;
}

/** A model with random weights, of the size that keeps activations near 1. */
export function randomWeights(ggml: Ggml, config: ModelConfig, options: RandomModelOptions = {}): Weights {
  const { typeOf = () => 'f32', tiedHead = true } = options;
  const random = seededRandom(1);
  const optional = (name: string): boolean =>
    name === 'output.weight' ? !tiedHead : config.architecture === 'qwen2' && /attn_[qkv]\.bias$/.test(name);
  const tensors = expectedTensors(config)
    .filter(({ name, required }) => required || optional(name))
    .map(({ name, shape }) => {
      const [width, isMatrix] = [at(shape, 0), shape.length > 1];
      const type = isMatrix ? typeOf(name) : 'f32';
      const noise = fillUniform(new Float32Array(elementCount(shape)), isMatrix ? Math.sqrt(3 / width) : 0.3, random);
      const values = name.includes('norm') ? noise.map((value) => 1 + value) : noise;
      return [name, tensorInMemory({ name, type, shape }, quantise(ggml, type, values, width))] as const;
    });
  return { label: 'The random model', metadata: asRead(configMetadata(config)), tensors: new Map(tensors) };
}

/** An adapter that already changes the model, so that both of its factors get a gradient. */
export function randomAdapter(config: ModelConfig, rank: number, size = 0.05): Adapter {
  const adapter = Adapter.create(config, { rank, alpha: 2 * rank, seed: 2 });
  const random = seededRandom(3);
  for (const { up } of adapter.factors()) fillUniform(up, size, random);
  return adapter;
}
