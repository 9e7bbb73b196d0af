/** What is particular to AMDGPU in translation: a kernel's arguments, further inputs, and address spaces. */
import type { Caller } from '../../../codegen/calls/caller.ts';
import type { Context } from '../../../codegen/context.ts';
import type { Handler } from '../../../codegen/translate/intrinsic-call.ts';
import type { TranslationHooks } from '../../../codegen/translate/rules.ts';
import type { Values } from '../../../codegen/translate/values.ts';
import { Attr } from '../../../ir/attributes.ts';
import { CallingConvention } from '../../../ir/calling-conventions.ts';
import { type Global, GlobalKind, type IrFunction } from '../../../ir/globals.ts';
import { type Argument, NO_CONSTANT } from '../../../ir/values.ts';
import { TlsModel } from '../../../mc/symbols.ts';
import type { Builder } from '../../../mir/builder.ts';
import { MemoryFlag, memory, memoryPart, Ordering } from '../../../mir/memory.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../../mir/operands.ts';
import { sizeInBytes, Type } from '../../../mir/types.ts';
import { IntList } from '../../../support/arrays.ts';
import { gpuFunction, Input } from '../function-info.ts';
import { layOutArguments } from '../kernels/arguments.ts';
import { isInWindow, Space, windowOf } from '../spaces.ts';
import { INPUTS, Inputs } from './inputs.ts';
import { gpuIntrinsic } from './intrinsics.ts';
import { LocalMemory } from './local-memory.ts';

const ARGUMENT_ALIGNMENT = 16;

/** A scope that orders one address space is served by the one that orders all. */
export const SYNC_SCOPES: ReadonlyMap<string, MemoryFlag> = new Map([
  ['one-as', MemoryFlag.None],
  ...Object.entries({
    agent: MemoryFlag.Device,
    workgroup: MemoryFlag.Group,
    wavefront: MemoryFlag.SingleThread,
    singlethread: MemoryFlag.SingleThread,
  }).flatMap(([name, flag]): [string, MemoryFlag][] => [
    [name, flag],
    [`${name}-one-as`, flag],
  ]),
]);

export function isKernel(fn: IrFunction): boolean {
  return fn.callingConvention === CallingConvention.AmdgpuKernel;
}

export class GpuTranslation implements TranslationHooks {
  private readonly builder: Builder;
  private readonly inputs: Inputs;
  private readonly locals: LocalMemory;
  private readonly leaves = new IntList<Reg>();

  constructor(
    context: Context,
    private readonly values: Values,
  ) {
    this.builder = context.builder;
    this.inputs = new Inputs(context.builder, values.module);
    this.locals = new LocalMemory(context.builder, values.module);
  }

  enter(source: IrFunction): boolean {
    const { fn } = this.builder;
    if (source.personality !== NO_CONSTANT) throw fn.error('this target has no exceptions');
    this.inputs.reset();
    gpuFunction(fn).isKernel = isKernel(source);
    if (isKernel(source)) this.loadArguments(source);
    return isKernel(source);
  }

  finish(): void {
    this.inputs.define(this.values.body.function);
    this.locals.place();
  }

  prepareCall(caller: Caller, callee: IrFunction | undefined): void {
    const info = gpuFunction(this.builder.fn);
    if (callee) info.callees.add(this.values.symbols.definition(callee));
    else info.callsIndirectly = true;
    this.inputs.passOn(caller, callee);
  }

  globalAddress(global: Global, type: Type): Reg {
    const { fn } = this.builder;
    if (global.addressSpace === Space.Local && global.kind === GlobalKind.Variable) return this.locals.addressOf(global);
    if (type !== Type.S64) throw fn.error(`'${global.name}' cannot be in address space ${global.addressSpace}`);
    if (this.values.symbols.of(global).tlsModel !== TlsModel.None) throw fn.error('this target has no thread-local variables');
    return NO_REG;
  }

  moveAddress(address: Reg, bytes: number): Reg {
    return this.locals.moved(address, bytes);
  }

  /** Local and private memory each appear in a window of flat addresses. Their null pointer is -1. */
  castAddress(address: Reg, type: Type, from: number, to: number): Reg {
    const { builder } = this;
    const { fn } = builder;
    const source = fn.type(address);
    const hasWindow = (space: number): boolean => space === Space.Local || space === Space.Private;
    if (from === to || (type === Type.S64 && source === Type.S64)) return address;
    if (from === Space.Flat && hasWindow(to)) {
      const isNull = builder.compare(Predicate.EQ, address, builder.constant(source, 0));
      return builder.select(isNull, builder.constant(type, -1), builder.cast(Op.G_TRUNC, type, address));
    }
    if (to !== Space.Flat || !hasWindow(from)) throw fn.error(`cannot cast a pointer from address space ${from} to ${to}`);
    const window = windowOf(builder, from);
    const flat = builder.define(Op.G_MERGE_VALUES, type);
    builder.add(address).add(window);
    if (fn.definingOpcode(address) === Op.G_FRAME_INDEX) return flat;
    return builder.select(builder.compare(Predicate.EQ, address, builder.constant(source, -1)), builder.constant(type, 0), flat);
  }

  intrinsic(name: string): Handler | undefined {
    const { builder } = this;
    const kind = INPUTS.find(({ intrinsic }) => name === `amdgcn.${intrinsic}`);
    if (kind) return () => this.inputs.get(kind.input);
    if (name !== 'amdgcn.is.shared' && name !== 'amdgcn.is.private') return gpuIntrinsic(name);
    return (call) => {
      if (call.count !== 1 || builder.fn.type(call.arg(0)) !== Type.S64) throw call.error('is declared with the wrong type');
      return isInWindow(builder, call.arg(0), name.endsWith('shared') ? Space.Local : Space.Private);
    };
  }

  private loadArguments(source: IrFunction): void {
    const { builder, values, leaves } = this;
    const { body, module } = values;
    const { offsets, hiddenOffset } = layOutArguments(module, source);
    const segment = memory(0, ARGUMENT_ALIGNMENT, MemoryFlag.None, Ordering.NotAtomic, Space.Constant);
    this.inputs.hiddenOffset = hiddenOffset;
    for (let argument = 0 as Argument; argument < body.parameterCount; argument++) {
      if (body.useCount(argument) === 0) continue;
      const pointer = this.inputs.get(Input.ArgumentPointer);
      leaves.clear();
      if (source.parameterAttributes[argument].has(Attr.ByVal)) throw builder.fn.error("a kernel's argument cannot be 'byval'");
      if (source.parameterAttributes[argument].has(Attr.ByRef)) leaves.push(builder.offset(pointer, offsets[argument]));
      else {
        for (const { type, offset } of values.types.leaves(body.type(argument))) {
          const place = offsets[argument] + offset;
          leaves.push(builder.load(type, builder.offset(pointer, place), memoryPart(segment, place, sizeInBytes(type))));
        }
      }
      values.defineLeaves(argument, leaves);
    }
  }
}
