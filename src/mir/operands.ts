/**
 * An operand is one integer, so that it can be passed and stored without allocating.
 * A register is its own operand, with any sub-register index in its high bits. Other kinds are negative.
 */
import type { Reg } from '../mc/registers.ts';
import type { Id } from '../support/ids.ts';

export { NO_REG, type Reg } from '../mc/registers.ts';

export type Inst = Id<'Inst'>;
export type Block = Id<'Block'>;
export type Edge = Id<'Edge'>;
export type FrameObject = Id<'FrameObject'>;
export const NO_INST = 0 as Inst;
export const NO_BLOCK = -1 as Block;
export const NO_EDGE = -1 as Edge;

export type Operand = Reg | Id<'Operand'>;

export const enum Regs {
  /** Tables are indexed by register directly, and leave the entries below this unused. */
  FirstVirtual = 1 << 13,
  SubRegisterShift = 23,
  Mask = (1 << SubRegisterShift) - 1,
}

export const enum OperandKind {
  Imm,
  /** An immediate too large for the operand itself, kept by the function's `Pool`. */
  WideImm,
  Block,
  Frame,
  /** A symbol, jump table or pooled constant with an offset, kept by the function's `Pool`. */
  Address,
  /** The registers that a call destroys: an index into the subtarget's `clobberSets`. */
  Clobbers,
  Reg = 7,
}

const enum Packing {
  KindBits = 3,
  KindMask = 7,
  ImmBias = 1 << 26,
}

export function operandKind(operand: Operand): OperandKind {
  return operand >= 0 ? OperandKind.Reg : ~operand & Packing.KindMask;
}

export function packOperand(kind: OperandKind, payload: number): Operand {
  return ~((payload << Packing.KindBits) | kind) as Operand;
}

export function payloadOf(operand: Operand): number {
  return ~operand >> Packing.KindBits;
}

/** True of `NO_REG` too. */
export function isReg(operand: Operand): operand is Reg {
  return operand >= 0;
}

/** True of a virtual register with or without a sub-register index, and false of every other operand. */
export function isVirtual(operand: Operand): boolean {
  return operand >= Regs.FirstVirtual;
}

export function isPhysical(operand: Operand): boolean {
  return operand > 0 && operand < Regs.FirstVirtual;
}

export function withSubRegister(reg: Reg, index: number): Operand {
  return (reg | (index << Regs.SubRegisterShift)) as Operand;
}

export function wholeReg(operand: Operand): Reg {
  return (operand & Regs.Mask) as Reg;
}

/** 0 for the whole register. */
export function subRegisterIndex(operand: Operand): number {
  return operand >> Regs.SubRegisterShift;
}

export function isImm(operand: Operand): boolean {
  return operandKind(operand) <= OperandKind.WideImm;
}

export function fitsSmallImm(value: number): boolean {
  return value >= -Packing.ImmBias && value < Packing.ImmBias;
}

/** For values within 27 bits, such as codes and counts. `Pool.imm` takes any. */
export function smallImm(value: number): Operand {
  return packOperand(OperandKind.Imm, value + Packing.ImmBias);
}

export function smallImmValue(operand: Operand): number {
  return payloadOf(operand) - Packing.ImmBias;
}

export function blockOperand(block: Block): Operand {
  return packOperand(OperandKind.Block, block);
}

export function frameOperand(object: FrameObject): Operand {
  return packOperand(OperandKind.Frame, object);
}
