/** Selects what refers to symbols: addresses, calls, jump tables and thread-local variables. */

import type { Selector } from '../../../codegen/select/selector.ts';
import { PLAIN } from '../../../mc/inst.ts';
import type { Reg } from '../../../mc/registers.ts';
import { TlsModel } from '../../../mc/symbols.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { MemoryFlag, memory } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, type Operand, OperandKind, packOperand, smallImm } from '../../../mir/operands.ts';
import { AddressKind } from '../../../mir/pool.ts';
import { Type } from '../../../mir/types.ts';
import { C_CLOBBERS } from '../calling-conventions.ts';
import { Arm } from '../generated/instructions.ts';
import { Shift, shiftBy } from '../mc/immediates.ts';
import { ArmVariant } from '../mc/relocations.ts';
import { always } from '../moves.ts';
import { core } from '../registers.ts';

/** A relocation keeps its addend in the 16 bits of the instruction, along with its distance to the program counter. */
const MAX_SYMBOL_OFFSET = 0x7f00;

function isPic({ context }: Selector): boolean {
  return context.subtarget.options.relocationModel === 'pic';
}

function symbolValue({ fn, builder }: Selector, address: Operand, variant: ArmVariant): Reg {
  const result = builder.define(Arm.SYMBOL_VALUE, Type.S32);
  builder.add(fn.pool.readdress(address, 0, variant));
  return result;
}

export function selectSymbolAddress(selector: Selector, inst: Inst): void {
  const { fn, builder } = selector;
  const result = fn.reg(inst, 0);
  const address = fn.operand(inst, 1);
  const offset = fn.pool.addressOffset(address);
  const variant = !isPic(selector) ? ArmVariant.Plain : fn.symbolOf(address).dsoLocal ? ArmVariant.Relative : ArmVariant.Got;
  if (Math.abs(offset) <= (variant === ArmVariant.Got ? 0 : MAX_SYMBOL_OFFSET)) {
    builder.emit(Arm.SYMBOL_VALUE, result, fn.pool.readdress(address, offset, variant));
    return;
  }
  const symbol = builder.leaf(Op.G_GLOBAL_VALUE, Type.S32, fn.pool.readdress(address, 0, PLAIN));
  builder.emit(Op.G_ADD, result, symbol, builder.constant(Type.S32, offset));
}

export function selectArmCall(fn: MachineFunction, inst: Inst, isTail: boolean): void {
  if (isVirtual(fn.operand(inst, 0))) fn.setOpcode(inst, isTail ? Arm.TAIL_BX : Arm.BLX);
  else fn.setOpcode(inst, isTail ? Arm.TAIL_B : Arm.BL);
}

export function selectArmTableJump(selector: Selector, inst: Inst): void {
  const { fn, builder } = selector;
  const table = symbolValue(selector, fn.operand(inst, 1), isPic(selector) ? ArmVariant.Relative : ArmVariant.Plain);
  const entry = builder.binary(Arm.LDRr, table, fn.reg(inst, 0));
  fn.setMemory(always(builder.add(smallImm(shiftBy(Shift.LSL, 2)))).last, memory(4, 4, MemoryFlag.Invariant));
  const target = isPic(selector) ? builder.binary(Op.G_ADD, table, entry) : entry;
  builder.start(Arm.BX, 0).add(target);
}

/** The local-dynamic model is served as the general one. */
export function selectThreadAddress(selector: Selector, inst: Inst): void {
  const { fn, builder } = selector;
  const symbol = fn.operand(inst, 1);
  const model = fn.symbolOf(symbol).tlsModel;
  let address: Reg;
  if (model >= TlsModel.InitialExec) {
    const thread = builder.define(Arm.READ_THREAD_POINTER, Type.S32);
    always(builder);
    const distance = symbolValue(selector, symbol, model === TlsModel.LocalExec ? ArmVariant.ThreadOffset : ArmVariant.GotThreadOffset);
    address = builder.binary(Op.G_ADD, thread, distance);
  } else {
    builder.copy(core(0), symbolValue(selector, symbol, ArmVariant.TlsRequest));
    builder.start(Arm.BL, 0).add(fn.pool.address(AddressKind.Symbol, fn.symbols.named('__tls_get_addr').id));
    builder.add(packOperand(OperandKind.Clobbers, C_CLOBBERS)).add(smallImm(0)).add(core(0));
    address = builder.cast(Op.COPY, Type.S32, core(0));
  }
  builder.copy(fn.reg(inst, 0), builder.offset(address, fn.pool.addressOffset(symbol)));
}
