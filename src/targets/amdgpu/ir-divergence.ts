/** The rules of divergence that only IR needs: arguments, constraints, and what a fixed group size says about work-item ids. */
import { Variance } from '../../analysis/uniformity/rules.ts';
import { Attr } from '../../ir/attributes.ts';
import type { Body } from '../../ir/body.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { ConstantKind } from '../../ir/constants.ts';
import { Opcode } from '../../ir/opcodes.ts';
import { I1 } from '../../ir/types.ts';
import type { IrDivergenceRules } from '../../ir/uniformity.ts';
import { type Constant, type Instruction, isConstant, type Value } from '../../ir/values.ts';
import { DIVERGENCE } from './divergence.ts';

/** What holds for the widest wave holds for the narrower too. */
const WAVE_BITS = 6;
const WAVE_SIZE = 1 << WAVE_BITS;
const ITEM_ID = 'amdgcn.workitem.id.';

export const IR_DIVERGENCE: IrDivergenceRules = {
  ...DIVERGENCE,
  isDivergentArgument: (fn, index) =>
    fn.callingConvention !== CallingConvention.AmdgpuKernel &&
    fn.callingConvention !== CallingConvention.SpirKernel &&
    !fn.parameterAttributes[index].has(Attr.InReg),
  isScalarConstraint: (code) => (code.startsWith('{') ? !DIVERGENCE.isPerLaneRegister(code.slice(1)) : /^[sr]+$/.test(code)),
  refine(body, inst, variance) {
    if (body.opcode(inst) !== Opcode.Call) return dropsLaneNumber(body, inst) ? Variance.Uniform : variance;
    const name = intrinsicName(body, inst);
    if (name.startsWith(ITEM_ID)) return isSameInWave(body, 'xyz'.indexOf(name[ITEM_ID.length])) ? Variance.Uniform : variance;
    if (name !== 'read_register' && name !== 'read_volatile_register') return variance;
    const register = body.module.constants.metadataText(body.operand(inst, 0) as Constant);
    return body.type(inst) === I1 || DIVERGENCE.isPerLaneRegister(register) ? Variance.Divergent : variance;
  },
};

function intrinsicName(body: Body, value: Value): string {
  if (isConstant(value) || body.opcode(value) !== Opcode.Call) return '';
  return body.calledFunction(value as Instruction)?.intrinsic ?? '';
}

function groupSize({ module, function: fn }: Body): readonly number[] | undefined {
  const sizes = module.metadata.integers(fn.attachments?.get('reqd_work_group_size'));
  return sizes.length === 3 ? sizes : undefined;
}

function isSameInWave(body: Body, dimension: number): boolean {
  const size = groupSize(body);
  return size !== undefined && (size[dimension] === 1 || (dimension > 0 && size[0] % WAVE_SIZE === 0));
}

/** Whether `inst` keeps only those bits of the first work-item id that number the wave. */
function dropsLaneNumber(body: Body, inst: Instruction): boolean {
  if (intrinsicName(body, body.operand(inst, 0)) !== `${ITEM_ID}x`) return false;
  const { constants } = body.module;
  const right = body.operand(inst, 1);
  if (!isConstant(right) || constants.kind(right) !== ConstantKind.Int) return false;
  const bits = Number(constants.bits(right));
  if (body.opcode(inst) === Opcode.And ? bits % WAVE_SIZE !== 0 : bits < WAVE_BITS) return false;
  const size = groupSize(body);
  // No wave may span two rows, unless a row is so short that these bits are all zero.
  return size !== undefined && (size[1] * size[2] === 1 || size[0] % WAVE_SIZE === 0 || size[0] < WAVE_SIZE);
}
