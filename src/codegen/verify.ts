import type { Inst, Reg } from '../mir/operands.ts';
import { isVirtual } from '../mir/operands.ts';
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
  const isReserved = (reg: Reg): boolean =>
    subtarget.frames.reservedRegisters(context).some((reserved) => subtarget.registers.overlaps(reg, reserved));
  verifyFunction(fn, { isLegal, isReserved });
}
