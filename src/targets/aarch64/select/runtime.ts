/** Selects calls and jumps through tables, and what reaches into the running thread: its storage, its stack and its frames. */

import { probeInterval } from '../../../codegen/frame/plan.ts';
import { allocateOnStack } from '../../../codegen/select/stack.ts';
import { NO_REG } from '../../../mc/registers.ts';
import { TlsModel } from '../../../mc/symbols.ts';
import { MemoryFlag, memory } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { A64 } from '../generated/instructions.ts';
import { A64Reg } from '../generated/registers.ts';
import { readSystemRegister, SystemRegister } from '../intrinsics.ts';
import { Index } from '../mc/operands.ts';
import { A64Variant } from '../mc/relocations.ts';
import { SP } from '../registers.ts';
import type { Emitter } from './emitter.ts';

export function selectCall({ fn }: Emitter, inst: Inst, isTail: boolean): void {
  const callee = fn.operand(inst, 0);
  if (isVirtual(callee)) fn.setOpcode(inst, isTail ? A64.TAILBR : A64.BLR);
  else if (fn.pool.addressOffset(callee) === 0 || fn.symbolOf(callee).dsoLocal) fn.setOpcode(inst, isTail ? A64.TAILB : A64.BL);
  else throw fn.error('cannot call at an offset from a symbol of another module', inst);
}

export function selectTableJump(emitter: Emitter, inst: Inst): void {
  const { fn, builder } = emitter;
  const table = builder.define(A64.SYMBOL_ADDRESS, Type.S64);
  builder.add(fn.operand(inst, 1));
  const index = fn.reg(inst, 0);
  const isWord = fn.definingOpcode(index) === Op.G_ZEXT;
  const distance = builder.cast(isWord ? A64.LDRSWroW : A64.LDRSWroX, Type.S64, table);
  builder.add(isWord ? fn.reg(fn.definition(index), 1) : index).add(smallImm(Index.Scaled));
  fn.setMemory(builder.last, memory(4, 4, MemoryFlag.Invariant));
  const target = builder.binary(A64.ADDXrr, table, distance);
  emitter.start(A64.BR).add(target);
}

/** The local-dynamic model is served as the general one. */
export function selectTlsAddress(emitter: Emitter, inst: Inst): void {
  const { fn, builder } = emitter;
  const symbol = fn.operand(inst, 1);
  const model = fn.symbolOf(symbol).tlsModel;
  const as = (variant: A64Variant): Operand => fn.pool.readdress(symbol, 0, variant);
  if (fn.symbols.isMachO) {
    const variable = fn.newReg(Type.S64);
    emitter.start(A64.TLV_CALL).add(as(A64Variant.Descriptor));
    builder.copy(variable, A64Reg.X0 as number as Reg);
    builder.copy(fn.reg(inst, 0), builder.offset(variable, fn.pool.addressOffset(symbol)));
    return;
  }
  let address = readSystemRegister(builder, SystemRegister.TPIDR_EL0);
  if (model === TlsModel.LocalExec) {
    address = builder.binary(A64.ADDXri, address, as(A64Variant.ThreadOffsetHigh));
    address = builder.binary(A64.ADDXri, address, as(A64Variant.ThreadOffsetLow));
  } else {
    const distance = fn.newReg(Type.S64);
    if (model === TlsModel.InitialExec) emitter.start(A64.SYMBOL_ADDRESS, distance).add(as(A64Variant.GotThreadOffset));
    else {
      emitter.start(A64.TLS_DESCRIPTOR).add(as(A64Variant.Descriptor));
      builder.copy(distance, A64Reg.X0 as number as Reg);
    }
    address = builder.binary(A64.ADDXrr, address, distance);
  }
  builder.copy(fn.reg(inst, 0), builder.offset(address, fn.pool.addressOffset(symbol)));
}

export function selectStackAllocation(emitter: Emitter, inst: Inst): void {
  const { context } = emitter.selector;
  const bottom = allocateOnStack(context, inst, SP);
  const interval = probeInterval(context);
  if (interval > 0) emitter.emit(A64.PROBE_STACK, NO_REG, bottom, emitter.fn.pool.imm(interval));
  else emitter.builder.copy(SP, bottom);
}

export function selectPrefetch(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const [writes, locality, isData] = [1, 2, 3].map((index) => smallImmValue(fn.operand(inst, index)));
  const kind = isData ? 2 * writes : 1;
  const operation = (kind << 3) | (locality === 0 ? 1 : (3 - locality) << 1);
  emitter.emit(A64.PRFMui, NO_REG, smallImm(operation), fn.reg(inst, 0), smallImm(0));
}
