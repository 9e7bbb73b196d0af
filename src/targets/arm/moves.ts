import type { Reg, RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { type FrameObject, frameOperand, smallImm } from '../../mir/operands.ts';
import { Condition } from '../common/arm/conditions.ts';
import { Arm } from './generated/instructions.ts';
import { ArmReg } from './generated/registers.ts';
import { SPR } from './registers.ts';

export function always(builder: Builder): Builder {
  return builder.add(smallImm(Condition.Always));
}

/** The largest offset of a load or store, which is also a mask of the bits that an offset may have. */
export function reachOf(opcode: number): number {
  return opcode >= Arm.VLDRS ? 0x3fc : opcode >= Arm.LDRHi ? 0xff : 0xfff;
}

export function reaches(opcode: number, offset: number): boolean {
  return Math.abs(offset) <= 0xfff && (Math.abs(offset) & ~reachOf(opcode)) === 0;
}

export function emitArmCopy(builder: Builder, to: Reg, from: Reg): void {
  if (to >= ArmReg.D0 && from >= ArmReg.D0) {
    always(builder.start(Arm.VMOVD, 1).add(to).add(from));
    return;
  }
  const { registers } = builder.fn.machine;
  const narrow = (reg: Reg): Reg => (reg >= ArmReg.D0 ? registers.view(reg, SPR) : reg);
  const opcode = to >= ArmReg.S0 ? (from >= ArmReg.S0 ? Arm.VMOVS : Arm.VMOVSR) : from >= ArmReg.S0 ? Arm.VMOVRS : Arm.MOVrr;
  always(builder.start(opcode, 1).add(narrow(to)).add(narrow(from)));
}

function accessSlot(builder: Builder, isLoad: boolean, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { registers } = builder.fn.machine;
  const view = registers.view(reg, regClass);
  const opcode = view < ArmReg.S0 ? (isLoad ? Arm.LDRi : Arm.STRi) : (isLoad ? Arm.VLDRS : Arm.VSTRS) + Number(view >= ArmReg.D0);
  always(builder.start(opcode, Number(isLoad)).add(view).add(frameOperand(slot)).add(smallImm(0)));
}

export function emitArmSpill(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  accessSlot(builder, false, reg, slot, regClass);
}

export function emitArmReload(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  accessSlot(builder, true, reg, slot, regClass);
}
