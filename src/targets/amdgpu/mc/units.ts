/** What the compiler's passes ask about an opcode beyond its `Shape`. */
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { MACHINE_FIELDS, ROWS, SHORT_FORMS, SIGNATURES } from '../generated/forms.ts';
import type { Operand, Signature, Unit } from './forms.ts';
import type { Field } from './inst.ts';

export { Encoding, Unit } from './forms.ts';

export function signatureOf(opcode: number): Signature {
  return SIGNATURES[ROWS.signatures[opcode - FIRST_TARGET_OPCODE]];
}

/** `Unit.None` for generic instructions, and for pseudo-instructions without a field `Units`. */
export function unitsOf(opcode: number): Unit {
  return opcode < FIRST_TARGET_OPCODE ? 0 : signatureOf(opcode).units;
}

/** By machine operand. Empty for pseudo-instructions. */
export function fieldsOf(opcode: number): readonly Field[] {
  return MACHINE_FIELDS[ROWS.signatures[opcode - FIRST_TARGET_OPCODE]];
}

/** -1 if the machine instruction has no such operand. */
export function operandIndex(opcode: number, field: Field): number {
  return fieldsOf(opcode).indexOf(field);
}

/** A machine operand's type and what it accepts. Undefined for offsets, modifiers and tied sources. */
export function operandAt(opcode: number, index: number): Operand | undefined {
  const wanted = fieldsOf(opcode)[index];
  const { operands } = signatureOf(opcode);
  for (let at = 0; at < operands.length; at++) if (operands[at].field === wanted) return operands[at];
  return undefined;
}

/** The _e32 opcode of an _e64 one, or 0. */
export function shortFormOf(opcode: number): number {
  return SHORT_FORMS[opcode - FIRST_TARGET_OPCODE];
}
