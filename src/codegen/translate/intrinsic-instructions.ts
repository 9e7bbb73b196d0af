/** For a target's intrinsic that is one instruction. */
import type { Builder } from '../../mir/builder.ts';
import type { Operand, Reg } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';

/** Undefined if the call does not have the instruction's operands. */
export function buildIntrinsic(
  builder: Builder,
  opcode: number,
  resultTypes: readonly Type[],
  sources: readonly Operand[],
): Reg[] | undefined {
  const { defCount, classes } = builder.fn.machine.instructions.shape(opcode);
  if (resultTypes.length !== defCount || sources.length !== classes.length - defCount) return undefined;
  const results = resultTypes.map((type) => builder.fn.newReg(type));
  builder.start(opcode, defCount);
  for (const operand of [...results, ...sources]) builder.add(operand);
  return results;
}
