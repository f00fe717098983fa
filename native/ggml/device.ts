import { at } from '../numbers.ts';
import type { Ggml, Pointer } from './binding.ts';
import { orderGraph, type GraphNode } from './graph.ts';
import { assign, scale } from './ops.ts';
import { Pool } from './pool.ts';
import type { Runtime } from './runtime.ts';
import { floats, input, type Tensor } from './tensor.ts';
import { byteSize } from './tensor-types.ts';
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

export class Device implements Disposable {
  readonly ggml: Ggml;
  readonly info: DeviceInfo;
  readonly bufferType: Pointer;
  /** The most that pools and graphs have held at once. */
  peakBytes = 0;
  readonly #backend: Pointer;
  readonly #allocator: Pointer;
  readonly #cpuShortcuts: boolean;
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
    this.#cpuShortcuts = info.backend === 'cpu' && !options.portable;
    this.#kernel = this.#cpuShortcuts ? runtime.matrixKernel() : undefined;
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

  /** Runs the statements in order, as one graph. */
  run(statements: readonly Tensor[]): void {
    if (statements.length === 0) return;
    const { ggml } = this;
    const nodes = this.#order(statements);
    this.#onGraph?.(nodes);
    this.#withEmitted(nodes, (context, pointerOf) => {
      const refused = this.#firstRefused(nodes, pointerOf);
      if (refused) {
        const types = refused.sources.map(({ type }) => type).join(' and ');
        throw new Error(`${this.info.name} has no ${refused.tensor.op} for ${types}; use the CPU instead.`);
      }
      const inputs = nodes.flatMap(({ tensor }) => (tensor.content ? [{ tensor, content: tensor.content }] : []));
      for (const { tensor } of inputs) ggml.markInput(pointerOf(tensor));
      const graph = ggml.newGraph(context, nodes.length, false);
      for (const statement of statements) ggml.expand(graph, pointerOf(statement));
      // Without a fresh reservation, a different graph with as many nodes would inherit the last one's layout.
      if (!ggml.reserve(this.#allocator, graph) || !ggml.allocateGraph(this.#allocator, graph)) {
        throw this.#outOfMemory();
      }
      this.#scratchBytes = ggml.allocatorBytes(this.#allocator, 0);
      this.#account(0);
      for (const { tensor, content } of inputs) {
        const values = content();
        if (values.byteLength !== byteSize(tensor.type, tensor.shape)) throw new Error('An input has the wrong size.');
        ggml.upload(pointerOf(tensor), values, 0, values.byteLength);
      }
      if (ggml.compute(this.#backend, graph) !== 0) throw this.#failed();
    });
  }

  supports(tensor: Tensor): boolean {
    const nodes = this.#order([tensor]);
    return this.#withEmitted(nodes, (_, pointerOf) => !this.#firstRefused(nodes, pointerOf));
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
    this.#withEmitted(this.#order([all]), (context, pointerOf) => {
      const graph = this.ggml.newGraph(context, 2, false);
      this.ggml.expand(graph, pointerOf(all));
      if (!this.ggml.reserve(this.#allocator, graph)) throw this.#outOfMemory();
    });
  }

  #order(statements: readonly Tensor[]): GraphNode[] {
    return orderGraph(statements, ({ product }) => (product ? this.#kernel !== undefined : this.#cpuShortcuts));
  }

  #failed(): Error {
    return new Error(`${this.info.name} failed to finish a computation; close other programs that use it and retry.`);
  }

  #firstRefused(nodes: readonly GraphNode[], pointerOf: (tensor: Tensor) => Pointer): GraphNode | undefined {
    return nodes.find(
      ({ tensor, sources }) => sources.length > 0 && !this.ggml.supports(this.#backend, pointerOf(tensor)),
    );
  }

  #withEmitted<T>(
    nodes: readonly GraphNode[],
    use: (context: Pointer, pointerOf: (tensor: Tensor) => Pointer) => T,
  ): T {
    const { ggml } = this;
    const context = ggml.newContext(nodes.length * ggml.tensorOverhead() + ggml.graphOverhead(nodes.length, false));
    const pointers = new Map<Tensor, Pointer>();
    const pointerOf = (tensor: Tensor): Pointer => pointers.get(tensor) ?? 0n;
    this.#kernel?.trim();
    try {
      for (const { tensor, sources } of nodes) {
        const operands = sources.map(pointerOf);
        const custom = tensor.product && this.#kernel?.emit(ggml, context, tensor.product, operands);
        pointers.set(tensor, custom ?? tensor.emit(ggml, context, ...operands));
      }
      return use(context, pointerOf);
    } finally {
      ggml.freeContext(context);
    }
  }
}

/** For work that is shared out among threads of its own. */
export function openOneCore(ggml: Ggml): Device {
  const devices = listDevices({ ggml });
  return new Device({ ggml, threads: 1, matrixKernel: () => undefined }, at(devices, devices.length - 1));
}
