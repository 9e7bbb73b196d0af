/** Instructions that allocate, read and write memory. An aggregate is read and written a leaf at a time. */
import { InstFlag, SyncScope } from '../../ir/opcodes.ts';
import { PTR } from '../../ir/types.ts';
import type { Instruction, Value } from '../../ir/values.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { MAX_ADDRESS_SPACE, type Memory, MemoryFlag, memory, memoryPart, Ordering } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBytes, Type } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import type { Context } from '../context.ts';
import type { Operations } from './operations.ts';
import type { Values } from './values.ts';

const MAX_STACK_ALIGNMENT = 2 ** 30;

export class MemoryAccesses {
  private readonly builder: Builder;
  private readonly leaves = new IntList<Reg>();

  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly operations: Operations,
  ) {
    this.builder = values.builder;
  }

  alloca(inst: Instruction): void {
    const { values, builder, operations } = this;
    const { body } = values;
    const { fn } = builder;
    const type = values.typeOf(inst);
    const elementBytes = values.module.layout.allocSize(body.elementType(inst));
    const count = values.integer(body.operand(inst, 0));
    const alignment = body.alignment(inst);
    if (alignment > MAX_STACK_ALIGNMENT) throw fn.error(`the alignment of an alloca may be at most ${MAX_STACK_ALIGNMENT}`);
    if (body.block(inst) === 0 && count >= 0) {
      values.define(inst, builder.frameIndex(type, fn.frame.add(FrameKind.Local, Math.max(count * elementBytes, 1), alignment)));
      return;
    }
    const bytes = operations.scale(operations.resize(Op.G_ZEXT, type, values.operand(inst, 0)), elementBytes);
    values.define(inst, builder.define(Op.G_DYN_STACKALLOC, type));
    builder.add(bytes).add(fn.pool.imm(alignment));
    fn.frame.hasDynamicAllocation = true;
  }

  load(inst: Instruction): void {
    const { values, builder, leaves } = this;
    const pointer = values.body.operand(inst, 0);
    const address = values.use(pointer);
    const type = values.typeOf(inst);
    const access = this.access(inst, pointer, type);
    if (type !== Type.None) {
      values.define(inst, builder.load(type, address, access));
      return;
    }
    leaves.clear();
    for (const leaf of values.types.leaves(values.body.type(inst))) {
      leaves.push(builder.load(leaf.type, builder.offset(address, leaf.offset), memoryPart(access, leaf.offset, sizeInBytes(leaf.type))));
    }
    values.defineLeaves(inst, leaves);
  }

  store(inst: Instruction): void {
    const { values, builder, leaves } = this;
    const value = values.body.operand(inst, 0);
    const pointer = values.body.operand(inst, 1);
    const address = values.use(pointer);
    const type = values.typeOf(value);
    const access = this.access(inst, pointer, type);
    if (type !== Type.None) {
      builder.store(values.use(value), address, access);
      return;
    }
    leaves.clear();
    values.useLeaves(value, leaves);
    let next = 0;
    for (const leaf of values.types.leaves(values.body.type(value))) {
      builder.store(leaves.get(next++), builder.offset(address, leaf.offset), memoryPart(access, leaf.offset, sizeInBytes(leaf.type)));
    }
  }

  fence(inst: Instruction): void {
    const ordering: number = this.values.body.ordering(inst);
    this.builder.start(Op.G_FENCE, 0);
    this.builder.fn.setMemory(this.builder.last, memory(0, 1, this.flags(inst), ordering));
  }

  readModifyWrite(inst: Instruction): void {
    const { values, builder } = this;
    const address = values.operand(inst, 0);
    const value = values.operand(inst, 1);
    const type = builder.fn.type(value);
    const operation = smallImm(values.body.atomicOperation(inst));
    values.define(inst, builder.define(Op.G_ATOMICRMW, type));
    builder.add(address).add(value).add(operation);
    builder.fn.setMemory(builder.last, this.access(inst, values.body.operand(inst, 0), type));
  }

  compareAndExchange(inst: Instruction): void {
    const { values, builder } = this;
    const { fn } = builder;
    const sources = [0, 1, 2].map((index) => values.operand(inst, index));
    const type = fn.type(sources[1]);
    const results = [fn.newReg(type), fn.newReg(Type.S1)];
    const success: number = values.body.ordering(inst);
    const failure: number = values.body.failureOrdering(inst);
    const ordering = success === Ordering.Release && failure === Ordering.Acquire ? Ordering.AcquireRelease : Math.max(success, failure);
    builder.start(Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS, 2);
    for (const operand of [...results, ...sources]) builder.add(operand);
    const space = this.addressSpace(values.body.operand(inst, 0));
    fn.setMemory(builder.last, memory(sizeInBytes(type), values.body.alignment(inst), this.flags(inst), ordering, space));
    values.defineAll(inst, results);
  }

  /** Of a pointer, or a vector of them. */
  addressSpace(pointer: Value): number {
    const { types } = this.values.module;
    const type = this.values.body.type(pointer);
    if (type === PTR) return 0;
    const space = types.addressSpace(types.scalar(type));
    if (space > MAX_ADDRESS_SPACE) throw this.builder.fn.error(`address spaces above ${MAX_ADDRESS_SPACE} are not supported`);
    const { legality, pointerType } = this.context.subtarget;
    const lowered = this.values.types.lower(types.scalar(type));
    // Only a target with hooks has pointers of several sizes.
    const isUsable = this.values.hooks ? legality.isLegalType(lowered) : lowered === pointerType;
    if (!isUsable) throw this.builder.fn.error(`cannot access address space ${space}`);
    return space;
  }

  private access(inst: Instruction, pointer: Value, type: Type): Memory {
    const { body } = this.values;
    const ordering: number = body.ordering(inst);
    return memory(sizeInBytes(type), body.alignment(inst), this.flags(inst), ordering, this.addressSpace(pointer));
  }

  private flags(inst: Instruction): MemoryFlag {
    const { body } = this.values;
    const flags = body.flags(inst);
    const scope = body.syncScope(inst);
    return (flags & InstFlag.Volatile ? MemoryFlag.Volatile : 0) | (scope === SyncScope.System ? 0 : this.scopeFlag(scope));
  }

  private scopeFlag(scope: SyncScope): MemoryFlag {
    if (scope === SyncScope.SingleThread) return MemoryFlag.SingleThread;
    const { syncScopes } = this.context.subtarget.translation;
    const name = this.values.module.syncScopes[scope];
    const flag = syncScopes ? syncScopes.get(name) : MemoryFlag.None;
    if (flag === undefined) throw this.builder.fn.error(`this target has no synchronisation scope '${name}'`);
    return flag;
  }
}
