/** What the allocator asks of x86: commuting, and the forms of instructions that work on a spill slot directly. */

import type { AllocationRules } from '../../codegen/allocate/rules.ts';
import { flipCondition } from '../../codegen/layout/branches.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type FrameObject, frameOperand, type Inst, type Operand } from '../../mir/operands.ts';
import { FoldAccess } from './fold-layout.ts';
import { type Fold, type FoldTable, findFold, foldAccess, foldAlignment, foldBytes, foldedOpcode, NO_FOLD } from './folds.ts';
import { X86 } from './generated/instructions.ts';
import { addAddress } from './moves.ts';
import { GR32, GR64, isVectorRegister } from './registers.ts';

export class X86AllocationRules implements AllocationRules {
  private readonly kept: Operand[] = [];

  constructor(
    private readonly is64Bit: boolean,
    private readonly vectorClass: RegClass,
    private readonly folds: FoldTable,
  ) {}

  widestClass(fn: MachineFunction, regClass: RegClass): RegClass {
    if (isVectorRegister(fn.machine.registers.classTable(regClass).members[0])) return this.vectorClass;
    return this.is64Bit ? GR64 : GR32;
  }

  commute(fn: MachineFunction, inst: Inst): void {
    fn.swapOperands(inst, 1, 2);
    const opcode = fn.opcode(inst);
    if (opcode === X86.CMOV16rr || opcode === X86.CMOV32rr || opcode === X86.CMOV64rr) {
      flipCondition(fn, inst, 3);
    }
  }

  canFoldSlot(fn: MachineFunction, inst: Inst, index: number, regClass: RegClass): boolean {
    const fold = this.foldFor(fn, inst, index);
    if (fold === NO_FOLD || foldAccess(fold) === FoldAccess.Update) return false;
    const { spillBytes, spillAlignment } = fn.machine.registers.classTable(regClass);
    const fits = foldAccess(fold) === FoldAccess.Load ? foldBytes(fold) <= spillBytes : foldBytes(fold) === spillBytes;
    return fits && foldAlignment(fold) <= Math.min(spillAlignment, 16);
  }

  foldSlot(fn: MachineFunction, inst: Inst, index: number, slot: FrameObject): void {
    const { kept } = this;
    const fold = this.foldFor(fn, inst, index);
    const commutes = this.mustCommute(fn, inst, index);
    if (commutes) this.commute(fn, inst);
    const count = fn.operandCount(inst);
    for (let i = 0; i < count; i++) kept[i] = fn.operand(inst, i);
    fn.recreate(inst, foldedOpcode(fold), fn.machine.instructions.shape(foldedOpcode(fold)).defCount);
    for (let i = 0; i < count; i++) {
      if (i === (commutes ? 2 : index)) addAddress(fn, inst, frameOperand(slot), 0);
      else fn.addOperand(inst, kept[i]);
    }
  }

  private mustCommute(fn: MachineFunction, inst: Inst, index: number): boolean {
    return index === 1 && (fn.traits(inst) & Trait.Commutable) !== 0 && fn.defCount(inst) === 1;
  }

  private foldFor(fn: MachineFunction, inst: Inst, index: number): Fold {
    return fn.opcode(inst) < FIRST_TARGET_OPCODE
      ? NO_FOLD
      : findFold(fn.opcode(inst), this.mustCommute(fn, inst, index) ? 2 : index, this.folds);
  }
}
