/**
 * Prepares addresses for selection, while values.ts simplifies all else. Each integer is seen as a base plus a constant, and an
 * access whose constant fits its instruction is given exactly that sum. Neighbouring accesses then share their base.
 */
import type { Context, Pass } from '../../../codegen/context.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { isPlainAccess, memory, memoryAlignment, memoryBytes, memoryFlags, Ordering } from '../../../mir/memory.ts';
import { InstFlag, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, NO_REG, type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { gpuFunction } from '../function-info.ts';
import { addressIndex, fitsOffset, isAccess, Space, spaceOf } from '../spaces.ts';
import { Values } from './values.ts';

/** Larger constants stay where they are. */
const MAX_OFFSET = 2 ** 20;

export class GpuCombiner implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly values: Values;
  /** By integer with a constant part: that part, and the rest. The rest is built beside the integer, and dies if nothing needs it. */
  private readonly offsets = new EpochMap<number>(0);
  private readonly bases = new EpochMap(NO_REG);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.values = new Values(context);
  }

  run(): void {
    const { fn, values } = this;
    this.context.flow.updateStructure();
    values.reset();
    this.offsets.clear();
    this.bases.clear();
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; ) {
        const next = fn.instAfter(inst);
        fn.resolveUses(inst);
        if (isAccess(fn.opcode(inst))) this.prepareAccess(inst);
        const firstNew = fn.instLimit as Inst;
        if (fn.blockOf(inst) !== NO_BLOCK) values.visit(inst);
        for (let added = firstNew, limit = fn.instLimit; added < limit; added++)
          if (fn.blockOf(added) !== NO_BLOCK) this.separateConstant(added);
        if (fn.blockOf(inst) !== NO_BLOCK) this.separateConstant(inst);
        inst = next;
      }
    }
    fn.resolveAll();
  }

  private offsetOf(value: Reg): number {
    const constant = this.fn.constantValue(value);
    return Math.abs(constant) < MAX_OFFSET ? constant : this.offsets.get(value);
  }

  /** `NO_REG` for a small constant. */
  private baseOf(value: Reg): Reg {
    return Math.abs(this.fn.constantValue(value)) < MAX_OFFSET ? NO_REG : this.bases.get(value) || value;
  }

  private separateConstant(inst: Inst): void {
    const { fn, builder, values } = this;
    const opcode = fn.opcode(inst);
    const result = fn.reg(inst, 0);
    const a = fn.reg(inst, 1);
    const b = fn.reg(inst, 2);
    let offset = 0;
    let base = NO_REG;
    if (opcode === Op.G_ADD || (opcode === Op.G_OR && fn.flags(inst) & InstFlag.Disjoint && fn.type(a) !== Type.S1)) {
      offset = this.offsetOf(a) + this.offsetOf(b);
      if (offset === 0) return;
      const left = this.baseOf(a);
      const right = this.baseOf(b);
      base = left && right ? values.built(builder.after(inst).binary(Op.G_ADD, left, right)) : left || right;
    } else if (opcode === Op.G_SHL || opcode === Op.G_MUL) {
      offset = this.offsets.get(a) * (opcode === Op.G_MUL ? fn.constantValue(b) : 2 ** fn.constantValue(b));
      if (offset !== 0 && Number.isInteger(offset) && Math.abs(offset) < MAX_OFFSET)
        base = values.built(builder.after(inst).binary(opcode, this.baseOf(a), b));
    } else if (opcode === Op.G_ZEXT || opcode === Op.G_SEXT) {
      const sum = fn.definition(a);
      const isSmall = this.offsets.get(a) > 0 && values.widths.unsigned(this.baseOf(a)) < 31;
      offset = isSmall ? this.offsets.get(a) : this.extendedOffset(sum, opcode === Op.G_SEXT);
      if (offset !== 0) base = values.built(builder.after(inst).cast(opcode, fn.type(result), isSmall ? this.baseOf(a) : fn.reg(sum, 1)));
    }
    if (base === NO_REG || !(Math.abs(offset) < MAX_OFFSET)) return;
    this.offsets.set(result, offset);
    this.bases.set(result, base);
  }

  /** The constant that `sum` adds, if it may as well be added after an extension; else 0. */
  private extendedOffset(sum: Inst, isSigned: boolean): number {
    const { fn } = this;
    const opcode = fn.opcode(sum);
    const constant = opcode === Op.G_ADD || opcode === Op.G_OR ? fn.constantValue(fn.reg(sum, 2)) : Number.NaN;
    if (!(Math.abs(constant) < MAX_OFFSET)) return 0;
    if (opcode === Op.G_OR) return constant > 0 && fn.flags(sum) & InstFlag.Disjoint ? constant : 0;
    if (isSigned) return fn.flags(sum) & InstFlag.NoSignedWrap ? constant : 0;
    return constant > 0 && fn.flags(sum) & InstFlag.NoUnsignedWrap ? constant : 0;
  }

  private prepareAccess(inst: Inst): void {
    const { fn, builder, values } = this;
    const index = addressIndex(fn.opcode(inst));
    const address = fn.reg(inst, index);
    const access = fn.memory(inst);
    const space = spaceOf(fn, inst);
    const offset = this.offsets.get(address);
    const base = this.bases.get(address) || address;
    const takesOffset = space === Space.Private ? fn.definingOpcode(base) === Op.G_FRAME_INDEX : fitsOffset(space, offset);
    if (offset !== 0 && takesOffset) fn.setOperand(inst, index, builder.before(inst).offset(base, offset));
    if (!isPlainAccess(access)) return;
    const alignment = 2 ** values.lowZeros(address);
    if (space === Space.Local && alignment > memoryAlignment(access)) {
      fn.setMemory(inst, memory(memoryBytes(access), alignment, memoryFlags(access), Ordering.NotAtomic, space));
    }
    const isInWord = (offset & 3) + memoryBytes(access) <= 4;
    if (space !== Space.Constant || memoryBytes(access) >= 4 || fn.opcode(inst) === Op.G_STORE) return;
    if (memoryAlignment(access) >= 4) this.loadWord(inst, base, offset, 0);
    else if (isInWord && this.isKernelInput(base)) this.loadWord(inst, base, offset & ~3, offset & 3);
  }

  /** Those are aligned. */
  private isKernelInput(pointer: Reg): boolean {
    const { fn } = this;
    return gpuFunction(fn).isKernel && fn.definingOpcode(pointer) === Op.COPY && fn.origin(fn.definition(pointer)) < 0;
  }

  /** The scalar unit loads only whole words. */
  private loadWord(load: Inst, base: Reg, offset: number, byte: number): void {
    const { fn, builder, values } = this;
    const result = fn.reg(load, 0);
    const bits = 8 * memoryBytes(fn.memory(load));
    const isSigned = fn.opcode(load) === Op.G_SEXTLOAD;
    const address = builder.before(load).offset(base, offset);
    const word = builder.load(Type.S32, address, memory(4, 4, memoryFlags(fn.memory(load)), Ordering.NotAtomic, Space.Constant));
    let value = values.built(builder.binaryConstant(Op.G_LSHR, word, 8 * byte));
    builder.before(load);
    if (fn.type(result) === Type.F16) value = builder.bitcast(Type.F16, value);
    else {
      value = values.built(
        isSigned ? builder.binary(Op.G_SEXT_INREG, value, smallImm(bits)) : builder.binaryConstant(Op.G_AND, value, 2 ** bits - 1),
      );
      if (fn.type(result) === Type.S64) value = values.built(builder.before(load).cast(isSigned ? Op.G_SEXT : Op.G_ZEXT, Type.S64, value));
    }
    fn.forward(result, value);
    fn.erase(load);
  }
}
