/**
 * Floating-point operations that the target lacks: by simpler ones, in a wider format, or by a library.
 * `f32` has more than twice the precision of the 16-bit formats, so computing there and rounding again rounds correctly.
 */
import { InstFlag, inversePredicate, MATH_FUNCTIONS, Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, type Reg } from '../../mir/operands.ts';
import { asInteger, isFloat, sizeInBits, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { roundToOdd } from './float-conversions.ts';
import { floatFormat, isHalf, powerOfTwo, toFields } from './float-format.ts';
import { floatMode, mathSuffix } from './helper-names.ts';
import { signBit } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';

const SOFT_ARITHMETIC = ['add', 'sub', 'mul', 'div'];
const ROUNDINGS = ['floor', 'ceil', 'trunc', 'round', 'roundeven', 'rint', 'nearbyint'];

export function isFloatOperation(opcode: number): boolean {
  return (opcode >= Op.G_FADD && opcode <= Op.G_IS_FPCLASS) || opcode === Op.G_FCMP;
}

/** The expansions that need no other format and no call. They work lane by lane on vectors. */
export function lowerFloat(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const a = fn.reg(inst, 1);
  const b = fn.reg(inst, 2);
  const masked = (operation: Op, value: Reg, bits: bigint): Reg => rw.withBits(operation, builder.bitcast(asInteger(type), value), bits);
  switch (opcode) {
    case Op.G_FNEG:
      return builder.bitcast(type, masked(Op.G_XOR, a, signBit(type)));
    case Op.G_FABS:
      return builder.bitcast(type, masked(Op.G_AND, a, ~signBit(type)));
    case Op.G_FCOPYSIGN:
      return builder.bitcast(type, builder.binary(Op.G_OR, masked(Op.G_AND, a, ~signBit(type)), masked(Op.G_AND, b, signBit(type))));
    case Op.G_FMULADD:
      if (rw.has(Op.G_FMA, type)) return rw.emit(Op.G_FMA, type, [a, b, fn.reg(inst, 3)]);
      return builder.binary(Op.G_FADD, builder.binary(Op.G_FMUL, a, b), fn.reg(inst, 3));
    case Op.G_FCANONICALIZE:
      return builder.binary(Op.G_FMUL, a, powerOfTwo(rw, type, 0));
    case Op.G_INTRINSIC_ROUND:
      // An infinity would raise the invalid exception.
      return rw.has(Op.G_INTRINSIC_TRUNC, type) && !isHalf(type) && !(rw.isStrict && rw.rules.hasLibrary)
        ? roundAwayFromZero(rw, a)
        : undefined;
    case Op.G_IS_FPCLASS:
      return classify(rw, a, rw.immAt(inst, 2));
    default:
      return opcode >= Op.G_FMINNUM && opcode <= Op.G_FMAXIMUMNUM && !isHalf(type) ? minMax(rw, opcode, a, b, fn.flags(inst)) : undefined;
  }
}

/** Every step is exact, so the rounding mode plays no part. */
function roundAwayFromZero(rw: Rewriter, value: Reg): Reg {
  const { builder } = rw;
  const type = rw.fn.type(value);
  const whole = builder.unary(Op.G_INTRINSIC_TRUNC, value);
  const goesUp = builder.compare(
    Predicate.OGE,
    builder.unary(Op.G_FABS, builder.binary(Op.G_FSUB, value, whole)),
    powerOfTwo(rw, type, -1),
  );
  const step = builder.binary(Op.G_FCOPYSIGN, builder.select(goesUp, powerOfTwo(rw, type, 0), builder.constant(type, 0)), value);
  return builder.binary(Op.G_FADD, whole, step);
}

function minMax(rw: Rewriter, opcode: Op, a: Reg, b: Reg, flags: InstFlag): Reg {
  const { builder } = rw;
  const type = rw.fn.type(a);
  const least = (opcode - Op.G_FMINNUM) % 2 === 0;
  // Some targets' comparisons of order raise the invalid exception for any NaN.
  const ordered = (value: Reg): Reg =>
    rw.isStrict ? builder.select(builder.compare(Predicate.UNO, a, b), builder.constant(type, 0), value) : value;
  let result = builder.select(builder.compare(least ? Predicate.OLT : Predicate.OGT, ordered(a), ordered(b)), a, b);
  if (opcode >= Op.G_FMINIMUM && !(flags & InstFlag.NoSignedZeros)) {
    // Equal numbers differ at most in the sign of a zero.
    const merged = builder.binary(least ? Op.G_OR : Op.G_AND, builder.bitcast(asInteger(type), a), builder.bitcast(asInteger(type), b));
    const tie = builder.bitcast(type, merged);
    result = builder.select(builder.compare(Predicate.OEQ, a, b), tie, result);
  }
  if (flags & InstFlag.NoNans) return result;
  if (opcode !== Op.G_FMINIMUM && opcode !== Op.G_FMAXIMUM) return builder.select(builder.compare(Predicate.UNO, b, b), a, result);
  const nan = builder.binary(Op.G_FADD, a, b);
  return builder.select(builder.compare(Predicate.UNO, a, b), nan, result);
}

/** Each class is a range of the bits as an unsigned number, and neighbouring ranges merge. */
function classify(rw: Rewriter, value: Reg, classes: number): Reg {
  const { builder } = rw;
  const type = rw.fn.type(value);
  const { infinity, fractionBits } = floatFormat(type);
  const normal = 1n << BigInt(fractionBits);
  const fields = toFields(rw, value);
  const sign = signBit(rw.fn.type(fields));
  // Zero, subnormal, normal, infinite, signalling and quiet, with their bits in `classes` for each sign.
  const starts = [0n, 1n, normal, infinity, infinity + 1n, infinity + normal / 2n, sign];
  const positive = [6, 7, 8, 9, 0, 1].map((bit) => (classes >> bit) & 1);
  const negative = [5, 4, 3, 2, 0, 1].map((bit) => (classes >> bit) & 1);
  const tests: Reg[] = [];
  const addRanges = (bits: Reg, wanted: readonly number[], base: bigint): void => {
    for (let first = wanted.indexOf(1); first >= 0; ) {
      const end = [...wanted, 0].indexOf(0, first);
      const offset = rw.withBits(Op.G_ADD, bits, -(base + starts[first]));
      tests.push(rw.compareWith(Predicate.ULT, offset, starts[end] - starts[first]));
      first = wanted.indexOf(1, end);
    }
  };
  if (positive.join() === negative.join()) addRanges(rw.withBits(Op.G_AND, fields, sign - 1n), positive, 0n);
  else {
    addRanges(fields, positive, 0n);
    addRanges(fields, negative, sign);
  }
  return tests.length === 0 ? builder.constant(withElement(type, Type.S1), 0) : tests.reduce((a, b) => builder.binary(Op.G_OR, a, b));
}

/** Computes an operation on a 16-bit format in a wider one. */
export function widenFloat(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  if (opcode === Op.G_FMA) return fusedInDouble(rw, inst);
  const defCount = fn.defCount(inst);
  const operands = times(fn.operandCount(inst), (index) => {
    const reg = fn.reg(inst, index);
    const half = isVirtual(reg) && isHalf(fn.type(reg));
    if (index < defCount) return fn.newReg(half ? Type.F32 : fn.type(reg));
    return half ? builder.cast(Op.G_FPEXT, Type.F32, reg) : reg;
  });
  builder.start(opcode, defCount);
  for (const operand of operands) builder.add(operand);
  fn.setFlags(builder.last, fn.flags(inst));
  for (let index = 0; index < defCount; index++) {
    const type = rw.typeAt(inst, index);
    rw.replace(fn.reg(inst, index), isHalf(type) ? builder.cast(Op.G_FPTRUNC, type, operands[index]) : operands[index]);
  }
  return DONE;
}

/** The product is exact in `f64`. For `bf16` the sum may not be, so Knuth's two-sum finds what it lost. */
function fusedInDouble(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const type = rw.typeAt(inst, 0);
  const [a, b, c] = times(3, (index) => builder.cast(Op.G_FPEXT, Type.F64, fn.reg(inst, index + 1)));
  const product = builder.binary(Op.G_FMUL, a, b);
  const sum = builder.binary(Op.G_FADD, product, c);
  if (type === Type.F16) return builder.cast(Op.G_FPTRUNC, type, sum);
  const minus = (x: Reg, y: Reg): Reg => builder.binary(Op.G_FSUB, x, y);
  const added = minus(sum, product);
  const lost = builder.binary(Op.G_FADD, minus(product, minus(sum, added)), minus(c, added));
  return builder.cast(Op.G_FPTRUNC, type, roundToOdd(rw, sum, lost, builder.bigConstant(Type.F64, 0n)));
}

/** For a scalar of 32 bits or more. */
export function callFloat(rw: Rewriter, inst: Inst): Reg {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  if (opcode === Op.G_FCMP) return softCompare(rw, rw.immAt(inst, 1), fn.reg(inst, 2), fn.reg(inst, 3));
  if (opcode === Op.G_FMATH) return callMath(rw, inst);
  const type = rw.typeAt(inst, 0);
  const args = times(fn.operandCount(inst) - 1, (index) => fn.reg(inst, index + 1));
  if (opcode <= Op.G_FDIV) return rw.call(`__${SOFT_ARITHMETIC[opcode - Op.G_FADD]}${floatMode(type)}3`, type, args);
  const name =
    opcode === Op.G_FREM ? 'fmod' : opcode === Op.G_FSQRT ? 'sqrt' : opcode === Op.G_FMA ? 'fma' : ROUNDINGS[opcode - Op.G_FFLOOR];
  return rw.call(name + mathSuffix(rw.rules, type), type, args);
}

function callMath(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const defCount = fn.defCount(inst);
  const name = MATH_FUNCTIONS[rw.immAt(inst, defCount)];
  const result = rw.typeAt(inst, 0);
  const args = times(fn.operandCount(inst) - defCount - 1, (index) => asArgument(rw, fn.reg(inst, defCount + 1 + index)));
  const type = fn.type(args[0]);
  const symbol = name === 'powi' ? `__powi${floatMode(type)}2` : name + mathSuffix(rw.rules, type);
  if (!isFloat(result)) return builder.resize(Op.G_SEXT, result, rw.call(symbol, name.startsWith('ll') ? Type.S64 : rw.pointerType, args));
  if (defCount === 1) return rw.call(symbol, type, args);
  const second = rw.typeAt(inst, 1);
  const stored = isFloat(second) ? second : Type.S32;
  const { address, access } = rw.stackSlot(stored);
  const first = rw.call(symbol, type, [...args, address]);
  rw.replace(fn.reg(inst, 1), builder.resize(Op.G_SEXT, second, builder.load(stored, address, access)));
  return first;
}

/** An exponent becomes a C `int`. Beyond that range the answer no longer changes. */
function asArgument(rw: Rewriter, value: Reg): Reg {
  const type = rw.fn.type(value);
  if (isFloat(type)) return value;
  const limit = signBit(Type.S32);
  const clamped = sizeInBits(type) > 32 ? rw.withBits(Op.G_SMAX, rw.withBits(Op.G_SMIN, value, limit - 1n), -limit) : value;
  return rw.builder.resize(Op.G_SEXT, Type.S32, clamped);
}

/** Each helper's answer compares with zero as its operands do, and fails that test if they are unordered. */
function softCompare(rw: Rewriter, predicate: Predicate, a: Reg, b: Reg): Reg {
  const { builder } = rw;
  if (predicate === Predicate.FUEQ || predicate === Predicate.ONE) {
    const either = builder.binary(Op.G_OR, builder.compare(Predicate.UNO, a, b), builder.compare(Predicate.OEQ, a, b));
    return predicate === Predicate.FUEQ ? either : rw.not(either);
  }
  const inverted = predicate >= Predicate.UNO;
  const ordered = inverted ? inversePredicate(predicate) : predicate;
  const name = ['', 'eq', 'gt', 'ge', 'lt', 'le', '', 'unord'][ordered];
  const test = ordered === Predicate.OEQ || ordered === Predicate.ORD ? Predicate.EQ : Predicate.SGT + (ordered - Predicate.OGT);
  const answer = rw.call(`__${name}${floatMode(rw.fn.type(a))}2`, Type.S32, [a, b]);
  return rw.compareWith(inverted ? inversePredicate(test) : test, answer, 0n);
}
