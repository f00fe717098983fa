// The machine code of the matrix kernel, for the System V calling convention. It only follows lists of commands;
// all that needs thought, such as tiling and sharing work among threads, is done in commands.ts.
import type { TensorType } from '../tensor-types.ts';
import { Assembler, type Address, type Register } from './assembler.ts';
import { BASES, CACHE_LINE, field, FIELDS, loadStride, rowOfFour, saving, times } from './conventions.ts';
import { convertDirectly, DIRECT_TYPES, dotTiles } from './direct-routines.ts';
import type { InstructionSet } from './instruction-sets.ts';

/** With the vectors of a tile, this fills the registers. */
export const TILE_COLUMNS = 6;

// source: struct ggml_tensor in ggml.h
const TENSOR_SOURCES = 152;
const TENSOR_DATA = 248;

const FLUSH_DENORMALS = 0x9fc0;

/** ggml calls this as a custom operation: (result tensor, thread, threads, a table of one list a thread). */
function runLists(code: Assembler): void {
  const slot = (index: number): Address => ({ base: 'RSP', offset: 8 * index });
  const [oldMode, newMode] = [slot(4), slot(5)];
  saving(code, ['RBX'], () => {
    code.emit('Sub_rm64_imm32', 'RSP', 48);
    code.emit('Mov_rm64_imm32', slot(BASES.absolute), 0);
    code.emit('Mov_r64_rm64', 'RAX', { base: 'RDI', offset: TENSOR_DATA });
    code.emit('Mov_rm64_r64', slot(BASES.result), 'RAX');
    [BASES.a, BASES.b].forEach((base, source) => {
      code.emit('Mov_r64_rm64', 'RAX', { base: 'RDI', offset: TENSOR_SOURCES + 8 * source });
      code.emit('Mov_r64_rm64', 'RAX', { base: 'RAX', offset: TENSOR_DATA });
      code.emit('Mov_rm64_r64', slot(base), 'RAX');
    });
    // Attention is full of denormal numbers, each of which costs Intel's processors a hundred cycles.
    code.emit('VEX_Vstmxcsr_m32', oldMode);
    code.emit('Mov_rm32_imm32', newMode, FLUSH_DENORMALS);
    code.emit('VEX_Vldmxcsr_m32', newMode);
    code.emit('Movsxd_r64_rm32', 'RSI', 'ESI');
    code.emit('Mov_r64_rm64', 'RBX', { base: 'RCX', index: 'RSI', scale: 8 });
    code.loopWhile('Jne_rel32_64', () => {
      for (const [register, name] of [
        ['RDI', 'from'],
        ['RSI', 'to'],
        ['RDX', 'factors'],
      ] as const) {
        code.emit('Mov_r64_rm64', 'RAX', field(`${name}Base`));
        code.emit('Mov_r64_rm64', register, { base: 'RSP', index: 'RAX', scale: 8 });
        code.emit('Add_r64_rm64', register, field(name));
      }
      code.emit('Call_rm64', field('routine'));
      code.emit('Add_rm64_imm32', 'RBX', 8 * FIELDS.length);
      code.emit('Cmp_rm64_imm32', field('routine'), 0);
    });
    code.emit('VEX_Vldmxcsr_m32', oldMode);
    code.emit('Add_rm64_imm32', 'RSP', 48);
  });
}

/** Calls ggml's dequantiser for `count` rows of `length` values. */
function convertRows(code: Assembler): void {
  saving(code, ['R12', 'R13', 'R14'], () => {
    code.emit('Mov_r64_rm64', 'R12', 'RDI');
    code.emit('Mov_r64_rm64', 'R13', 'RSI');
    code.emit('Mov_r64_rm64', 'R14', field('count'));
    code.repeat('R14', () => {
      code.emit('Mov_r64_rm64', 'RAX', field('fromStride'));
      for (const offset of [0, CACHE_LINE]) code.emit('Prefetcht0_m8', { base: 'R12', index: 'RAX', scale: 8, offset });
      code.emit('Mov_r64_rm64', 'RDI', 'R12');
      code.emit('Mov_r64_rm64', 'RSI', 'R13');
      code.emit('Mov_r64_rm64', 'RDX', field('length'));
      code.emit('Call_rm64', field('converter'));
      code.emit('Add_r64_rm64', 'R12', field('fromStride'));
      code.emit('Add_r64_rm64', 'R13', field('toStride'));
    });
  });
}

/** Transposes 4 * `count` rows of 4 * `length` floats, four by four. */
function transposeRows(code: Assembler): void {
  const xmm = (index: number) => `XMM${index}` as Register;
  loadStride(code, 'fromStride', 'R8', 'R9');
  loadStride(code, 'toStride', 'R10', 'R11');
  saving(code, ['R12'], () => {
    code.emit('Mov_r64_rm64', 'R12', field('length'));
    code.repeat('R12', () => {
      code.emit('Mov_r64_rm64', 'RAX', 'RDI');
      code.emit('Mov_r64_rm64', 'RDX', 'RSI');
      code.emit('Mov_r64_rm64', 'RCX', field('count'));
      code.repeat('RCX', () => {
        for (const index of times(4))
          code.emit('VEX_Vmovups_xmm_xmmm128', xmm(index), rowOfFour('RAX', 'R8', 'R9', index));
        for (const first of [0, 2]) {
          code.emit('VEX_Vunpcklps_xmm_xmm_xmmm128', xmm(4 + first), xmm(first), xmm(first + 1));
          code.emit('VEX_Vunpckhps_xmm_xmm_xmmm128', xmm(5 + first), xmm(first), xmm(first + 1));
        }
        for (const half of [0, 1]) {
          code.emit('VEX_Vunpcklpd_xmm_xmm_xmmm128', xmm(2 * half), xmm(4 + half), xmm(6 + half));
          code.emit('VEX_Vunpckhpd_xmm_xmm_xmmm128', xmm(2 * half + 1), xmm(4 + half), xmm(6 + half));
        }
        for (const index of times(4))
          code.emit('VEX_Vmovups_xmmm128_xmm', rowOfFour('RDX', 'R10', 'R11', index), xmm(index));
        code.emit('Lea_r64_m', 'RAX', { base: 'RAX', index: 'R8', scale: 4 });
        code.emit('Add_rm64_imm32', 'RDX', 16);
      });
      code.emit('Add_rm64_imm32', 'RDI', 16);
      code.emit('Lea_r64_m', 'RSI', { base: 'RSI', index: 'R10', scale: 4 });
    });
  });
}

export interface Tile {
  readonly vectors: number;
  readonly columns: number;
  /** Whether to add to the result or to overwrite it. */
  readonly adds: boolean;
}

/** For `count` tiles side by side: result[:, j] = the sum over `length` rows i of from[:, i] * factors(i, j). */
function multiplyTiles(code: Assembler, set: InstructionSet, { vectors, columns, adds }: Tile): void {
  const vector = (index: number) => `${set.register}${index}` as Register;
  const total = (part: number, column: number) => vector(column * vectors + part);
  const loaded = (part: number) => vector(columns * vectors + part);
  const factor = (column: number) => vector((columns + 1) * vectors + (column % 2));
  const partOf = (base: Register, part: number): Address => ({ base, offset: 4 * set.lanes * part });
  const eachTotal = (visit: (register: Register, address: Address) => void): void => {
    code.emit('Mov_r64_rm64', 'RAX', 'RSI');
    for (const column of times(columns)) {
      for (const part of times(vectors)) visit(total(part, column), partOf('RAX', part));
      code.emit('Add_r64_rm64', 'RAX', field('toStride'));
    }
  };
  // R10 and R11 walk down columns 0 and 3 of the factors; the others are one or two strides on.
  const factorAt = (column: number): Address => {
    const base = column < 3 ? 'R10' : 'R11';
    return column % 3 === 0 ? { base } : { base, index: 'R8', scale: column % 3 === 1 ? 1 : 2 };
  };
  saving(code, ['R12', 'R13'], () => {
    code.emit('Mov_r64_rm64', 'R8', field('outerStride'));
    code.emit('Mov_r64_rm64', 'R9', field('innerStride'));
    code.emit('Mov_r64_rm64', 'R13', field('fromStride'));
    code.emit('Mov_r64_rm64', 'R12', field('count'));
    code.repeat('R12', () => {
      eachTotal((register, address) => {
        if (adds) code.emit(set.load, register, address);
        else code.emit(set.zero, register, register, register);
        if (!adds) code.emit('Prefetcht0_m8', address);
      });
      code.emit('Mov_r64_rm64', 'RAX', 'RDI');
      code.emit('Mov_r64_rm64', 'R10', 'RDX');
      code.emit('Lea_r64_m', 'R11', { base: 'RDX', index: 'R8', scale: 2 });
      code.emit('Add_r64_rm64', 'R11', 'R8');
      code.emit('Mov_r64_rm64', 'RCX', field('length'));
      code.repeat('RCX', () => {
        for (const part of times(vectors)) code.emit(set.load, loaded(part), partOf('RAX', part));
        for (const column of times(columns)) {
          code.emit(set.broadcast, factor(column), factorAt(column));
          for (const part of times(vectors))
            code.emit(set.multiplyAdd, total(part, column), loaded(part), factor(column));
          if (column < vectors) code.emit('Prefetcht0_m8', { ...partOf('RAX', column), index: 'R13', scale: 8 });
        }
        code.emit('Add_r64_rm64', 'RAX', 'R13');
        code.emit('Add_r64_rm64', 'R10', 'R9');
        code.emit('Add_r64_rm64', 'R11', 'R9');
      });
      eachTotal((register, address) => code.emit(set.store, address, register));
      code.emit('Mov_r64_rm64', 'RSI', 'RAX');
      times(columns).forEach(() => code.emit('Add_r64_rm64', 'RDX', 'R8'));
    });
  });
  code.emit('VEX_Vzeroupper');
}

/** The code, and the position of each routine in it. */
export function assembleRoutines(set: InstructionSet) {
  const code = new Assembler();
  const tileKey = ({ vectors, columns, adds }: Tile): number => (vectors * 8 + columns) * 2 + Number(adds);
  const tiles = new Map(
    times(set.tileVectors * TILE_COLUMNS * 2).map((index) => {
      const tile = {
        adds: index % 2 === 1,
        columns: 1 + (Math.floor(index / 2) % TILE_COLUMNS),
        vectors: 1 + Math.floor(index / 2 / TILE_COLUMNS),
      };
      return [tileKey(tile), code.routine(() => multiplyTiles(code, set, tile))];
    }),
  );
  const direct = new Map(
    DIRECT_TYPES.map((type): [TensorType, { convert: number; dots: number[] }] => [
      type,
      {
        convert: code.routine(() => convertDirectly(code, set, type)),
        dots: times(set.dotColumns).map((index) => code.routine(() => dotTiles(code, set, type, index + 1))),
      },
    ]),
  );
  return {
    /** For the types that the kernel reads itself. `dots` has a routine for each count of columns, from one. */
    direct,
    entry: code.routine(() => runLists(code)),
    idle: code.routine(() => undefined),
    convert: code.routine(() => convertRows(code)),
    transpose: code.routine(() => transposeRows(code)),
    multiply(tile: Tile): number {
      const position = tiles.get(tileKey(tile));
      if (position === undefined) throw new Error('No routine multiplies a tile of that size.');
      return position;
    },
    bytes: code.finish(),
  };
}

export type Routines = ReturnType<typeof assembleRoutines>;
