/** x86's copies, spills and reloads. */

import type { RegClass, RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type FrameObject, frameOperand, type Inst, NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { log2 } from '../../support/math.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { GR32, GR64, isVectorRegister, VR128, VR256 } from './registers.ts';

/** Adds the operands of the address `base + displacement` to the instruction being built. */
export function addAddress(fn: MachineFunction, inst: Inst, base: Operand, displacement: number, segment = NO_REG): void {
  fn.addOperand(inst, base);
  fn.addOperand(inst, smallImm(1));
  fn.addOperand(inst, NO_REG);
  fn.addOperand(inst, fn.pool.imm(displacement));
  fn.addOperand(inst, segment);
}

function isQuad(reg: number): boolean {
  return reg >= X86Reg.RAX && reg < X86Reg.XMM0;
}

export function emitCopy(builder: Builder, to: Reg, from: Reg): void {
  const { registers } = builder.fn.machine;
  const vectors = isVectorRegister(to) && isVectorRegister(from);
  let opcode: X86;
  let general = GR32;
  if (vectors && registers.contains(VR256, to) && registers.contains(VR256, from)) {
    builder.start(X86.VMOVAPSYrr, 1).add(to).add(from);
    return;
  }
  if (vectors) opcode = X86.MOVAPSrr;
  else if (isVectorRegister(to)) opcode = isQuad(from) ? X86.MOV64toPQIrr : X86.MOVDI2PDIrr;
  else if (isVectorRegister(from)) opcode = isQuad(to) ? X86.MOVPQIto64rr : X86.MOVPDI2DIrr;
  else opcode = isQuad(to) && isQuad(from) ? X86.MOV64rr : X86.MOV32rr;
  if (opcode === X86.MOV64rr || opcode === X86.MOV64toPQIrr || opcode === X86.MOVPQIto64rr) general = GR64;
  builder.emit(
    opcode,
    registers.view(to, isVectorRegister(to) ? VR128 : general),
    registers.view(from, isVectorRegister(from) ? VR128 : general),
  );
}

// By the logarithm of the size.
const GENERAL_STORES = [X86.MOV8mr, X86.MOV16mr, X86.MOV32mr, X86.MOV64mr];
const GENERAL_LOADS = [X86.MOVZX32rm8, X86.MOVZX32rm16, X86.MOV32rm, X86.MOV64rm];
const VECTOR_STORES = [0, 0, X86.MOVSSmr, X86.MOVSDmr, X86.MOVAPSmr, X86.VMOVUPSYmr];
const VECTOR_LOADS = [0, 0, X86.MOVSSrm, X86.MOVSDrm, X86.MOVAPSrm, X86.VMOVUPSYrm];

function logSize(registers: RegisterInfo, regClass: RegClass): number {
  return log2(registers.classTable(regClass).spillBytes);
}

export function emitSpill(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { fn } = builder;
  builder.start((isVectorRegister(reg) ? VECTOR_STORES : GENERAL_STORES)[logSize(fn.machine.registers, regClass)], 0);
  addAddress(fn, builder.last, frameOperand(slot), 0);
  builder.add(reg);
}

export function emitReload(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { fn } = builder;
  const { registers, instructions } = fn.machine;
  const opcode = (isVectorRegister(reg) ? VECTOR_LOADS : GENERAL_LOADS)[logSize(registers, regClass)];
  builder.start(opcode, 1).add(registers.view(reg, instructions.operandClass(opcode, 0)));
  addAddress(fn, builder.last, frameOperand(slot), 0);
}
