/** One call of an intrinsic, as its handler sees it. The IR verifier has checked the types of all but the target's own. */
import type { Constant, Instruction, Value } from '../../ir/values.ts';
import type { Builder } from '../../mir/builder.ts';
import { MemoryFlag, memory } from '../../mir/memory.ts';
import type { Op } from '../../mir/opcodes.ts';
import type { Operand, Reg } from '../../mir/operands.ts';
import { sizeInBytes, Type } from '../../mir/types.ts';
import type { CompileError } from '../../support/diagnostics.ts';
import type { Callee } from '../calls/callee.ts';
import type { HelperCalls } from '../calls/helpers.ts';
import { naturalAlignment } from '../calls/signature.ts';
import { temporary } from '../calls/transfer.ts';
import type { Context } from '../context.ts';
import { requirePlainPointer } from './addresses.ts';
import type { Blocks } from './blocks.ts';
import type { Exceptions } from './exceptions.ts';
import type { MemoryAccesses } from './memory.ts';
import { machineFlags, type Operations } from './operations.ts';
import type { Values } from './values.ts';

/** Returns the leaves of the result. */
export type Handler = (call: IntrinsicCall) => Reg | readonly Reg[];

export const NOTHING: readonly Reg[] = [];

export class IntrinsicCall {
  inst = 0 as Instruction;
  /** Whether arguments go through `pin`. */
  pinsArguments = false;
  readonly builder: Builder;

  constructor(
    readonly context: Context,
    readonly values: Values,
    readonly operations: Operations,
    readonly accesses: MemoryAccesses,
    readonly exceptions: Exceptions,
    readonly callee: Callee,
    readonly helpers: HelperCalls,
    readonly blocks: Blocks,
  ) {
    this.builder = context.builder;
  }

  get count(): number {
    return this.values.body.argumentCount(this.inst);
  }

  /** The type of a result that is no aggregate. */
  get type(): Type {
    return this.values.typeOf(this.inst);
  }

  get resultTypes(): Type[] {
    return this.values.types.leaves(this.values.body.type(this.inst)).map((leaf) => leaf.type);
  }

  value(index: number): Value {
    return this.values.body.operand(this.inst, index);
  }

  arg(index: number): Reg {
    const reg = this.values.use(this.value(index));
    return this.pinsArguments ? this.pin(reg) : reg;
  }

  /** An argument that must be an ordinary pointer. */
  plainPointer(index: number): Reg {
    requirePlainPointer(this.context, this.values.module, this.values.body.type(this.value(index)), 'this intrinsic');
    return this.arg(index);
  }

  /** Passes a value through volatile memory. It is then needed here, and what uses the result can neither be folded nor run earlier. */
  pin(value: Reg): Reg {
    const type = this.builder.fn.type(value);
    const slot = temporary(this.context, sizeInBytes(type), naturalAlignment(type));
    const access = memory(sizeInBytes(type), naturalAlignment(type), MemoryFlag.Volatile);
    this.builder.store(value, slot, access);
    return this.builder.load(type, slot, access);
  }

  /** All arguments but metadata, aggregates and tokens. */
  args(): Reg[] {
    const args: Reg[] = [];
    for (let i = 0; i < this.count; i++) if (this.values.typeOf(this.value(i)) !== Type.None) args.push(this.arg(i));
    return args;
  }

  /** The signed value of an argument that must be a constant integer. */
  immediate(index: number): number {
    const value = this.values.integer(this.value(index));
    if (Number.isNaN(value)) throw this.error('has an argument that is not constant, or is out of range');
    return value;
  }

  text(index: number): string {
    return this.value(index) < 0 ? this.values.module.constants.metadataText(this.value(index) as Constant) : '';
  }

  /** From an argument's `align` attribute. */
  alignment(index: number): number {
    return this.values.body.argumentAttributes(this.inst, index).alignment || 1;
  }

  /** An instruction with the call's results and flags. */
  emit(opcode: Op, sources: readonly Operand[]): Reg[] {
    const { builder } = this;
    const results = this.resultTypes.map((type) => builder.fn.newReg(type));
    builder.start(opcode, results.length);
    for (const result of results) builder.add(result);
    for (const source of sources) builder.add(source);
    builder.fn.setFlags(builder.last, machineFlags(this.values.body.flags(this.inst)));
    return results;
  }

  /** Likewise for a call with one result. The caller adds the sources. */
  emitOne(opcode: Op): Reg {
    const { builder } = this;
    const result = builder.define(opcode, this.type);
    builder.fn.setFlags(builder.last, machineFlags(this.values.body.flags(this.inst)));
    return result;
  }

  error(problem: string): CompileError {
    return this.builder.fn.error(`the intrinsic '${this.values.body.calledFunction(this.inst)?.name}' ${problem}`);
  }
}
