/** Inline constants, and the 32-bit forms of vector instructions. The compiler starts from the 64-bit forms, which take any operands. */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Inst, smallImm } from '../../mir/operands.ts';
import { MIRROR_FORMS } from './generated/mirrors.ts';
import { Code, inlineCode } from './mc/codes.ts';
import { NumberFormat } from './mc/forms.ts';
import { shortFormOf } from './mc/units.ts';
import { isInLanes, VCC } from './registers.ts';

/** `low` and `high` are the signed halves of the bits. Of packed constants we use only zero. */
export function isInline(format: NumberFormat, low: number, high = low >> 31): boolean {
  return format >= NumberFormat.V2I16 ? low === 0 : inlineCode(low, high, format) !== Code.Literal;
}

/** Gives `inst` its 32-bit form, if it has one for these operands. There the second source is a vector register, and every mask is VCC. */
export function shorten(fn: MachineFunction, inst: Inst): boolean {
  let opcode = fn.opcode(inst);
  const last = fn.operandCount(inst) - 1;
  if (shortFormOf(opcode) === 0 || fn.operand(inst, last) !== smallImm(0)) return false;
  const { instructions } = fn.machine;
  const { defCount, classes } = instructions.shape(shortFormOf(opcode));
  const first = fn.defCount(inst);
  const end = first + classes.length - defCount;
  if ((first > defCount && fn.operand(inst, first - 1) !== VCC) || (end < last && fn.operand(inst, end) !== VCC)) return false;
  const swaps = end - first > 1 && !isInLanes(fn, fn.operand(inst, first + 1));
  if (swaps) opcode = MIRROR_FORMS[opcode - FIRST_TARGET_OPCODE];
  if (opcode === 0 || (swaps && !isInLanes(fn, fn.operand(inst, first)))) return false;
  const result = fn.operand(inst, 0);
  const a = fn.operand(inst, first);
  const b = fn.operand(inst, first + 1);
  const tied = fn.operand(inst, first + 2);
  fn.recreate(inst, shortFormOf(opcode), defCount);
  if (defCount > 0) fn.addOperand(inst, result);
  fn.addOperand(inst, swaps ? b : a);
  if (end - first > 1) fn.addOperand(inst, swaps ? a : b);
  if (end - first > 2) fn.addOperand(inst, tied);
  return true;
}
