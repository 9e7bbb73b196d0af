/** Finds what a boolean really tests, for targets that put conditions in flags. */
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImmValue } from '../../mir/operands.ts';
import { canSink } from './motion.ts';
import type { Selector } from './selector.ts';

export class Booleans {
  /** After `unwrap`: 1 if its answer is the opposite of the boolean, and whether nothing else uses that answer. */
  inverted = 0;
  isOnlyUse = false;

  constructor(private readonly selector: Selector) {}

  /** Looks through a negation, a freeze, and a test of whether a comparison gave zero. */
  unwrap(boolean: Reg): Reg {
    const { fn } = this.selector;
    let value = boolean;
    this.inverted = 0;
    this.isOnlyUse = fn.useCount(value) === 1;
    for (let depth = 0; depth < 2; depth++) {
      const inst = fn.definition(value);
      if (fn.opcode(inst) === Op.G_XOR && fn.constantValue(fn.reg(inst, 2)) === 1) this.inverted ^= 1;
      else if (this.repeatsComparison(inst)) this.inverted ^= Number(smallImmValue(fn.operand(inst, 1)) === Predicate.EQ);
      else if (fn.opcode(inst) !== Op.G_FREEZE || !this.isOnlyUse) break;
      value = fn.reg(inst, fn.opcode(inst) === Op.G_ICMP ? 2 : 1);
      this.isOnlyUse &&= fn.useCount(value) === 1;
    }
    return value;
  }

  /** Whether `flag` is an overflow or a carry that only `reader` uses, and whose arithmetic can move down to the root. */
  canTakeOverflow(flag: Reg, reader: Inst): boolean {
    const { fn, root } = this.selector;
    const inst = fn.definition(flag);
    const opcode = fn.opcode(inst);
    if (opcode < Op.G_UADDO || opcode > Op.G_USUBE || fn.reg(inst, 1) !== flag) return false;
    return fn.useCount(flag) === 1 && canSink(fn, inst, root, reader);
  }

  private repeatsComparison(inst: Inst): boolean {
    const { fn } = this.selector;
    if (fn.opcode(inst) !== Op.G_ICMP || fn.definingOpcode(fn.reg(inst, 2)) !== Op.G_ICMP) return false;
    return smallImmValue(fn.operand(inst, 1)) <= Predicate.NE && fn.constantValue(fn.reg(inst, 3)) === 0;
  }
}

/** Of the opcodes that also give an overflow or a carry. */
export function addsWithFlag(opcode: Op): boolean {
  return opcode === Op.G_UADDO || opcode === Op.G_SADDO || opcode === Op.G_UADDE;
}
