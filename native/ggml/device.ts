import { at } from '../numbers.ts';
import type { Ggml, Pointer } from './binding.ts';
import { emitGraph, orderGraph, type Emitted, type GraphNode } from './graph.ts';
import { assign, scale } from './ops.ts';
import { Pool } from './pool.ts';
import { FLASH_HEAD_SIZES, flashAttention } from './products.ts';
import type { Runtime } from './runtime.ts';
import { floats, input, type Tensor } from './tensor.ts';
import { byteSize, type TensorType } from './tensor-types.ts';
import type { MatrixKernel } from './x86/matrix-kernel.ts';

export type Backend = 'metal' | 'cuda' | 'vulkan' | 'cpu';

export interface DeviceInfo {
  readonly backend: Backend;
  readonly name: string;
  /** Whether the device's memory is the machine's own. */
  readonly sharesHostMemory: boolean;
  readonly totalBytes: number;
  readonly freeBytes: number;
  readonly handle: Pointer;
}

const BACKENDS: Readonly<Record<string, Backend>> = { MTL: 'metal', CUDA: 'cuda', Vulkan: 'vulkan', CPU: 'cpu' };
const DEDICATED_GPU = 1;
const RESERVED_SCRATCH_BYTES = 2 ** 27;

/** The devices that can train, best first. The CPU is always last. */
export function listDevices({ ggml }: Pick<Runtime, 'ggml'>): DeviceInfo[] {
  const rank = (info: DeviceInfo): number => (info.backend === 'cpu' ? 2 : info.sharesHostMemory ? 1 : 0);
  return Array.from({ length: ggml.deviceCount() }, (_, index) => ggml.deviceAt(index))
    .flatMap((handle) => {
      const backend = BACKENDS[ggml.deviceBackendName(handle)];
      if (!backend) return [];
      const { free, total } = ggml.deviceMemory(handle);
      const sharesHostMemory = backend === 'metal' || ggml.deviceKind(handle) !== DEDICATED_GPU;
      const name = ggml.deviceDescription(handle).trim();
      return [{ backend, name, sharesHostMemory, totalBytes: total, freeBytes: free, handle }];
    })
    .sort((a, b) => rank(a) - rank(b) || b.totalBytes - a.totalBytes);
}

export interface DeviceOptions {
  /** Makes the CPU run exactly the graphs that a GPU would. */
  readonly portable?: boolean;
  /** Sees each graph before it runs. */
  readonly onGraph?: (nodes: readonly GraphNode[]) => void;
}

/** A graph that is built once and run many times. Its inputs' content is asked for anew at each run. */
export interface Recording extends Disposable {
  run(): void;
}

export class Device implements Disposable {
  readonly ggml: Ggml;
  readonly info: DeviceInfo;
  readonly bufferType: Pointer;
  /** The most that pools and graphs have held at once. */
  peakBytes = 0;
  readonly #backend: Pointer;
  readonly #allocator: Pointer;
  /** Whether it runs the graphs that are meant for the CPU, and not a GPU's. */
  readonly cpuShortcuts: boolean;
  readonly #flashes = new Map<number, boolean>();
  readonly #kernel: MatrixKernel | undefined;
  readonly #onGraph: DeviceOptions['onGraph'];
  /** Mesa's software driver, which stands in for a GPU in tests, goes on using a buffer after it is freed. */
  readonly #mayFree: boolean;
  #pooledBytes = 0;
  #scratchBytes = 0;

  constructor(
    runtime: Pick<Runtime, 'ggml' | 'threads' | 'matrixKernel'>,
    info: DeviceInfo,
    options: DeviceOptions = {},
  ) {
    const { ggml, threads } = runtime;
    const backend = ggml.openBackend(info.handle, null);
    if (!backend) throw new Error(`${info.name} could not be opened; update its driver or use the CPU.`);
    ggml.setThreads(info.handle, backend, threads);
    this.ggml = ggml;
    this.info = info;
    this.bufferType = ggml.bufferType(backend);
    this.cpuShortcuts = info.backend === 'cpu' && !options.portable;
    this.#kernel = this.cpuShortcuts ? runtime.matrixKernel() : undefined;
    this.#backend = backend;
    this.#allocator = ggml.newAllocator(this.bufferType);
    this.#onGraph = options.onGraph;
    this.#mayFree = !info.name.startsWith('llvmpipe');
    if (!this.#mayFree) this.#reserveScratch();
  }

  /** Whether a backward pass needs the weights' transposes, stored or made on the way. */
  get needsTransposes(): boolean {
    return !this.#kernel;
  }

  /** Whether forward attention is one operation. On x86 the matrix kernel's products are faster. */
  hasFlashAttention(headSize: number): boolean {
    if (this.#kernel || !FLASH_HEAD_SIZES.includes(headSize)) return false;
    const blank = (type: TensorType, ...sizes: number[]) => input(type, sizes, () => new Uint8Array());
    const accepts = (type: TensorType): boolean => {
      const [query, key] = [blank('f32', headSize, 2, 4), blank(type, headSize, 1, 16)];
      return this.supports(flashAttention({ query, key, value: key }, blank('f16', 16, 4), 1));
    };
    const has = this.#flashes.get(headSize) ?? (accepts('f32') && accepts('f16'));
    this.#flashes.set(headSize, has);
    return has;
  }

  /** Runs the statements in order, as one graph. */
  run(statements: readonly Tensor[]): void {
    if (statements.length === 0) return;
    const nodes = this.#order(statements);
    using emitted = emitGraph(this.ggml, nodes, this.#kernel);
    const launch = this.#prepare(statements, nodes, emitted, this.#allocator);
    this.#scratchBytes = this.ggml.allocatorBytes(this.#allocator, 0);
    this.#account(0);
    launch();
  }

  /** The pools that the statements use must be left as they are while the recording lives. */
  record(statements: readonly Tensor[]): Recording {
    const { ggml } = this;
    const nodes = this.#order(statements);
    const emitted = emitGraph(ggml, nodes, this.#kernel);
    const allocator = ggml.newAllocator(this.bufferType);
    let bytes = 0;
    const dispose = (): void => {
      emitted[Symbol.dispose]();
      if (this.#mayFree) ggml.freeAllocator(allocator);
      this.#account(-bytes);
    };
    try {
      const run = this.#prepare(statements, nodes, emitted, allocator);
      this.#account((bytes = ggml.allocatorBytes(allocator, 0)));
      return { run, [Symbol.dispose]: dispose };
    } catch (error) {
      dispose();
      throw error;
    }
  }

  supports(tensor: Tensor): boolean {
    const nodes = this.#order([tensor]);
    using emitted = emitGraph(this.ggml, nodes, this.#kernel);
    return !this.#firstRefused(nodes, emitted);
  }

  /** Metal reports a failed submission only at the next one, so results are trusted only after this. */
  verify(): void {
    using pool = new Pool(this);
    const result = pool.declare('f32', [1]);
    pool.commit();
    this.run([assign(result, scale(floats(Float32Array.of(3)), 2, 1))]);
    if (at(result.read(), 0) !== 7) throw this.#failed();
  }

  newBuffer(bytes: number): Pointer {
    const buffer = this.ggml.newBuffer(this.bufferType, bytes);
    if (!buffer) throw this.#outOfMemory();
    this.#account(bytes);
    return buffer;
  }

  freeBuffer(buffer: Pointer, bytes: number): void {
    if (this.#mayFree) this.ggml.freeBuffer(buffer);
    this.#account(-bytes);
  }

  [Symbol.dispose](): void {
    if (this.#mayFree) this.ggml.freeAllocator(this.#allocator);
    this.ggml.freeBackend(this.#backend);
  }

  #account(bytes: number): void {
    this.#pooledBytes += bytes;
    this.peakBytes = Math.max(this.peakBytes, this.#pooledBytes + this.#scratchBytes);
  }

  #outOfMemory(): Error {
    return new Error(
      `${this.info.name} ran out of memory; close other programs, or use shorter rows or a smaller model.`,
    );
  }

  /** Enough that a small model's graphs never make the allocator replace its buffer. */
  #reserveScratch(): void {
    const blank = input('f32', [RESERVED_SCRATCH_BYTES / 4], () => new Float32Array());
    const all = scale(blank, 0);
    using emitted = emitGraph(this.ggml, this.#order([all]), this.#kernel);
    const graph = this.ggml.newGraph(emitted.context, 2, false);
    this.ggml.expand(graph, emitted.pointerOf(all));
    if (!this.ggml.reserve(this.#allocator, graph)) throw this.#outOfMemory();
  }

  #order(statements: readonly Tensor[]): GraphNode[] {
    return orderGraph(statements, ({ op, shape, product }) => {
      if (op === 'FLASH_ATTN_EXT') return this.hasFlashAttention(shape[0]);
      return product ? this.#kernel !== undefined : this.cpuShortcuts;
    });
  }

  /** Lays the graph out in the allocator's memory, and gives the function that fills its inputs and computes it. */
  #prepare(statements: readonly Tensor[], nodes: readonly GraphNode[], emitted: Emitted, allocator: Pointer) {
    const [{ ggml }, { context, pointerOf }] = [this, emitted];
    this.#onGraph?.(nodes);
    const refused = this.#firstRefused(nodes, emitted);
    if (refused) {
      const types = refused.sources.map(({ type }) => type).join(' and ');
      throw new Error(`${this.info.name} has no ${refused.tensor.op} for ${types}; use the CPU instead.`);
    }
    const inputs = nodes.flatMap(({ tensor }) => (tensor.content ? [{ tensor, content: tensor.content }] : []));
    for (const { tensor } of inputs) ggml.markInput(pointerOf(tensor));
    const graph = ggml.newGraph(context, nodes.length, false);
    for (const statement of statements) ggml.expand(graph, pointerOf(statement));
    // Without a fresh reservation, a different graph with as many nodes would inherit the last one's layout.
    if (!ggml.reserve(allocator, graph) || !ggml.allocateGraph(allocator, graph)) throw this.#outOfMemory();
    return (): void => {
      for (const { tensor, content } of inputs) {
        const values = content();
        if (values.byteLength !== byteSize(tensor.type, tensor.shape)) throw new Error('An input has the wrong size.');
        ggml.upload(pointerOf(tensor), values, 0, values.byteLength);
      }
      if (ggml.compute(this.#backend, graph) !== 0) throw this.#failed();
    };
  }

  #failed(): Error {
    return new Error(`${this.info.name} failed to finish a computation; close other programs that use it and retry.`);
  }

  #firstRefused(nodes: readonly GraphNode[], { pointerOf }: Emitted): GraphNode | undefined {
    return nodes.find(
      ({ tensor, sources }) => sources.length > 0 && !this.ggml.supports(this.#backend, pointerOf(tensor)),
    );
  }
}

/** For work that is shared out among threads of its own. */
export function openOneCore(ggml: Ggml): Device {
  const devices = listDevices({ ggml });
  return new Device({ ggml, threads: 1, matrixKernel: () => undefined }, at(devices, devices.length - 1));
}
