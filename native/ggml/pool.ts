import { roundUp } from '../numbers.ts';
import type { Pointer } from './binding.ts';
import type { Device } from './device.ts';
import { denseStrides, toShape, type Shape, type Tensor } from './tensor.ts';
import { byteSize, elementCount, typeId, type TensorType } from './tensor-types.ts';

/** A cache line, where the device asks for less. */
const LEAST_ALIGNMENT = 64;

/** A tensor that lives on the device between graphs. */
export class StoredTensor implements Tensor {
  readonly op = 'STORED';
  readonly sources = [];
  readonly strides: Shape;
  pointer: Pointer | undefined;

  constructor(
    private readonly device: Device,
    readonly type: TensorType,
    readonly shape: Shape,
  ) {
    this.strides = denseStrides(type, shape);
  }

  emit(): Pointer {
    if (!this.pointer) throw new Error('A tensor was used outside the life of its pool.');
    return this.pointer;
  }

  write(data: ArrayBufferView, byteOffset = 0): void {
    this.#expectRoom(byteOffset + data.byteLength);
    this.device.ggml.upload(this.emit(), data, byteOffset, data.byteLength);
  }

  read(into: Float32Array = new Float32Array(elementCount(this.shape)), firstElement = 0): Float32Array {
    this.readBytes(into, firstElement * into.BYTES_PER_ELEMENT);
    return into;
  }

  readBytes(into: ArrayBufferView, byteOffset: number): void {
    this.#expectRoom(byteOffset + into.byteLength);
    this.device.ggml.download(this.emit(), into, byteOffset, into.byteLength);
  }

  #expectRoom(bytes: number): void {
    if (bytes > byteSize(this.type, this.shape)) throw new Error('A transfer is larger than its tensor.');
  }
}

/**
 * One device buffer, laid out by `declare` calls and a `commit`. After `reset` the buffer serves the next layout,
 * and the same declarations find their old content.
 */
export class Pool implements Disposable {
  #tensors: StoredTensor[] = [];
  #context: Pointer | undefined;
  #buffer: Pointer | undefined;
  #capacity = 0;

  constructor(private readonly device: Device) {}

  declare(type: TensorType, sizes: readonly number[]): StoredTensor {
    if (this.#context) throw new Error('A committed pool takes no more tensors.');
    const tensor = new StoredTensor(this.device, type, toShape(sizes));
    this.#tensors.push(tensor);
    return tensor;
  }

  commit(): void {
    if (this.#tensors.length === 0) return;
    const { ggml, bufferType } = this.device;
    const context = (this.#context = ggml.newContext(this.#tensors.length * ggml.tensorOverhead()));
    const alignment = Math.max(LEAST_ALIGNMENT, ggml.alignment(bufferType));
    let size = 0;
    const placements = this.#tensors.map((tensor) => {
      const pointer = ggml.newTensor(context, typeId(tensor.type), ...tensor.shape);
      const offset = size;
      size += roundUp(ggml.placedSize(bufferType, pointer), alignment);
      return { tensor, pointer, offset };
    });
    const buffer = this.#bufferOf(size);
    const base = ggml.bufferBase(buffer);
    for (const { tensor, pointer, offset } of placements) {
      ggml.place(buffer, pointer, base + BigInt(offset));
      tensor.pointer = pointer;
    }
  }

  /** Zeroes every tensor. */
  clear(): void {
    if (this.#buffer) this.device.ggml.clearBuffer(this.#buffer, 0);
  }

  reset(): this {
    for (const tensor of this.#tensors) tensor.pointer = undefined;
    this.#tensors = [];
    if (this.#context) this.device.ggml.freeContext(this.#context);
    this.#context = undefined;
    return this;
  }

  /** Returns the memory. The pool can be used again. */
  release(): void {
    this.reset();
    this.#freeBuffer();
  }

  [Symbol.dispose](): void {
    this.release();
  }

  #bufferOf(size: number): Pointer {
    if (this.#buffer && size <= this.#capacity) return this.#buffer;
    this.#freeBuffer();
    this.#buffer = this.device.newBuffer(size);
    this.#capacity = size;
    return this.#buffer;
  }

  #freeBuffer(): void {
    if (this.#buffer) this.device.freeBuffer(this.#buffer, this.#capacity);
    this.#buffer = undefined;
    this.#capacity = 0;
  }
}
