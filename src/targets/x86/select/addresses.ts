/**
 * Fits the computation of a value into x86's `base + index * scale + displacement`, for a memory access or for `lea`.
 * Matching changes no code: it fills in the fields, which `addOperands` or `render` then turns into operands.
 */

import { AddressUses } from '../../../codegen/select/address-uses.ts';
import { constantBytes, everyLaneIs } from '../../../codegen/select/constants.ts';
import { isSum } from '../../../codegen/select/operands.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { TlsModel } from '../../../mc/symbols.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { addressSpace } from '../../../mir/memory.ts';
import { isLeaf, Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { X86Reg } from '../generated/registers.ts';
import { GotBase } from '../i386/got-base.ts';
import { X86Variant } from '../mc/relocations.ts';
import { physical, segmentOf } from '../registers.ts';
import type { X86Subtarget } from '../subtarget.ts';

/** Leaves room for the offset of a frame object. */
const MAX_DISPLACEMENT = 2 ** 30;
/** The small code model keeps every symbol this far from the end of its range. */
const MAX_SYMBOL_OFFSET = 2 ** 24;
const NO_SYMBOL = NO_REG;
const MAX_DEPTH = 6;

export class AddressMatcher {
  readonly got: GotBase;
  private base: Operand = NO_REG;
  private index = NO_REG;
  private scale = 1;
  private displacement = 0;
  /** An address operand that the displacement is added to. */
  private symbol: Operand = NO_SYMBOL;
  private variant = X86Variant.PLAIN;
  private segment = NO_REG;
  /** How many instructions the last match took in. */
  private absorbed = 0;
  private forAccess = true;
  private readonly fn: MachineFunction;
  private readonly uses: AddressUses;
  private readonly is64Bit: boolean;
  private readonly isPic: boolean;
  private readonly directVariant: X86Variant;

  constructor(
    private readonly selector: Selector,
    subtarget: X86Subtarget,
  ) {
    this.fn = selector.fn;
    this.got = new GotBase(selector.builder);
    this.uses = new AddressUses(selector.fn);
    this.is64Bit = subtarget.is64Bit;
    this.isPic = subtarget.options.relocationModel === 'pic';
    this.directVariant = this.isPic && !this.is64Bit ? X86Variant.GOTOFF : X86Variant.PLAIN;
  }

  startFunction(): void {
    this.uses.analyze(this.selector.context.optimize);
    if (this.isPic && !this.is64Bit) this.got.define();
  }

  // For patterns.

  renderAccess(address: Reg, at: number): boolean {
    this.matchAccess(this.selector.owner, address);
    return this.render(at);
  }

  renderPooled(value: Reg, at: number): boolean {
    return this.matchPooled(value) && this.render(at);
  }

  // For hooks.

  /** Matches `address`, through which the instruction `access` reads or writes. */
  matchAccess(access: Inst, address: Reg): this {
    const { fn } = this;
    this.at(NO_REG, 0);
    this.forAccess = true;
    const space = addressSpace(fn.memory(access));
    if (space !== 0) this.segment = segmentOf(space);
    this.match(address, fn.definition(address));
    return this;
  }

  /** Matches the sum that `inst` computes. Returns whether `lea` then does the work of more than one instruction. */
  matchSum(inst: Inst): boolean {
    this.at(NO_REG, 0);
    this.forAccess = false;
    this.absorbed = 0;
    this.match(this.fn.reg(inst, 0), inst);
    return this.absorbed > 1;
  }

  /** Matches a constant that is best read from the pool. */
  matchPooled(value: Reg): boolean {
    const { fn } = this;
    const leaf = fn.definition(value);
    const opcode = fn.opcode(leaf);
    if ((opcode !== Op.G_FCONSTANT && opcode !== Op.G_CONSTANT_VECTOR) || everyLaneIs(fn, leaf, 0)) return false;
    this.atConstant(constantBytes(fn, leaf));
    return true;
  }

  at(base: Operand, displacement: number): this {
    this.base = base;
    this.displacement = displacement;
    this.index = this.symbol = this.segment = NO_REG;
    this.scale = 1;
    return this;
  }

  /** Read-only data, aligned to its size. Four bytes are the least that an XMM register loads. */
  atConstant(bytes: Uint8Array): this {
    const padded = new Uint8Array(Math.max(4, 2 ** Math.ceil(Math.log2(bytes.length))));
    padded.set(bytes);
    return this.atSymbol(this.fn.pool.constant(padded, padded.length), X86Variant.PLAIN);
  }

  /** What an address operand names, less its offset if that is for the caller to add, as after a load from the GOT. */
  atSymbol(address: Operand, variant: X86Variant): this {
    this.at(this.is64Bit ? physical(X86Reg.RIP) : this.got.reg, variant === X86Variant.PLAIN ? this.fn.pool.addressOffset(address) : 0);
    return this.plusSymbol(address, variant === X86Variant.PLAIN ? this.directVariant : variant);
  }

  /** The GOT's entry for a symbol. */
  atGotEntry(address: Operand): this {
    return this.atSymbol(address, this.is64Bit ? X86Variant.GOTPCREL : X86Variant.GOT);
  }

  plusSymbol(address: Operand, variant: X86Variant): this {
    this.symbol = address;
    this.variant = variant;
    return this;
  }

  plusIndex(index: Reg, scale: number): this {
    this.index = index;
    this.scale = scale;
    return this;
  }

  plus(bytes: number): this {
    this.displacement += bytes;
    return this;
  }

  /** Makes the address relative to the running thread's storage. */
  inThread(): this {
    this.segment = physical(this.is64Bit ? X86Reg.FS : X86Reg.GS);
    return this;
  }

  /** Adds the five operands to the instruction that the builder has started. */
  addOperands(): void {
    this.selector.builder.add(this.base).add(smallImm(this.scale)).add(this.index).add(this.displacementOperand()).add(this.segment);
  }

  /** Moves the symbols of inline assembly's memory operands into their displacements. With no base, 64-bit code goes by RIP. */
  nameSymbols(asm: Inst): void {
    const { fn } = this;
    for (const at of fn.inlineAsms[smallImmValue(fn.operand(asm, fn.defCount(asm)))].bases ?? []) {
      if (!isVirtual(fn.operand(asm, at)) || fn.definingOpcode(fn.reg(asm, at)) !== Op.G_GLOBAL_VALUE) continue;
      const address = fn.operand(fn.definition(fn.reg(asm, at)), 1);
      const offset = fn.pool.immValue(fn.operand(asm, at + 1));
      if (!this.isDirect(address, offset)) continue;
      fn.addUsesOf(asm, -1);
      fn.setOperand(asm, at, this.got.reg);
      fn.setOperand(asm, at + 1, this.atSymbol(address, X86Variant.PLAIN).plus(offset).displacementOperand());
      fn.addUsesOf(asm, 1);
    }
  }

  /** Whether code can name the address of a symbol plus `offset` itself, with no load from the GOT and no separate addition. */
  isDirect(address: Operand, offset: number): boolean {
    return Math.abs(this.fn.pool.addressOffset(address) + offset) < MAX_SYMBOL_OFFSET && !this.needsGot(address);
  }

  needsGot(address: Operand): boolean {
    return !this.fn.symbolOf(address).dsoLocal && (this.is64Bit || this.isPic);
  }

  private render(at: number): boolean {
    const { rendered } = this.selector;
    rendered[at] = this.base;
    rendered[at + 1] = smallImm(this.scale);
    rendered[at + 2] = this.index;
    rendered[at + 3] = this.displacementOperand();
    rendered[at + 4] = this.segment;
    return true;
  }

  private displacementOperand(): Operand {
    const { pool } = this.fn;
    return this.symbol === NO_SYMBOL ? pool.imm(this.displacement) : pool.readdress(this.symbol, this.displacement, this.variant);
  }

  private match(value: Reg, definition: Inst): void {
    const { fn } = this;
    if (fn.opcode(definition) === Op.G_FRAME_INDEX) {
      this.base = fn.operand(definition, 1);
      return;
    }
    const rest = this.peelOffsets(value, 1);
    const inst = fn.definition(rest);
    if (isSum(fn, inst) && fn.definingOpcode(fn.reg(inst, 2)) !== Op.G_CONSTANT && this.takesSum(inst)) {
      this.absorbed++;
      const left = this.peelOffsets(fn.reg(inst, 1), 1);
      const right = this.peelOffsets(fn.reg(inst, 2), 1);
      const swaps = isLeaf(fn.definingOpcode(right)) || (this.scaleOf(left) > 1 && this.scaleOf(right) === 1);
      this.matchIndex(swaps ? left : right);
      this.matchBase(swaps ? right : left);
    } else if (this.scaleOf(rest) > 1) this.matchIndex(rest);
    else this.matchBase(rest);
  }

  private takesSum(inst: Inst): boolean {
    const { selector } = this;
    if (!this.forAccess) return inst === selector.root || selector.canFold(inst);
    return this.uses.foldsSum(inst, selector.root);
  }

  /** Moves the constants that are added to `value` into the displacement, and returns what is left. */
  private peelOffsets(value: Reg, scale: number): Reg {
    const { fn, selector } = this;
    for (let rest = value, depth = 0; ; depth++) {
      const inst = fn.definition(rest);
      if (!isSum(fn, inst) || depth === MAX_DEPTH) return rest;
      const displacement = this.displacement + fn.constantValue(fn.reg(inst, 2)) * scale;
      if (!(Math.abs(displacement) < MAX_DISPLACEMENT)) return rest;
      if (!(this.forAccess ? this.uses.foldsOffset(inst, selector.root) : inst === selector.root || selector.canFold(inst))) return rest;
      this.displacement = displacement;
      this.absorbed++;
      rest = fn.reg(inst, 1);
    }
  }

  /** The scale by which an index can stand for `value`: 1 unless it is a small shift. */
  private scaleOf(value: Reg): number {
    const { fn } = this;
    const inst = fn.definition(value);
    if (fn.opcode(inst) !== Op.G_SHL) return 1;
    const amount = fn.constantValue(fn.reg(inst, 2));
    return amount >= 1 && amount <= 3 && this.uses.foldsScale(inst, this.selector.root) ? 1 << amount : 1;
  }

  private matchIndex(value: Reg): void {
    this.scale = this.scaleOf(value);
    if (this.scale === 1) this.index = value;
    else {
      this.absorbed++;
      this.index = this.peelOffsets(this.fn.reg(this.fn.definition(value), 1), this.scale);
    }
  }

  private matchBase(value: Reg): void {
    const inst = this.fn.definition(value);
    if (this.matchLeaf(inst)) this.absorbed++;
    else this.base = this.forAccess && this.fn.opcode(inst) === Op.G_GLOBAL_VALUE ? this.withoutOffset(value, inst) : value;
  }

  /** Moves a symbol's offset into the displacement, so that all accesses to the symbol can share one register. */
  private withoutOffset(value: Reg, leaf: Inst): Reg {
    const { fn } = this;
    const address = fn.operand(leaf, 1);
    const offset = fn.pool.addressOffset(address);
    if (offset === 0 || Math.abs(this.displacement + offset) >= MAX_DISPLACEMENT) return value;
    const symbol = this.selector.builder.leaf(Op.G_GLOBAL_VALUE, fn.type(value), fn.pool.readdress(address, 0, X86Variant.PLAIN));
    fn.setRegClass(symbol, fn.regClass(value));
    this.displacement += offset;
    return symbol;
  }

  private matchLeaf(inst: Inst): boolean {
    const { fn } = this;
    const operand = fn.operand(inst, 1);
    switch (fn.opcode(inst)) {
      case Op.G_FRAME_INDEX:
        this.base = operand;
        return true;
      case Op.G_CONSTANT: {
        const displacement = this.displacement + fn.pool.immValue(operand);
        if (Math.abs(displacement) >= MAX_DISPLACEMENT) return false;
        this.displacement = displacement;
        return true;
      }
      case Op.G_GLOBAL_VALUE:
        if (!this.isDirect(operand, this.displacement) || (this.isPic && this.is64Bit && this.index !== NO_REG)) return false;
        this.base = this.is64Bit && this.index === NO_REG ? physical(X86Reg.RIP) : this.got.reg;
        this.plusSymbol(operand, this.directVariant).plus(fn.pool.addressOffset(operand));
        return true;
      case Op.G_TLS_ADDRESS:
        if (!this.forAccess || this.segment !== NO_REG || this.fn.symbolOf(operand).tlsModel !== TlsModel.LocalExec) return false;
        this.inThread().plusSymbol(operand, this.is64Bit ? X86Variant.TPOFF : X86Variant.NTPOFF);
        this.plus(fn.pool.addressOffset(operand));
        return true;
      default:
        return false;
    }
  }
}
