import { createRequire } from 'node:module';
import type * as Iced from 'iced-x86';

type CodeName = keyof typeof Iced.Code;
export type Register = keyof typeof Iced.Register;

export interface Address {
  readonly base: Register;
  readonly index?: Register;
  readonly scale?: 1 | 2 | 4 | 8;
  readonly offset?: number;
}

type Operand = Register | Address | number;

/** Appends x86-64 instructions, named as iced-x86 names their encodings. Jumps go backwards only. */
export class Assembler {
  // Loaded here because it takes a third of a second, which only training on an x86 CPU should pay.
  readonly #iced = createRequire(import.meta.url)('iced-x86') as typeof Iced;
  readonly #encoder = new this.#iced.Encoder(64);
  position = 0;

  emit(name: CodeName, ...operands: Operand[]): void {
    this.#append(this.#instruction(this.#iced.Code[name], operands));
  }

  /** Emits the body, to run as many times as `counter` holds, which must be at least once. */
  repeat(counter: Register, body: () => void): void {
    this.loopWhile('Jne_rel32_64', () => {
      body();
      this.emit('Dec_rm64', counter);
    });
  }

  loopWhile(jump: CodeName, body: () => void): void {
    const start = this.position;
    body();
    this.#append(this.#iced.Instruction.createBranch(this.#iced.Code[jump], BigInt(start)));
  }

  /** Emits a function and gives its position. */
  routine(body: () => void): number {
    while (this.position % 32 !== 0) this.emit('Int3');
    const start = this.position;
    body();
    this.emit('Retnq');
    return start;
  }

  finish(): Uint8Array {
    return this.#encoder.takeBuffer();
  }

  #append(instruction: Iced.Instruction): void {
    this.position += this.#encoder.encode(instruction, BigInt(this.position));
    instruction.free();
  }

  #instruction(code: Iced.Code, [first, second, third]: Operand[]): Iced.Instruction {
    const { Instruction, MemoryOperand, Register } = this.#iced;
    const memory = ({ base, index = 'None', scale = 1, offset = 0 }: Address) =>
      MemoryOperand.createBaseIndexScaleDisplSize(Register[base], Register[index], scale, BigInt(offset), 1);
    if (first === undefined) return Instruction.create(code);
    if (typeof first === 'object') {
      if (second === undefined) return Instruction.createMem(code, memory(first));
      if (typeof second === 'string') return Instruction.createMemReg(code, memory(first), Register[second]);
      if (typeof second === 'number') return Instruction.createMemI32(code, memory(first), second);
    } else if (typeof first === 'string') {
      if (second === undefined) return Instruction.createReg(code, Register[first]);
      if (typeof second === 'number') return Instruction.createRegI32(code, Register[first], second);
      if (typeof second === 'object') return Instruction.createRegMem(code, Register[first], memory(second));
      if (typeof third === 'number') return Instruction.createRegRegU32(code, Register[first], Register[second], third);
      if (typeof third !== 'string') return Instruction.createRegReg(code, Register[first], Register[second]);
      return Instruction.createRegRegReg(code, Register[first], Register[second], Register[third]);
    }
    throw new Error('The assembler has no form for these operands.');
  }
}
