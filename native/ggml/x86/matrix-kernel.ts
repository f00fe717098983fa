import koffi from 'koffi';
import { roundUp } from '../../numbers.ts';
import type { Ggml, Pointer } from '../binding.ts';
import { typeId } from '../tensor-types.ts';
import { SCRATCH_BYTES, threadCommands, type Product } from './commands.ts';
import { FIELDS } from './conventions.ts';
import { INSTRUCTION_SETS, type InstructionSet } from './instruction-sets.ts';
import { assembleRoutines, type Routines } from './routines.ts';

const READ_WRITE = 3;
const READ_EXECUTE = 5;
const PRIVATE_ANONYMOUS = 0x22;
const CACHE_BYTES = 2 ** 24;

/** Copies code into memory that may run. Undefined where the system forbids that. */
function install(bytes: Uint8Array): number | undefined {
  const libc = koffi.load(null);
  const map: (...args: [null, number, number, number, number, number]) => number = libc.func(
    'intptr_t mmap(void *, size_t, int, int, int, long)',
  );
  const copy: (to: number, from: Uint8Array, size: number) => void = libc.func('void memcpy(intptr_t, void *, size_t)');
  const protect: (...args: [number, number, number]) => number = libc.func('int mprotect(intptr_t, size_t, int)');
  const address = map(null, bytes.length, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
  if (address === -1) return undefined;
  copy(address, bytes, bytes.length);
  return protect(address, bytes.length, READ_EXECUTE) === 0 ? address : undefined;
}

/** The instruction sets that this machine can run, best first. `systemInfo` is llama.cpp's. */
export function usableInstructionSets(systemInfo: string): InstructionSet[] {
  if (process.platform !== 'linux' || process.arch !== 'x64') return [];
  const has = (feature: string): boolean => systemInfo.includes(` ${feature} = 1`);
  return [
    ...(has('AVX512') ? [INSTRUCTION_SETS.avx512] : []),
    ...(has('AVX2') && has('FMA') && has('F16C') ? [INSTRUCTION_SETS.avx2] : []),
  ];
}

/**
 * A float matrix product for x86 processors, run by ggml's threads as a custom operation. ggml's own reach under half
 * of what the processor can do, and need a transposed copy of the weights for the backward pass. This one reads weights
 * of any type in either direction, and does not round the activations.
 */
export class MatrixKernel {
  readonly #tables = new Map<string, Buffer>();
  readonly #scratch: Buffer;
  #tableBytes = 0;

  private constructor(
    private readonly set: InstructionSet,
    private readonly routines: Routines,
    private readonly code: number,
    private readonly threads: number,
  ) {
    this.#scratch = Buffer.allocUnsafeSlow(threads * SCRATCH_BYTES + 64);
  }

  static create(set: InstructionSet, threads: number): MatrixKernel | undefined {
    const routines = assembleRoutines(set);
    const code = install(routines.bytes);
    return code === undefined ? undefined : new MatrixKernel(set, routines, code, threads);
  }

  /** The graph must be computed with the number of threads that this kernel was made for, and while `table` is held. */
  emit(ggml: Ggml, context: Pointer, product: Product, operands: readonly Pointer[]) {
    if (this.#tableBytes >= CACHE_BYTES) {
      this.#tables.clear();
      this.#tableBytes = 0;
    }
    const { m, n, k, stack, a, b } = product;
    const key = `${m} ${n} ${k} ${stack} ${a.type} ${a.along} ${b.kStride}`;
    const table = this.#tables.get(key) ?? this.#encode(ggml, product);
    this.#tables.set(key, table);
    const shape = [m, n, stack, 1] as const;
    const entry = BigInt(this.code + this.routines.entry);
    const pointer = ggml.custom(
      context,
      typeId('f32'),
      ...shape,
      BigUint64Array.from(operands),
      2,
      entry,
      this.threads,
      koffi.address(table),
    );
    return { pointer, table };
  }

  /** The address of each thread's list, then the lists, each ended by a zero. */
  #encode(ggml: Ggml, product: Product): Buffer {
    const { set, routines, threads } = this;
    const converter = Number(ggml.dequantiser(typeId(product.a.type)));
    const scratch = roundUp(Number(koffi.address(this.#scratch)), 64);
    const lists = Array.from({ length: threads }, (_, thread) =>
      threadCommands(product, { set, routines, converter, scratch: scratch + thread * SCRATCH_BYTES }, thread, threads),
    );
    const table = Buffer.allocUnsafeSlow(8 * (2 * threads + FIELDS.length * lists.flat().length));
    const put = (slot: number, value: number): void => {
      table.writeUInt32LE(value % 2 ** 32, 8 * slot);
      table.writeUInt32LE(Math.floor(value / 2 ** 32), 8 * slot + 4);
    };
    let slot = threads;
    lists.forEach((commands, thread) => {
      put(thread, Number(koffi.address(table)) + 8 * slot);
      for (const command of commands) {
        for (const name of FIELDS) put(slot++, (command[name] ?? 0) + (name === 'routine' ? this.code : 0));
      }
      put(slot++, 0);
    });
    this.#tableBytes += table.length;
    return table;
  }
}
