/** Masks have only logic. They become integers by selection, and come from them by comparison. */
import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { Type } from '../../../mir/types.ts';

const truncate: Hook = (rw, inst) => {
  const word = rw.builder.resize(Op.G_ZEXT, Type.S32, rw.fn.reg(inst, 1));
  return replaced(rw, inst, rw.compareWith(Predicate.NE, rw.builder.binaryConstant(Op.G_AND, word, 1), 0n));
};

const extend: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const word = builder.select(fn.reg(inst, 1), builder.constant(Type.S32, opcode === Op.G_SEXT ? -1 : 1), builder.constant(Type.S32, 0));
  return replaced(rw, inst, builder.resize(opcode, rw.typeAt(inst, 0), word));
};

const choose: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const [condition, a, b] = [1, 2, 3].map((index) => fn.reg(inst, index));
  if (fn.constantValue(a) === -1) return replaced(rw, inst, builder.binary(Op.G_OR, condition, b));
  if (fn.constantValue(b) === -1) return replaced(rw, inst, builder.binary(Op.G_OR, rw.not(condition), a));
  return replaced(rw, inst, rw.folded(Op.G_OR, rw.folded(Op.G_AND, condition, a), rw.folded(Op.G_AND, rw.not(condition), b)));
};

const access: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const address = fn.reg(inst, 1);
  if (fn.opcode(inst) !== Op.G_STORE)
    return replaced(rw, inst, builder.cast(Op.G_TRUNC, Type.S1, builder.load(Type.S32, address, fn.memory(inst), Op.G_ZEXTLOAD)));
  builder.store(builder.cast(Op.G_ZEXT, Type.S32, fn.reg(inst, 0)), address, fn.memory(inst));
  return Action.Replaced;
};

export function addBooleanRules(rules: LegalityRules): void {
  const [mask, integers] = [[Type.S1], [Type.S32, Type.S64]];
  rules.legal([Op.G_AND, Op.G_OR, Op.G_XOR], mask);
  rules.set(truncate, [Op.G_TRUNC], mask, integers);
  rules.set(extend, [Op.G_ZEXT, Op.G_SEXT, Op.G_ANYEXT], integers, mask);
  rules.set(choose, [Op.G_SELECT], mask);
  rules.set(access, [Op.G_LOAD, Op.G_STORE], mask);
}
