/**
 * Instruction selection: one backward walk that turns generic instructions into the target's.
 *
 * Walking backwards meets every use of a value before its definition, phis aside. So a rule sees its operands' definitions
 * while they are still generic, and an instruction that all its users have folded is dead by the time the walk reaches it.
 * Whatever a rule builds lies just ahead of the walk, which then selects it or constrains its registers. The code stays in SSA form.
 */
import { FIRST_TARGET_OPCODE, type Shape, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Reg, subRegisterIndex, wholeReg } from '../../mir/operands.ts';
import { isVector } from '../../mir/types.ts';
import type { Context, Pass } from '../context.ts';
import type { Subtarget } from '../target.ts';
import { assignClassesByType } from './banks.ts';
import { copyLeafBefore, SharedLeaves, standsAlone } from './leaves.ts';
import { MAX_RENDERED, Matcher } from './matcher.ts';
import { canDelayLoad, MAX_DISTANCE } from './motion.ts';
import { preparePhis } from './phis.ts';
import { refusal } from './refusal.ts';
import type { SelectionHooks } from './rules.ts';

export class InstructionSelector implements Pass {
  private readonly selectors = [new Map<Subtarget, Selector>(), new Map<Subtarget, Selector>()];

  constructor(private readonly context: Context) {}

  run(): void {
    const { context } = this;
    const selectors = this.selectors[Number(context.optimizeForSize)];
    let selector = selectors.get(context.subtarget);
    if (!selector) {
      selector = new Selector(context);
      selectors.set(context.subtarget, selector);
    }
    selector.run();
  }
}

/** Selects for one subtarget, and one choice between speed and size. */
export class Selector {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  /** The instruction being selected. */
  root = NO_INST;
  /** The instruction whose operand a complex pattern is matching. */
  owner = NO_INST;
  /** The operands that complex patterns give. */
  readonly rendered = new Int32Array(MAX_RENDERED);
  private readonly subtarget: Subtarget;
  private readonly sharedLeaves: SharedLeaves;
  private readonly hooks: SelectionHooks;
  private readonly matcher: Matcher;

  constructor(readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.subtarget = context.subtarget;
    this.sharedLeaves = new SharedLeaves(context.fn);
    this.hooks = context.subtarget.selection.createHooks(this);
    this.matcher = new Matcher(this, this.hooks.patterns, context.optimizeForSize);
  }

  run(): void {
    const { fn } = this;
    preparePhis(fn, this.context.optimize);
    fn.countUses();
    this.hooks.startFunction();
    for (let block = fn.graph.lastBlock(); block !== NO_BLOCK; block = fn.graph.blockBefore(block)) this.selectBlock(block);
    fn.resolveAll();
  }

  // For hooks and the matcher.

  /** Whether `inst` can become part of the root: it has one use, is in the same block, and if it loads, can do so later. */
  canFold(inst: Inst): boolean {
    const { fn } = this;
    if (fn.useCount(fn.reg(inst, 0)) !== 1 || fn.blockOf(inst) !== fn.blockOf(this.root)) return false;
    const traits = fn.traits(inst);
    if (traits & (Trait.MayStore | Trait.SideEffects)) return false;
    return !(traits & Trait.MayLoad) || canDelayLoad(fn, inst, this.root);
  }

  /** Erases an instruction that is dead, or whose results a hook has defined anew. */
  erase(inst: Inst): void {
    this.fn.addUsesOf(inst, -1);
    this.fn.erase(inst);
  }

  /** Makes the users of `result` read `value`, through whatever views they need. For a hook, which then returns true. */
  replace(result: Reg, value: Reg): void {
    const { fn } = this;
    const source = this.inRegister(value);
    const regClass = this.subtarget.registers.constrain(this.classOf(source), fn.regClass(result));
    if (regClass === NO_CLASS) {
      this.builder.before(this.root).copy(result, source);
      return;
    }
    fn.setRegClass(source, regClass);
    fn.forward(result, source);
  }

  /** `value` itself, or for a leaf a copy right before the root. A hook uses it to keep a leaf out of a sequence that flags span. */
  inRegister(value: Reg): Reg {
    const { fn } = this;
    const leaf = fn.definition(value);
    if (!isLeaf(fn.opcode(leaf)) || fn.blockOf(leaf) !== NO_BLOCK) return value;
    this.classOf(value);
    const copy = copyLeafBefore(fn, this.root, leaf);
    fn.addUses(copy, -1);
    return copy;
  }

  /** For a rule that builds no instruction. */
  replaceAndErase(root: Inst, value: Reg): void {
    const { fn } = this;
    const firstInst = fn.instLimit;
    this.replace(fn.reg(root, 0), value);
    this.countNewUses(firstInst);
    this.erase(root);
  }

  sameBank(a: RegClass, b: RegClass): boolean {
    const { registers } = this.subtarget;
    return a === b || (a !== NO_CLASS && b !== NO_CLASS && registers.classTable(a).bank === registers.classTable(b).bank);
  }

  // The walk.

  private selectBlock(block: Block): void {
    const { fn } = this;
    this.sharedLeaves.clear();
    for (let inst = fn.lastInst(block); inst !== NO_INST; inst = fn.instBefore(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode >= FIRST_TARGET_OPCODE) this.finish(inst, opcode);
      else if (fn.defCount(inst) > 0 && !fn.hasUsedResult(inst) && !fn.hasSideEffects(inst)) this.erase(inst);
      else if (opcode >= Op.G_CONSTANT) this.select(inst, opcode);
      else if (opcode === Op.COPY) this.finishCopy(inst);
      else if (opcode >= Op.REG_SEQUENCE && opcode <= Op.INLINE_ASM) {
        if (opcode === Op.INLINE_ASM) this.hooks.refineAssembly?.(inst);
        this.constrainOperands(inst, fn.shape(inst) as Shape);
      }
    }
  }

  private select(inst: Inst, opcode: number): void {
    const { fn, hooks } = this;
    const firstInst = fn.instLimit;
    const firstReg = fn.regLimit;
    this.root = inst;
    this.builder.before(inst);
    if (hooks.selectBeforePatterns(inst, opcode)) this.adopt(inst, opcode, firstInst, firstReg);
    else if (!this.matcher.select(inst, opcode)) {
      if (!hooks.selectAfterPatterns(inst, opcode) && !this.selectFree(inst, opcode)) {
        throw fn.error(refusal(fn, inst, this.subtarget.selection, this.matcher.obstacles(inst, opcode)), inst);
      }
      this.adopt(inst, opcode, firstInst, firstReg);
    }
    if (fn.blockOf(inst) !== NO_BLOCK) this.finish(inst, fn.opcode(inst));
  }

  /** Takes in what a hook built. */
  private adopt(root: Inst, opcode: number, firstInst: number, firstReg: number): void {
    const { fn } = this;
    if (fn.regLimit !== firstReg) assignClassesByType(fn, this.subtarget.selection.classByType, firstReg);
    this.countNewUses(firstInst);
    if (fn.opcode(root) === opcode) this.erase(root);
  }

  private countNewUses(firstInst: number): void {
    const { fn } = this;
    for (let inst = firstInst as Inst; inst < fn.instLimit; inst++) if (fn.blockOf(inst) !== NO_BLOCK) fn.addUsesOf(inst, 1);
  }

  /** Handles what needs no instruction on any target. */
  private selectFree(inst: Inst, opcode: number): boolean {
    const { fn } = this;
    const result = fn.reg(inst, 0);
    const source = fn.reg(inst, 1);
    switch (opcode) {
      case Op.G_IMPLICIT_DEF:
        fn.setOpcode(inst, Op.IMPLICIT_DEF);
        return true;
      case Op.G_FREEZE:
        this.replace(result, isUndefined(fn, source) ? this.builder.constant(fn.type(result), 0) : source);
        return true;
      case Op.G_TRUNC:
      case Op.G_ANYEXT:
        if (isVector(fn.type(result))) return false;
        break;
      case Op.G_BITCAST:
      case Op.G_ASSERT_SEXT:
      case Op.G_ASSERT_ZEXT:
        break;
      default:
        return false;
    }
    if (!this.sameBank(fn.regClass(result), fn.regClass(source))) return false;
    this.replace(result, source);
    return true;
  }

  private finish(inst: Inst, opcode: number): void {
    if (opcode < FIRST_TARGET_OPCODE) return;
    if (this.fn.traits(inst) & Trait.Call) this.sharedLeaves.clear();
    this.hooks.refine?.(inst, opcode);
    this.constrainOperands(inst, this.subtarget.instructions.shape(this.fn.opcode(inst)));
  }

  /** A copy of a leaf becomes the one instruction that makes the value, where there is one. */
  private finishCopy(copy: Inst): void {
    const { fn } = this;
    const source = fn.operand(copy, 1);
    if (!isVirtual(source)) return;
    const leaf = fn.definition(wholeReg(source));
    if (!isLeaf(fn.opcode(leaf)) || fn.blockOf(leaf) !== NO_BLOCK) return;
    const value = copyLeafBefore(fn, copy, leaf);
    fn.setOperand(copy, 1, value);
    const destination = fn.reg(copy, 0);
    if (isVirtual(destination)) return;
    this.select(fn.definition(value), fn.opcode(leaf));
    const inst = fn.definition(value);
    if (inst !== fn.instBefore(copy) || !standsAlone(fn, inst)) return;
    const view = this.subtarget.registers.view(destination, this.subtarget.instructions.operandClass(fn.opcode(inst), 0));
    if (view === NO_REG) return;
    fn.setOperand(inst, 0, view);
    fn.erase(copy);
  }

  private constrainOperands(inst: Inst, { classes }: Shape): void {
    const { fn } = this;
    const count = fn.operandCount(inst);
    for (let i = 0; i < count; i++) {
      const operand = fn.operand(inst, i);
      if (!isVirtual(operand) || subRegisterIndex(operand) !== 0) continue;
      let reg = operand as Reg;
      const definition = fn.definition(reg);
      if (isLeaf(fn.opcode(definition)) && fn.blockOf(definition) === NO_BLOCK) {
        reg = this.registerForLeaf(inst, definition);
        fn.setOperand(inst, i, reg);
      }
      const wanted = (i < classes.length ? classes[i] : NO_CLASS) as RegClass;
      if (wanted !== NO_CLASS && wanted !== fn.regClass(reg)) this.constrain(inst, i, reg, wanted);
    }
  }

  private registerForLeaf(user: Inst, leaf: Inst): Reg {
    return this.context.optimize && this.hooks.isCostly(leaf)
      ? this.sharedLeaves.copyBefore(user, leaf)
      : copyLeafBefore(this.fn, user, leaf);
  }

  /** A result's class grows to the width that the instruction writes. Classes with nothing in common take a copy. */
  private constrain(inst: Inst, index: number, reg: Reg, wanted: RegClass): void {
    const { fn, builder } = this;
    const { registers } = this.subtarget;
    const current = fn.regClass(reg);
    const isResult = index < fn.defCount(inst);
    const grows = isResult && registers.classTable(wanted).spillBytes > registers.classTable(current).spillBytes;
    const common = grows ? registers.constrain(wanted, current) : registers.constrain(current, wanted);
    if (common !== NO_CLASS) {
      fn.setRegClass(reg, common);
      return;
    }
    const other = fn.newReg(fn.type(reg), wanted);
    fn.addUses(other, 1);
    if (isResult) {
      fn.setResult(inst, index, other);
      builder.after(inst).copy(reg, other);
    } else {
      fn.setOperand(inst, index, other);
      builder.before(inst).copy(other, reg);
    }
  }

  /** A register that a hook has just made has no class yet. */
  private classOf(reg: Reg): RegClass {
    const { fn } = this;
    if (fn.regClass(reg) === NO_CLASS) fn.setRegClass(reg, this.subtarget.selection.classByType[fn.type(reg)]);
    return fn.regClass(reg);
  }
}

/** Whether `value` is an undefined leaf, or what becomes one once copies are gone. Each of its uses could see other bits. */
function isUndefined(fn: MachineFunction, value: Reg): boolean {
  let inst = fn.definition(value);
  for (let depth = 0; depth < MAX_DISTANCE && fn.operandCount(inst) === 2; depth++) {
    const opcode = fn.opcode(inst);
    if (opcode !== Op.COPY && opcode !== Op.PHI && opcode !== Op.G_TRUNC && opcode !== Op.G_ANYEXT && opcode !== Op.G_BITCAST) break;
    inst = fn.definition(fn.reg(inst, 1));
  }
  return fn.opcode(inst) === Op.G_IMPLICIT_DEF;
}
