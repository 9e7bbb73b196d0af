/** Selects what reaches into the running thread: its storage, its stack and its frames. */

import { probeInterval } from '../../../codegen/frame/plan.ts';
import { allocateOnStack, walkFrames } from '../../../codegen/select/stack.ts';
import { TlsModel } from '../../../mc/symbols.ts';
import { FrameKind } from '../../../mir/frame.ts';
import { MemoryFlag, NO_MEMORY } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { frameOperand, type Inst, NO_REG, OperandKind, packOperand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { sizeInBytes } from '../../../mir/types.ts';
import { X86Clobbers } from '../calling-conventions.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { X86Variant } from '../mc/relocations.ts';
import { physical } from '../registers.ts';
import { accumulator, constantMemory, type Emitter } from './emitter.ts';

/** By locality. */
const PREFETCHES = [X86.PREFETCHNTA, X86.PREFETCHT2, X86.PREFETCHT1, X86.PREFETCHT0];

export function stackPointer({ is64Bit }: Emitter): Reg {
  return physical(is64Bit ? X86Reg.RSP : X86Reg.ESP);
}

export function selectTlsAddress(emitter: Emitter, inst: Inst): void {
  const { fn, builder, addresses, is64Bit } = emitter;
  const result = fn.reg(inst, 0);
  const symbol = fn.operand(inst, 1);
  const offset = fn.pool.addressOffset(symbol);
  const model = fn.symbolOf(symbol).tlsModel;
  const base = emitter.newPointer();
  if (model === TlsModel.LocalExec || model === TlsModel.InitialExec) {
    addresses.at(NO_REG, 0).inThread();
    emitter.loadPointer(base, MemoryFlag.None);
  } else {
    const variant = model === TlsModel.GeneralDynamic ? X86Variant.TLSGD : is64Bit ? X86Variant.TLSLD : X86Variant.TLSLDM;
    const request = fn.pool.readdress(symbol, 0, variant);
    builder.emit(is64Bit ? X86.TLS_CALL64 : X86.TLS_CALL32, NO_REG, request, packOperand(OperandKind.Clobbers, X86Clobbers.C), smallImm(0));
    if (!is64Bit) addresses.got.passTo(builder.last);
    builder.before(inst).copy(base, accumulator(emitter.pointerType));
  }
  if (model === TlsModel.LocalExec || model === TlsModel.LocalDynamic) {
    const variant = model === TlsModel.LocalDynamic ? X86Variant.DTPOFF : is64Bit ? X86Variant.TPOFF : X86Variant.NTPOFF;
    addresses.at(base, offset).plusSymbol(symbol, variant);
    emitter.lea(result);
    return;
  }
  let start = base;
  if (model === TlsModel.InitialExec) {
    start = emitter.newPointer();
    addresses.atSymbol(symbol, is64Bit ? X86Variant.GOTTPOFF : addresses.got.reg === NO_REG ? X86Variant.INDNTPOFF : X86Variant.GOTNTPOFF);
    emitter.emit(is64Bit ? X86.ADD64rm : X86.ADD32rm, start, base);
    emitter.addMemory(constantMemory(sizeInBytes(emitter.pointerType)));
  }
  builder.copy(result, builder.offset(start, offset));
}

export function selectStackAllocation(emitter: Emitter, inst: Inst): void {
  const { fn, builder } = emitter;
  const bottom = allocateOnStack(emitter.selector.context, inst, stackPointer(emitter));
  const interval = probeInterval(emitter.selector.context);
  if (interval > 0) emitter.emit(emitter.is64Bit ? X86.PROBE_STACK64 : X86.PROBE_STACK32, NO_REG, bottom, fn.pool.imm(interval));
  builder.copy(stackPointer(emitter), bottom);
}

/** Selects `G_FRAME_ADDRESS` or `G_RETURN_ADDRESS`. */
export function selectFrameWalk(emitter: Emitter, inst: Inst, opcode: Op): void {
  const { fn, addresses, pointerType } = emitter;
  const result = fn.reg(inst, 0);
  const depth = fn.pool.immValue(fn.operand(inst, 1));
  const bytes = sizeInBytes(pointerType);
  if (opcode === Op.G_RETURN_ADDRESS && depth === 0) {
    addresses.at(frameOperand(fn.frame.add(FrameKind.Incoming, bytes, bytes, -bytes)), 0);
    emitter.loadPointer(result, MemoryFlag.None);
  } else walkFrames(emitter.selector.context, inst, physical(emitter.is64Bit ? X86Reg.RBP : X86Reg.EBP));
}

/** The C library keeps the canary at a fixed place in the thread's control block. */
export function selectStackGuard(emitter: Emitter, inst: Inst): void {
  emitter.addresses.at(NO_REG, emitter.is64Bit ? 0x28 : 0x14).inThread();
  emitter.loadPointer(emitter.fn.reg(inst, 0), MemoryFlag.Volatile);
}

export function selectPrefetch(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const isData = smallImmValue(fn.operand(inst, 3)) !== 0;
  if (!isData) return;
  const forWriting = smallImmValue(fn.operand(inst, 1)) !== 0 && emitter.subtarget.features.has(Feature.PRFCHW);
  emitter.addresses.matchAccess(inst, fn.reg(inst, 0));
  emitter.start(forWriting ? X86.PREFETCHW : PREFETCHES[smallImmValue(fn.operand(inst, 2))]);
  emitter.addMemory(NO_MEMORY);
}
