/**
 * Gives registers to leaves: constants and addresses, which float outside all blocks and fold into most of their users.
 * A user that needs a register gets a copy of the leaf right before it, which the selector's walk meets next.
 */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Inst, isVirtual, NO_BLOCK, type Reg } from '../../mir/operands.ts';
import { IntList } from '../../support/arrays.ts';
import { sameLeaf } from './constants.ts';

/** Bounds both the search and the registers that sharing ties up. */
const MAX_SHARED = 12;

/** A register with the value of `leaf`, defined right before `user`. */
export function copyLeafBefore(fn: MachineFunction, user: Inst, leaf: Inst): Reg {
  const value = fn.reg(leaf, 0);
  const result = fn.newReg(fn.type(value), fn.regClass(value));
  fn.currentOrigin = fn.origin(user);
  fn.insertBefore(user, fn.clone(leaf, result));
  fn.addUses(result, 1);
  return result;
}

export class SharedLeaves {
  /** Pairs of a costly leaf and the register of its copy, since the last call or the end of the block. */
  private readonly shared = new IntList();

  constructor(private readonly fn: MachineFunction) {}

  clear(): void {
    this.shared.clear();
  }

  /** Like `copyLeafBefore`, but moves up the copy that a later instruction of the block has, if there is one. */
  copyBefore(user: Inst, leaf: Inst): Reg {
    const { fn, shared } = this;
    for (let i = 0; i < shared.length; i += 2) {
      const copy = shared.get(i + 1) as Reg;
      const inst = fn.definition(copy);
      const other = shared.get(i) as Inst;
      if (!sameLeaf(fn, other, leaf) || fn.regClass(fn.reg(other, 0)) !== fn.regClass(fn.reg(leaf, 0)) || !standsAlone(fn, inst)) continue;
      fn.erase(inst);
      fn.insertBefore(user, inst);
      fn.addUses(copy, 1);
      return copy;
    }
    if (shared.length === MAX_SHARED * 2) shared.clear();
    const copy = copyLeafBefore(fn, user, leaf);
    shared.push(leaf);
    shared.push(copy);
    return copy;
  }
}

/** Whether a leaf's copy is selected and reads no virtual register, so that it can move anywhere. */
export function standsAlone(fn: MachineFunction, inst: Inst): boolean {
  if (fn.opcode(inst) < FIRST_TARGET_OPCODE || fn.blockOf(inst) === NO_BLOCK) return false;
  for (let i = fn.operandCount(inst) - 1; i > 0; i--) if (isVirtual(fn.operand(inst, i))) return false;
  return true;
}
