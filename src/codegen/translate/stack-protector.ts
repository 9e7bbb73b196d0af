/** Puts a canary above the locals of a function that asks for one, and checks it before each return. */
import { Attr } from '../../ir/attributes.ts';
import type { Body } from '../../ir/body.ts';
import { Opcode } from '../../ir/opcodes.ts';
import { I8, type Type as IrType, TypeKind } from '../../ir/types.ts';
import type { Instruction } from '../../ir/values.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type Memory, MemoryFlag, memory } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type FrameObject, NO_BLOCK, NO_REG, payloadOf, type Reg } from '../../mir/operands.ts';
import { sizeInBytes } from '../../mir/types.ts';
import type { HelperCalls } from '../calls/helpers.ts';
import type { Context } from '../context.ts';
import type { Blocks } from './blocks.ts';
import { makesNoCode } from './intrinsics.ts';
import { RARE_PROBABILITY } from './probabilities.ts';

const DEFAULT_BUFFER_BYTES = 8;

export class StackProtector {
  isActive = false;
  private slot = NO_REG;
  private failure = NO_BLOCK;

  constructor(
    private readonly context: Context,
    private readonly blocks: Blocks,
    private readonly helpers: HelperCalls,
  ) {}

  enter(body: Body): void {
    this.isActive = needsProtection(body);
    this.failure = NO_BLOCK;
    if (!this.isActive) return;
    const { builder, fn, subtarget } = this.context;
    const bytes = sizeInBytes(subtarget.pointerType);
    fn.frame.guard = fn.frame.add(FrameKind.Local, bytes, bytes);
    this.slot = builder.frameIndex(subtarget.pointerType, fn.frame.guard);
    builder.store(builder.define(Op.G_STACK_GUARD, subtarget.pointerType), this.slot, this.access());
  }

  /** `address` is the result of `alloca`. */
  noteLocal(body: Body, alloca: Instruction, address: Reg): void {
    const { fn } = this.context;
    const leaf = fn.definition(address);
    if (fn.opcode(leaf) !== Op.G_FRAME_INDEX || !isBuffer(body, alloca, undefined, new Set())) return;
    fn.frame.buffers.push(payloadOf(fn.operand(leaf, 1)) as FrameObject);
  }

  check(): void {
    if (!this.isActive) return;
    const { blocks } = this;
    const { builder, subtarget } = this.context;
    if (this.failure === NO_BLOCK) this.failure = blocks.create();
    const kept = builder.load(subtarget.pointerType, this.slot, this.access());
    const intact = builder.compare(Predicate.EQ, kept, builder.define(Op.G_STACK_GUARD, subtarget.pointerType));
    const next = blocks.create();
    blocks.branchIf(intact, next, this.failure, 1 - RARE_PROBABILITY);
    blocks.begin(next);
  }

  finish(): void {
    if (this.failure === NO_BLOCK) return;
    this.blocks.begin(this.failure);
    this.helpers.call('__stack_chk_fail', [], []);
    this.context.builder.start(Op.G_UNREACHABLE, 0);
  }

  private access(): Memory {
    const bytes = sizeInBytes(this.context.subtarget.pointerType);
    return memory(bytes, bytes, MemoryFlag.Volatile);
  }
}

/** `ssp` protects character buffers and allocas with a count. `sspstrong` adds all arrays, and any local whose address is used. */
function needsProtection(body: Body): boolean {
  const { attributes } = body.function;
  if (attributes.has(Attr.StackProtectRequired)) return true;
  const strong = attributes.has(Attr.StackProtectStrong);
  if (!strong && !attributes.has(Attr.StackProtect)) return false;
  const leastBytes = strong ? undefined : Number(attributes.string('stack-protector-buffer-size') ?? DEFAULT_BUFFER_BYTES);
  const seen = new Set<IrType>();
  for (let inst = body.parameterCount as Instruction; inst < body.valueCount; inst++) {
    if (body.opcode(inst) === Opcode.Alloca) {
      if (isBuffer(body, inst, leastBytes, seen)) return true;
    } else if (strong && exposesLocal(body, inst)) return true;
  }
  return false;
}

/** With `leastBytes`, only character arrays of that size count. The structs in `seen` are known to hold none. */
function isBuffer(body: Body, alloca: Instruction, leastBytes: number | undefined, seen: Set<IrType>): boolean {
  const { types, layout, constants } = body.module;
  const holdsBuffer = (type: IrType): boolean => {
    if (types.kind(type) !== TypeKind.Array) {
      return types.kind(type) === TypeKind.Struct && !seen.has(type) && seen.add(type) && types.fields(type).some(holdsBuffer);
    }
    return leastBytes === undefined || (types.element(type) === I8 && layout.allocSize(type) >= leastBytes);
  };
  const count = body.operand(alloca, 0);
  return count !== constants.int(body.type(count), 1) || holdsBuffer(body.elementType(alloca));
}

function exposesLocal(body: Body, inst: Instruction): boolean {
  const opcode = body.opcode(inst);
  if (opcode === Opcode.Load || (opcode === Opcode.Call && makesNoCode(body.calledFunction(inst)))) return false;
  for (let i = opcode === Opcode.Store ? 0 : body.operandCount(inst) - 1; i >= 0; i--) {
    const operand = body.operand(inst, i) as Instruction;
    if (operand >= 0 && body.opcode(operand) === Opcode.Alloca) return true;
  }
  return false;
}
