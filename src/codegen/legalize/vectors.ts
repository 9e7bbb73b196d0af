/** Operations that work lane by lane on vectors: one for each register, or one for each lane. */
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, type Operand, type Reg } from '../../mir/operands.ts';
import { elementBits, elementType, intType, isFloat, isVector, laneCount, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { blend, lowerSelect } from './compare.ts';
import { isDivision } from './division.ts';
import { isFloatOperation, lowerFloat } from './floats.ts';
import { Form, vectorsOf } from './layout.ts';
import { lowerInteger } from './lower-integer.ts';
import { DONE, type Rewriter } from './rewriter.ts';
import { Action } from './rules.ts';
import { widenInteger } from './widen.ts';

/** Repeats `inst` on each of `count` parts of its vector operands, and gives the parts of each result. */
function repeat(
  rw: Rewriter,
  inst: Inst,
  opcode: Op,
  count: number,
  resultType: (type: Type) => Type,
  part: (reg: Reg, index: number) => Reg,
): Reg[][] {
  const { fn, builder } = rw;
  const defCount = fn.defCount(inst);
  const results = times(defCount, (at) => times(count, () => fn.newReg(resultType(rw.typeAt(inst, at)))));
  for (let index = 0; index < count; index++) {
    const operands = times(fn.operandCount(inst), (at): Operand => {
      const reg = fn.reg(inst, at);
      if (at < defCount) return results[at][index];
      return isVirtual(reg) && isVector(fn.type(reg)) ? part(reg, index) : reg;
    });
    builder.start(opcode, defCount);
    for (const operand of operands) builder.add(operand);
    fn.setFlags(builder.last, fn.flags(inst));
  }
  return results;
}

/** For an operation whose vectors all have as many chunks, with as many lanes. */
export function splitVector(rw: Rewriter, inst: Inst): Reg {
  const type = rw.typeAt(inst, 0);
  const chunk = (reg: Reg, index: number): Reg => (rw.form(reg) === Form.Legal ? reg : rw.piece(reg, index));
  const [chunks] = repeat(rw, inst, rw.fn.opcode(inst), rw.layout(type).count, (whole) => rw.chunkType(whole), chunk);
  return rw.assemble(type, chunks);
}

/** Booleans may already be lanes of 0 and -1; the scalar operations have `s1`. */
export function scalarize(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const count = laneCount(rw.typeAt(inst, 0));
  if (opcode === Op.G_VSELECT) {
    const [mask, a, b] = times(3, (index) => fn.reg(inst, index + 1));
    const chosen = (index: number): Reg =>
      builder.select(builder.resize(Op.G_ZEXT, Type.S1, rw.lane(mask, index)), rw.lane(a, index), rw.lane(b, index));
    return rw.buildVector(fn.type(a), times(count, chosen));
  }
  const compares = opcode === Op.G_ICMP || opcode === Op.G_FCMP;
  const results = repeat(rw, inst, opcode, count, compares ? () => Type.S1 : elementType, (reg, index) => rw.lane(reg, index));
  for (const [at, lanes] of results.entries()) {
    const type = rw.typeAt(inst, at);
    const extended = lanes.map((lane) => builder.resize(Op.G_SEXT, elementType(type), lane));
    rw.replace(fn.reg(inst, at), rw.buildVector(type, extended));
  }
  return DONE;
}

/** `action` is the target's answer for the vector's own type if that is legal, and otherwise for its chunks. */
export function lowerLanewise(rw: Rewriter, inst: Inst, action: Action): Reg {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.mainType(inst);
  const { form, piece } = rw.layout(type);
  if (action === Action.Legal || action === Action.Custom) {
    const trapsOnPadding = isDivision(opcode) && laneCount(type) % laneCount(piece) !== 0;
    if (trapsOnPadding) return scalarize(rw, inst);
    if (fn.defCount(inst) === 1 && opcode !== Op.G_FMATH) return splitVector(rw, inst);
  }
  if (form === Form.Lanes || form === Form.Mask || action === Action.Scalarize) return scalarize(rw, inst);
  if (opcode === Op.G_SELECT) return lowerSelect(rw, inst);
  if (opcode === Op.G_VSELECT) return blend(rw, fn.reg(inst, 1), fn.reg(inst, 2), fn.reg(inst, 3));
  if (isFloatOperation(opcode)) return lowerFloat(rw, inst) ?? scalarize(rw, inst);
  return lowerInteger(rw, inst) ?? widenLanes(rw, inst, type) ?? scalarize(rw, inst);
}

function widenLanes(rw: Rewriter, inst: Inst, type: Type): Reg | undefined {
  const lane = intType(2 * elementBits(type));
  if (isFloat(type) || vectorsOf(rw.rules, lane).length === 0) return undefined;
  const wide = withElement(type, lane);
  const opcode = rw.fn.opcode(inst);
  // Only bytes gain: wider lanes are few enough to take one by one.
  const gains = elementBits(type) === 8 && rw.has(opcode, wide);
  return gains ? widenInteger(rw, inst, wide) : undefined;
}
