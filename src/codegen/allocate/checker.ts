/**
 * Proves an allocation right without trusting the allocator: on every path, does each use see its value?
 *
 * It notes what each instruction read and wrote before allocation. Afterwards it runs the code on symbols: each register
 * unit and slot holds a set of values, a move copies the set, and paths meet by intersection. Values that are copies of
 * one another, or are recomputed by the same instruction, are one symbol. What the code itself left in a physical
 * register is a symbol too.
 */
import { type Shape, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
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
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  smallImmValue,
  subRegisterIndex,
  wholeReg,
} from '../../mir/operands.ts';
import { printInst } from '../../mir/printer.ts';
import { type Contents, type Name, SymbolicState } from './checker-state.ts';
import type { AllocationOrders } from './orders.ts';
import { isRepeatable } from './values.ts';

interface Original {
  readonly opcode: number;
  readonly defCount: number;
  readonly operands: readonly Operand[];
  readonly shape: Shape | undefined;
}

/** A virtual register as a symbol, and how many of its bytes mean anything. */
interface Value {
  readonly name: Name;
  readonly bytes: number;
}

const UNDEFINED: Name = 'undefined';
const ALL_BYTES = Number.POSITIVE_INFINITY;

export class AllocationChecker {
  private readonly originals = new Map<Inst, Original>();
  private readonly phis = new Map<Block, Original[]>();
  private readonly values = new Map<Reg, Value>();
  private readonly widths = new Map<Reg, number>();
  private readonly ownContents: Contents[] = [];
  private state = new SymbolicState();
  /** Failures count only once the states have settled. */
  private settled = false;

  constructor(
    private readonly fn: MachineFunction,
    private readonly orders: AllocationOrders,
  ) {
    for (const block of this.blocks()) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.note(block, inst);
    }
  }

  check(): void {
    for (const [inst, { defCount, operands }] of this.originals) {
      // A lost definition of a virtual register shows at its uses.
      const matters = defCount === 0 || isPhysical(operands[0]);
      if (matters && this.fn.blockOf(inst) === NO_BLOCK) this.fail(inst, 'was lost');
    }
    const exits = new Map<Block, SymbolicState>();
    const entries = new Map<Block, number>();
    const blocks = this.blocks();
    // States only shrink, so one whose size is unchanged is unchanged.
    for (let changed = blocks.length > 1; changed; ) {
      changed = false;
      for (const block of blocks) {
        if (!this.enter(block, exits) || entries.get(block) === this.state.size()) continue;
        entries.set(block, this.state.size());
        exits.set(block, this.runBlock(block));
        changed = true;
      }
    }
    this.settled = true;
    for (const block of blocks) if (this.enter(block, exits)) this.runBlock(block);
  }

  private blocks(): Block[] {
    const blocks: Block[] = [];
    for (let block = this.fn.graph.firstBlock(); block !== NO_BLOCK; block = this.fn.graph.blockAfter(block)) blocks.push(block);
    return blocks;
  }

  private operandsOf(inst: Inst): Operand[] {
    const operands: Operand[] = [];
    for (let i = 0; i < this.fn.operandCount(inst); i++) operands.push(this.fn.operand(inst, i));
    return operands;
  }

  private note(block: Block, inst: Inst): void {
    const { fn } = this;
    const original = { opcode: fn.opcode(inst), defCount: fn.defCount(inst), operands: this.operandsOf(inst), shape: fn.shape(inst) };
    const { opcode, operands } = original;
    const copies = isCopy(opcode) || (opcode === Op.PHI && operands.length === 2);
    this.originals.set(inst, original);
    if (opcode === Op.PHI && !copies) this.phis.set(block, [...(this.phis.get(block) ?? []), original]);
    for (const result of operands.slice(0, original.defCount).filter(isVirtual) as Reg[]) {
      const bytes = this.definedBytes(fn.regClass(result), original.shape?.classes[operands.indexOf(result)] ?? NO_CLASS);
      const source = copies ? this.values.get(operands[1] as Reg) : undefined;
      if (source)
        this.values.set(result, { name: source.name, bytes: opcode === Op.SUBREG_TO_REG ? bytes : Math.min(bytes, source.bytes) });
      else this.values.set(result, { name: this.recomputedName(inst) ?? result, bytes });
    }
  }

  /** An instruction that writes fewer units than its result's class has leaves the others undefined. */
  private definedBytes(regClass: RegClass, written: number): number {
    const { registers } = this.fn.machine;
    const unitCount = (of: RegClass): number => registers.tables.units[registers.classTable(of).members[0]].length;
    return this.classBytes(written !== NO_CLASS && unitCount(written as RegClass) < unitCount(regClass) ? (written as RegClass) : regClass);
  }

  private recomputedName(inst: Inst): Name | undefined {
    const { fn } = this;
    if (fn.opcode(inst) === Op.IMPLICIT_DEF) return UNDEFINED;
    if (!isRepeatable(fn, inst)) return undefined;
    const sources = this.operandsOf(inst).slice(1);
    const readsValue = sources.some((source) => isVirtual(source) || (isPhysical(source) && !this.orders.isReserved(source as Reg)));
    return readsValue ? undefined : `${fn.opcode(inst)}:${sources}`;
  }

  /** Sets the state at the start of `block`. False if no path to it has been run yet. */
  private enter(block: Block, exits: Map<Block, SymbolicState>): boolean {
    const { graph, machine } = this.fn;
    let state: SymbolicState | undefined;
    if (block === graph.firstBlock()) {
      state = new SymbolicState();
      for (let unit = 0; unit < machine.registers.unitCount; unit++) state.set(unit, this.own(unit));
    }
    for (let edge = graph.firstIn(block), index = 1; edge !== NO_EDGE; edge = graph.nextIn(edge), index++) {
      const arriving = exits.get(graph.from(edge))?.copy();
      if (!arriving) continue;
      const renames = (this.phis.get(block) ?? []).map(({ operands }) => {
        const [result, source] = [this.valueOf(operands[0]), this.valueOf(operands[index])];
        return { to: result.name, from: source.name === UNDEFINED ? undefined : source.name, bytes: Math.min(result.bytes, source.bytes) };
      });
      arriving.rename(renames);
      state = state ? state.meet(arriving) : arriving;
    }
    if (state) this.state = state;
    return state !== undefined;
  }

  private runBlock(block: Block): SymbolicState {
    const { fn } = this;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const original = this.originals.get(inst);
      if (original && !isCopy(original.opcode)) this.runOriginal(inst, original);
      else if (original) this.runCopy(inst, original.operands[0], original.operands[1]);
      else if (fn.opcode(inst) !== Op.G_BR) this.runMove(inst);
    }
    return this.state;
  }

  /** Runs a copy, spill, reload or recomputation, and returns its target. */
  private runMove(inst: Inst): Operand {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const [first, second] = this.operandsOf(inst);
    if (isCopy(opcode)) this.write(first, this.read(second, Math.min(this.width(first as Reg), this.width(second as Reg))));
    else if (opcode === Op.RELOAD) this.write(first, this.read(second, this.classBytes(smallImmValue(fn.operand(inst, 2)) as RegClass)));
    else if (opcode === Op.SPILL) this.write(second, this.read(first, this.classBytes(smallImmValue(fn.operand(inst, 2)) as RegClass)));
    else this.write(first, only(this.recomputedName(inst) ?? this.fail(inst, 'was added, but is no move')));
    return opcode === Op.SPILL ? second : first;
  }

  private runCopy(inst: Inst, result: Operand, source: Operand): void {
    if (isPhysical(source)) this.expectOwn(inst, source as Reg);
    const target = this.runMove(inst);
    if (isVirtual(source) && !this.holds(target, source, isPhysical(result) ? this.width(result as Reg) : this.valueOf(result).bytes)) {
      this.complain(inst, 'does not copy its value');
    }
    if (isPhysical(result)) this.addOwn(result as Reg);
    else if (!isVirtual(source) || subRegisterIndex(source) !== 0) this.write(target, only(result));
  }

  private runOriginal(inst: Inst, original: Original): void {
    const { fn } = this;
    const { defCount, operands, shape } = original;
    if (this.settled) this.checkOperands(inst, original);
    for (const operand of operands) {
      if (operandKind(operand) !== OperandKind.Clobbers) continue;
      for (const unit of fn.machine.clobberSets[payloadOf(operand)].units) this.state.set(unit, this.own(unit));
    }
    if (shape) for (const reg of shape.implicitDefs) this.setOwn(reg as Reg);
    for (let i = 0; i < defCount; i++) {
      if (isPhysical(operands[i])) this.setOwn(operands[i] as Reg);
      else
        this.write(
          fn.defCount(inst) === defCount ? fn.operand(inst, i) : this.foldedSlot(inst, original),
          only(this.valueOf(operands[i]).name),
        );
    }
  }

  /** The spill slot that took the place of a register, or `NO_REG`. */
  private foldedSlot(inst: Inst, { operands }: Original): Operand {
    return this.operandsOf(inst).find((operand) => operandKind(operand) === OperandKind.Frame && !operands.includes(operand)) ?? NO_REG;
  }

  private checkOperands(inst: Inst, original: Original): void {
    const { fn } = this;
    const { opcode, defCount, operands, shape } = original;
    if (!shape) return;
    const unmoved = fn.opcode(inst) === opcode && !(fn.traits(inst) & Trait.Commutable);
    for (let i = defCount; i < operands.length; i++) {
      if (isPhysical(operands[i])) this.expectOwn(inst, operands[i] as Reg);
      if (!isVirtual(operands[i])) continue;
      const bytes = shape.classes[i] >= 0 ? this.classBytes(shape.classes[i] as RegClass) : ALL_BYTES;
      const places = unmoved
        ? [fn.operand(inst, i)]
        : [...this.operandsOf(inst).slice(fn.defCount(inst)).filter(isPhysical), this.foldedSlot(inst, original)];
      if (!places.some((place) => place !== NO_REG && this.holds(place, operands[i], bytes)))
        this.fail(inst, `does not see the value of operand ${i}`);
    }
    for (const reg of shape.implicitUses) this.expectOwn(inst, reg as Reg);
    for (let i = 0; i < defCount; i++) {
      if (!((shape.earlyClobbers >> i) & 1)) continue;
      const overlaps = (place: Operand, at: number): boolean =>
        at !== i && at !== shape.tiedUses[i] && isPhysical(place) && fn.machine.registers.overlaps(place as Reg, fn.reg(inst, i));
      if (this.operandsOf(inst).some(overlaps)) this.fail(inst, `writes result ${i} early, over another operand`);
    }
  }

  private valueOf(operand: Operand): Value {
    return this.values.get(wholeReg(operand)) as Value;
  }

  private holds(place: Operand, operand: Operand, bytes: number): boolean {
    const value = this.valueOf(operand);
    if (value.name === UNDEFINED || this.state.isUndefined(value.name)) return true;
    return this.bytesHeld(place, value.name) >= Math.min(bytes, value.bytes);
  }

  private expectOwn(inst: Inst, reg: Reg): void {
    const unit = this.fn.machine.registers.firstUnit(reg);
    if (!this.orders.isReserved(reg) && !this.state.get(unit).has(unit))
      this.complain(inst, 'reads a physical register that was overwritten');
  }

  /** A unit's own number names what the code left in it. */
  private own(unit: number): Contents {
    this.ownContents[unit] ??= only(unit);
    return this.ownContents[unit];
  }

  private setOwn(reg: Reg): void {
    for (const unit of this.fn.machine.registers.tables.units[reg]) this.state.set(unit, this.own(unit));
  }

  private addOwn(reg: Reg): void {
    for (const unit of this.fn.machine.registers.tables.units[reg])
      this.state.set(unit, new Map(this.state.get(unit)).set(unit, ALL_BYTES));
  }

  /** Units count up from 0, and slots down from -1. */
  private cells(place: Operand): readonly number[] {
    return isPhysical(place) ? this.fn.machine.registers.tables.units[place] : [-1 - payloadOf(place)];
  }

  /** A value that is missing from a later unit is whole only up to there. */
  private bytesHeld(place: Operand, name: Name): number {
    const cells = this.cells(place);
    for (let i = 1; i < cells.length; i++) {
      if (!this.state.get(cells[i]).has(name))
        return Math.min(this.state.get(cells[0]).get(name) ?? 0, (this.width(place as Reg) * i) / cells.length);
    }
    return this.state.get(cells[0]).get(name) ?? 0;
  }

  /** What the low `bytes` of a place hold. */
  private read(place: Operand, bytes: number): Contents {
    const contents = new Map<Name, number>();
    for (const name of this.state.get(this.cells(place)[0]).keys()) contents.set(name, Math.min(bytes, this.bytesHeld(place, name)));
    return contents;
  }

  private write(place: Operand, contents: Contents): void {
    for (const cell of this.cells(place)) this.state.set(cell, contents);
  }

  private classBytes(regClass: RegClass): number {
    return this.fn.machine.registers.classTable(regClass).spillBytes;
  }

  private width(reg: Reg): number {
    if (!this.widths.has(reg)) {
      const { classes } = this.fn.machine.registers.tables;
      this.widths.set(reg, Math.max(...classes.filter(({ members }) => members.includes(reg)).map(({ spillBytes }) => spillBytes)));
    }
    return this.widths.get(reg) as number;
  }

  private complain(inst: Inst, problem: string): void {
    if (this.settled) this.fail(inst, problem);
  }

  private fail(inst: Inst, problem: string): never {
    throw new Error(`wrong allocation: '${printInst(this.fn, inst)}' in bb.${this.fn.blockOf(inst)} ${problem}`);
  }
}

function isCopy(opcode: number): boolean {
  return opcode === Op.COPY || opcode === Op.SUBREG_TO_REG;
}

function only(name: Name): Contents {
  return new Map<Name, number>().set(name, ALL_BYTES);
}
