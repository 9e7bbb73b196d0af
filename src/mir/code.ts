/**
 * The storage of a function's instructions, operands and virtual registers: ids that index typed arrays.
 *
 * Until allocation the code is in SSA form, and each virtual register knows its definition. There are no use lists.
 * A pass replaces a register by forwarding it, and use counts are exact only after `countUses`.
 */

import { NO_CLASS, type RegClass } from '../mc/registers.ts';
import { grown } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import { type Memory, NO_MEMORY } from './memory.ts';
import { InstFlag } from './opcodes.ts';
import { type Block, type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Operand, type Reg, Regs, wholeReg } from './operands.ts';
import type { Type } from './types.ts';

/** An instruction of IR becomes several here, since their ids are not reused. */
const SCALE = 4;

export class Code {
  /** Instruction ids are below this. */
  instLimit = 1;
  /** Virtual registers are below this. */
  regLimit: number = Regs.FirstVirtual;
  /** Where new instructions come from: an index that the function's `Origins` explains. */
  currentOrigin = -1;
  private opcodes = newTable(Uint16Array, SCALE);
  private defCounts = newTable(Int32Array, SCALE);
  private operandStarts = newTable(Int32Array, SCALE);
  private operandCounts = newTable(Int32Array, SCALE);
  private nexts = newTable(Int32Array, SCALE);
  private previouses = newTable(Int32Array, SCALE);
  private parents = newTable(Int32Array, SCALE);
  private flagWords = newTable(Uint16Array, SCALE);
  private memories = newTable(Int32Array, SCALE);
  private instOrigins = newTable(Int32Array, SCALE);
  private operands = newTable(Int32Array, SCALE * 4);
  private operandLimit = 0;
  private firstInsts = newTable(Int32Array, SCALE);
  private lastInsts = newTable(Int32Array, SCALE);
  private types = newTable(Int32Array, SCALE, Regs.FirstVirtual);
  private classes = newTable(Int16Array, SCALE, Regs.FirstVirtual);
  private definitions = newTable(Int32Array, SCALE, Regs.FirstVirtual);
  private useCounts = newTable(Int32Array, SCALE, Regs.FirstVirtual);
  private forwards = newTable(Int32Array, SCALE, Regs.FirstVirtual);
  private anyForwarded = false;

  protected clearCode(): void {
    this.instLimit = 1;
    this.regLimit = Regs.FirstVirtual;
    this.operandLimit = 0;
    this.currentOrigin = -1;
    this.anyForwarded = false;
  }

  protected startBlock(block: Block): void {
    if (block >= this.firstInsts.length) {
      this.firstInsts = grown(this.firstInsts, block + 1);
      this.lastInsts = grown(this.lastInsts, block + 1);
    }
    this.firstInsts[block] = this.lastInsts[block] = NO_INST;
  }

  // Instructions.

  /** An instruction in no block, with no operands yet. Its first `defCount` operands will be its results. */
  create(opcode: number, defCount: number): Inst {
    const inst = this.instLimit++;
    if (inst === this.opcodes.length) this.growInsts();
    this.opcodes[inst] = opcode;
    this.defCounts[inst] = defCount;
    this.operandStarts[inst] = this.operandLimit;
    this.operandCounts[inst] = 0;
    this.parents[inst] = NO_BLOCK;
    this.flagWords[inst] = InstFlag.None;
    this.memories[inst] = NO_MEMORY;
    this.instOrigins[inst] = this.currentOrigin;
    return inst as Inst;
  }

  /** Makes `inst` another instruction in the same place. Its operands are gone; its flags and memory stay. */
  recreate(inst: Inst, opcode: number, defCount: number): void {
    this.opcodes[inst] = opcode;
    this.defCounts[inst] = defCount;
    this.operandStarts[inst] = this.operandLimit;
    this.operandCounts[inst] = 0;
  }

  /** A copy of `inst`, which has one result, that defines `result` and is in no block. */
  clone(inst: Inst, result: Reg): Inst {
    const copy = this.create(this.opcode(inst), 1);
    this.addOperand(copy, result);
    for (let i = 1; i < this.operandCounts[inst]; i++) this.addOperand(copy, this.operand(inst, i));
    this.memories[copy] = this.memories[inst];
    return copy;
  }

  /** 0 for `NO_INST`. */
  opcode(inst: Inst): number {
    return this.opcodes[inst];
  }

  setOpcode(inst: Inst, opcode: number): void {
    this.opcodes[inst] = opcode;
  }

  flags(inst: Inst): InstFlag {
    return this.flagWords[inst];
  }

  setFlags(inst: Inst, flags: InstFlag): void {
    this.flagWords[inst] = flags;
  }

  memory(inst: Inst): Memory {
    return this.memories[inst] as Memory;
  }

  setMemory(inst: Inst, memory: Memory): void {
    this.memories[inst] = memory;
  }

  origin(inst: Inst): number {
    return this.instOrigins[inst];
  }

  // Operands.

  defCount(inst: Inst): number {
    return this.defCounts[inst];
  }

  operandCount(inst: Inst): number {
    return this.operandCounts[inst];
  }

  operand(inst: Inst, index: number): Operand {
    return this.operands[this.operandStarts[inst] + index] as Operand;
  }

  /** An operand that is known to be a whole register. */
  reg(inst: Inst, index: number): Reg {
    return this.operands[this.operandStarts[inst] + index] as Reg;
  }

  setOperand(inst: Inst, index: number, operand: Operand): void {
    this.operands[this.operandStarts[inst] + index] = operand;
  }

  swapOperands(inst: Inst, first: number, second: number): void {
    const operand = this.operand(inst, first);
    this.setOperand(inst, first, this.operand(inst, second));
    this.setOperand(inst, second, operand);
  }

  /** Like `setOperand`, for a virtual register that `inst` now defines. */
  setResult(inst: Inst, index: number, reg: Reg): void {
    this.operands[this.operandStarts[inst] + index] = reg;
    this.definitions[reg] = inst;
  }

  /** Cheapest on the instruction that was last created or added to; any other has its operands moved. */
  addOperand(inst: Inst, operand: Operand): void {
    const count = this.operandCounts[inst];
    if (this.operandStarts[inst] + count !== this.operandLimit || this.operandLimit === this.operands.length) this.makeRoomToAdd(inst);
    this.operands[this.operandLimit++] = operand;
    this.operandCounts[inst] = count + 1;
    if (count < this.defCounts[inst] && operand >= Regs.FirstVirtual) this.definitions[operand & Regs.Mask] = inst;
  }

  truncateOperands(inst: Inst, count: number): void {
    this.operandCounts[inst] = count;
  }

  // The order of instructions in blocks.

  /** `NO_BLOCK` for a floating or erased instruction. */
  blockOf(inst: Inst): Block {
    return this.parents[inst] as Block;
  }

  firstInst(block: Block): Inst {
    return this.firstInsts[block] as Inst;
  }

  lastInst(block: Block): Inst {
    return this.lastInsts[block] as Inst;
  }

  instAfter(inst: Inst): Inst {
    return this.nexts[inst] as Inst;
  }

  instBefore(inst: Inst): Inst {
    return this.previouses[inst] as Inst;
  }

  /** Puts `inst` in `block` ahead of `next`, or last if that is `NO_INST`. */
  insert(block: Block, next: Inst, inst: Inst): void {
    const previous = next === NO_INST ? this.lastInsts[block] : this.previouses[next];
    this.parents[inst] = block;
    this.previouses[inst] = previous;
    this.nexts[inst] = next;
    if (previous === NO_INST) this.firstInsts[block] = inst;
    else this.nexts[previous] = inst;
    if (next === NO_INST) this.lastInsts[block] = inst;
    else this.previouses[next] = inst;
  }

  insertBefore(next: Inst, inst: Inst): void {
    this.insert(this.blockOf(next), next, inst);
  }

  /** Takes `inst` out of its block. It keeps its operands, and still knows the neighbours that it had. */
  erase(inst: Inst): void {
    const block = this.parents[inst];
    const previous = this.previouses[inst];
    const next = this.nexts[inst];
    if (previous === NO_INST) this.firstInsts[block] = next;
    else this.nexts[previous] = next;
    if (next === NO_INST) this.lastInsts[block] = previous;
    else this.previouses[next] = previous;
    this.parents[inst] = NO_BLOCK;
  }

  // Virtual registers.

  newReg(type: Type, regClass: RegClass = NO_CLASS): Reg {
    const reg = this.regLimit++;
    if (reg === this.types.length) this.growRegs();
    this.types[reg] = type;
    this.classes[reg] = regClass;
    this.definitions[reg] = NO_INST;
    this.useCounts[reg] = 0;
    this.forwards[reg] = NO_REG;
    return reg as Reg;
  }

  type(reg: Reg): Type {
    return this.types[reg];
  }

  setType(reg: Reg, type: Type): void {
    this.types[reg] = type;
  }

  regClass(reg: Reg): RegClass {
    return this.classes[reg] as RegClass;
  }

  setRegClass(reg: Reg, regClass: RegClass): void {
    this.classes[reg] = regClass;
  }

  /** `NO_INST` for a physical register. */
  definition(reg: Reg): Inst {
    return this.definitions[reg] as Inst;
  }

  useCount(reg: Reg): number {
    return this.useCounts[reg];
  }

  addUses(reg: Reg, count: number): void {
    this.useCounts[reg] += count;
  }

  /** Adds `count` to the use count of every virtual register that `inst` reads. */
  addUsesOf(inst: Inst, count: number): void {
    const end = this.operandStarts[inst] + this.operandCounts[inst];
    for (let at = this.operandStarts[inst] + this.defCounts[inst]; at < end; at++) {
      const operand = this.operands[at];
      if (operand >= Regs.FirstVirtual) this.useCounts[operand & Regs.Mask] += count;
    }
  }

  protected clearUseCounts(): void {
    this.useCounts.fill(0, Regs.FirstVirtual, this.regLimit);
  }

  /** Makes `replacement` stand for `reg`, and take over its use count. The caller erases what defined `reg`. */
  forward(reg: Reg, replacement: Reg): void {
    this.forwards[reg] = replacement;
    this.useCounts[replacement] += this.useCounts[reg];
    this.useCounts[reg] = 0;
    this.anyForwarded = true;
  }

  /** The register that now stands for `reg`. */
  resolve(reg: Reg): Reg {
    let root: number = reg;
    while (this.forwards[root] !== NO_REG) root = this.forwards[root];
    for (let at: number = reg; at !== root; ) {
      const next = this.forwards[at];
      this.forwards[at] = root;
      at = next;
    }
    return root as Reg;
  }

  /** Brings the sources of one instruction up to date with `forward`. */
  resolveUses(inst: Inst): void {
    if (this.anyForwarded)
      this.resolveOperands(this.operandStarts[inst] + this.defCounts[inst], this.operandStarts[inst] + this.operandCounts[inst]);
  }

  /** Brings every operand up to date with `forward`. A pass that forwards ends with this. */
  resolveAll(): void {
    if (this.anyForwarded) this.resolveOperands(0, this.operandLimit);
    this.anyForwarded = false;
  }

  private resolveOperands(start: number, end: number): void {
    const { operands, forwards } = this;
    for (let at = start; at < end; at++) {
      const operand = operands[at] as Operand;
      if (isVirtual(operand) && forwards[operand & Regs.Mask] !== NO_REG)
        operands[at] = (operand & ~Regs.Mask) | this.resolve(wholeReg(operand));
    }
  }

  private makeRoomToAdd(inst: Inst): void {
    const start = this.operandStarts[inst];
    const count = this.operandCounts[inst];
    if (this.operandLimit + count >= this.operands.length) this.operands = grown(this.operands, this.operandLimit + count + 1);
    if (start + count === this.operandLimit) return;
    this.operandStarts[inst] = this.operandLimit;
    for (let i = 0; i < count; i++) this.operands[this.operandLimit++] = this.operands[start + i];
  }

  private growInsts(): void {
    this.opcodes = grown(this.opcodes, 0);
    this.defCounts = grown(this.defCounts, 0);
    this.operandStarts = grown(this.operandStarts, 0);
    this.operandCounts = grown(this.operandCounts, 0);
    this.nexts = grown(this.nexts, 0);
    this.previouses = grown(this.previouses, 0);
    this.parents = grown(this.parents, 0);
    this.flagWords = grown(this.flagWords, 0);
    this.memories = grown(this.memories, 0);
    this.instOrigins = grown(this.instOrigins, 0);
  }

  private growRegs(): void {
    // The tables double, and every register that they have room for must fit in an operand.
    if (2 * this.types.length > Regs.Mask) throw new RangeError('too many virtual registers');
    this.types = grown(this.types, 0);
    this.classes = grown(this.classes, 0);
    this.definitions = grown(this.definitions, 0);
    this.useCounts = grown(this.useCounts, 0);
    this.forwards = grown(this.forwards, 0);
  }
}
