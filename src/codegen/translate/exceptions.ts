/** Landing pads, `resume`, and the type ids on which the code and the exception table agree. */

import type { Body } from '../../ir/body.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import type { ConstantPool } from '../../ir/constants.ts';
import type { IrFunction } from '../../ir/globals.ts';
import { InstFlag as IrFlag, Opcode } from '../../ir/opcodes.ts';
import { TypeKind } from '../../ir/types.ts';
import { type BasicBlock, type Constant, type Instruction, NO_CONSTANT, type Value } from '../../ir/values.ts';
import type { McSymbol } from '../../mc/symbols.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import type { ExceptionInfo } from '../../mir/function.ts';
import { memory } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../mir/operands.ts';
import { isScalarInt, sizeInBytes } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import type { HelperCalls } from '../calls/helpers.ts';
import { temporary } from '../calls/transfer.ts';
import type { Context } from '../context.ts';
import type { Values } from './values.ts';

export class Exceptions {
  private readonly constants: ConstantPool;
  private readonly leaves = new IntList<Reg>();
  /** The function that last had an `invoke`, and the slot for its stack pointer if it needs one. */
  private invoker: IrFunction | undefined = undefined;
  private savedStack = NO_REG;

  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly helpers: HelperCalls,
  ) {
    this.constants = values.module.constants;
  }

  /**
   * A chain of `tailcc` calls moves the return address, so an exception from it arrives with the wrong stack pointer.
   * A function that can catch one notes the right value before each `invoke`, and its landing pads put that back.
   */
  beforeInvoke(): void {
    const { builder, subtarget } = this.context;
    const { body } = this.values;
    const bytes = sizeInBytes(subtarget.pointerType);
    if (this.invoker !== body.function) {
      this.invoker = body.function;
      this.savedStack = invokesTailConvention(body) ? temporary(this.context, bytes, bytes) : NO_REG;
    }
    if (this.savedStack === NO_REG) return;
    builder.fn.frame.hasDynamicAllocation = true;
    builder.store(builder.define(Op.G_STACKSAVE, subtarget.pointerType), this.savedStack, memory(bytes, bytes));
  }

  landingPad(inst: Instruction): void {
    const { values } = this;
    const { builder, fn, subtarget } = this.context;
    const { body } = values;
    const leaves = values.types.leaves(body.type(inst));
    if (leaves.length > 2 || !leaves.every((leaf) => isScalarInt(leaf.type)))
      throw fn.error('a landing pad yields a pointer and a selector');
    const registers = [subtarget.calls.exceptionPointer, subtarget.calls.exceptionSelector];
    const received = leaves.map((_, i) => builder.cast(Op.COPY, registers[i].type, registers[i].reg));
    values.defineAll(
      inst,
      leaves.map((leaf, i) => builder.resize(Op.G_ZEXT, leaf.type, received[i])),
    );
    if (this.invoker === body.function && this.savedStack !== NO_REG) {
      const bytes = sizeInBytes(subtarget.pointerType);
      const stack = builder.load(subtarget.pointerType, this.savedStack, memory(bytes, bytes));
      builder.start(Op.G_STACKRESTORE, 0).add(stack);
    }
    const clauses: number[] = [];
    for (let i = 0; i < body.operandCount(inst); i++) clauses.push(this.clause(body.operand(inst, i) as Constant));
    if (body.hasFlag(inst, IrFlag.Cleanup)) clauses.push(0);
    this.info().pads.set(builder.block, clauses);
    fn.graph.setFlag(builder.block, BlockFlag.LandingPad);
  }

  resume(inst: Instruction): void {
    const { builder, fn, subtarget } = this.context;
    const { leaves } = this;
    leaves.clear();
    this.values.useLeaves(this.values.body.operand(inst, 0), leaves);
    if (leaves.length === 0) throw fn.error("'resume' needs the exception's pointer");
    const own = subtarget.calls.ownResumeFunctions?.get(this.personality()?.name ?? '');
    this.helpers.call(own ?? subtarget.calls.resumeFunction, [leaves.get(0)], [], undefined, undefined, InstFlag.None);
    builder.start(Op.G_UNREACHABLE, 0);
  }

  /** What a landing pad's selector is when it catches this type. */
  typeId(typeInfo: Value): number {
    const catchesAll = typeInfo < 0 && this.constants.isZero(typeInfo as Constant);
    const symbol = catchesAll ? undefined : this.values.symbolOf(typeInfo);
    if (!catchesAll && !symbol) throw this.context.fn.error('the type of an exception must be a global or null');
    const { typeInfos } = this.info();
    return typeInfos.indexOf(symbol?.id) + 1 || typeInfos.push(symbol?.id);
  }

  private clause(clause: Constant): number {
    const { types } = this.values.module;
    const type = this.constants.type(clause);
    if (types.kind(type) !== TypeKind.Array) return this.typeId(clause);
    const allowed = this.values.types.leaves(type).map((_, i) => this.typeId(this.constants.element(clause, i)));
    const { filters } = this.info();
    return -(filters.findIndex((filter) => filter.join() === allowed.join()) + 1 || filters.push(allowed));
  }

  private personality(): McSymbol | undefined {
    const { personality } = this.values.body.function;
    return personality === NO_CONSTANT ? undefined : this.values.symbolOf(personality);
  }

  private info(): ExceptionInfo {
    const { fn } = this.context;
    if (fn.exceptions) return fn.exceptions;
    const symbol = this.personality();
    if (!symbol) throw fn.error('a function that handles exceptions needs a personality function');
    fn.exceptions = { personality: symbol.id, typeInfos: [], filters: [], pads: new Map() };
    return fn.exceptions;
  }
}

function invokesTailConvention(body: Body): boolean {
  for (let block = 0 as BasicBlock; block < body.blockCount; block++) {
    const end = body.terminator(block);
    if (body.opcode(end) === Opcode.Invoke && body.callingConvention(end) === CallingConvention.Tail) return true;
  }
  return false;
}
