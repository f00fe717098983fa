import type { Device } from '../ggml/device.ts';
import type { Weights } from '../ggml/gguf-reader.ts';
import { getRows, type Rotation } from '../ggml/ops.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { mulMat } from '../ggml/products.ts';
import { dequantise, quantise } from '../ggml/quantise.ts';
import { input, type Tensor } from '../ggml/tensor.ts';
import { rowLength, slices, type TensorSource } from '../ggml/tensor-source.ts';
import { isQuantised, type TensorType } from '../ggml/tensor-types.ts';
import { linearName, LINEAR_NAMES, readConfig, type ModelConfig } from './config.ts';
import { decoderLayer } from './decoder-layer.ts';
import type { Head } from './head.ts';
import type { Layer } from './layer.ts';
import { Matrix } from './matrix.ts';

/** The tensor's own type, unless the device cannot both multiply it and read its rows. */
function typeOnDevice(device: Device, { type, shape }: TensorSource): TensorType {
  if (shape.length === 1) return 'f32';
  const blank = (as: TensorType, sizes: readonly number[]) => input(as, sizes, () => new Uint8Array());
  const matrix = blank(type, shape);
  const usable =
    device.supports(mulMat(matrix, blank('f32', [matrix.shape[0], 32]))) &&
    device.supports(getRows(matrix, blank('i32', [1])));
  if (usable) return type;
  return isQuantised(type) ? 'q8_0' : 'f16';
}

function upload({ ggml }: Device, source: TensorSource, tensor: StoredTensor): void {
  let offset = 0;
  for (const slice of slices(source)) {
    const bytes =
      tensor.type === source.type
        ? slice
        : quantise(ggml, tensor.type, dequantise(ggml, source.type, slice), rowLength(source));
    tensor.write(bytes, offset);
    offset += bytes.length;
  }
}

export interface LoadOptions {
  /** Stores each matrix's transpose too: a faster backward pass for about twice the memory. */
  readonly transposedCopies: boolean;
}

/** A frozen transformer on a device. */
export class Model implements Disposable {
  readonly config: ModelConfig;
  readonly embedding: Tensor;
  readonly layers: readonly Layer[];
  readonly head: Head;
  /** The layers read it at every pass, so training may change the base between steps. */
  readonly rotation: Rotation & { base: number };
  readonly #pools: Pool[] = [];

  constructor(
    readonly device: Device,
    private readonly weights: Weights,
    private readonly options: LoadOptions,
  ) {
    const config = (this.config = readConfig(weights));
    try {
      const outer = this.#load((name) => !name.startsWith('blk.'));
      this.rotation = {
        pairsHalves: config.architecture !== 'llama',
        base: config.ropeBase,
        stretch: config.ropeStretch,
        yarnFrom: config.yarnFrom,
        frequencyFactors: outer.find('rope_freqs.weight'),
      };
      this.embedding = outer.get('token_embd.weight');
      this.head = {
        matrix: this.#matrix(outer.find('output.weight') ?? this.embedding),
        gain: outer.get('output_norm.weight'),
        normEpsilon: config.normEpsilon,
      };
      this.layers = Array.from({ length: config.layers }, (_, index) => this.#loadLayer(index));
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    for (const pool of this.#pools) pool.release();
  }

  #newPool(): Pool {
    const pool = new Pool(this.device);
    this.#pools.push(pool);
    return pool;
  }

  #load(wanted: (name: string) => boolean) {
    const pool = this.#newPool();
    const loaded = [...this.weights.tensors.values()]
      .filter(({ name }) => wanted(name))
      .map((source) => ({ source, tensor: pool.declare(typeOnDevice(this.device, source), source.shape) }));
    pool.commit();
    for (const { source, tensor } of loaded) upload(this.device, source, tensor);
    const find = (name: string): Tensor | undefined => loaded.find(({ source }) => source.name === name)?.tensor;
    return { find, get: (name: string): Tensor => present(find(name), name) };
  }

  #matrix(weights: Tensor): Matrix {
    const pool = this.options.transposedCopies ? this.#newPool() : undefined;
    const matrix = new Matrix(weights, pool);
    pool?.commit();
    for (const statement of matrix.fillCopies()) this.device.run([statement]);
    return matrix;
  }

  #loadLayer(index: number): Layer {
    const prefix = `blk.${index}.`;
    const { find, get } = this.#load((name) => name.startsWith(prefix));
    const frozen = new Map(
      LINEAR_NAMES.map((name) => [
        name,
        { matrix: this.#matrix(get(linearName(index, name))), bias: find(`${prefix}${name}.bias`) },
      ]),
    );
    return decoderLayer({
      config: this.config,
      rotation: this.rotation,
      attentionGain: get(`${prefix}attn_norm.weight`),
      mlpGain: get(`${prefix}ffn_norm.weight`),
      queryGain: find(`${prefix}attn_q_norm.weight`),
      keyGain: find(`${prefix}attn_k_norm.weight`),
      linear: (name, adapter) => ({ ...present(frozen.get(name), name), lora: adapter?.get(linearName(index, name)) }),
    });
  }
}

function present<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`The model lacks ${name}.`);
  return value;
}
