/** Looks through the instructions that define an operand, for work that its user or a load does anyway. */

import type { MachineFunction } from '../../mir/function.ts';
import { memoryBytes } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { type Inst, NO_INST } from '../../mir/operands.ts';
import { sizeInBits } from '../../mir/types.ts';
import { sameValue } from './constants.ts';

/** A value whose low bits are those of `amount`. For a processor that ignores all but five of them, or six for a 64-bit operand. */
export function shiftAmount(fn: MachineFunction, amount: Reg, is64: boolean): Reg {
  const used = is64 ? 63 : 31;
  let value = amount;
  for (let depth = 0; depth < 4; depth++) {
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    const mask = opcode === Op.G_AND ? fn.constantValue(fn.reg(inst, 2)) : 0;
    const keepsBits =
      opcode === Op.G_ZEXT || opcode === Op.G_SEXT || opcode === Op.G_TRUNC || (mask === (mask | 0) && (mask & used) === used);
    if (!keepsBits || fn.useCount(value) !== 1) break;
    value = fn.reg(inst, 1);
  }
  return value;
}

/** If `source` is a load that nothing else uses, makes that load define `result` as the sign extension of the low `bits`. */
export function extendInLoad(fn: MachineFunction, result: Reg, source: Reg, bits: number): boolean {
  let value = source;
  if (fn.definingOpcode(value) === Op.G_ANYEXT && fn.useCount(value) === 1) value = fn.reg(fn.definition(value), 1);
  const load = fn.definition(value);
  const opcode = fn.opcode(load);
  if (opcode < Op.G_LOAD || opcode > Op.G_ZEXTLOAD || fn.useCount(value) !== 1) return false;
  const loaded = memoryBytes(fn.memory(load)) * 8;
  if (loaded !== bits && !(opcode === Op.G_SEXTLOAD && loaded < bits && bits <= sizeInBits(fn.type(value)))) return false;
  fn.setOpcode(load, Op.G_SEXTLOAD);
  fn.setResult(load, 0, result);
  return true;
}

/** How far back to look for the instruction that needs the other result of a division or a multiplication. */
const PARTNER_DISTANCE = 12;

/** A live instruction with `opcode` and the two sources of `inst`, shortly before that; or `NO_INST`. */
export function findPartner(fn: MachineFunction, inst: Inst, opcode: Op): Inst {
  let other = fn.instBefore(inst);
  for (let distance = 0; distance < PARTNER_DISTANCE && other !== NO_INST; distance++, other = fn.instBefore(other)) {
    if (fn.opcode(other) !== opcode || fn.useCount(fn.reg(other, 0)) === 0) continue;
    if (sameValue(fn, fn.reg(other, 1), fn.reg(inst, 1)) && sameValue(fn, fn.reg(other, 2), fn.reg(inst, 2))) return other;
  }
  return NO_INST;
}

/** An addition, or a disjunction of values that have no bit in common. */
export function isSum(fn: MachineFunction, inst: Inst): boolean {
  const opcode = fn.opcode(inst);
  return opcode === Op.G_ADD || (opcode === Op.G_OR && (fn.flags(inst) & InstFlag.Disjoint) !== 0);
}
