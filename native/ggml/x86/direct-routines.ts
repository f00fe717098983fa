// Routines that read the commonest types themselves. ggml's dequantisers are built for any x86, and are far slower.
import { blockLength, byteSize } from '../tensor-types.ts';
import type { Address, Assembler, Register } from './assembler.ts';
import { CACHE_LINE, field, loadStride, rowOfFour, saving, times } from './conventions.ts';
import type { InstructionSet } from './instruction-sets.ts';

export const DIRECT_TYPES = ['f32', 'f16', 'q8_0'] as const;
type DirectType = (typeof DIRECT_TYPES)[number];

export const DOT_ROWS = 4;
/** The values that one turn of a loop reads of a row, in either width of register. */
export const STEP = blockLength('q8_0');
const SCALE_BYTES = 2;

const shifted = (address: Address, offset: number): Address => ({ ...address, offset });

/** Emits the reading of one step of a row: `begin` once, then `part` for each of its vectors. */
function reader(code: Assembler, set: InstructionSet, type: DirectType) {
  const vector = (index: number) => `${set.register}${index}` as Register;
  return {
    vector,
    parts: times(STEP / set.lanes),
    bytes: byteSize(type, [STEP]),
    begin(row: Address, scale: number): void {
      if (type !== 'q8_0') return;
      code.emit(set.broadcastHalf, `YMM${scale}` as Register, row);
      code.emit(set.fromHalves, vector(scale), `${set.halfRegister}${scale}` as Register);
    },
    part(into: Register, row: Address, part: number, scale: number): void {
      if (type === 'q8_0') {
        code.emit(set.fromBytes, into, shifted(row, SCALE_BYTES + part * set.lanes));
        code.emit(set.fromIntegers, into, into);
        code.emit(set.multiply, into, into, vector(scale));
      } else {
        code.emit(type === 'f16' ? set.fromHalves : set.load, into, shifted(row, byteSize(type, [part * set.lanes])));
      }
    },
  };
}

/** Turns `count` rows of `length` steps into floats. */
export function convertDirectly(code: Assembler, set: InstructionSet, type: DirectType): void {
  const read = reader(code, set, type);
  code.emit('Mov_r64_rm64', 'R8', field('count'));
  code.emit('Mov_r64_rm64', 'R9', field('fromStride'));
  code.repeat('R8', () => {
    code.emit('Mov_r64_rm64', 'RAX', 'RDI');
    code.emit('Mov_r64_rm64', 'RDX', 'RSI');
    code.emit('Mov_r64_rm64', 'RCX', field('length'));
    code.repeat('RCX', () => {
      for (const offset of [0, read.bytes]) code.emit('Prefetcht0_m8', { base: 'RAX', index: 'R9', scale: 8, offset });
      read.begin({ base: 'RAX' }, 0);
      for (const part of read.parts) {
        read.part(read.vector(1), { base: 'RAX' }, part, 0);
        code.emit(set.store, { base: 'RDX', offset: 4 * set.lanes * part }, read.vector(1));
      }
      code.emit('Add_rm64_imm32', 'RAX', read.bytes);
      code.emit('Add_rm64_imm32', 'RDX', 4 * STEP);
    });
    code.emit('Add_r64_rm64', 'RDI', 'R9');
    code.emit('Add_r64_rm64', 'RSI', field('toStride'));
  });
  code.emit('VEX_Vzeroupper');
}

/** Stores the sums of the lanes of four registers in a row. They must be among the first sixteen, and are used up. */
function storeSums(code: Assembler, set: InstructionSet, first: number, to: Address): void {
  const named = (size: string) => (index: number) => `${size}${first + index}` as Register;
  const [zmm, ymm, xmm] = [named('ZMM'), named('YMM'), named('XMM')];
  for (const index of set.register === 'ZMM' ? times(DOT_ROWS) : []) {
    code.emit('EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8', 'YMM31', zmm(index), 1);
    code.emit('EVEX_Vaddps_ymm_k1z_ymm_ymmm256b32', ymm(index), ymm(index), 'YMM31');
  }
  code.emit('VEX_Vhaddps_ymm_ymm_ymmm256', ymm(0), ymm(0), ymm(1));
  code.emit('VEX_Vhaddps_ymm_ymm_ymmm256', ymm(2), ymm(2), ymm(3));
  code.emit('VEX_Vhaddps_ymm_ymm_ymmm256', ymm(0), ymm(0), ymm(2));
  code.emit('VEX_Vextractf128_xmmm128_ymm_imm8', xmm(1), ymm(0), 1);
  code.emit('VEX_Vaddps_xmm_xmm_xmmm128', xmm(0), xmm(0), xmm(1));
  code.emit('VEX_Vmovups_xmmm128_xmm', to, xmm(0));
}

/**
 * Dots `count` times four rows of `length` steps with a few columns, straight from the stored type. Meanwhile it
 * fetches memory from `ahead` bytes on, `innerStride` bytes for each step.
 */
export function dotTiles(code: Assembler, set: InstructionSet, type: DirectType, columns: number): void {
  const read = reader(code, set, type);
  const total = (row: number, column: number) => read.vector(column * DOT_ROWS + row);
  const factor = (column: number) => read.vector(columns * DOT_ROWS + column);
  const scale = (row: number): number => columns * (DOT_ROWS + 1) + row;
  const weight = (row: number) => read.vector(scale(DOT_ROWS) + (row % 2));
  const rowAt = (row: number) => rowOfFour('RAX', 'R8', 'R9', row);
  const step = (): void => {
    for (const row of times(DOT_ROWS)) read.begin(rowAt(row), scale(row));
    for (const line of times(Math.ceil((DOT_ROWS * read.bytes) / CACHE_LINE)))
      code.emit('Prefetcht0_m8', { base: 'R14', offset: CACHE_LINE * line });
    for (const part of read.parts) {
      for (const column of times(columns))
        code.emit(set.load, factor(column), shifted(rowOfFour('R10', 'R11', 'R13', column), 4 * set.lanes * part));
      for (const row of times(DOT_ROWS)) {
        read.part(weight(row), rowAt(row), part, scale(row));
        for (const column of times(columns))
          code.emit(set.multiplyAdd, total(row, column), weight(row), factor(column));
      }
    }
    code.emit('Add_rm64_imm32', 'RAX', read.bytes);
    code.emit('Add_rm64_imm32', 'R10', 4 * STEP);
    code.emit('Add_r64_rm64', 'R14', field('innerStride'));
  };
  saving(code, ['R12', 'R13', 'R14'], () => {
    loadStride(code, 'fromStride', 'R8', 'R9');
    loadStride(code, 'outerStride', 'R11', 'R13');
    code.emit('Mov_r64_rm64', 'R14', 'RDI');
    code.emit('Add_r64_rm64', 'R14', field('ahead'));
    code.emit('Mov_r64_rm64', 'R12', field('count'));
    code.repeat('R12', () => {
      for (const register of times(DOT_ROWS * columns).map(read.vector))
        code.emit(set.zero, register, register, register);
      code.emit('Mov_r64_rm64', 'RAX', 'RDI');
      code.emit('Mov_r64_rm64', 'R10', 'RDX');
      code.emit('Mov_r64_rm64', 'RCX', field('length'));
      code.repeat('RCX', step);
      code.emit('Mov_r64_rm64', 'RAX', 'RSI');
      for (const column of times(columns)) {
        storeSums(code, set, column * DOT_ROWS, { base: 'RAX' });
        code.emit('Add_r64_rm64', 'RAX', field('toStride'));
      }
      code.emit('Lea_r64_m', 'RDI', { base: 'RDI', index: 'R8', scale: DOT_ROWS });
      code.emit('Add_rm64_imm32', 'RSI', 4 * DOT_ROWS);
    });
  });
  code.emit('VEX_Vzeroupper');
}
