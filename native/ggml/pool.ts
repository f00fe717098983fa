import { ranges, roundUp, sum } from '../numbers.ts';
import type { Pointer } from './binding.ts';
import type { Device } from './device.ts';
import { denseStrides, toShape, type Home, type Shape, type Tensor } from './tensor.ts';
import { byteSize, elementCount, typeId, type TensorType } from './tensor-types.ts';

/** A cache line, where the device asks for less. */
const LEAST_ALIGNMENT = 64;

/** Of `commitWithSlices`: rows that any backend sums well, in tensors far below any backend's limit. */
const SLICE = { width: 1024, rows: 4096 };

function outlived(): never {
  throw new Error('A tensor was used outside the life of its pool.');
}

/** A tensor that lives on the device between graphs. */
export class StoredTensor implements Tensor {
  readonly op = 'STORED';
  readonly sources = [];
  readonly strides: Shape;
  pointer: Pointer | undefined;
  place: Home | undefined;
  readonly home = (): Home => this.place ?? outlived();

  constructor(
    private readonly device: Device,
    readonly type: TensorType,
    readonly shape: Shape,
  ) {
    this.strides = denseStrides(type, shape);
  }

  emit(): Pointer {
    return this.pointer ?? outlived();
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
    if (this.#tensors.length > 0) this.#layOut(false);
  }

  /** Commits floats, all zero, and gives tensors that cover the whole buffer, for work that treats all values alike. */
  commitWithSlices(): StoredTensor[] {
    const slices = this.#layOut(true);
    this.clear();
    return slices;
  }

  /** Zeroes every tensor. */
  clear(): void {
    if (this.#buffer) this.device.ggml.clearBuffer(this.#buffer, 0);
  }

  reset(): this {
    for (const tensor of this.#tensors) tensor.pointer = tensor.place = undefined;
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

  #layOut(isSliced: boolean): StoredTensor[] {
    const { ggml, bufferType } = this.device;
    const alignment = Math.max(LEAST_ALIGNMENT, ggml.alignment(bufferType));
    const rowBytes = byteSize('f32', [SLICE.width]);
    const mostBytes = sum(this.#tensors.map(({ type, shape }) => byteSize(type, shape) + alignment));
    const mostSlices = Math.ceil(mostBytes / rowBytes / SLICE.rows);
    const context = (this.#context = ggml.newContext((this.#tensors.length + mostSlices) * ggml.tensorOverhead()));
    const describe = (tensor: StoredTensor, offset: number) => ({
      ...{ tensor, offset },
      pointer: ggml.newTensor(context, typeId(tensor.type), ...tensor.shape),
    });
    let size = 0;
    const placements = this.#tensors.map((tensor) => {
      const placement = describe(tensor, size);
      size += roundUp(ggml.placedSize(bufferType, placement.pointer), alignment);
      return placement;
    });
    const slices = ranges(isSliced ? Math.ceil(size / rowBytes) : 0, SLICE.rows).map(({ start, length }) =>
      describe(new StoredTensor(this.device, 'f32', toShape([SLICE.width, length])), start * rowBytes),
    );
    const buffer = this.#bufferOf(isSliced ? roundUp(size, rowBytes) : size);
    const base = ggml.bufferBase(buffer);
    for (const { tensor, pointer, offset } of [...placements, ...slices]) {
      tensor.place = { buffer, address: base + BigInt(offset) };
      ggml.place(buffer, pointer, tensor.place.address);
      tensor.pointer = pointer;
    }
    this.#tensors.push(...slices.map(({ tensor }) => tensor));
    return slices.map(({ tensor }) => tensor);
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
