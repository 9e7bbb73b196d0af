/** Selects the integer vector operations that take several instructions, or whose best form depends on what is known of the lanes. */
import { splatConstant } from '../../../codegen/select/constants.ts';
import { InstFlag, Op, Predicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { isPowerOfTwo, log2 } from '../../../support/math.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import type { VectorEmitter } from './emitter.ts';
import { laneAtBottom } from './lanes.ts';
import { Lane, VECTOR_BYTES } from './masks.ts';
import { activeBits, sourceOf, splatLane } from './values.ts';

/** By opcode from `G_SHL`, then by lanes of 2, 4 and 8 bytes. */
const SHIFTS_BY_IMMEDIATE = [
  [X86.PSLLWri, X86.PSLLDri, X86.PSLLQri],
  [X86.PSRLWri, X86.PSRLDri, X86.PSRLQri],
  [X86.PSRAWri, X86.PSRADri],
];
export const SHIFTS_BY_REGISTER = [
  [X86.PSLLWrr, X86.PSLLDrr, X86.PSLLQrr],
  [X86.PSRLWrr, X86.PSRLDrr, X86.PSRLQrr],
  [X86.PSRAWrr, X86.PSRADrr],
];

const ODD_DWORDS = [1, 1, 3, 3];

/** The legalizer has left only amounts that are the same in every lane. */
export function selectShift(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const [value, amount] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const size = elementBits(fn.type(value)) / 8;
  const row = fn.opcode(inst) - Op.G_SHL;
  const constant = splatConstant(fn, amount);
  if (constant === 0) return value;
  if (!Number.isNaN(constant)) return out.emit(SHIFTS_BY_IMMEDIATE[row][log2(size) - 1], [value], constant & 0xff);
  const lane = splatLane(fn, amount);
  return lane < 0 ? NO_REG : out.emit(SHIFTS_BY_REGISTER[row][log2(size) - 1], [value, laneAtBottom(out, amount, size, lane, Lane.Zero)]);
}

export function selectMultiply(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const [a, b] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  switch (elementBits(fn.type(a))) {
    case 8: {
      const evens = out.keepLow(out.emit(X86.PMULLWrr, [a, b]), 2, 1);
      const highBytes = out.constant(times(VECTOR_BYTES, (at) => (at & 1 ? 0xff : 0)));
      const odds = out.emit(X86.PMULLWrr, [out.emit(X86.PSRLWri, [a], 8), out.emit(X86.PANDrr, [b, highBytes])]);
      return out.emit(X86.PORrr, [evens, odds]);
    }
    case 16:
      return out.emit(X86.PMULLWrr, [a, b]);
    case 32: {
      // pmaddwd multiplies the low words, if the product of the high ones is zero.
      const areWords = isSignedWord(out, a) && isSignedWord(out, b);
      if (areWords && (isSmall(out, a) || isSmall(out, b))) return out.emit(X86.PMADDWDrr, [a, b]);
      const shifted = shiftedProduct(out, a, b);
      if (shifted !== NO_REG) return shifted;
      if (out.hasSse41) return out.emit(X86.PMULLDrr, [a, b]);
      return areWords ? out.emit(X86.PMADDWDrr, [out.keepLow(a, 4, 2), b]) : wideProducts(out, X86.PMULUDQrr, a, b, 0);
    }
    default: {
      const shifted = shiftedProduct(out, a, b);
      if (shifted !== NO_REG) return shifted;
      if (out.hasSse41 && isSignedDword(out, a) && isSignedDword(out, b)) return out.emit(X86.PMULDQrr, [a, b]);
      const crossed = (x: Reg, y: Reg): Reg[] =>
        activeBits(fn, x, 8) <= 32 ? [] : [out.emit(X86.PMULUDQrr, [out.shuffle(ODD_DWORDS, x), y])];
      const terms = [...crossed(a, b), ...crossed(b, a)];
      const low = out.emit(X86.PMULUDQrr, [a, b]);
      if (terms.length === 0) return low;
      const high = terms.length === 1 ? terms[0] : out.emit(X86.PADDQrr, terms);
      return out.emit(X86.PADDQrr, [low, out.emit(X86.PSLLQri, [high], 32)]);
    }
  }
}

/** Whether every doubleword is below 2^15, so that pmaddwd multiplies it. */
function isSmall({ fn }: VectorEmitter, value: Reg): boolean {
  return activeBits(fn, value, 4) < 16;
}

/** Whether every doubleword is the sign extension of its low half. */
function isSignedWord(out: VectorEmitter, value: Reg): boolean {
  const { fn } = out;
  const opcode = fn.definingOpcode(value);
  if (opcode === Op.G_SEXT_LOW || opcode === Op.G_SEXT) return true;
  if (opcode === Op.G_ASHR && splatConstant(fn, sourceOf(fn, value, 2)) >= 16) return true;
  const constant = splatConstant(fn, value);
  return constant === (constant << 16) >> 16 || isSmall(out, value);
}

/** Whether every quadword is the sign extension of its low half. */
function isSignedDword({ fn }: VectorEmitter, value: Reg): boolean {
  const constant = splatConstant(fn, value);
  return constant === (constant | 0) || fn.definingOpcode(value) === Op.G_SEXT_LOW || fn.definingOpcode(value) === Op.G_SEXT;
}

/** A product with a constant next to a power of two, as a shift and a sum. Otherwise `NO_REG`. */
function shiftedProduct({ fn, builder }: VectorEmitter, a: Reg, b: Reg): Reg {
  const factor = splatConstant(fn, b);
  const rest = factor > 1 && factor < 2 ** 30 ? [0, 1, -1].find((near) => isPowerOfTwo(factor - near)) : undefined;
  if (rest === undefined) return NO_REG;
  const shifted = builder.binaryConstant(Op.G_SHL, a, log2(factor - rest));
  return rest === 0 ? shifted : builder.binary(rest > 0 ? Op.G_ADD : Op.G_SUB, shifted, a);
}

/** The low (0) or high (1) half of each product of doublewords. */
function wideProducts(out: VectorEmitter, opcode: X86, a: Reg, b: Reg, half: number): Reg {
  const odd = (value: Reg): Reg => (Number.isNaN(splatConstant(out.fn, value)) ? out.shuffle(ODD_DWORDS, value) : value);
  const odds = out.emit(opcode, [odd(a), odd(b)]);
  return out.shuffle([half, half + 4, half + 2, half + 6], out.emit(opcode, [a, b]), odds);
}

/** For doublewords. */
export function selectMultiplyHigh(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const [a, b] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  if (fn.opcode(inst) === Op.G_UMULH) return wideProducts(out, X86.PMULUDQrr, a, b, 1);
  if (out.hasSse41) return wideProducts(out, X86.PMULDQrr, a, b, 1);
  // Read as unsigned, a negative factor adds the other factor to the high half.
  const excess = (x: Reg, y: Reg): Reg => out.emit(X86.PANDrr, [out.emit(X86.PSRADri, [x], 31), y]);
  return out.emit(X86.PSUBDrr, [wideProducts(out, X86.PMULUDQrr, a, b, 1), out.emit(X86.PADDDrr, [excess(a, b), excess(b, a)])]);
}

/** The signed minimum or maximum of doublewords, before SSE4.1. */
export function selectBound(out: VectorEmitter, inst: Inst): Reg {
  const { fn, builder } = out;
  const [value, bound] = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const isWithin = out.emit(X86.PCMPGTDrr, fn.opcode(inst) === Op.G_SMAX ? [value, bound] : [bound, value], undefined, Type.V4S32);
  return builder.select(isWithin, value, bound);
}

const ONES_IN_NIBBLE = times(16, (nibble) => (nibble & 1) + ((nibble >> 1) & 1) + ((nibble >> 2) & 1) + (nibble >> 3));

/** Looks up each nibble, and adds neighbours until the sums are as wide as the lanes. */
export function selectCountOnes(out: VectorEmitter, inst: Inst): Reg {
  const value = out.fn.reg(inst, 1);
  const bits = elementBits(out.fn.type(value));
  const lookUp = (nibbles: Reg): Reg =>
    out.emit(X86.PSHUFBrr, [out.constant(ONES_IN_NIBBLE), out.emit(X86.PANDrr, [nibbles, out.constant([0xf])])]);
  const bytes = out.emit(X86.PADDBrr, [lookUp(value), lookUp(out.emit(X86.PSRLWri, [value], 4))]);
  if (bits === 8) return bytes;
  if (bits === 64) return out.emit(X86.PSADBWrr, [bytes, out.builder.constant(out.type, 0)]);
  const words = out.emit(X86.PMADDUBSWrr, [bytes, out.constant([1])]);
  return bits === 16 ? words : out.emit(X86.PMADDWDrr, [words, out.constant([1, 0])]);
}

/** For quadwords. */
export function selectCompare(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const [a, b] = [fn.reg(inst, 2), fn.reg(inst, 3)];
  if (smallImmValue(fn.operand(inst, 1)) === Predicate.EQ) {
    if (out.hasSse41) return out.emit(X86.PCMPEQQrr, [a, b]);
    const equal = out.emit(X86.PCMPEQDrr, [a, b]);
    return out.emit(X86.PANDrr, [out.shuffle([1, 0, 3, 2], equal), equal]);
  }
  if (out.features.has(Feature.SSE42)) return out.emit(X86.PCMPGTQrr, [a, b]);
  // Where the high halves are equal, that of b - a is the borrow from the low halves.
  const byLow = out.emit(X86.PANDrr, [out.emit(X86.PCMPEQDrr, [a, b]), out.emit(X86.PSUBQrr, [b, a])]);
  return out.shuffle(ODD_DWORDS, out.emit(X86.PORrr, [byLow, out.emit(X86.PCMPGTDrr, [a, b])]));
}

/** With an emitter for 256 bits, each half of the result is made from those halves of the sources. */
export function selectTruncation(out: VectorEmitter, inst: Inst): Reg {
  const { fn } = out;
  const sources = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const size = elementBits(fn.type(sources[0])) / 8;
  if (size === 8) return out.shuffle([0, 2, 4, 6], sources[0], sources[1]);
  const pack = (opcode: X86, prepare: (source: Reg) => Reg): Reg => packed(out, opcode, sources[0], sources[1], prepare);
  const signedPack = size === 2 ? X86.PACKSSWBrr : X86.PACKSSDWrr;
  const limit = 2 ** (4 * size - 1);
  const clampedTo = (min: number, max: number): boolean => sources.every((source) => unclamped(out, source, min, max) !== NO_REG);
  if (clampedTo(-limit, limit - 1)) return pack(signedPack, (source) => unclamped(out, source, -limit, limit - 1));
  const unsignedPack = size === 2 ? X86.PACKUSWBrr : X86.PACKUSDWrr;
  const hasUnsignedPack = size === 2 || out.hasSse41;
  if (hasUnsignedPack && clampedTo(0, 2 * limit - 1)) return pack(unsignedPack, (source) => unclamped(out, source, 0, 2 * limit - 1));

  // From doublewords to bytes, both steps are chosen together.
  const isSecondStep = size === 2 && out.type === Type.V16S8 && sources.every((source) => fn.definingOpcode(source) === Op.G_TRUNC_CONCAT);
  const inTwoSteps = (last: X86, prepare: (source: Reg) => Reg): Reg =>
    pack(last, (words) => packed(out, X86.PACKSSDWrr, sourceOf(fn, words, 1), sourceOf(fn, words, 2), prepare));
  for (const min of isSecondStep ? [0, -128] : []) {
    const free = (source: Reg): Reg => unclamped(out, source, min, min + 255);
    if (sources.every((words) => free(sourceOf(fn, words, 1)) && free(sourceOf(fn, words, 2))))
      return inTwoSteps(min === 0 ? unsignedPack : signedPack, free);
  }
  if (fn.flags(inst) & InstFlag.NoSignedWrap) return pack(signedPack, (source) => source);

  if (isSecondStep && sources.every((source) => fn.flags(fn.definition(source)) === InstFlag.None))
    return inTwoSteps(unsignedPack, (source) => (activeBits(fn, source, 4) <= 8 ? source : out.keepLow(source, 4, 1)));

  // Lanes past the end of a short vector hold anything, but then the result's do too.
  const fitsUnsigned = (source: Reg): boolean =>
    (fn.flags(inst) & InstFlag.NoUnsignedWrap) !== 0 || activeBits(fn, source, size) <= 4 * size;
  if (hasUnsignedPack) {
    return pack(unsignedPack, (source) => (fitsUnsigned(source) ? source : out.keepLow(source, size, size / 2)));
  }
  return pack(signedPack, (source) =>
    isSignedWord(out, source) ? source : out.emit(X86.PSRADri, [out.emit(X86.PSLLDri, [source], 16)], 16),
  );
}

function packed(out: VectorEmitter, opcode: X86, a: Reg, b: Reg, prepare: (source: Reg) => Reg): Reg {
  const first = prepare(a);
  return out.emit(opcode, [first, b === a ? first : prepare(b)]);
}

/** What `value` is a signed clamp of, or `NO_REG`. */
function unclamped({ fn }: VectorEmitter, value: Reg, min: number, max: number): Reg {
  const within = (bounded: Reg, opcode: Op, bound: number): Reg =>
    fn.definingOpcode(bounded) === opcode && splatConstant(fn, sourceOf(fn, bounded, 2)) === bound ? sourceOf(fn, bounded, 1) : NO_REG;
  const belowMax = within(value, Op.G_SMIN, max) || (min === 0 ? within(value, Op.G_UMIN, max) : NO_REG);
  return within(belowMax, Op.G_SMAX, min) || within(within(value, Op.G_SMAX, min), Op.G_SMIN, max);
}
