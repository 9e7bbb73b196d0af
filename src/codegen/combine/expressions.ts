/** Remembers recent binary operations, so that a repeated one can be found. It is a cache: an entry may be forgotten. */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, type Operand, type Reg } from '../../mir/operands.ts';
import { EpochMap } from '../../support/arrays.ts';

const HASH_BITS = 10;

export class Expressions {
  private readonly table = new EpochMap(NO_INST);

  constructor(private readonly fn: MachineFunction) {}

  clear(): void {
    this.table.clear();
  }

  /** The latest instruction with `opcode` and the sources of `like`, or `NO_INST`. */
  find(opcode: Op, like: Inst): Inst {
    const { fn } = this;
    const found = this.table.get(this.hash(opcode, like));
    if (fn.opcode(found) !== opcode || fn.blockOf(found) === NO_BLOCK) return NO_INST;
    return fn.operand(found, 1) === fn.operand(like, 1) && this.right(found) === this.right(like) ? found : NO_INST;
  }

  remember(inst: Inst): void {
    this.table.set(this.hash(this.fn.opcode(inst), inst), inst);
  }

  /** Equal constants need not be one register, so a constant stands as its immediate. */
  private right(inst: Inst): Operand {
    const { fn } = this;
    const right: Reg = fn.reg(inst, 2);
    return fn.definingOpcode(right) === Op.G_CONSTANT ? fn.operand(fn.definition(right), 1) : right;
  }

  private hash(opcode: number, inst: Inst): number {
    return Math.imul(Math.imul(this.fn.operand(inst, 1), 0x2545f491) ^ ((this.right(inst) << 8) + opcode), 0x9e3779b1) >>> (32 - HASH_BITS);
  }
}
