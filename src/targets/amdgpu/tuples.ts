/**
 * Cleans up after selection, which takes a tuple apart wherever it needs a part, and removes no instruction of the target's.
 * Afterwards a tuple is split once, right after its definition, so that each part frees its register on its own. But if the whole
 * is needed too, its parts are read where they lie.
 */

import type { Context, Pass } from '../../codegen/context.ts';
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Operand, type Reg, withSubRegister } from '../../mir/operands.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import { placeAfter } from './build.ts';
import { Effect, implicitEffects } from './effects.ts';
import { AmdgpuSubReg } from './generated/registers.ts';

export class TupleSimplifier implements Pass {
  private readonly fn: MachineFunction;
  /** By tuple: the split that stays. */
  private readonly splits = new EpochMap(NO_INST);
  private readonly kept = new IntList<Inst>();
  /** By part: the operand that reads it in its tuple. */
  private readonly inPlace = new EpochMap<Operand>(NO_REG);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn, kept } = this;
    this.splits.clear();
    kept.clear();
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; ) {
        const next = fn.instAfter(inst);
        if (fn.opcode(inst) === Op.REG_SPLIT) this.shareSplit(inst);
        else if (fn.opcode(inst) === Op.REG_SEQUENCE) this.undoSplit(inst);
        inst = next;
      }
    }
    fn.resolveAll();
    this.removeDeadCode();
    this.inPlace.clear();
    let readsInPlace = false;
    for (let i = 0; i < kept.length; i++)
      if (fn.blockOf(kept.get(i)) !== NO_BLOCK && this.markIfWholeLives(kept.get(i))) readsInPlace = true;
    if (readsInPlace) this.readInPlace();
  }

  private width(reg: Reg): number {
    return this.fn.machine.registers.unitsIn(this.fn.regClass(reg));
  }

  /** Whether the `count` operands of each from its index on have the same widths. */
  private cutAlike(one: Inst, oneFirst: number, other: Inst, otherFirst: number, count: number): boolean {
    const { fn } = this;
    if (fn.operandCount(one) !== fn.operandCount(other)) return false;
    for (let i = 0; i < count; i++) if (this.width(fn.reg(one, oneFirst + i)) !== this.width(fn.reg(other, otherFirst + i))) return false;
    return true;
  }

  private shareSplit(split: Inst): void {
    const { fn } = this;
    const count = fn.defCount(split);
    fn.resolveUses(split);
    const tuple = fn.reg(split, count);
    const definition = fn.definition(tuple);
    const isJoined = fn.opcode(definition) === Op.REG_SEQUENCE;
    const earlier = isJoined ? definition : this.splits.get(tuple);
    // It has moved down, past copies of physical registers, and so the walk meets it again.
    if (earlier === split) return;
    fn.erase(split);
    if (earlier !== NO_INST && this.cutAlike(split, 0, earlier, Number(isJoined), count)) {
      for (let i = 0; i < count; i++) fn.forward(fn.reg(split, i), fn.reg(earlier, i + Number(isJoined)));
      return;
    }
    fn.insertBefore(placeAfter(fn, definition), split);
    this.splits.set(tuple, split);
    this.kept.push(split);
  }

  /** A tuple that is put together from all the parts of another, in order, is that other. */
  private undoSplit(sequence: Inst): void {
    const { fn } = this;
    fn.resolveUses(sequence);
    const split = fn.definition(fn.reg(sequence, 1));
    const count = fn.defCount(split);
    if (fn.opcode(split) !== Op.REG_SPLIT || count !== fn.operandCount(sequence) - 1) return;
    for (let i = 0; i < count; i++) if (fn.reg(split, i) !== fn.reg(sequence, i + 1)) return;
    fn.forward(fn.reg(sequence, 0), fn.reg(split, count));
    fn.erase(sequence);
  }

  /** Leaves the use counts exact. */
  private removeDeadCode(): void {
    const { fn } = this;
    fn.countUses();
    for (let block = fn.graph.lastBlock(); block !== NO_BLOCK; block = fn.graph.blockBefore(block)) {
      let needsScc = false;
      for (let inst = fn.lastInst(block); inst !== NO_INST; inst = fn.instBefore(inst)) {
        const effects = fn.opcode(inst) >= FIRST_TARGET_OPCODE ? implicitEffects(fn, inst) : Effect.None;
        const setsScc = (effects & Effect.SetsScc) !== 0;
        if (!(setsScc && needsScc) && !fn.hasUsedResult(inst) && !fn.hasSideEffects(inst)) {
          fn.addUsesOf(inst, -1);
          fn.erase(inst);
        } else needsScc = (needsScc && !setsScc) || (effects & Effect.ReadsScc) !== 0;
      }
    }
  }

  private markIfWholeLives(split: Inst): boolean {
    const { fn } = this;
    const count = fn.defCount(split);
    const tuple = fn.reg(split, count);
    if (fn.useCount(tuple) === 1 || this.width(tuple) !== count) return false;
    for (let i = 0; i < count; i++) this.inPlace.set(fn.reg(split, i), withSubRegister(tuple, AmdgpuSubReg.sub0 + i));
    return true;
  }

  /** A phi and a tied source need a register of their own, and get a copy. */
  private readInPlace(): void {
    const { fn, inPlace, kept } = this;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstNonPhi(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
          const part = fn.reg(inst, i);
          if (!isVirtual(part) || inPlace.get(part) === NO_REG || fn.shape(inst)?.tiedUses.includes(i)) continue;
          fn.addUses(part, -1);
          fn.setOperand(inst, i, inPlace.get(part));
        }
      }
    }
    for (let at = 0; at < kept.length; at++) {
      const split = kept.get(at);
      if (inPlace.get(fn.reg(split, 0)) === NO_REG) continue;
      for (let i = 0; i < fn.defCount(split); i++) {
        const part = fn.reg(split, i);
        if (fn.useCount(part) > 0) this.context.builder.before(split).copy(part, inPlace.get(part));
      }
      fn.erase(split);
    }
  }
}
