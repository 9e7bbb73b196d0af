/** Intrinsics that compute with integers and floating-point numbers. Most are one generic instruction. */
import { ConstantKind } from '../../ir/constants.ts';
import { FLOAT_PREDICATE_NAMES } from '../../ir/opcodes.ts';
import type { Constant } from '../../ir/values.ts';
import { Trait } from '../../mc/instructions.ts';
import { isLeaf, MATH_FUNCTIONS, Op, Predicate } from '../../mir/opcodes.ts';
import { NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, intType, Type, withElement } from '../../mir/types.ts';
import type { Handler, IntrinsicCall } from './intrinsic-call.ts';

const MAX_CARRYLESS_BITS = 256;

/** One instruction, whose sources are the first `count` arguments. */
function direct(opcode: Op, count: number): Handler {
  return (call) => {
    const { builder, type } = call;
    const { fn } = builder;
    const first = call.arg(0);
    const second = count > 1 ? call.arg(1) : NO_REG;
    const third = count > 2 ? call.arg(2) : NO_REG;
    const result = type === Type.None ? call.emit(opcode, []) : call.emitOne(opcode);
    builder.add(first);
    if (count > 1) builder.add(second);
    if (count > 2) builder.add(third);
    const inst = builder.last;
    if (fn.traits(inst) & Trait.Commutable && isLeaf(fn.definingOpcode(first)))
      fn.swapOperands(inst, fn.defCount(inst), fn.defCount(inst) + 1);
    return result;
  };
}

function counting(defined: Op, undefinedAtZero: Op): Handler {
  return (call) => call.emit(call.immediate(1) === 0 ? defined : undefinedAtZero, [call.arg(0)]);
}

function funnel(shift: Op, rotation: Op): Handler {
  return (call) => {
    const [high, low, amount] = call.args();
    return high === low ? call.emit(rotation, [high, amount]) : call.emit(shift, [high, low, amount]);
  };
}

function math(call: IntrinsicCall, name: string): Reg {
  const angle = call.arg(0);
  const result = call.builder.define(Op.G_FMATH, call.builder.fn.type(angle));
  call.builder.add(smallImm(MATH_FUNCTIONS.indexOf(name))).add(angle);
  return result;
}

/** Fixed-point multiplication and division, worked out exactly in a type that is wide enough. Both round down. */
function fixedPoint(signed: boolean, divides: boolean, saturates: boolean): Handler {
  return (call) => {
    const { builder } = call;
    const args = [call.arg(0), call.arg(1)];
    const type = builder.fn.type(args[0]);
    const bits = elementBits(type);
    const wide = withElement(type, intType(bits * 2));
    const [a, b] = args.map((arg) => builder.cast(signed ? Op.G_SEXT : Op.G_ZEXT, wide, arg));
    const scale = call.immediate(2);
    if (scale < 0 || scale > bits) throw call.error('has a scale that exceeds its width');
    let exact: Reg;
    if (!divides) exact = builder.binaryConstant(signed ? Op.G_ASHR : Op.G_LSHR, builder.binary(Op.G_MUL, a, b), scale);
    else {
      const scaled = builder.binaryConstant(Op.G_SHL, a, scale);
      exact = builder.binary(signed ? Op.G_SDIV : Op.G_UDIV, scaled, b);
      if (signed) {
        const inexact = builder.compare(Predicate.NE, builder.binary(Op.G_MUL, exact, b), scaled);
        const negative = builder.compare(Predicate.SLT, builder.binary(Op.G_XOR, a, b), builder.constant(wide, 0));
        exact = builder.binary(Op.G_ADD, exact, builder.cast(Op.G_SEXT, wide, builder.binary(Op.G_AND, inexact, negative)));
      }
    }
    const limit = 1n << BigInt(signed ? bits - 1 : bits);
    if (saturates) exact = builder.binary(signed ? Op.G_SMIN : Op.G_UMIN, exact, builder.bigConstant(wide, limit - 1n));
    if (saturates && signed) exact = builder.binary(Op.G_SMAX, exact, builder.bigConstant(wide, -limit));
    return builder.cast(Op.G_TRUNC, type, exact);
  };
}

function carrylessProduct(call: IntrinsicCall): Reg {
  const { builder, type } = call;
  const [a, b] = call.args();
  if (elementBits(type) > MAX_CARRYLESS_BITS) throw call.error(`takes at most ${MAX_CARRYLESS_BITS} bits`);
  let product = builder.constant(type, 0);
  // A product by a single bit has no carries.
  for (let bit = 0; bit < elementBits(type); bit++) {
    const factor = builder.binary(Op.G_AND, b, builder.bigConstant(type, 1n << BigInt(bit)));
    product = builder.binary(Op.G_XOR, product, builder.binary(Op.G_MUL, a, factor));
  }
  return product;
}

function compareFloats(call: IntrinsicCall): Reg {
  const [a, b] = call.args();
  const predicate = FLOAT_PREDICATE_NAMES.indexOf(call.text(2));
  if (predicate <= Predicate.FALSE || predicate >= Predicate.TRUE) throw call.error('has an unknown predicate');
  return call.builder.compare(predicate, a, b);
}

/** Any NaN must raise the invalid exception, as zero divided by zero does. One divided by one raises nothing. */
function compareSignaling(call: IntrinsicCall): Reg {
  const { builder } = call;
  const [a, b] = call.args();
  const isOrdered = builder.cast(Op.G_ZEXT, withElement(call.type, Type.S32), builder.compare(Predicate.ORD, a, b));
  const zeroOrOne = builder.cast(Op.G_SITOFP, withElement(call.type, Type.F32), isOrdered);
  call.pin(builder.binary(Op.G_FDIV, zeroOrOne, zeroOrOne));
  return compareFloats(call);
}

function isConstant(call: IntrinsicCall): Reg {
  const value = call.value(0);
  const known = value < 0 && call.values.module.constants.kind(value as Constant) <= ConstantKind.Poison;
  return call.builder.constant(Type.S1, known ? -1 : 0);
}

/** By the number of operands, from one. */
// biome-ignore format: a table
const OPCODES: readonly Readonly<Record<string, Op>>[] = [
  {
    abs: Op.G_ABS, ctpop: Op.G_CTPOP, bswap: Op.G_BSWAP, bitreverse: Op.G_BITREVERSE,
    fabs: Op.G_FABS, sqrt: Op.G_FSQRT, floor: Op.G_FFLOOR, ceil: Op.G_FCEIL, trunc: Op.G_INTRINSIC_TRUNC, round: Op.G_INTRINSIC_ROUND,
    roundeven: Op.G_INTRINSIC_ROUNDEVEN, rint: Op.G_FRINT, nearbyint: Op.G_FNEARBYINT, canonicalize: Op.G_FCANONICALIZE,
    'arithmetic.fence': Op.G_FREEZE, 'fptosi.sat': Op.G_FPTOSI_SAT, 'fptoui.sat': Op.G_FPTOUI_SAT,
    fptosi: Op.G_FPTOSI, fptoui: Op.G_FPTOUI, sitofp: Op.G_SITOFP, uitofp: Op.G_UITOFP, fpext: Op.G_FPEXT, fptrunc: Op.G_FPTRUNC,
  },
  {
    smin: Op.G_SMIN, smax: Op.G_SMAX, umin: Op.G_UMIN, umax: Op.G_UMAX, scmp: Op.G_SCMP, ucmp: Op.G_UCMP,
    'uadd.sat': Op.G_UADDSAT, 'sadd.sat': Op.G_SADDSAT, 'usub.sat': Op.G_USUBSAT, 'ssub.sat': Op.G_SSUBSAT,
    'ushl.sat': Op.G_USHLSAT, 'sshl.sat': Op.G_SSHLSAT,
    'uadd.with.overflow': Op.G_UADDO, 'sadd.with.overflow': Op.G_SADDO, 'usub.with.overflow': Op.G_USUBO,
    'ssub.with.overflow': Op.G_SSUBO, 'umul.with.overflow': Op.G_UMULO, 'smul.with.overflow': Op.G_SMULO,
    copysign: Op.G_FCOPYSIGN, minnum: Op.G_FMINNUM, maxnum: Op.G_FMAXNUM, minimum: Op.G_FMINIMUM, maximum: Op.G_FMAXIMUM,
    minimumnum: Op.G_FMINIMUMNUM, maximumnum: Op.G_FMAXIMUMNUM,
    fadd: Op.G_FADD, fsub: Op.G_FSUB, fmul: Op.G_FMUL, fdiv: Op.G_FDIV, frem: Op.G_FREM,
  },
  { fma: Op.G_FMA, fmuladd: Op.G_FMULADD },
];

const OTHERS: Readonly<Record<string, Handler>> = {
  ctlz: counting(Op.G_CTLZ, Op.G_CTLZ_ZERO_UNDEF),
  cttz: counting(Op.G_CTTZ, Op.G_CTTZ_ZERO_UNDEF),
  fshl: funnel(Op.G_FSHL, Op.G_ROTL),
  fshr: funnel(Op.G_FSHR, Op.G_ROTR),
  clmul: carrylessProduct,
  fcmp: compareFloats,
  fcmps: compareSignaling,
  sincos: (call) => [math(call, 'sin'), math(call, 'cos')],
  'is.fpclass': (call) => call.emit(Op.G_IS_FPCLASS, [call.arg(0), smallImm(call.immediate(1) & 0x3ff)]),
  'convert.to.fp16': (call) => call.builder.bitcast(Type.S16, call.builder.cast(Op.G_FPTRUNC, Type.F16, call.arg(0))),
  'convert.from.fp16': (call) => call.builder.cast(Op.G_FPEXT, call.type, call.builder.bitcast(Type.F16, call.arg(0))),
  'is.constant': isConstant,
  'allow.runtime.check': (call) => call.builder.constant(Type.S1, -1),
  'allow.ubsan.check': (call) => call.builder.constant(Type.S1, -1),
};

/** The plain operation, held in its place among the calls that may change the rounding mode or read the exception flags. */
function constrained(plain: Handler): Handler {
  return (call) => {
    call.pinsArguments = true;
    const results = [plain(call)].flat();
    call.pinsArguments = false;
    return results.map((result) => call.pin(result));
  };
}

export function arithmeticHandler(name: string): Handler | undefined {
  if (name.startsWith('constrained.')) {
    const plain = arithmeticHandler(name.slice('constrained.'.length));
    return plain && constrained(plain);
  }
  const index = OPCODES.findIndex((opcodes) => Object.hasOwn(opcodes, name));
  if (index >= 0) return direct(OPCODES[index][name], index + 1);
  if (MATH_FUNCTIONS.includes(name)) return (call) => call.emit(Op.G_FMATH, [smallImm(MATH_FUNCTIONS.indexOf(name)), ...call.args()]);
  const fixed = /^([su])(mul|div)\.fix(\.sat)?$/.exec(name);
  if (fixed) return fixedPoint(fixed[1] === 's', fixed[2] === 'div', fixed[3] !== undefined);
  return Object.hasOwn(OTHERS, name) ? OTHERS[name] : undefined;
}
