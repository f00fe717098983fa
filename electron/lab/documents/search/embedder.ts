import type { LlamaEmbeddingContext, LlamaModel, Token } from 'node-llama-cpp';
import { listDevices } from '../../../../native/ggml/device.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { openRuntime } from '../../../../native/ggml/runtime.ts';
import { architectureOf } from '../../../../native/model/config.ts';
import { norm } from '../../../../native/numbers.ts';
import { engineBytes } from '../../chat/engine-bytes.ts';
import { countSampler } from '../../chat/spent-samplers.ts';
import type { Compute } from '../../devices/compute.ts';
import { describeFailure } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { claimMemory, type MemoryClaim } from '../../jobs/memory-budget.ts';
import { POOLING, prefixesFor } from '../../models/embedding.ts';
import type { StoredModel } from '../../models/store.ts';

/** A passage is far shorter. Of a longer text, only the start counts. */
const MOST_TOKENS = 512;
/** The model's start and end tokens, and one place that node-llama-cpp wants free. */
const RESERVED_TOKENS = 3;

/** An embedding model in llama.cpp. */
export class Embedder implements AsyncDisposable {
  private constructor(
    private readonly model: LlamaModel,
    private readonly context: LlamaEmbeddingContext,
    private readonly prefixes: ReturnType<typeof prefixesFor>,
    private readonly poolsLast: boolean,
    private readonly memory: MemoryClaim,
    /** The longest text that it reads whole. */
    readonly mostTokens: number,
  ) {}

  static async open(
    { name, path: file }: Pick<StoredModel, 'name' | 'path'>,
    compute: Compute,
    job?: JobContext,
    longest = MOST_TOKENS,
  ): Promise<Embedder> {
    const [runtime, weights] = [await openRuntime(compute), await readGguf(file)];
    const onGpu = compute.useGpu && listDevices(runtime).length > 1;
    const memory = await claimMemory(name, await engineBytes(file), job);
    let model: LlamaModel | undefined;
    try {
      model = await runtime.llama.loadModel({ modelPath: file, gpuLayers: onGpu ? 'auto' : 0 });
      // A text that is split over two batches would be pooled from the second alone.
      const size = Math.min(longest, model.trainContextSize);
      const context = await model.createEmbeddingContext({
        contextSize: size,
        batchSize: size,
        threads: runtime.threads,
      });
      const poolsLast = weights.metadata[`${architectureOf(weights)}.pooling_type`] === POOLING.last;
      const prefixes = prefixesFor(name, weights.metadata);
      return new Embedder(model, context, prefixes, poolsLast, memory, size - RESERVED_TOKENS);
    } catch (error) {
      await Promise.all([model?.dispose(), memory[Symbol.asyncDispose]()]);
      throw new Error(`llama.cpp cannot load ${file} (${describeFailure(error)}); download it again.`, {
        cause: error,
      });
    }
  }

  get dimensions(): number {
    return this.model.embeddingVectorSize;
  }

  tokenise(text: string): Token[] {
    return this.model.tokenize(text, false);
  }

  embed(role: 'query' | 'passage', text: string): Promise<Float32Array> {
    return this.vectorOf(this.tokenise(this.prefixes[role] + text));
  }

  /** Of length 1. */
  async vectorOf(text: readonly Token[]): Promise<Float32Array> {
    const { eos } = this.model.tokens;
    const tokens = text.slice(0, this.mostTokens);
    // Such a model reads its vector at the end token, and some of its files do not ask for one.
    if (this.poolsLast && eos !== null) tokens.push(eos);
    const vector = new Float32Array(this.dimensions);
    countSampler(this.model);
    vector.set((await this.context.getEmbeddingFor(tokens)).vector);
    const length = norm(vector);
    if (!Number.isFinite(length))
      throw new Error('The embedding model gave values that are not numbers; download it again, or use --device cpu.');
    return vector.map((value) => value / (length || 1));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.model.dispose();
    await this.memory[Symbol.asyncDispose]();
  }
}
