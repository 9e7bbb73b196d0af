/** The conditions under which predicates hold after a comparison, on both of Arm's architectures. */
import { addsWithFlag } from '../../../codegen/select/booleans.ts';
import { Predicate } from '../../../ir/opcodes.ts';
import { Op } from '../../../mir/opcodes.ts';
import { Condition } from './conditions.ts';

/** The integer ones, and all floating-point ones but the two that would take two conditions. */
const CONDITIONS: Readonly<Partial<Record<Predicate, Condition>>> = {
  [Predicate.OEQ]: Condition.EQ,
  [Predicate.OGT]: Condition.GT,
  [Predicate.OGE]: Condition.GE,
  [Predicate.OLT]: Condition.MI,
  [Predicate.OLE]: Condition.LS,
  [Predicate.ORD]: Condition.VC,
  [Predicate.UNO]: Condition.VS,
  [Predicate.FUGT]: Condition.HI,
  [Predicate.FUGE]: Condition.PL,
  [Predicate.FULT]: Condition.LT,
  [Predicate.FULE]: Condition.LE,
  [Predicate.UNE]: Condition.NE,
  [Predicate.EQ]: Condition.EQ,
  [Predicate.NE]: Condition.NE,
  [Predicate.UGT]: Condition.HI,
  [Predicate.UGE]: Condition.HS,
  [Predicate.ULT]: Condition.LO,
  [Predicate.ULE]: Condition.LS,
  [Predicate.SGT]: Condition.GT,
  [Predicate.SGE]: Condition.GE,
  [Predicate.SLT]: Condition.LT,
  [Predicate.SLE]: Condition.LE,
};

/** Those that have a condition. The legalizer expresses the others by them. */
export const FLOAT_PREDICATES: readonly Predicate[] = Object.keys(CONDITIONS)
  .map(Number)
  .filter((predicate) => predicate < Predicate.EQ);

export function conditionFor(predicate: Predicate): Condition {
  return CONDITIONS[predicate] as Condition;
}

/** What tells that an addition or a subtraction with this opcode overflowed or carried. A borrow clears the carry flag. */
export function overflowCondition(opcode: Op): Condition {
  if (opcode === Op.G_SADDO || opcode === Op.G_SSUBO) return Condition.VS;
  return addsWithFlag(opcode) ? Condition.HS : Condition.LO;
}

/** Whether an instruction with `opcode` leaves the carry flag as a following addition, or else a subtraction, takes it. */
export function leavesCarryFor(opcode: Op, adds: boolean): boolean {
  return adds ? opcode === Op.G_UADDO || opcode === Op.G_UADDE : opcode === Op.G_USUBO || opcode === Op.G_USUBE;
}
