// The memory that the kernels work in. It is handed out and taken back as a stack, so the same bytes stay in the cache.
import { readFileSync } from 'node:fs';
import { roundUp } from '../../../../native/numbers.ts';
import { installedFile } from '../../installation.ts';
import { MOST_PAGES, type KernelName } from './kernel-text.ts';

type Kernels = Record<KernelName, (...operands: number[]) => number>;

// Node has it, but only the browser's types declare it.
declare const WebAssembly: {
  Memory: new (limits: object) => { readonly buffer: SharedArrayBuffer; grow(pages: number): number };
  Module: new (code: Uint8Array) => object;
  Instance: new (code: object, imports: object) => { readonly exports: Kernels };
};

const PAGE_BYTES = 2 ** 16;
const LANES = 4;

function open() {
  // Only a shared memory can grow without emptying the arrays that were made of it.
  const memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
  const code = new WebAssembly.Module(readFileSync(installedFile('dist', 'merge-kernels.wasm')));
  const { exports } = new WebAssembly.Instance(code, { scratch: { memory } });
  return { memory, kernels: exports };
}

let opened: ReturnType<typeof open> | undefined;
let top = 0;

/** Its values are whatever was there. Kernels go on to a multiple of four, where they find zeros. */
export function scratchFloats(length: number): Float32Array {
  const { memory } = (opened ??= open());
  const [start, padded] = [top, roundUp(length, LANES)];
  top += padded * Float32Array.BYTES_PER_ELEMENT;
  const lacking = top - memory.buffer.byteLength;
  if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
  return new Float32Array(memory.buffer, start, padded).fill(0, length).subarray(0, length);
}

/** At its end, what was handed out since is taken back. */
export function scratchScope(): Disposable {
  const start = top;
  return { [Symbol.dispose]: () => void (top = start) };
}

function addressOf(array: Float32Array): number {
  if (array.buffer instanceof SharedArrayBuffer) return array.byteOffset;
  throw new Error('A kernel was given an array from outside its memory.');
}

/** Goes over the length of the first array. Gives the kernel's sum, if it makes one. */
export function runKernel(name: KernelName, first: Float32Array, ...more: (Float32Array | number)[]): number {
  const operands = [first, ...more].map((operand) => (typeof operand === 'number' ? operand : addressOf(operand)));
  return (opened ??= open()).kernels[name](first.byteLength, ...operands);
}

/** A new array, which the kernel fills. */
export function madeBy(name: KernelName, length: number, ...operands: (Float32Array | number)[]): Float32Array {
  const out = scratchFloats(length);
  runKernel(name, out, ...operands);
  return out;
}
