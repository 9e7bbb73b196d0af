/**
 * Floating point. Division and square root round correctly: each refines the hardware's estimate with fused operations, on operands
 * scaled so that no step underflows. They need subnormal numbers to be kept, as our kernels' descriptors ask.
 */
import { roundToOdd } from '../../../codegen/legalize/float-conversions.ts';
import type { Rewriter } from '../../../codegen/legalize/rewriter.ts';
import { Action, type Hook, type LegalityRules, replaced } from '../../../codegen/legalize/rules.ts';
import type { Builder } from '../../../mir/builder.ts';
import { MATH_FUNCTIONS, Op, Predicate } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { sizeInBits, Type } from '../../../mir/types.ts';
import { compute } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { VCC } from '../registers.ts';
import { halves } from './halves.ts';

/** For `G_IS_FPCLASS`. */
const ZERO_OR_INFINITY = 0x260;
const FINITE = 0x1f8;

const bits = new DataView(new ArrayBuffer(8));

/** An `f32` or `f64` constant. */
export function number(builder: Builder, type: Type, value: number): Reg {
  if (type === Type.F32) bits.setFloat32(0, value);
  else bits.setFloat64(0, value);
  return builder.bigConstant(type, type === Type.F32 ? BigInt(bits.getUint32(0)) : bits.getBigUint64(0));
}

export function fused(rw: Rewriter, a: Reg, b: Reg, c: Reg): Reg {
  return rw.emit(Op.G_FMA, rw.fn.type(a), [a, b, c]);
}

/** `c - a * b`, rounded once. */
function residue(rw: Rewriter, a: Reg, b: Reg, c: Reg): Reg {
  return fused(rw, rw.builder.unary(Op.G_FNEG, a), b, c);
}

function isOfClass(rw: Rewriter, value: Reg, classes: number): Reg {
  const result = rw.emit(Op.G_IS_FPCLASS, Type.S1, [value]);
  rw.builder.add(smallImm(classes));
  return result;
}

function scale({ builder, fn }: Rewriter, value: Reg, exponent: Reg): Reg {
  return compute(builder, fn.type(value) === Type.F64 ? Amdgpu.V_LDEXP_F64_e64 : Amdgpu.V_LDEXP_F32_e64, fn.type(value), value, exponent);
}

/** `value` times 2^`exponent` where `condition` holds. */
function scaleIf(rw: Rewriter, condition: Reg, value: Reg, exponent: number): Reg {
  const { builder } = rw;
  return scale(rw, value, builder.select(condition, builder.constant(Type.S32, exponent), builder.constant(Type.S32, 0)));
}

const divide: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const isDouble = type === Type.F64;
  const [a, b] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const scaling = isDouble ? Amdgpu.V_DIV_SCALE_F64_e64 : Amdgpu.V_DIV_SCALE_F32_e64;
  const divisor = compute(builder, scaling, type, b, b, a);
  let inverse = compute(builder, isDouble ? Amdgpu.V_RCP_F64_e64 : Amdgpu.V_RCP_F32_e64, type, divisor);
  const dividend = compute(builder, scaling, type, a, b, a);
  const wasScaled = fn.reg(builder.last, 1);
  for (let round = isDouble ? 2 : 1; round > 0; round--) {
    inverse = fused(rw, residue(rw, divisor, inverse, number(builder, type, 1)), inverse, inverse);
  }
  let quotient = builder.binary(Op.G_FMUL, dividend, inverse);
  if (!isDouble) quotient = fused(rw, residue(rw, divisor, quotient, dividend), inverse, quotient);
  const rest = residue(rw, divisor, quotient, dividend);
  builder.copy(VCC, wasScaled);
  const rounded = compute(builder, isDouble ? Amdgpu.V_DIV_FMAS_F64_e64 : Amdgpu.V_DIV_FMAS_F32_e64, type, rest, inverse, quotient);
  return replaced(rw, inst, compute(builder, isDouble ? Amdgpu.V_DIV_FIXUP_F64_e64 : Amdgpu.V_DIV_FIXUP_F32_e64, type, rounded, b, a));
};

/** The estimate is at most one unit off, and the signs of two residues tell which neighbour is right. */
function rootOfSingle(rw: Rewriter, value: Reg): Reg {
  const { builder } = rw;
  const estimate = compute(builder, Amdgpu.V_SQRT_F32_e64, Type.F32, value);
  const [below, above] = [-1, 1].map((step) => builder.bitcast(Type.F32, builder.offset(builder.bitcast(Type.S32, estimate), step)));
  const lowered = builder.select(rw.compareWith(Predicate.OLE, residue(rw, below, estimate, value), 0n), below, estimate);
  return builder.select(rw.compareWith(Predicate.OGT, residue(rw, above, estimate, value), 0n), above, lowered);
}

/** One step of Goldschmidt's method, and two of Newton's. */
function rootOfDouble(rw: Rewriter, value: Reg): Reg {
  const { builder } = rw;
  const oneHalf = number(builder, Type.F64, 0.5);
  const inverse = compute(builder, Amdgpu.V_RSQ_F64_e64, Type.F64, value);
  const estimates = [builder.binary(Op.G_FMUL, value, inverse), builder.binary(Op.G_FMUL, inverse, oneHalf)];
  const error = residue(rw, estimates[1], estimates[0], oneHalf);
  const [first, halfInverse] = estimates.map((estimate) => fused(rw, estimate, error, estimate));
  const improve = (root: Reg): Reg => fused(rw, residue(rw, root, root, value), halfInverse, root);
  return improve(improve(first));
}

const squareRoot: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const [least, exponent] = type === Type.F64 ? [2 ** -767, 256] : [2 ** -96, 32];
  const isTiny = builder.compare(Predicate.OLT, fn.reg(inst, 1), number(builder, type, least));
  const value = scaleIf(rw, isTiny, fn.reg(inst, 1), exponent);
  const root = scaleIf(rw, isTiny, type === Type.F64 ? rootOfDouble(rw, value) : rootOfSingle(rw, value), -exponent / 2);
  return replaced(rw, inst, builder.select(isOfClass(rw, value, ZERO_OR_INFINITY), value, root));
};

const doubleToHalf: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const near = builder.cast(Op.G_FPTRUNC, Type.F32, fn.reg(inst, 1));
  return replaced(
    rw,
    inst,
    builder.cast(Op.G_FPTRUNC, Type.F16, roundToOdd(rw, near, fn.reg(inst, 1), builder.cast(Op.G_FPEXT, Type.F64, near))),
  );
};

/** Both halves convert exactly, so only their sum rounds. */
const longToDouble: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const [low, high] = halves(rw, fn.reg(inst, 1));
  const upper = scale(rw, builder.cast(fn.opcode(inst), Type.F64, high), builder.constant(Type.S32, 32));
  return replaced(rw, inst, builder.binary(Op.G_FADD, upper, builder.cast(Op.G_UITOFP, Type.F64, low)));
};

/** `value` times a constant, as a rounded product and what that lacks. */
function exactProduct(rw: Rewriter, value: Reg, factor: number): [Reg, Reg] {
  const { builder } = rw;
  const [head, tail] = [factor, factor - Math.fround(factor)].map((part) => number(builder, Type.F32, part));
  const product = builder.binary(Op.G_FMUL, value, head);
  return [product, fused(rw, value, tail, fused(rw, value, head, builder.unary(Op.G_FNEG, product)))];
}

/** 2 to the power of `value` times `factor`. The instruction flushes subnormal results, so it gets only the fraction. */
function exponential(rw: Rewriter, value: Reg, factor: number): Reg {
  const { builder } = rw;
  const limit = number(builder, Type.F32, 200);
  const isHuge = builder.compare(Predicate.OGT, builder.unary(Op.G_FABS, value), limit);
  const [product, lack] = exactProduct(rw, builder.select(isHuge, builder.binary(Op.G_FCOPYSIGN, limit, value), value), factor);
  const whole = builder.unary(Op.G_FRINT, product);
  const fraction = builder.binary(Op.G_FADD, builder.binary(Op.G_FSUB, product, whole), lack);
  return scale(rw, compute(builder, Amdgpu.V_EXP_F32_e64, Type.F32, fraction), builder.cast(Op.G_FPTOSI_SAT, Type.S32, whole));
}

/** The binary logarithm times `factor`. The instruction flushes subnormal operands. */
function logarithm(rw: Rewriter, value: Reg, factor: number): Reg {
  const { builder } = rw;
  const isTiny = builder.compare(Predicate.OLT, value, number(builder, Type.F32, 2 ** -126));
  const raised = compute(builder, Amdgpu.V_LOG_F32_e64, Type.F32, scaleIf(rw, isTiny, value, 32));
  const binary = builder.binary(Op.G_FSUB, raised, builder.select(isTiny, number(builder, Type.F32, 32), builder.constant(Type.F32, 0)));
  if (factor === 1) return binary;
  const product = builder.binary(Op.G_FADD, ...exactProduct(rw, binary, factor));
  return builder.select(isOfClass(rw, binary, FINITE), product, binary);
}

/** The instructions count in whole turns. */
function circular({ builder }: Rewriter, opcode: Amdgpu, angle: Reg): Reg {
  return compute(builder, opcode, Type.F32, builder.binary(Op.G_FMUL, angle, number(builder, Type.F32, 0.5 / Math.PI)));
}

const SINGLE_FUNCTIONS: Readonly<Record<string, (rw: Rewriter, value: Reg) => Reg>> = {
  exp2: (rw, value) => exponential(rw, value, 1),
  exp: (rw, value) => exponential(rw, value, Math.LOG2E),
  exp10: (rw, value) => exponential(rw, value, Math.LN10 * Math.LOG2E),
  log2: (rw, value) => logarithm(rw, value, 1),
  log: (rw, value) => logarithm(rw, value, Math.LN2),
  log10: (rw, value) => logarithm(rw, value, Math.LN2 * Math.LOG10E),
  sin: (rw, value) => circular(rw, Amdgpu.V_SIN_F32_e64, value),
  cos: (rw, value) => circular(rw, Amdgpu.V_COS_F32_e64, value),
};

const mathFunction: Hook = (rw, inst) => {
  const { fn, builder } = rw;
  const first = fn.defCount(inst) + 1;
  const name = MATH_FUNCTIONS[rw.immAt(inst, first - 1)];
  const value = fn.reg(inst, first);
  const isDouble = fn.type(value) === Type.F64;
  if (name === 'ldexp') {
    let exponent = fn.reg(inst, first + 1);
    if (sizeInBits(fn.type(exponent)) > 32) exponent = rw.withBits(Op.G_SMAX, rw.withBits(Op.G_SMIN, exponent, 1n << 20n), -1n << 20n);
    return replaced(rw, inst, scale(rw, value, builder.resize(Op.G_SEXT, Type.S32, exponent)));
  }
  if (name === 'frexp') {
    const exponent = compute(builder, isDouble ? Amdgpu.V_FREXP_EXP_I32_F64_e64 : Amdgpu.V_FREXP_EXP_I32_F32_e64, Type.S32, value);
    rw.replace(fn.reg(inst, 1), builder.resize(Op.G_SEXT, rw.typeAt(inst, 1), exponent));
    return replaced(
      rw,
      inst,
      compute(builder, isDouble ? Amdgpu.V_FREXP_MANT_F64_e64 : Amdgpu.V_FREXP_MANT_F32_e64, fn.type(value), value),
    );
  }
  return isDouble || !Object.hasOwn(SINGLE_FUNCTIONS, name) ? Action.Lower : replaced(rw, inst, SINGLE_FUNCTIONS[name](rw, value));
};

export function addFloatRules(rules: LegalityRules, floats: readonly Type[]): void {
  const wide = [Type.F32, Type.F64];
  rules.legal(
    [Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FMA, Op.G_FNEG, Op.G_FABS, Op.G_FCMP, Op.G_IS_FPCLASS, Op.G_FMINNUM, Op.G_FMAXNUM],
    floats,
  );
  rules.legal([Op.G_FFLOOR, Op.G_FCEIL, Op.G_INTRINSIC_TRUNC, Op.G_INTRINSIC_ROUNDEVEN, Op.G_FRINT, Op.G_FNEARBYINT], floats);
  rules.legal([Op.G_FPEXT], [Type.F32], [Type.F16]);
  rules.legal([Op.G_FPEXT], [Type.F64], [Type.F32]);
  rules.legal([Op.G_FPTRUNC], [Type.F16], [Type.F32]);
  rules.legal([Op.G_FPTRUNC], [Type.F32], [Type.F64]);
  rules.legal([Op.G_FPTOSI, Op.G_FPTOUI, Op.G_FPTOSI_SAT, Op.G_FPTOUI_SAT], [Type.S32], wide);
  rules.legal([Op.G_SITOFP, Op.G_UITOFP], wide, [Type.S32]);
  rules.set(doubleToHalf, [Op.G_FPTRUNC], [Type.F16], [Type.F64]);
  rules.set(longToDouble, [Op.G_SITOFP, Op.G_UITOFP], [Type.F64], [Type.S64]);
  rules.set(divide, [Op.G_FDIV], wide);
  rules.set(squareRoot, [Op.G_FSQRT], wide);
  rules.set(mathFunction, [Op.G_FMATH], wide);
}
