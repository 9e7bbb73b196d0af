/**
 * The address of the GOT, from which 32-bit position-independent code reaches every symbol. It is an ordinary virtual register,
 * set once at the function's entry. An undefined value stands in for it, which the selector drops if nothing has come to use it.
 */

import type { RegClass } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, NO_REG } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Class, X86Reg } from '../generated/registers.ts';
import { GR32, physical } from '../registers.ts';

const EBX = physical(X86Reg.EBX);

export class GotBase {
  /** `NO_REG` in code that needs none. */
  reg = NO_REG;
  /** Whether the function has no other use for EBX. Undefined until a call asks. */
  private ownsEbx: boolean | undefined = undefined;

  constructor(private readonly builder: Builder) {}

  define(): void {
    const { fn } = this.builder;
    const entry = fn.graph.firstBlock();
    fn.currentOrigin = -1;
    this.ownsEbx = undefined;
    this.reg = this.builder.undef(Type.S32);
    fn.setRegClass(this.reg, GR32);
    fn.insert(entry, fn.firstInst(entry), fn.definition(this.reg));
  }

  /** Takes the `G_IMPLICIT_DEF` that stands in for it. */
  select(inst: Inst): boolean {
    if (this.builder.fn.reg(inst, 0) !== this.reg) return false;
    this.builder.start(X86.GOT_BASE32, 1).add(this.reg);
    return true;
  }

  /** A stub of the PLT needs it in EBX. Keeping it there saves a second register, and a copy at each call. */
  passTo(call: Inst): void {
    const { fn } = this.builder;
    this.ownsEbx ??= !this.mayNameEbx();
    if (this.ownsEbx) {
      fn.setRegClass(this.reg, X86Class.GR32_GOT as number as RegClass);
      fn.addUses(this.reg, 1);
    } else this.builder.before(call).copy(EBX, this.reg);
    fn.addOperand(call, this.ownsEbx ? this.reg : EBX);
  }

  /** Such an instruction could need EBX and a symbol's address at once. */
  private mayNameEbx(): boolean {
    const { fn } = this.builder;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        if (fn.opcode(inst) === Op.INLINE_ASM || fn.opcode(inst) === X86.LCMPXCHG8B) return true;
      }
    }
    return false;
  }
}
