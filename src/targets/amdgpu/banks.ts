/**
 * Gives each value its bank. A boolean is a mask. Any other value is scalar if it is uniform, the scalar unit can compute it, and
 * its sources are scalar too; otherwise each lane has its own copy.
 *
 * A scalar register holds only the wave's latest value. So what lanes take out of a loop at different times goes through a vector
 * register, and so does a mask that they bring to a phi by different ways.
 */
import type { Context } from '../../codegen/context.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess, memoryAlignment, memoryBytes } from '../../mir/memory.ts';
import { isLeaf, Op, Predicate } from '../../mir/opcodes.ts';
import {
  type Block,
  type Inst,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  NO_REG,
  type Reg,
  smallImm,
  smallImmValue,
} from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { MachineUniformity } from '../../mir/uniformity.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';
import { DIVERGENCE } from './divergence.ts';
import { gpuFunction } from './function-info.ts';
import { Amdgpu } from './generated/instructions.ts';
import { INTRINSICS } from './generated/intrinsics.ts';
import { classFor, isInLanes, isLaneClass, MASK, SCALAR_PAIR, VECTOR } from './registers.ts';
import { isAccess, Space, spaceOf } from './spaces.ts';
import { serveEachValue } from './waves/waterfall.ts';

// biome-ignore format: a row for each group
const SCALAR_OPCODES: ReadonlySet<number> = new Set([
  Op.COPY, Op.PHI, Op.G_FREEZE, Op.G_SELECT, Op.G_ASSERT_SEXT, Op.G_ASSERT_ZEXT, Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES, Op.G_BUILD_VECTOR,
  Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_UMULH, Op.G_SMULH, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR,
  Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX, Op.G_ABS, Op.G_BITREVERSE, Op.G_FNEG, Op.G_FABS,
  Op.G_CTPOP, Op.G_CTLZ, Op.G_CTTZ, Op.G_CTLZ_ZERO_UNDEF, Op.G_CTTZ_ZERO_UNDEF,
  Op.G_TRUNC, Op.G_ZEXT, Op.G_SEXT, Op.G_ANYEXT, Op.G_SEXT_INREG, Op.G_BITCAST, Op.G_STACKSAVE, Op.G_DYN_STACKALLOC,
]);

/** `value`, or a copy of it at the builder's place, in a class of the wanted bank. */
export function inBank(builder: Builder, value: Reg, inLanes: boolean): Reg {
  const { fn } = builder;
  const inst = fn.definition(value);
  const floats = isLeaf(fn.opcode(inst)) && fn.blockOf(inst) === NO_BLOCK;
  const type = fn.type(value);
  if (fn.regClass(value) !== NO_CLASS && isInLanes(fn, value) === inLanes) return value;
  const copy = fn.newReg(type, classFor(type, inLanes));
  if (floats) fn.clone(inst, copy);
  else builder.copy(copy, value);
  return copy;
}

export class Banks {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly uniformity: MachineUniformity;
  /** By block: a write to global memory may come before it. */
  private readonly written = new EpochMap<number>(0);
  private readonly passed = new EpochMap<number>(0);
  /** The loads that the scalar unit can do if their addresses are scalar. */
  private readonly scalarLoads = new EpochMap<number>(0);
  /** The instructions whose bank follows from their sources, in order. */
  private readonly followers = new IntList<Inst>();
  /** By scalar value or mask: the vector register that has each lane's last. */
  private readonly laneCopies = new EpochMap(NO_REG);

  constructor(context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.uniformity = new MachineUniformity(context.fn, DIVERGENCE, INTRINSICS);
  }

  assign(): void {
    const { fn } = this;
    const { graph } = fn;
    this.uniformity.compute();
    if (serveEachValue(this.builder, this.uniformity)) this.uniformity.compute();
    this.findScalarLoads();
    this.followers.clear();
    this.laneCopies.clear();
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.classify(inst);
    }
    this.spreadLanes();
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) this.convertPhis(block);
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      for (let inst = fn.firstNonPhi(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.convertSources(inst, block);
    }
  }

  /** The scalar cache does not see writes, so a global load qualifies only in a kernel, before any. */
  private findScalarLoads(): void {
    const { fn, written, passed, scalarLoads } = this;
    const { graph } = fn;
    written.clear();
    if (!gpuFunction(fn).isKernel) written.set(0, 1);
    for (let changed = true; changed; ) {
      changed = false;
      scalarLoads.clear();
      passed.clear();
      for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
        passed.set(block, 1);
        let isWritten = written.get(block) !== 0;
        for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
          const opcode = fn.opcode(inst);
          if (opcode < Op.G_LOAD || opcode > Op.G_ZEXTLOAD) isWritten ||= this.mayChangeGlobals(inst);
          else if (!isPlainAccess(fn.memory(inst))) isWritten = true;
          else if (memoryBytes(fn.memory(inst)) >= 4 && memoryAlignment(fn.memory(inst)) >= 4) {
            const space = spaceOf(fn, inst);
            if (space === Space.Constant || (space === Space.Global && !isWritten)) scalarLoads.set(inst, 1);
          }
        }
        for (let edge = graph.firstOut(block); isWritten && edge !== NO_EDGE; edge = graph.nextOut(edge)) {
          // A block that is yet to come will see this in the same round.
          changed ||= written.get(graph.to(edge)) === 0 && passed.get(graph.to(edge)) !== 0;
          written.set(graph.to(edge), 1);
        }
      }
    }
  }

  private mayChangeGlobals(inst: Inst): boolean {
    const { fn } = this;
    if (!(fn.traits(inst) & Trait.MayStore)) return false;
    return fn.opcode(inst) !== Op.G_STORE || spaceOf(fn, inst) <= Space.Global;
  }

  private classify(inst: Inst): void {
    const { fn, uniformity } = this;
    const opcode = fn.opcode(inst);
    if (opcode === Amdgpu.SCALAR_IF_UNIFORM) fn.setOpcode(inst, Op.COPY);
    for (let i = fn.defCount(inst) - 1; i >= 0; i--) {
      const result = fn.reg(inst, i);
      if (!isVirtual(result) || fn.regClass(result) !== NO_CLASS) continue;
      const type = fn.type(result);
      let inLanes = uniformity.isDivergent(result);
      if (opcode === Op.INLINE_ASM || (opcode >= FIRST_TARGET_OPCODE && opcode !== Amdgpu.SCALAR_IF_UNIFORM)) {
        inLanes = isLaneClass(fn, fn.shape(inst)?.classes[i] as RegClass);
      } else if (opcode === Op.G_INTRINSIC || opcode === Op.G_INTRINSIC_W_SIDE_EFFECTS) {
        inLanes = !INTRINSICS[smallImmValue(fn.operand(inst, fn.defCount(inst)))].name.startsWith('llvm.amdgcn.s.');
      } else if (opcode !== Amdgpu.SCALAR_IF_UNIFORM && !inLanes && type !== Type.S1) {
        inLanes = !(isAccess(opcode) ? this.scalarLoads.get(inst) : SCALAR_OPCODES.has(opcode)) || this.readsLanes(inst);
        if (!inLanes && i === 0) this.followers.push(inst);
      }
      fn.setRegClass(result, classFor(type, inLanes));
    }
  }

  private readsLanes(inst: Inst): boolean {
    const { fn } = this;
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      const source = fn.reg(inst, i);
      if ((!isVirtual(source) || fn.regClass(source) !== NO_CLASS) && isInLanes(fn, source)) return true;
    }
    return false;
  }

  /** A phi was taken to be scalar before its later sources were known. */
  private spreadLanes(): void {
    const { fn, followers } = this;
    for (let before = -1; before !== followers.length; ) {
      before = followers.length;
      followers.clear();
      for (let at = 0; at < before; at++) {
        const inst = followers.get(at);
        if (!this.readsLanes(inst)) followers.push(inst);
        else for (let i = 0; i < fn.defCount(inst); i++) fn.setRegClass(fn.reg(inst, i), classFor(fn.type(fn.reg(inst, i)), true));
      }
    }
  }

  /** Afterwards each source is in its phi's bank. */
  private convertPhis(block: Block): void {
    const { fn, builder } = this;
    const { graph } = fn;
    for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
      const result = fn.reg(phi, 0);
      const isMask = fn.type(result) === Type.S1;
      if (isMask ? !this.uniformity.isDivergent(result) : !isInLanes(fn, result)) continue;
      for (let edge = graph.firstIn(block), i = 1; edge !== NO_EDGE; edge = graph.nextIn(edge), i++) {
        builder.before(fn.firstTerminator(graph.from(edge)));
        fn.setOperand(phi, i, isMask ? this.maskInLanes(fn.reg(phi, i)) : inBank(builder, fn.reg(phi, i), true));
      }
      if (!isMask) continue;
      const word = fn.newReg(Type.S32, VECTOR);
      fn.setResult(phi, 0, word);
      builder.before(fn.firstNonPhi(block));
      this.testWord(result, word);
      this.laneCopies.set(result, word);
    }
  }

  /** 0 or 1 in each lane. */
  private maskInLanes(mask: Reg): Reg {
    const { fn, builder } = this;
    if (this.laneCopies.get(mask) !== NO_REG) return this.laneCopies.get(mask);
    if (isLeaf(fn.definingOpcode(mask))) return inBank(builder, builder.constant(Type.S32, fn.constantValue(mask) ? 1 : 0), true);
    const word = builder.select(mask, builder.constant(Type.S32, 1), builder.constant(Type.S32, 0));
    fn.setRegClass(word, VECTOR);
    return word;
  }

  private testWord(mask: Reg, word: Reg): Reg {
    const { builder } = this;
    const zero = builder.constant(Type.S32, 0);
    builder.start(Op.G_ICMP, 1).add(mask).add(smallImm(Predicate.NE)).add(word).add(zero);
    return mask;
  }

  private convertSources(inst: Inst, block: Block): void {
    const { fn, builder, uniformity } = this;
    const opcode = fn.opcode(inst);
    for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
      const source = fn.reg(inst, i);
      const home = isVirtual(source) ? fn.blockOf(fn.definition(source)) : NO_BLOCK;
      if (home !== NO_BLOCK && home !== block && !isInLanes(fn, source) && uniformity.values.leavesUnevenly(home, block)) {
        const copy = this.laneCopyOf(source);
        builder.before(inst);
        fn.setOperand(inst, i, fn.type(source) === Type.S1 ? this.testWord(fn.newReg(Type.S1, MASK), copy) : copy);
      }
      // VCC makes instructions shorter, so it is left for masks that are used at once.
      if (home !== NO_BLOCK && home !== block && fn.regClass(source) === MASK) fn.setRegClass(source, SCALAR_PAIR);
      const feedsBank = opcode === Op.REG_SEQUENCE || (opcode === Op.COPY && isVirtual(source) && home === NO_BLOCK);
      if (feedsBank) fn.setOperand(inst, i, inBank(builder.before(inst), fn.reg(inst, i), isInLanes(fn, fn.operand(inst, 0))));
    }
    if (opcode === Op.G_BRCOND && uniformity.hasDivergentBranch(block)) fn.setOpcode(inst, Amdgpu.BRANCH_LANES);
    if (opcode === Op.G_DYN_STACKALLOC && uniformity.isDivergent(fn.reg(inst, 0))) {
      throw fn.error("the size of an 'alloca' must be the same for all lanes", inst);
    }
  }

  private laneCopyOf(value: Reg): Reg {
    const { fn, builder, laneCopies } = this;
    if (laneCopies.get(value) === NO_REG) {
      builder.before(fn.firstTerminator(fn.blockOf(fn.definition(value))));
      laneCopies.set(value, fn.type(value) === Type.S1 ? this.maskInLanes(value) : inBank(builder, value, true));
    }
    return laneCopies.get(value);
  }
}
