/** The address spaces: the offsets that an access to each can hold, and their places among flat addresses. */
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { addressSpace } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { AmdgpuReg } from './generated/registers.ts';

export const enum Space {
  Flat = 0,
  Global = 1,
  Region = 2,
  Local = 3,
  Constant = 4,
  Private = 5,
}

/** For a generic load, store or atomic operation. */
export function addressIndex(opcode: number): number {
  return opcode === Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS ? 2 : 1;
}

export function isAccess(opcode: number): boolean {
  return opcode >= Op.G_LOAD && opcode <= Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS;
}

/** Of a generic access. The shared stages name no space when they reach the stack, but its addresses are narrower than flat ones. */
export function spaceOf(fn: MachineFunction, inst: Inst): Space {
  const space: Space = addressSpace(fn.memory(inst));
  if (space === Space.Flat) return fn.type(fn.reg(inst, addressIndex(fn.opcode(inst)))) === Type.S32 ? Space.Private : space;
  if (space === Space.Region || space > Space.Private) throw fn.error(`address space ${space} is not supported`, inst);
  return space;
}

/** A flat access takes its space from the base alone, which need not lie in the same object as the sum. So it gets no offset. */
export function fitsOffset(space: Space, offset: number): boolean {
  if (space === Space.Local) return offset >= 0 && offset < 2 ** 16;
  if (space === Space.Private) return offset >= 0 && offset < 2 ** 12;
  return space === Space.Flat ? offset === 0 : offset >= -(2 ** 12) && offset < 2 ** 12;
}

/** The high half of the flat addresses of local or private memory. */
export function windowOf(builder: Builder, space: Space): Reg {
  const base = space === Space.Local ? AmdgpuReg.SRC_SHARED_BASE : AmdgpuReg.SRC_PRIVATE_BASE;
  return highHalf(builder, builder.cast(Op.COPY, Type.S64, base as number as Reg));
}

export function isInWindow(builder: Builder, address: Reg, space: Space): Reg {
  return builder.compare(Predicate.EQ, highHalf(builder, address), windowOf(builder, space));
}

function highHalf(builder: Builder, value: Reg): Reg {
  return builder.cast(Op.G_TRUNC, Type.S32, builder.binaryConstant(Op.G_LSHR, value, 32));
}
