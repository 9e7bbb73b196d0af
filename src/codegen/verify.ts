import { type Inst, isVirtual, type Reg } from '../mir/operands.ts';
import { verifyFunction } from '../mir/verifier/index.ts';
import type { Context } from './context.ts';

/** Runs the machine verifier on the current function, with its subtarget's rules. */
export function verifyMachineCode(context: Context): void {
  const { fn, subtarget } = context;
  const isLegal = (inst: Inst): boolean => {
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (isVirtual(fn.operand(inst, i)) && !subtarget.legality.isLegalType(fn.type(fn.reg(inst, i)))) return false;
    }
    return true;
  };
  const { registers } = subtarget;
  // Flags are reserved too, but do not always have a value. They are a class of their own, and calls destroy them.
  const isFlags = (reg: Reg): boolean =>
    registers.tables.classes.some(({ members }) => members.length === 1 && members[0] === reg) &&
    subtarget.clobberSets[fn.ownClobbers].units.includes(registers.firstUnit(reg));
  let reserved: readonly Reg[] | undefined;
  const isReserved = (reg: Reg): boolean => {
    reserved ??= subtarget.frames.reservedRegisters(context);
    return !isFlags(reg) && reserved.some((other) => registers.overlaps(reg, other));
  };
  verifyFunction(fn, { isLegal, isReserved });
}
