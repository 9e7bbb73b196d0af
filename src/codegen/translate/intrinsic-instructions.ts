/** For a target's intrinsic that is one instruction. */
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { type Inst, isVirtual, type Operand, type Reg } from '../../mir/operands.ts';
import { sizeInBytes, type Type } from '../../mir/types.ts';
import type { Context } from '../context.ts';

/** Instructions on one lane may be given a vector of this size, and use its low part. */
const VECTOR_BYTES = 16;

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

/** Whether each value that a target's instruction names belongs in the operand's registers. Only a wrong declaration makes it false. */
export function operandsFit({ fn, subtarget }: Context, inst: Inst): boolean {
  const { registers, legality, selection, pointerType } = subtarget;
  return (fn.shape(inst)?.classes ?? []).every((wanted, at) => {
    if (wanted === NO_CLASS || !isVirtual(fn.operand(inst, at))) return true;
    const type = fn.type(fn.reg(inst, at));
    if (!legality.legalTypes.includes(type) || registers.classBanks[selection.classByType[type]] !== registers.classBanks[wanted])
      return false;
    const [bytes, room] = [sizeInBytes(type), registers.classTable(wanted as RegClass).spillBytes];
    return bytes === room || (bytes > room && bytes <= VECTOR_BYTES) || type === pointerType;
  });
}
