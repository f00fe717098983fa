import type { LlamaContext } from 'node-llama-cpp';
import { listDevices } from '../../../native/ggml/device.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { llamaBatch, windowBytes, withSpare } from '../context/costs.ts';
import { asOverrides, positionSettings } from '../context/positions.ts';
import type { CacheType, Route } from '../context/route.ts';
import { traitsOf } from '../context/traits.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { claimMemory, type MemoryClaim } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { engineBytes, WORKING_BYTES } from './engine-bytes.ts';
import { Vocabulary } from './vocabulary.ts';

export type ModelFiles = Pick<ResolvedModel, 'name' | 'file' | 'adapterFile' | 'rope'>;

const CACHE_TYPES = { f16: 'F16', q8_0: 'Q8_0', q4_0: 'Q4_0' } as const;

/** A full context would otherwise erase its beginning, and say nothing. */
export const NO_SHIFTING = {
  strategy(): never {
    throw new Error('The conversation no longer fits in the context; start a new one.');
  },
};

interface ContextSettings {
  /** Of each sequence. */
  readonly contextSize: number;
  readonly sequences?: number;
  readonly flash: boolean;
  readonly kvType: CacheType;
  /** Of the adapter. */
  readonly strength: number;
}

/** A model's weights in llama.cpp, with their claim on the memory budget. It has one context at a time. */
export class LoadedModel implements AsyncDisposable {
  private constructor(
    readonly vocabulary: Vocabulary,
    readonly onGpu: boolean,
    private readonly adapterFile: string | undefined,
    private readonly threads: number,
    private readonly memory: MemoryClaim,
  ) {}

  /** Waits for its share of the memory budget. */
  static async open(
    { name, file, adapterFile, rope }: ModelFiles,
    compute: Compute,
    context?: JobContext,
    route?: Route,
  ): Promise<LoadedModel> {
    const runtime = await openRuntime(compute);
    const onGpu = compute.useGpu && listDevices(runtime).length > 1;
    const weights = (rope ?? route) && (await readGguf(file));
    const bytes = weights && route ? windowBytes(traitsOf(weights), route, onGpu) : await engineBytes(file);
    const memory = await claimMemory(name, bytes, context);
    const metadataOverrides = weights && asOverrides(positionSettings(weights, rope, route));
    const kvType = CACHE_TYPES[route?.kvType ?? 'f16'];
    const fitted = route ? { fitContext: { contextSize: withSpare(route.capacity) } } : 'auto';
    const model = await runtime.llama
      .loadModel({
        modelPath: file,
        gpuLayers: onGpu ? fitted : 0,
        metadataOverrides,
        /* eslint-disable @typescript-eslint/no-deprecated -- the only way to a quantised cache, marked so as a warning */
        experimentalDefaultContextKvCacheKeyType: kvType,
        experimentalDefaultContextKvCacheValueType: kvType,
        /* eslint-enable @typescript-eslint/no-deprecated */
      })
      .catch(async (error: unknown) => {
        await memory[Symbol.asyncDispose]();
        throw new Error(
          `llama.cpp cannot load ${file} (${describeFailure(error)}); download it again or choose another model.`,
        );
      });
    return new LoadedModel(new Vocabulary(model), onGpu, adapterFile, runtime.threads, memory);
  }

  async createContext({ contextSize, sequences, flash, kvType, strength }: ContextSettings): Promise<LlamaContext> {
    const [{ model }, filePath] = [this.vocabulary, this.adapterFile];
    const heads = Math.max(1, ...[model.fileInfo.architectureMetadata.attention?.head_count ?? []].flat());
    const context = await model.createContext({
      contextSize,
      sequences,
      batchSize: llamaBatch(heads, flash, contextSize),
      threads: this.threads,
      flashAttention: flash && (kvType !== 'f16' || 'auto'),
      lora: filePath && strength !== 0 ? { adapters: [{ filePath, scale: strength }] } : undefined,
      failedCreationRemedy: false,
    });
    await this.memory.resize(model.size + Math.max(WORKING_BYTES, context.memoryUsage.ram + context.memoryUsage.vram));
    return context;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.vocabulary.model.dispose();
    await this.memory[Symbol.asyncDispose]();
  }
}
