/** Builds the forms of x86 instructions that several hooks need: with a register, an immediate or memory as the last source. */

import type { Selector } from '../../../codegen/select/selector.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { type Memory, MemoryFlag, memory, memoryBytes } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Operand, type Reg } from '../../../mir/operands.ts';
import { sizeInBytes, Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { physical } from '../registers.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { AddressMatcher } from './addresses.ts';

/** One for each of the integer types from `s8` to `s64`. */
export type ByWidth<T> = readonly [T, T, T, T];

export function forType<T>(choices: ByWidth<T>, type: Type): T {
  return choices[type - Type.S8];
}

export function accumulator(type: Type): Reg {
  return physical(type === Type.S64 ? X86Reg.RAX : X86Reg.EAX);
}

export function constantMemory(bytes: number): Memory {
  return memory(bytes, bytes, MemoryFlag.Invariant);
}

/** Whether an instruction's immediate can hold the value. False of NaN, and so of what is no constant. */
export function fitsImmediate(value: number): boolean {
  return value === (value | 0);
}

export class Emitter {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  readonly addresses: AddressMatcher;
  readonly pointerType: Type;
  readonly is64Bit: boolean;

  constructor(
    readonly selector: Selector,
    readonly subtarget: X86Subtarget,
  ) {
    this.fn = selector.fn;
    this.builder = selector.builder;
    this.addresses = new AddressMatcher(selector, subtarget);
    this.pointerType = subtarget.pointerType;
    this.is64Bit = subtarget.is64Bit;
  }

  /** Starts an instruction with `result`, or with none for `NO_REG`. */
  start(opcode: number, result: Reg = NO_REG): Builder {
    return this.builder.startWith(opcode, result);
  }

  /** Builds an instruction with one or two sources. */
  emit(opcode: number, result: Reg, a: Operand, b: Operand = NO_REG): void {
    this.builder.emit(opcode, result, a, b);
  }

  /** The whole load that defines `value`, if the root can do that load itself; else `NO_INST`. */
  foldableLoad(value: Reg): Inst {
    const { fn } = this;
    const inst = fn.definition(value);
    const isWhole = fn.opcode(inst) === Op.G_LOAD && memoryBytes(fn.memory(inst)) === sizeInBytes(fn.type(value));
    return isWhole && this.selector.canFold(inst) ? inst : NO_INST;
  }

  /** Gives the instruction last started the address and the memory access of `access`, whose address is operand 1. */
  addAccess(access: Inst, offset = 0): Builder {
    const { fn } = this;
    this.addresses.matchAccess(access, fn.reg(access, 1)).plus(offset);
    return this.addMemory(fn.memory(access));
  }

  /** Gives the instruction last started the address last matched. */
  addMemory(access: Memory): Builder {
    this.addresses.addOperands();
    this.fn.setMemory(this.builder.last, access);
    return this.builder;
  }

  /** Builds `result = first op last`, where either of those may be `NO_REG`. `last` comes from memory if it can. */
  withSource(registerForm: number, memoryForm: number, result: Reg, first: Reg, last: Reg): Builder {
    const load = this.foldableLoad(last);
    const isPooled = this.addresses.matchPooled(last);
    const builder = this.start(load !== NO_INST || isPooled ? memoryForm : registerForm, result);
    if (first !== NO_REG) builder.add(first);
    if (isPooled) return this.addMemory(constantMemory(sizeInBytes(this.fn.type(last))));
    return load === NO_INST ? builder.add(last) : this.addAccess(load);
  }

  /** Builds `result = a op b`, with `b` as an immediate if it can be one. */
  withImmediate(registerForm: number, immediateForm: number, result: Reg, a: Reg, b: Reg): void {
    const value = this.fn.constantValue(b);
    if (fitsImmediate(value)) this.emit(immediateForm, result, a, this.fn.pool.imm(value));
    else this.emit(registerForm, result, a, b);
  }

  /** Sets `result` to the address last matched. */
  lea(result: Reg): void {
    this.start(this.fn.type(result) === Type.S64 ? X86.LEA64r : this.is64Bit ? X86.LEA64_32r : X86.LEA32r, result);
    this.addresses.addOperands();
  }

  /** Loads a pointer from the address last matched. */
  loadPointer(result: Reg, flags: MemoryFlag): void {
    const bytes = sizeInBytes(this.pointerType);
    this.start(this.is64Bit ? X86.MOV64rm : X86.MOV32rm, result);
    this.addMemory(memory(bytes, bytes, flags));
  }

  newPointer(): Reg {
    return this.fn.newReg(this.pointerType);
  }
}
