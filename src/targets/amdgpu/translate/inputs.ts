/**
 * What a function is given besides its arguments: pointers, and the ids of its work-group and work-item. Each gets a register
 * when it is first asked for, and a definition when the function is complete. Only then is it known where a kernel finds it.
 */
import type { Caller } from '../../../codegen/calls/caller.ts';
import { type IrFunction, Linkage } from '../../../ir/globals.ts';
import type { Module } from '../../../ir/module.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { ITEM_IDS } from '../calling-conventions.ts';
import { gpuFunction, Input } from '../function-info.ts';
import { SCALAR_PAIR, sgpr, vgpr } from '../registers.ts';

export interface InputKind {
  readonly input: Input;
  /** After `llvm.amdgcn.`. With dashes, it also names the attribute by which a function does without it. */
  readonly intrinsic: string;
  readonly type: Type;
  /** The scalar register that a caller passes it in, if any. */
  readonly register?: number;
}

export const INPUTS: readonly InputKind[] = [
  { input: Input.DispatchPointer, intrinsic: 'dispatch.ptr', type: Type.S64, register: 4 },
  { input: Input.QueuePointer, intrinsic: 'queue.ptr', type: Type.S64, register: 6 },
  { input: Input.ArgumentPointer, intrinsic: 'kernarg.segment.ptr', type: Type.S64 },
  { input: Input.DispatchId, intrinsic: 'dispatch.id', type: Type.S64, register: 10 },
  { input: Input.GroupX, intrinsic: 'workgroup.id.x', type: Type.S32, register: 12 },
  { input: Input.GroupY, intrinsic: 'workgroup.id.y', type: Type.S32, register: 13 },
  { input: Input.GroupZ, intrinsic: 'workgroup.id.z', type: Type.S32, register: 14 },
  { input: Input.ItemX, intrinsic: 'workitem.id.x', type: Type.S32 },
  { input: Input.ItemY, intrinsic: 'workitem.id.y', type: Type.S32 },
  { input: Input.ItemZ, intrinsic: 'workitem.id.z', type: Type.S32 },
  { input: Input.HiddenArguments, intrinsic: 'implicitarg.ptr', type: Type.S64, register: 8 },
];

const ITEMS = [Input.ItemX, Input.ItemY, Input.ItemZ];
const ANY_ITEM = Input.ItemX | Input.ItemY | Input.ItemZ;
const ITEM_BITS = 10;

export class Inputs {
  /** For a kernel: where the hidden arguments start among its own. */
  hiddenOffset = 0;
  /** The key `ANY_ITEM` has the three work-item ids as they arrive, in one register. */
  private readonly values = new Map<number, Reg>();
  private readonly usedBy = new Map<IrFunction, number>();
  /** The inputs whose intrinsics the module declares. */
  private readonly declared: number;

  constructor(
    private readonly builder: Builder,
    module: Module,
  ) {
    const names = new Set(module.functions.map(({ intrinsic }) => intrinsic));
    this.declared = INPUTS.reduce((set, { input, intrinsic }) => (names.has(`amdgcn.${intrinsic}`) ? set | input : set), 0);
  }

  reset(): void {
    this.values.clear();
  }

  get(input: Input): Reg {
    const { fn } = this.builder;
    const info = gpuFunction(fn);
    if (input === Input.ArgumentPointer && !info.isKernel) return this.builder.constant(Type.S64, 0);
    info.inputs |= input;
    return this.register(input, (INPUTS.find((kind) => kind.input === input) as InputKind).type);
  }

  /** `callee` is undefined if the call is indirect. */
  passOn(caller: Caller, callee: IrFunction | undefined): void {
    const { fn } = this.builder;
    let items = 0;
    const wanted = this.wantedBy(callee);
    for (const { input, type, register } of INPUTS) {
      if (!(wanted & input)) continue;
      if (register !== undefined) caller.forward({ reg: this.scalarAt(register, type), type }, this.get(input));
      items |= input & ANY_ITEM;
    }
    gpuFunction(fn).inputs |= items;
    if (items !== 0) caller.forward({ reg: vgpr(ITEM_IDS), type: Type.S32 }, this.register(ANY_ITEM, Type.S32));
  }

  /** Attributes go out of date when a library is linked in, so for a definition they count only against inputs that the module never names. */
  private wantedBy(callee: IrFunction | undefined): number {
    if (!callee) return -1;
    const isFinal = callee.linkage !== Linkage.Weak && callee.linkage !== Linkage.LinkOnce;
    const known = isFinal ? this.usedBy.get(callee) : undefined;
    if (known !== undefined) return known;
    const isRefused = ({ intrinsic }: InputKind): boolean =>
      callee.attributes.string(`amdgpu-no-${intrinsic.replaceAll('.', '-')}`) !== undefined;
    return INPUTS.reduce((set, kind) => (isRefused(kind) ? set : set | kind.input), callee.isDeclaration ? 0 : this.declared);
  }

  /** Puts the definitions at the start of the function. */
  define(source: IrFunction): void {
    const { builder, values } = this;
    const { fn } = builder;
    const info = gpuFunction(fn);
    this.usedBy.set(source, info.inputs);
    const hidden = values.get(Input.HiddenArguments);
    const argumentPointer = info.isKernel && hidden ? this.get(Input.ArgumentPointer) : undefined;
    if (info.isKernel) info.inputs |= Input.GroupX | Input.ItemX | (info.inputs & Input.ItemZ ? Input.ItemY : 0);
    fn.currentOrigin = -1;
    builder.at(0 as Block, fn.firstInst(0 as Block));
    let next = 0;
    for (const { input, type, register } of INPUTS) {
      if (!(info.inputs & input) || input & ANY_ITEM || (info.isKernel && input === Input.HiddenArguments)) continue;
      const value = values.get(input);
      if (value) builder.copy(value, this.scalarAt(info.isKernel ? next : (register as number), type));
      next += type === Type.S64 ? 2 : 1;
    }
    if ([ANY_ITEM, ...ITEMS].some((key) => values.has(key))) this.defineItems(info.isKernel, info.inputs);
    if (!hidden || !argumentPointer) return;
    const offset = builder.constant(Type.S64, this.hiddenOffset);
    builder.start(Op.G_ADD, 1).add(hidden).add(argumentPointer).add(offset);
  }

  private defineItems(isKernel: boolean, inputs: number): void {
    const { builder } = this;
    const packed = this.register(ANY_ITEM, Type.S32);
    builder.copy(packed, vgpr(isKernel ? 0 : ITEM_IDS));
    for (const [axis, input] of ITEMS.entries()) {
      const value = this.values.get(input);
      if (!value) continue;
      const isAlone = isKernel && !(inputs & Input.ItemY);
      const shifted = axis === 0 ? packed : builder.binaryConstant(Op.G_LSHR, packed, axis * ITEM_BITS);
      const mask = isAlone ? smallImm(ITEM_BITS) : builder.constant(Type.S32, (1 << ITEM_BITS) - 1);
      builder
        .start(isAlone ? Op.G_ASSERT_ZEXT : Op.G_AND, 1)
        .add(value)
        .add(shifted)
        .add(mask);
    }
  }

  private register(key: number, type: Type): Reg {
    if (!this.values.has(key)) this.values.set(key, this.builder.fn.newReg(type));
    return this.values.get(key) as Reg;
  }

  private scalarAt(index: number, type: Type): Reg {
    return type === Type.S64 ? this.builder.fn.machine.registers.view(sgpr(index), SCALAR_PAIR) : sgpr(index);
  }
}
