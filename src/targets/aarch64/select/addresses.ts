/** Selects loads and stores with their address modes, and the addresses of symbols. */

import { AddressUses } from '../../../codegen/select/address-uses.ts';
import { everyLaneIs } from '../../../codegen/select/constants.ts';
import { isSum } from '../../../codegen/select/operands.ts';
import { Binding } from '../../../mc/symbols.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { memoryBytes } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, type Operand, type Reg, smallImm } from '../../../mir/operands.ts';
import { isScalarInt, Type } from '../../../mir/types.ts';
import { log2 } from '../../../support/math.ts';
import { AddressForm, FLOAT_LOADS, FLOAT_STORES, fitsScaled, fitsUnscaled, GENERAL_LOADS, GENERAL_STORES } from '../accesses.ts';
import { A64 } from '../generated/instructions.ts';
import { Extend, Index } from '../mc/operands.ts';
import { A64Variant } from '../mc/relocations.ts';
import { GPR64, generalView, XZR } from '../registers.ts';
import type { Emitter } from './emitter.ts';

/** By the logarithm of the size. */
const SIGNED_LOADS_32 = [A64.LDRSBWui, A64.LDRSHWui, A64.LDRWui];
const SIGNED_LOADS_64 = [A64.LDRSBXui, A64.LDRSHXui, A64.LDRSWui, A64.LDRXui];
/** Keeps a symbol plus its offset within the reach of `adrp`, and within what every object format can say. */
const MAX_SYMBOL_OFFSET = 1 << 20;
const MAX_DEPTH = 4;
/** Marks a `G_GLOBAL_VALUE` that stands for only the page of its address. */
const PAGE_ONLY = 255;

export class Addresses {
  private readonly fn: MachineFunction;
  private readonly uses: AddressUses;
  // The address last matched. `second` is its offset or its index.
  private form = AddressForm.Scaled;
  private base: Operand = XZR;
  private second: Operand = XZR;
  private indexOperation = 0;

  constructor(private readonly emitter: Emitter) {
    this.fn = emitter.fn;
    this.uses = new AddressUses(emitter.fn, false);
  }

  startFunction(): void {
    this.uses.analyze(this.emitter.selector.context.optimize);
  }

  selectLoad(inst: Inst, opcode: Op): void {
    const { fn } = this;
    const result = fn.reg(inst, 0);
    const type = fn.type(result);
    const logBytes = log2(memoryBytes(fn.memory(inst)));
    let loads = isScalarInt(type) ? GENERAL_LOADS : FLOAT_LOADS;
    if (opcode === Op.G_SEXTLOAD) loads = type === Type.S64 ? SIGNED_LOADS_64 : SIGNED_LOADS_32;
    this.match(inst, logBytes);
    this.finish(inst, this.emitter.start(loads[logBytes] + this.form, result).last);
  }

  selectStore(inst: Inst): void {
    const { fn } = this;
    const value = fn.reg(inst, 0);
    const logBytes = log2(memoryBytes(fn.memory(inst)));
    const leaf = fn.definition(value);
    const isZero = logBytes <= 3 && fn.opcode(leaf) >= Op.G_CONSTANT && fn.opcode(leaf) <= Op.G_CONSTANT_VECTOR && everyLaneIs(fn, leaf, 0);
    const stores = isZero || isScalarInt(fn.type(value)) ? GENERAL_STORES : FLOAT_STORES;
    this.match(inst, logBytes);
    this.finish(inst, this.emitter.start(stores[logBytes] + this.form).add(isZero ? generalView(XZR, logBytes === 3) : value).last);
  }

  selectGlobalValue(inst: Inst): void {
    const { fn, emitter } = this;
    const result = fn.reg(inst, 0);
    const address = fn.operand(inst, 1);
    const offset = fn.pool.addressOffset(address);
    if (fn.pool.addressVariant(address) === PAGE_ONLY)
      emitter.start(A64.ADRP, result).add(fn.pool.readdress(address, offset, A64Variant.Plain));
    else if (this.isDirect(address, offset)) emitter.start(A64.SYMBOL_ADDRESS, result).add(address);
    else if (offset === 0) emitter.start(A64.SYMBOL_ADDRESS, result).add(fn.pool.readdress(address, 0, A64Variant.Got));
    else {
      const distance = emitter.builder.constant(Type.S64, offset);
      const symbol = this.symbolLeaf(address, 0, A64Variant.Plain);
      emitter.emit(Op.G_ADD, result, symbol, distance);
    }
  }

  /** An undefined weak symbol may be null, which no distance from the code reaches. */
  private isDirect(address: Operand, offset: number): boolean {
    const { dsoLocal, binding, isDefinition } = this.fn.symbolOf(address);
    return dsoLocal && (isDefinition || binding !== Binding.Weak) && offset >= 0 && offset < MAX_SYMBOL_OFFSET;
  }

  private symbolLeaf(address: Operand, offset: number, variant: number): Reg {
    const leaf = this.emitter.builder.leaf(Op.G_GLOBAL_VALUE, Type.S64, this.fn.pool.readdress(address, offset, variant));
    this.fn.setRegClass(leaf, GPR64);
    return leaf;
  }

  private finish(access: Inst, selected: Inst): void {
    const { fn } = this;
    fn.addOperand(selected, this.base);
    fn.addOperand(selected, this.second);
    if (this.form >= AddressForm.Indexed) fn.addOperand(selected, smallImm(this.indexOperation));
    fn.setMemory(selected, fn.memory(access));
  }

  private match(access: Inst, logBytes: number): void {
    const { fn } = this;
    let base = fn.reg(access, 1);
    let inst = fn.definition(base);
    let offset = 0;
    for (let depth = 0; depth < MAX_DEPTH && isSum(fn, inst); depth++) {
      const total = offset + fn.constantValue(fn.reg(inst, 2));
      const isInFrame = fn.definingOpcode(fn.reg(inst, 1)) === Op.G_FRAME_INDEX && Math.abs(total) < 1 << 24;
      if (!(isInFrame || fitsScaled(total, logBytes) || fitsUnscaled(total)) || !this.uses.foldsOffset(inst, access)) break;
      offset = total;
      base = fn.reg(inst, 1);
      inst = fn.definition(base);
    }
    if (fn.opcode(inst) === Op.G_FRAME_INDEX) this.at(AddressForm.Scaled, fn.operand(inst, 1), smallImm(offset));
    else if (fn.opcode(inst) === Op.G_GLOBAL_VALUE) this.matchSymbol(base, fn.operand(inst, 1), offset, logBytes);
    else if (offset !== 0 || !isSum(fn, inst) || !this.matchSum(inst, access, logBytes)) this.atOffset(base, offset, logBytes);
  }

  private at(form: AddressForm, base: Operand, second: Operand): void {
    this.form = form;
    this.base = base;
    this.second = second;
  }

  private atOffset(base: Reg, offset: number, logBytes: number): void {
    this.at(fitsScaled(offset, logBytes) ? AddressForm.Scaled : AddressForm.Unscaled, base, smallImm(offset));
  }

  private matchSum(sum: Inst, access: Inst, logBytes: number): boolean {
    if (this.matchFarOffset(sum, access, logBytes)) return true;
    const folds = this.uses.foldsSum(sum, access);
    if (folds) this.matchIndex(sum, logBytes);
    return folds;
  }

  /** One addition takes the high bits of an offset that is too large. */
  private matchFarOffset(sum: Inst, access: Inst, logBytes: number): boolean {
    const { fn } = this;
    const offset = fn.constantValue(fn.reg(sum, 2));
    const low = offset & 0xfff;
    if (!(offset > low && offset < 1 << 24) || !fitsScaled(low, logBytes) || !this.uses.foldsOffset(sum, access)) return false;
    this.atOffset(this.emitter.builder.binary(A64.ADDXri, fn.reg(sum, 1), smallImm(offset - low)), low, logBytes);
    return true;
  }

  private matchSymbol(value: Reg, address: Operand, offset: number, logBytes: number): void {
    const { pool } = this.fn;
    const total = pool.addressOffset(address) + offset;
    const { alignment } = this.fn.symbolOf(address);
    if (this.isDirect(address, total) && ((alignment | total) & ((1 << logBytes) - 1)) === 0) {
      // Accesses within the same aligned block are on the same page, and share it.
      const page = this.symbolLeaf(address, total & -Math.min(alignment, 4096), PAGE_ONLY);
      this.at(AddressForm.Scaled, page, pool.readdress(address, total, A64Variant.Plain));
    } else if (total !== offset && (fitsScaled(total, logBytes) || fitsUnscaled(total))) {
      this.atOffset(this.symbolLeaf(address, 0, A64Variant.Plain), total, logBytes);
    } else this.atOffset(value, offset, logBytes);
  }

  private matchIndex(sum: Inst, logBytes: number): void {
    const { fn, emitter } = this;
    const swaps = this.isScaled(fn.reg(sum, 1), sum, logBytes) && !this.isScaled(fn.reg(sum, 2), sum, logBytes);
    let index = fn.reg(sum, swaps ? 1 : 2);
    this.indexOperation = 0;
    if (this.isScaled(index, sum, logBytes)) {
      this.indexOperation = Index.Scaled;
      index = fn.reg(fn.definition(index), 1);
    }
    const isNear = fn.useCount(index) === 1 || fn.blockOf(fn.definition(index)) === fn.blockOf(sum);
    const isWord = isNear && emitter.matchExtension(index) && (emitter.modifier & ~Extend.Signed) === Extend.Word;
    if (isWord && emitter.modifier & Extend.Signed) this.indexOperation |= Index.Signed;
    this.at(isWord ? AddressForm.IndexedByWord : AddressForm.Indexed, fn.reg(sum, swaps ? 2 : 1), isWord ? emitter.source : index);
  }

  private isScaled(value: Reg, sum: Inst, logBytes: number): boolean {
    const { fn } = this;
    const shift = fn.definition(value);
    return fn.opcode(shift) === Op.G_SHL && fn.constantValue(fn.reg(shift, 2)) === logBytes && this.uses.foldsScale(shift, sum);
  }
}
