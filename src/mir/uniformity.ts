/**
 * Uniformity of machine IR, at any stage. The answer belongs to each register that is defined, never to the instruction.
 *
 * A scalar register holds one value for the wave, so it is uniform; the exception is a mask, which has a bit for each lane.
 * Reading a physical register follows its kind, and so does each result of inline assembly.
 * Values are the virtual registers in order, and then branches and definitions of physical registers.
 */
import { Graph } from '../analysis/graph.ts';
import { type LoopForest, NO_LOOP } from '../analysis/loops.ts';
import { type DivergenceRules, Variance } from '../analysis/uniformity/rules.ts';
import { NO_VALUE, type Phis, Role, Uniformity } from '../analysis/uniformity/uniformity.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../mc/registers.ts';
import { EpochMap, IntList } from '../support/arrays.ts';
import type { MachineFunction } from './function.ts';
import { addressSpace, NO_MEMORY } from './memory.ts';
import { Op } from './opcodes.ts';
import {
  type Block,
  type Inst,
  isPhysical,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  NO_REG,
  type Operand,
  type Reg,
  Regs,
  smallImmValue,
  wholeReg,
} from './operands.ts';

const UNKNOWN = -1;
const READS_MASK = -2;

export class MachineUniformity implements Phis {
  readonly values = new Uniformity(this);
  private readonly cfg = new Graph();
  /** For the values after the virtual registers: the instruction, and which result it is, or -1 for a branch. */
  private readonly laterInsts = new IntList<Inst>();
  private readonly laterIndexes = new IntList();
  private virtualCount = 0;
  // The target's answers, each asked for once.
  private readonly byOpcode = new EpochMap<number>(UNKNOWN);
  private readonly byIntrinsic = new EpochMap<number>(UNKNOWN);
  private readonly byRegister = new EpochMap<number>(UNKNOWN);
  private readonly byClass = new EpochMap<number>(UNKNOWN);

  /** `intrinsics` is the list that `G_INTRINSIC` indexes. */
  constructor(
    private readonly fn: MachineFunction,
    private readonly rules: DivergenceRules,
    private readonly intrinsics: readonly { readonly name: string }[],
  ) {}

  /** The answers are for the registers and blocks that the function has now. */
  compute(): void {
    const { fn, values, cfg } = this;
    const { graph } = fn;
    values.clear();
    this.laterInsts.clear();
    this.laterIndexes.clear();
    this.virtualCount = fn.regLimit - Regs.FirstVirtual;
    for (let reg = Regs.FirstVirtual as number as Reg; reg < fn.regLimit; reg++) {
      const inst = fn.definition(reg);
      if (inst === NO_INST || fn.blockOf(inst) === NO_BLOCK) values.endValue(0, Role.Plain, Variance.Uniform);
      else this.addResult(inst, reg);
    }
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) this.addLaterValues(block);
    cfg.clear();
    for (let block = 0 as Block; block < graph.blockCount; block++) {
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) cfg.addEdge(graph.to(edge));
      cfg.endNode();
    }
    cfg.finish();
    values.solve(cfg);
  }

  /** Of a virtual register, where it is defined. */
  isDivergent(reg: Reg): boolean {
    return this.values.isDivergent(reg - Regs.FirstVirtual);
  }

  /** Of a virtual register as `block` reads it, which may be after a loop that lanes leave in different rounds. */
  isDivergentIn(reg: Reg, block: Block): boolean {
    return this.values.isDivergentIn(reg - Regs.FirstVirtual, block);
  }

  hasDivergentBranch(block: Block): boolean {
    return this.values.hasDivergentBranch(block);
  }

  /** The instruction that gives one of `values`; `NO_INST` for a register that nothing defines. */
  instOf(value: number): Inst {
    if (value < this.virtualCount) return this.fn.definition((value + Regs.FirstVirtual) as Reg);
    return this.laterInsts.get(value - this.virtualCount);
  }

  /** `NO_REG` for a branch. */
  regOf(value: number): Reg {
    if (value < this.virtualCount) return (value + Regs.FirstVirtual) as Reg;
    const index = this.laterIndexes.get(value - this.virtualCount);
    return index < 0 ? NO_REG : this.fn.reg(this.instOf(value), index);
  }

  hasChoice(value: number, loops: LoopForest, loop: number): boolean {
    const { fn } = this;
    const phi = this.instOf(value);
    let seen: Operand = NO_REG;
    for (let edge = fn.graph.firstIn(fn.blockOf(phi)), i = 1; edge !== NO_EDGE; edge = fn.graph.nextIn(edge), i++) {
      if (loop !== NO_LOOP && !loops.contains(loop, fn.graph.from(edge))) continue;
      if (seen !== NO_REG && fn.operand(phi, i) !== seen) return true;
      seen = fn.operand(phi, i);
    }
    return false;
  }

  private addLaterValues(block: Block): void {
    const { fn } = this;
    let branch = NO_INST;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      for (let i = 0; i < fn.defCount(inst); i++) {
        if (!isPhysical(fn.operand(inst, i))) continue;
        this.laterInsts.push(inst);
        this.laterIndexes.push(i);
        this.addResult(inst, fn.reg(inst, i));
      }
      if (branch === NO_INST && fn.traits(inst) & Trait.Branch) branch = inst;
    }
    if (branch === NO_INST || fn.graph.hasOneSuccessor(block)) return;
    let variance = Variance.Inherited;
    for (let inst = branch; inst !== NO_INST; inst = fn.instAfter(inst)) if (this.addInputs(inst)) variance = Variance.Divergent;
    this.laterInsts.push(branch);
    this.laterIndexes.push(NO_VALUE);
    this.values.endValue(block, Role.Branch, variance);
  }

  private addResult(inst: Inst, reg: Reg): void {
    const { fn } = this;
    let variance = this.isScalar(reg) ? Variance.Uniform : this.varianceOf(inst);
    if (variance === Variance.Inherited && this.addInputs(inst)) variance = Variance.Divergent;
    if (fn.opcode(inst) === Op.INLINE_ASM && isVirtual(reg) && fn.regClass(reg) === NO_CLASS) variance = this.asmVariance(inst, reg);
    this.values.endValue(fn.blockOf(inst), fn.opcode(inst) === Op.PHI ? Role.Phi : Role.Plain, variance);
  }

  /** Returns whether `inst` reads a physical register of which each lane has its own. */
  private addInputs(inst: Inst): boolean {
    const { fn } = this;
    let readsPerLane = false;
    for (let i = fn.defCount(inst), count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (isVirtual(operand)) this.values.addInput(wholeReg(operand) - Regs.FirstVirtual);
      else if (isPhysical(operand) && this.isPerLane(operand as Reg)) readsPerLane = true;
    }
    return readsPerLane;
  }

  private varianceOf(inst: Inst): Variance {
    const { fn, rules } = this;
    const opcode = fn.opcode(inst);
    if (opcode === Op.G_INTRINSIC || opcode === Op.G_INTRINSIC_W_SIDE_EFFECTS) {
      const id = smallImmValue(fn.operand(inst, fn.defCount(inst)));
      if (this.byIntrinsic.get(id) === UNKNOWN) {
        // Machine IR that was written by hand may name an intrinsic that the target lacks.
        this.byIntrinsic.set(
          id,
          id in this.intrinsics ? rules.intrinsic(this.intrinsics[id].name.replace(/^llvm\./, '')) : Variance.Divergent,
        );
      }
      return this.byIntrinsic.get(id);
    }
    const traits = fn.traits(inst);
    if (opcode >= FIRST_TARGET_OPCODE) {
      if (this.byOpcode.get(opcode) === UNKNOWN) {
        const name = fn.machine.instructions.name(opcode);
        this.byOpcode.set(opcode, rules.readsMask(name) ? READS_MASK : rules.instruction(name));
      }
      if (this.byOpcode.get(opcode) === READS_MASK) return this.hasVirtualMask(inst) ? Variance.Inherited : Variance.Divergent;
      if (this.byOpcode.get(opcode) !== Variance.Inherited) return this.byOpcode.get(opcode);
    }
    if (!(traits & Trait.MayLoad)) return Variance.Inherited;
    // What both reads and writes is an atomic, a call or inline assembly.
    if (traits & Trait.MayStore || opcode === Op.RELOAD) return Variance.Divergent;
    const access = fn.memory(inst);
    return access !== NO_MEMORY && rules.isPerLaneMemory(addressSpace(access)) ? Variance.Divergent : Variance.Inherited;
  }

  /** Only of such a mask is it known whether its bits agree. In any other scalar register they may differ. */
  private hasVirtualMask(inst: Inst): boolean {
    const { fn } = this;
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      if (isVirtual(operand) && this.isMaskClass(fn.regClass(wholeReg(operand)))) return true;
    }
    return false;
  }

  private isMaskClass(regClass: RegClass): boolean {
    const { registers } = this.fn.machine;
    return regClass !== NO_CLASS && registers.tables.bankNames[registers.classTable(regClass).bank] === this.rules.maskBank;
  }

  /** Before banks are chosen, only the constraint tells where a result is. */
  private asmVariance(inst: Inst, reg: Reg): Variance {
    let index = 0;
    while (index < this.fn.defCount(inst) && this.fn.operand(inst, index) !== reg) index++;
    const regClass = (this.fn.shape(inst)?.classes[index] ?? NO_CLASS) as RegClass;
    return this.isScalarClass(regClass) ? Variance.Uniform : Variance.Divergent;
  }

  private isScalar(reg: Reg): boolean {
    return isVirtual(reg) ? this.isScalarClass(this.fn.regClass(reg)) : !this.isPerLane(reg);
  }

  private isScalarClass(regClass: RegClass): boolean {
    if (regClass === NO_CLASS) return false;
    if (this.byClass.get(regClass) === UNKNOWN) this.byClass.set(regClass, Number(this.holdsOnlyScalars(regClass)));
    return this.byClass.get(regClass) === 1;
  }

  private holdsOnlyScalars(regClass: RegClass): boolean {
    const { members } = this.fn.machine.registers.classTable(regClass);
    return !this.isMaskClass(regClass) && !members.some((member) => this.isPerLane(member as Reg));
  }

  private isPerLane(reg: Reg): boolean {
    if (this.byRegister.get(reg) === UNKNOWN)
      this.byRegister.set(reg, Number(this.rules.isPerLaneRegister(this.fn.machine.registers.name(reg))));
    return this.byRegister.get(reg) === 1;
  }
}
