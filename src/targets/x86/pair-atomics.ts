/** Atomic accesses to two words, which `cmpxchg8b` and `cmpxchg16b` exchange in fixed registers. */

import { exchangeLoop } from '../../codegen/legalize/atomics.ts';
import type { Rewriter } from '../../codegen/legalize/rewriter.ts';
import { Action, type Hook, type LegalityRules, replaced } from '../../codegen/legalize/rules.ts';
import { addressSpace, memoryOrdering, Ordering } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBits, Type } from '../../mir/types.ts';
import { Condition } from './conditions.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { addAddress } from './moves.ts';
import { physical, segmentOf, sized } from './registers.ts';

export function addPairExchange(rules: LegalityRules, pair: Type): void {
  rules.maxAtomicBits = sizeInBits(pair);
  rules.set(compareExchange, [Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], [pair]);
  rules.set((rewriter, inst) => replaced(rewriter, inst, exchangeLoop(rewriter, inst)), [Op.G_ATOMICRMW], [pair]);
}

/** Gives the instruction last started the address and the memory of `access`. */
export function addAccess({ fn, builder }: Rewriter, access: Inst, address: Reg): void {
  addAddress(fn, builder.last, address, 0, segmentOf(addressSpace(fn.memory(access))));
  fn.setMemory(builder.last, fn.memory(access));
}

const compareExchange: Hook = (rewriter, inst) => {
  const { fn, builder, pointerType: word } = rewriter;
  const registers = [X86Reg.RAX, X86Reg.RDX, X86Reg.RBX, X86Reg.RCX].map((reg) => sized(physical(reg), word));
  const halves = [3, 4].flatMap((index) => rewriter.unmerge(word, 2, fn.reg(inst, index)));
  for (const [index, half] of halves.entries()) builder.copy(registers[index], half);
  builder.start(word === Type.S64 ? X86.LCMPXCHG16B : X86.LCMPXCHG8B, 0);
  addAccess(rewriter, inst, fn.reg(inst, 2));
  const old = registers.slice(0, 2).map((reg) => builder.cast(Op.COPY, word, reg));
  const success = builder.define(X86.SETCCr, Type.S8);
  builder.add(smallImm(Condition.E));
  rewriter.replace(fn.reg(inst, 1), success);
  return replaced(rewriter, inst, rewriter.merge(rewriter.typeAt(inst, 0), old));
};

/** Processors with AVX promise that an aligned move of sixteen bytes is atomic, so there a load need not write. */
export const loadAsVector: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  if (memoryOrdering(fn.memory(inst)) === Ordering.NotAtomic) return Action.Lower;
  const loaded = builder.define(X86.MOVAPSrm, Type.V2S64);
  addAccess(rewriter, inst, fn.reg(inst, 1));
  return replaced(rewriter, inst, rewriter.merge(Type.S128, [rewriter.lane(loaded, 0), rewriter.lane(loaded, 1)]));
};
