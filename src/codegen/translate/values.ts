/**
 * The registers of IR values. Blocks are translated after their dominators, so an operand's register is always known.
 * A constant that is a leaf is made once for the function; any other is expanded at each use.
 */

import type { Body } from '../../ir/body.ts';
import { ConstantKind } from '../../ir/constants.ts';
import type { Module } from '../../ir/module.ts';
import type { Argument, Constant, Instruction, Value } from '../../ir/values.ts';
import { type McSymbol, TlsModel } from '../../mc/symbols.ts';
import type { Builder } from '../../mir/builder.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../mir/operands.ts';
import { AddressKind } from '../../mir/pool.ts';
import { isVector, laneCount, Type } from '../../mir/types.ts';
import { EpochMap, IntList, times } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import { vectorOf } from '../calls/parts.ts';
import type { GlobalSymbols } from '../emit/symbols.ts';
import type { TranslationHooks } from './rules.ts';
import { TypeLowering } from './types.ts';

export class Values {
  body!: Body;
  hooks: TranslationHooks | undefined = undefined;
  readonly types: TypeLowering;
  /** By value: its register or, for an aggregate, where its leaves start in `leafRegs`. */
  private regs = newTable(Int32Array);
  private readonly leafRegs = new IntList<Reg>();
  private readonly constantRegs = new EpochMap<Reg>(NO_REG);

  constructor(
    readonly module: Module,
    readonly symbols: GlobalSymbols,
    readonly builder: Builder,
    private readonly evaluate: (expression: Constant) => Reg,
  ) {
    this.types = new TypeLowering(module, builder.fn);
  }

  reset(body: Body): void {
    this.body = body;
    if (body.valueCount > this.regs.length) this.regs = new Int32Array(body.valueCount * 2);
    this.leafRegs.clear();
    this.constantRegs.clear();
  }

  /** `Type.None` unless the value is one register. */
  typeOf(value: Value): Type {
    return this.types.lower(this.body.type(value));
  }

  /** The register of a value that is no aggregate. This may add instructions. */
  use(value: Value): Reg {
    return value >= 0 ? (this.regs[value] as Reg) : this.constantRegs.get(~value) || this.makeConstant(value as Constant);
  }

  /** Whether using a constant is sure to add no instruction. */
  isReady(constant: Value): boolean {
    return this.module.constants.kind(constant as Constant) <= ConstantKind.Poison || this.constantRegs.get(~constant) !== NO_REG;
  }

  operand(inst: Instruction, index: number): Reg {
    return this.use(this.body.operand(inst, index));
  }

  define(value: Argument | Instruction, reg: Reg): void {
    this.regs[value] = reg;
  }

  /** Adds the registers of a value of any type to `out`. */
  useLeaves(value: Value, out: IntList<Reg>): void {
    if (this.typeOf(value) !== Type.None) out.push(this.use(value));
    else if (value < 0) this.constantLeaves(value as Constant, out);
    else {
      const count = this.types.leaves(this.body.type(value)).length;
      for (let i = 0; i < count; i++) out.push(this.leafRegs.get(this.regs[value] + i));
    }
  }

  /** Gives a value of any type the registers in `leaves` from `start` on, and returns the position after them. */
  defineLeaves(value: Argument | Instruction, leaves: IntList<Reg>, start = 0): number {
    if (this.typeOf(value) !== Type.None) {
      this.regs[value] = leaves.get(start);
      return start + 1;
    }
    const end = start + this.types.leaves(this.body.type(value)).length;
    this.regs[value] = this.leafRegs.length;
    for (let i = start; i < end; i++) this.leafRegs.push(leaves.get(i));
    return end;
  }

  /** Like `defineLeaves`, for paths that can afford an array. */
  defineAll(inst: Instruction, leaves: readonly Reg[]): void {
    this.regs[inst] = this.typeOf(inst) === Type.None ? this.leafRegs.length : leaves[0];
    for (const leaf of leaves) this.leafRegs.push(leaf);
  }

  /** Makes `inst` the member of `aggregate` that starts at one of its leaves. */
  defineMember(inst: Instruction, aggregate: Argument | Instruction, firstLeaf: number): void {
    const start = this.regs[aggregate] + firstLeaf;
    this.regs[inst] = this.typeOf(inst) === Type.None ? start : this.leafRegs.get(start);
  }

  /** The signed value of an integer constant; NaN for any other value, and for one beyond the safe integers. */
  integer(value: Value): number {
    const { constants } = this.module;
    return value < 0 && constants.kind(value as Constant) === ConstantKind.Int ? constants.intValue(value as Constant) : Number.NaN;
  }

  /** The symbol that a constant is exactly the address of. */
  symbolOf(constant: Value): McSymbol | undefined {
    const { fn } = this.builder;
    const leaf = fn.definition(this.use(constant));
    if (fn.opcode(leaf) !== Op.G_GLOBAL_VALUE || fn.pool.addressOffset(fn.operand(leaf, 1)) !== 0) return undefined;
    return fn.symbols.all[fn.pool.addressTarget(fn.operand(leaf, 1))];
  }

  private constantLeaves(constant: Constant, out: IntList<Reg>): void {
    const { constants, types } = this.module;
    const type = constants.type(constant);
    if (this.types.leaves(type).length === 0) return;
    if (constants.kind(constant) === ConstantKind.Expression) throw this.builder.fn.error('a constant expression cannot be an aggregate');
    for (let i = 0; i < types.count(type); i++) this.useLeaves(constants.element(constant, i), out);
  }

  private makeConstant(constant: Constant): Reg {
    const reg = this.buildConstant(constant, this.typeOf(constant));
    if (isLeaf(this.builder.fn.definingOpcode(reg))) this.constantRegs.set(~constant, reg);
    return reg;
  }

  private buildConstant(constant: Constant, type: Type): Reg {
    const { builder } = this;
    const { constants } = this.module;
    if (type === Type.None) throw builder.fn.error('this operand must be a number, a pointer or a vector');
    switch (constants.kind(constant)) {
      case ConstantKind.Int:
        if (constants.isSmallInt(constant)) return builder.constant(type, constants.intValue(constant));
        return builder.bigConstant(type, constants.bigValue(constant));
      case ConstantKind.Float:
        return builder.bigConstant(type, constants.bits(constant));
      case ConstantKind.Zero:
        return builder.constant(type, 0);
      case ConstantKind.Undef:
      case ConstantKind.Poison:
        return builder.undef(type);
      case ConstantKind.Global:
      case ConstantKind.DsoLocalEquivalent:
      case ConstantKind.NoCfi:
        return this.globalAddress(constant, type);
      case ConstantKind.BlockAddress:
        return builder.globalValue(type, this.symbols.blockAddress(constants.blockAddress(constant)).id);
      case ConstantKind.Expression:
        return this.evaluate(constant);
      case ConstantKind.Aggregate:
      case ConstantKind.Splat:
        return this.buildVector(constant, type);
      default:
        throw builder.fn.error('inline assembly can only be called');
    }
  }

  private globalAddress(constant: Constant, type: Type): Reg {
    const { builder } = this;
    const global = this.module.constants.global(constant);
    const own = this.hooks?.globalAddress(global, type);
    if (own) return own;
    const symbol = this.symbols.of(global);
    if (symbol.tlsModel === TlsModel.None) return builder.globalValue(type, symbol.id);
    const address = builder.define(Op.G_TLS_ADDRESS, type);
    builder.add(builder.fn.pool.address(AddressKind.Symbol, symbol.id));
    return address;
  }

  private buildVector(constant: Constant, type: Type): Reg {
    const { constants } = this.module;
    if (!isVector(type)) return this.use(constants.element(constant, 0));
    const elements = times(laneCount(type), (lane) => constants.element(constant, lane));
    if (elements.some((element) => constants.kind(element) > ConstantKind.Poison)) {
      const lanes = elements.map((element) => this.use(element));
      return vectorOf(this.builder, lanes);
    }
    const lanes = elements.map((element) => (constants.kind(element) <= ConstantKind.Float ? constants.bits(element) : 0n));
    return this.builder.constantVector(type, lanes);
  }
}
