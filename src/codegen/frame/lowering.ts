/** Lays out the frame, adds the prologue and epilogues, and turns copies, spills and frame objects into the target's own forms. */
import { Attr } from '../../ir/attributes.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type Block,
  type FrameObject,
  type Inst,
  NO_BLOCK,
  NO_INST,
  OperandKind,
  operandKind,
  payloadOf,
  smallImmValue,
} from '../../mir/operands.ts';
import type { Context, Pass } from '../context.ts';
import { callStackChange } from './plan.ts';

export class FrameLowering implements Pass {
  constructor(private readonly context: Context) {}

  run(): void {
    const { fn, builder, subtarget, attributes } = this.context;
    const { graph } = fn;
    const framed = !attributes.has(Attr.Naked);
    fn.currentOrigin = -1;
    subtarget.frames.layOut(this.context);
    if (framed) subtarget.frames.emitPrologue(builder.at(graph.firstBlock(), fn.firstInst(graph.firstBlock())));
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      const exit = fn.lastInst(block);
      if (framed && fn.traits(exit) & Trait.Return) subtarget.frames.emitEpilogue(builder.before(exit), exit);
      this.lowerBlock(block);
    }
  }

  private lowerBlock(block: Block): void {
    const { fn, builder } = this.context;
    const rules = this.context.subtarget.frames;
    for (let inst = fn.firstInst(block); inst !== NO_INST; ) {
      const opcode = fn.opcode(inst);
      if (opcode < FIRST_TARGET_OPCODE && opcode !== Op.INLINE_ASM) {
        inst = this.lowerGeneric(block, inst);
        continue;
      }
      const next = fn.instAfter(inst);
      for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
        if (operandKind(fn.operand(inst, i)) === OperandKind.Frame) rules.resolveFrameOperand(builder, inst, i);
      }
      if ((fn.traits(inst) & (Trait.Call | Trait.Return)) === Trait.Call) {
        const popped = callStackChange(fn, inst);
        if (popped !== 0) rules.emitStackRestore(builder.after(inst), popped);
      }
      inst = next;
    }
  }

  /** Returns the next instruction to look at, which may be a new one with a frame object. */
  private lowerGeneric(block: Block, inst: Inst): Inst {
    const { fn, builder, subtarget } = this.context;
    const opcode = fn.opcode(inst);
    const before = fn.instBefore(inst);
    if (opcode === Op.COPY || opcode === Op.SUBREG_TO_REG) {
      const to = fn.reg(inst, 0);
      const from = fn.reg(inst, 1);
      if (subtarget.registers.firstUnit(to) !== subtarget.registers.firstUnit(from))
        subtarget.frames.emitCopy(builder.before(inst), to, from);
    } else if (opcode === Op.SPILL || opcode === Op.RELOAD) {
      const slot = payloadOf(fn.operand(inst, 1)) as FrameObject;
      const regClass = smallImmValue(fn.operand(inst, 2)) as RegClass;
      if (opcode === Op.SPILL) subtarget.frames.emitSpill(builder.before(inst), fn.reg(inst, 0), slot, regClass);
      else subtarget.frames.emitReload(builder.before(inst), fn.reg(inst, 0), slot, regClass);
    } else if (opcode !== Op.IMPLICIT_DEF) return fn.instAfter(inst);
    fn.erase(inst);
    return before === NO_INST ? fn.firstInst(block) : fn.instAfter(before);
  }
}
