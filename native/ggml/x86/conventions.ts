// What the commands and all routines agree on.
import type { Address, Assembler, Register } from './assembler.ts';

/** A command is one 64-bit number for each of these. An address is the index of a base and an offset from it. */
export const FIELDS = [
  'routine',
  'fromBase',
  'from',
  'toBase',
  'to',
  'factorsBase',
  'factors',
  'count',
  'length',
  'fromStride',
  'toStride',
  'innerStride',
  'outerStride',
  'converter',
  'ahead',
] as const;

export type Field = (typeof FIELDS)[number];

/** Where the operands' data is, which ggml decides after the commands are written. */
export const BASES = { absolute: 0, a: 1, b: 2, result: 3 } as const;

export const CACHE_LINE = 64;

// While a routine runs, RBX points to its command, and RDI, RSI and RDX hold `from`, `to` and `factors`.
export const field = (name: Field): Address => ({ base: 'RBX', offset: 8 * FIELDS.indexOf(name) });
export const times = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export function saving(code: Assembler, registers: Register[], body: () => void): void {
  for (const register of registers) code.emit('Push_r64', register);
  body();
  for (const register of registers.toReversed()) code.emit('Pop_r64', register);
}

/** One of four rows, with a register for their stride and one for three times that. */
export const rowOfFour = (base: Register, stride: Register, triple: Register, index: number): Address =>
  index === 0 ? { base } : index === 3 ? { base, index: triple } : { base, index: stride, scale: index === 1 ? 1 : 2 };

export function loadStride(code: Assembler, name: Field, stride: Register, triple: Register): void {
  code.emit('Mov_r64_rm64', stride, field(name));
  code.emit('Lea_r64_m', triple, { base: stride, index: stride, scale: 2 });
}
