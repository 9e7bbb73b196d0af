/** Intrinsics for memory, the stack, variadic arguments and traps. */
import { FrameKind } from '../../mir/frame.ts';
import { MemoryFlag, memory, Ordering } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBytes, Type } from '../../mir/types.ts';
import { AbiFlag } from '../calls/signature.ts';
import { copyBytes, stackSlot } from '../calls/transfer.ts';
import { copyElements, fillElements, fillWithPattern, transferInLine } from './element-loops.ts';
import { type Handler, type IntrinsicCall, NOTHING } from './intrinsic-call.ts';

const MAX_FRAME_DEPTH = 65535;

/** Whether the operation can be neither a call nor, in the legalizer, a few accesses to one kind of memory. */
function needsLoop(call: IntrinsicCall, opcode: Op, flags: InstFlag): boolean {
  const { hasLibrary, segmentSpaces } = call.context.subtarget.legality;
  if (!hasLibrary) return true;
  const to = call.accesses.addressSpace(call.value(0));
  const from = opcode === Op.G_MEMSET ? to : call.accesses.addressSpace(call.value(1));
  const hasSegment = segmentSpaces.includes(to) || segmentSpaces.includes(from);
  // Nothing tells which way such blocks overlap.
  if (hasSegment && to !== from && opcode === Op.G_MEMMOVE) throw call.error('cannot move between address spaces');
  return hasSegment || (flags === InstFlag.AlwaysInline && Number.isNaN(call.values.integer(call.value(2))));
}

function blockOperation(opcode: Op, flags: InstFlag): Handler {
  return (call) => {
    const { builder, accesses } = call;
    const { fn } = builder;
    if (needsLoop(call, opcode, flags)) return transferInLine(call, opcode);
    const destination = call.arg(0);
    const source = call.arg(1);
    const size = call.operations.resize(Op.G_ZEXT, fn.type(destination), call.arg(2));
    if (fn.constantValue(size) === 0) return NOTHING;
    const space = accesses.addressSpace(call.value(0));
    const sets = opcode === Op.G_MEMSET;
    const alignment = sets ? call.alignment(0) : Math.min(call.alignment(0), call.alignment(1));
    const volatile = call.immediate(3) === 0 ? MemoryFlag.None : MemoryFlag.Volatile;
    builder.start(opcode, 0).add(destination).add(source).add(size);
    fn.setMemory(builder.last, memory(0, alignment, volatile, Ordering.NotAtomic, space));
    fn.setFlags(builder.last, flags);
    return NOTHING;
  };
}

function walkFrames(opcode: Op): Handler {
  return (call) => {
    const depth = call.immediate(0);
    if (depth < 0 || depth > MAX_FRAME_DEPTH) throw call.error(`can go at most ${MAX_FRAME_DEPTH} frames up`);
    if (opcode === Op.G_FRAME_ADDRESS || depth > 0) call.builder.fn.frame.needsFramePointer = true;
    return call.emit(opcode, [smallImm(depth)]);
  };
}

function addressOfReturnAddress(call: IntrinsicCall): Reg {
  const bytes = call.context.subtarget.calls.returnAddressBytes;
  if (bytes === 0) throw call.error('is not supported on this target');
  return stackSlot(call.context, FrameKind.Incoming, -bytes, bytes);
}

function moveStack(opcode: Op): Handler {
  return (call) => {
    call.builder.fn.frame.hasDynamicAllocation = true;
    return call.emit(opcode, call.args());
  };
}

/** Only the stack and frame pointers hold anything that a program can know. */
function readRegister(call: IntrinsicCall): Reg {
  const { builder, context } = call;
  const name = call.text(0);
  const { pointerType, translation } = context.subtarget;
  const isStack = translation.pointerNames?.stack.includes(name);
  if (!isStack && !translation.pointerNames?.frame.includes(name)) {
    throw call.error(`can read the stack pointer or the frame pointer, but not '${name}'`);
  }
  if (!isStack) builder.fn.frame.needsFramePointer = true;
  const address = builder.define(isStack ? Op.G_STACKSAVE : Op.G_FRAME_ADDRESS, pointerType);
  if (!isStack) builder.add(smallImm(0));
  return builder.resize(Op.G_ZEXT, call.type, address);
}

/** Makes the prologue save every register that the function must preserve, where a garbage collector can find them. */
function saveAllRegisters({ context }: IntrinsicCall): readonly Reg[] {
  for (let unit = 0; unit < context.subtarget.registers.unitCount; unit++) context.fn.frame.usedUnits.push(unit);
  return NOTHING;
}

function canonicalFrameAddress(call: IntrinsicCall): Reg {
  const offset = call.operations.resize(Op.G_SEXT, call.type, call.arg(0));
  return call.builder.binary(Op.G_ADD, stackSlot(call.context, FrameKind.Incoming, 0, 1), offset);
}

/** A trap calls the function that `-ftrap-function` names, if there is one. */
function trap(opcode: Op): Handler {
  return (call) => {
    const handler = call.values.body.callAttributes(call.inst).string('trap-func-name');
    if (handler) return call.helpers.call(handler, call.args(), [], [AbiFlag.ZeroExt]);
    return call.emit(opcode, call.count > 0 ? [smallImm(call.immediate(0) & 0xff)] : []);
  };
}

export const MEMORY_INTRINSICS: Readonly<Record<string, Handler>> = {
  memcpy: blockOperation(Op.G_MEMCPY, InstFlag.None),
  'memcpy.inline': blockOperation(Op.G_MEMCPY, InstFlag.AlwaysInline),
  memmove: blockOperation(Op.G_MEMMOVE, InstFlag.None),
  memset: blockOperation(Op.G_MEMSET, InstFlag.None),
  'memset.inline': blockOperation(Op.G_MEMSET, InstFlag.AlwaysInline),
  'memset.pattern': fillWithPattern,
  'memcpy.element.unordered.atomic': copyElements,
  'memmove.element.unordered.atomic': copyElements,
  'memset.element.unordered.atomic': fillElements,
  prefetch: (call) => call.emit(Op.G_PREFETCH, [call.arg(0), ...[1, 2, 3].map((index) => smallImm(call.immediate(index) & 3))]),
  ptrmask: (call) => call.builder.binary(Op.G_AND, call.arg(0), call.operations.resize(Op.G_ZEXT, call.type, call.arg(1))),
  objectsize: (call) => call.builder.constant(call.type, call.immediate(1) === 0 ? -1 : 0),
  'invariant.start': (call) => call.builder.undef(call.type),
  'load.relative': (call) => {
    const { builder, type } = call;
    const table = call.arg(0);
    const entry = builder.binary(Op.G_ADD, table, call.operations.resize(Op.G_SEXT, type, call.arg(1)));
    return builder.binary(Op.G_ADD, table, builder.resize(Op.G_SEXT, type, builder.load(Type.S32, entry, memory(4, 4))));
  },

  stacksave: moveStack(Op.G_STACKSAVE),
  stackrestore: moveStack(Op.G_STACKRESTORE),
  frameaddress: walkFrames(Op.G_FRAME_ADDRESS),
  returnaddress: walkFrames(Op.G_RETURN_ADDRESS),
  addressofreturnaddress: addressOfReturnAddress,
  read_register: readRegister,
  read_volatile_register: readRegister,
  stackguard: (call) => call.emit(Op.G_STACK_GUARD, []),
  stackprotector: (call) => {
    const bytes = sizeInBytes(call.context.subtarget.pointerType);
    call.builder.store(call.arg(0), call.arg(1), memory(bytes, bytes, MemoryFlag.Volatile));
    return NOTHING;
  },

  va_start: (call) => {
    if (!call.callee.startList) throw call.error('can only be used in a variadic function');
    call.callee.startList(call.plainPointer(0));
    return NOTHING;
  },
  va_copy: (call) => {
    const { calls, pointerType } = call.context.subtarget;
    copyBytes(call.builder, call.plainPointer(0), call.plainPointer(1), calls.variadic.listBytes, sizeInBytes(pointerType));
    return NOTHING;
  },

  clear_cache: (call) => {
    const { translation, legality } = call.context.subtarget;
    const own = translation.intrinsic(call.builder, 'clear_cache', call.args(), []);
    if (!own && !legality.hasLibrary) throw call.error('is not supported');
    return own ?? call.helpers.call('__clear_cache', call.args(), []);
  },

  trap: trap(Op.G_TRAP),
  debugtrap: trap(Op.G_DEBUGTRAP),
  ubsantrap: trap(Op.G_UBSANTRAP),
  'eh.unwind.init': saveAllRegisters,
  'eh.dwarf.cfa': canonicalFrameAddress,
  'eh.typeid.for': (call) => call.builder.constant(Type.S32, call.exceptions.typeId(call.value(0))),
};
