/** Words the error for an instruction that nothing selects. */
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual } from '../../mir/operands.ts';
import { typeName } from '../../mir/types.ts';
import type { Obstacles } from './matcher.ts';
import type { SelectionRules } from './rules.ts';

export function refusal(fn: MachineFunction, inst: Inst, { intrinsics }: SelectionRules, { features, immediates }: Obstacles): string {
  const opcode = fn.opcode(inst);
  const isIntrinsic = opcode === Op.G_INTRINSIC || opcode === Op.G_INTRINSIC_W_SIDE_EFFECTS;
  const idOperand = fn.defCount(inst);
  const intrinsic = isIntrinsic ? intrinsics?.[fn.pool.immValue(fn.operand(inst, idOperand))] : undefined;
  const subject = intrinsic ? `the intrinsic '${intrinsic.name}'` : Op[opcode];
  if (intrinsic && features.length > 0) return `${subject} needs ${features.join(' or ')}, which this function's processor lacks`;
  if (immediates.length > 0) {
    const failures = immediates.map(({ operand, predicate }) => {
      const place = intrinsic ? `argument ${operand - idOperand}` : `operand ${operand}`;
      return `${place} is ${fn.pool.bigImmValue(fn.operand(inst, operand))}, which fails the predicate '${predicate}'`;
    });
    return `cannot select ${subject}: ${[...new Set(failures)].join('; ')}`;
  }
  const types: string[] = [];
  for (let i = 0; i < fn.operandCount(inst); i++) if (isVirtual(fn.operand(inst, i))) types.push(typeName(fn.type(fn.reg(inst, i))));
  return `this target has no instruction for ${subject}${types.length > 0 ? ` on ${types.join(', ')}` : ''}`;
}
