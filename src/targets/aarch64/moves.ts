import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { type FrameObject, frameOperand, type Reg, smallImm } from '../../mir/operands.ts';
import { log2 } from '../../support/math.ts';
import { FLOAT_LOADS, FLOAT_STORES, GENERAL_LOADS, GENERAL_STORES } from './accesses.ts';
import { A64 } from './generated/instructions.ts';
import { A64Reg } from './generated/registers.ts';
import { Extend, isArithmeticImmediate } from './mc/operands.ts';
import { floatView, generalView, isGeneral, SCRATCH, SP } from './registers.ts';

export function emitCopy(builder: Builder, to: Reg, from: Reg): void {
  if (to === SP || from === SP) addOffset(builder, generalView(to, true), generalView(from, true), 0);
  else if (isGeneral(to) || isGeneral(from)) {
    const is64 = isWide(to) && isWide(from);
    let opcode = is64 ? A64.MOVXr : A64.MOVWr;
    if (!isGeneral(to)) opcode = is64 ? A64.FMOVXD : A64.FMOVWS;
    else if (!isGeneral(from)) opcode = is64 ? A64.FMOVDX : A64.FMOVSW;
    builder.start(opcode, 1).add(wordView(to, is64)).add(wordView(from, is64));
  } else if (to >= A64Reg.Q0 && from >= A64Reg.Q0) builder.emit(A64.ORRv16i8, to, from, from);
  else builder.start(A64.FMOVDr, 1).add(wordView(to, true)).add(wordView(from, true));
}

function isWide(reg: Reg): boolean {
  return reg >= (isGeneral(reg) ? A64Reg.X0 : A64Reg.D0);
}

function wordView(reg: Reg, is64: boolean): Reg {
  return isGeneral(reg) ? generalView(reg, is64) : floatView(reg, is64 ? 3 : 2);
}

function emitSlotAccess(builder: Builder, loads: boolean, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { registers } = builder.fn.machine;
  const opcodes = isGeneral(reg) ? (loads ? GENERAL_LOADS : GENERAL_STORES) : loads ? FLOAT_LOADS : FLOAT_STORES;
  const logBytes = log2(registers.classTable(regClass).spillBytes);
  builder.start(opcodes[logBytes], Number(loads)).add(isGeneral(reg) ? generalView(reg, logBytes === 3) : floatView(reg, logBytes));
  builder.add(frameOperand(slot)).add(smallImm(0));
}

export function emitSpill(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  emitSlotAccess(builder, false, reg, slot, regClass);
}

export function emitReload(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  emitSlotAccess(builder, true, reg, slot, regClass);
}

/** Builds `to = base + offset` on physical registers, and keeps the flags. `base` is not the scratch register. */
export function addOffset(builder: Builder, to: Reg, base: Reg, offset: number): void {
  const distance = Math.abs(offset);
  const opcode = offset < 0 ? A64.SUBXri : A64.ADDXri;
  if (isArithmeticImmediate(distance)) builder.emit(opcode, to, base, smallImm(distance));
  else if (distance < 1 << 24) {
    builder.emit(opcode, to, base, smallImm(distance & ~0xfff));
    builder.emit(opcode, to, to, smallImm(distance & 0xfff));
  } else {
    builder.start(A64.CONSTANTX, 1).add(SCRATCH).add(builder.fn.pool.imm(offset));
    builder.emit(A64.ADDXrx64, to, base, SCRATCH, smallImm(Extend.Double));
  }
}
