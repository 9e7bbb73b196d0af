/** Selects the leaves that are no integer constants. Each takes one instruction, which the allocator can repeat instead of spilling. */
import { everyLaneIs } from '../../../codegen/select/constants.ts';
import { MemoryFlag } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Inst } from '../../../mir/operands.ts';
import { sizeInBytes } from '../../../mir/types.ts';
import { nextPowerOfTwo } from '../../../support/math.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Variant } from '../mc/relocations.ts';
import { constantMemory, type Emitter } from './emitter.ts';

export function selectGlobalValue(emitter: Emitter, inst: Inst): void {
  const { fn, addresses, builder } = emitter;
  const result = fn.reg(inst, 0);
  const address = fn.operand(inst, 1);
  const offset = fn.pool.addressOffset(address);
  if (offset !== 0 && !addresses.isDirect(address, 0)) {
    const symbol = builder.leaf(Op.G_GLOBAL_VALUE, fn.type(result), fn.pool.readdress(address, 0, X86Variant.PLAIN));
    // A leaf may land where the flags are live, as within a chain of carries.
    addresses.at(symbol, offset);
    emitter.lea(result);
  } else if (addresses.needsGot(address)) {
    addresses.atGotEntry(address);
    emitter.loadPointer(result, MemoryFlag.Invariant);
  } else if (emitter.subtarget.options.relocationModel === 'static' && offset >= 0) emitter.emit(X86.MOV32ri, result, address);
  else {
    addresses.atSymbol(address, X86Variant.PLAIN);
    emitter.lea(result);
  }
}

/** Takes a `G_FCONSTANT` or a `G_CONSTANT_VECTOR` that lives in an XMM register. */
export function selectXmmConstant(emitter: Emitter, inst: Inst): boolean {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const bytes = Math.max(4, nextPowerOfTwo(sizeInBytes(fn.type(result))));
  if (bytes > 16) return false;
  if (bytes === 16 && everyLaneIs(fn, inst, -1)) emitter.start(X86.V_SETALLONES, result);
  else if (emitter.addresses.matchPooled(result)) {
    emitter.start(bytes === 4 ? X86.MOVSSrm : bytes === 8 ? X86.MOVSDrm : X86.MOVAPSrm, result);
    emitter.addMemory(constantMemory(bytes));
  } else emitter.start(bytes === 4 ? X86.FsFLD0SS : bytes === 8 ? X86.FsFLD0SD : X86.V_SET0, result);
  return true;
}

export function isCostlyLeaf({ fn }: Emitter, leaf: Inst): boolean {
  const opcode = fn.opcode(leaf);
  if (opcode === Op.G_CONSTANT) return Math.abs(fn.pool.immValue(fn.operand(leaf, 1))) >= 2 ** 32;
  return opcode === Op.G_GLOBAL_VALUE || opcode === Op.G_FCONSTANT || opcode === Op.G_CONSTANT_VECTOR;
}
