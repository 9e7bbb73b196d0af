/** What each integer instruction of the vector unit computes, by mnemonic. */
import { bitCount } from '../../../support/math.ts';
import {
  bitFieldMask,
  clamp,
  funnelLeft,
  funnelRight,
  leadingZeros,
  lowBits,
  multiplyHighSigned,
  multiplyHighUnsigned,
  reverseBits,
  trailingZeros,
  WORD,
} from '../integers.ts';
import {
  eachLane,
  type LaneFunction,
  type LaneType,
  type Loop,
  type Operation,
  type Operations,
  type WordLoop,
  wholeWave,
} from './lanes.ts';

function over(type: LaneType, count: number, each: LaneFunction): Operation {
  return eachLane(type, new Array<LaneType>(count).fill(type), each);
}

const unary = (each: LaneFunction): Operation => over('b32', 1, each);
const binary = (each: LaneFunction): Operation => over('b32', 2, each);
const ternary = (each: LaneFunction): Operation => over('b32', 3, each);
const signed24 = (word: number): number => (word << 8) >> 8;
const unsigned24 = (word: number): number => word & 0xffffff;

export function median(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

/** The instructions that exist for each of these types. */
function ordinary(type: 'i16' | 'u16' | 'i32' | 'u32'): Operations {
  return {
    [`v_add_${type}`]: over(type, 2, (a, b) => a + b),
    [`v_sub_${type}`]: over(type, 2, (a, b) => a - b),
    [`v_subrev_${type}`]: over(type, 2, (a, b) => b - a),
    [`v_min_${type}`]: over(type, 2, (a, b) => Math.min(a, b)),
    [`v_max_${type}`]: over(type, 2, (a, b) => Math.max(a, b)),
    [`v_min3_${type}`]: over(type, 3, (a, b, c) => Math.min(a, b, c)),
    [`v_max3_${type}`]: over(type, 3, (a, b, c) => Math.max(a, b, c)),
    [`v_med3_${type}`]: over(type, 3, median),
    [`v_mad_${type}`]: over(type, 3, (a, b, c) => a * b + c),
    [`v_mad_legacy_${type}`]: over(type, 3, (a, b, c) => a * b + c),
  };
}

/** Adds to the third source what `term` gives for each pair of fields of the first two. */
function overFields(result: 'i32' | 'u32', width: number, term: (a: number, b: number) => number): Operation {
  return eachLane(result, ['b32', 'b32', result], (a, b, c) => {
    let sum = c;
    for (let at = 0; at < 32; at += width)
      sum += term(lowBits(a >> at, width, result === 'i32'), lowBits(b >> at, width, result === 'i32'));
    return sum;
  });
}

const product = (a: number, b: number): number => a * b;
const distance = (a: number, b: number): number => Math.abs(a - b);
const maskedDistance = (a: number, b: number): number => (b === 0 ? 0 : distance(a, b));

/** Slides a word over the first source, a byte at a time. Each of four 16-bit sums adds what `term` gives against the second's bytes. */
function overWindows(term: (a: number, b: number) => number): Operation {
  return wholeWave('b64', ['b64', 'b32', 'b64'], ({ lanes: { list, count }, sources: [bytes, reference, addends], result }) => {
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const sums = [addends.low[i], addends.low[i] >>> 16, addends.high[i], addends.high[i] >>> 16].map((addend, start) => {
        const window = funnelRight(bytes.high[i], bytes.low[i], 8 * start);
        return [0, 8, 16, 24].reduce((sum, at) => sum + term((window >>> at) & 0xff, (reference.low[i] >>> at) & 0xff), addend);
      });
      result.low[i] = packHalves(sums[0], sums[1]);
      result.high[i] = packHalves(sums[2], sums[3]);
    }
  });
}

function permuteBytes(high: number, low: number, selectors: number): number {
  let result = 0;
  for (let at = 0; at < 32; at += 8) {
    const selector = (selectors >>> at) & 0xff;
    let byte = selector === 12 ? 0 : 0xff;
    if (selector < 8) byte = (selector < 4 ? low : high) >>> (selector * 8);
    else if (selector < 12) byte = ((selector < 10 ? low : high) << (selector & 1 ? 0 : 16)) >> 31;
    result |= (byte & 0xff) << at;
  }
  return result;
}

function averageBytes(a: number, b: number, roundUp: number): number {
  let result = 0;
  for (let at = 0; at < 32; at += 8) result |= ((((a >>> at) & 0xff) + ((b >>> at) & 0xff) + ((roundUp >>> at) & 1)) >> 1) << at;
  return result;
}

export function packHalves(low: number, high: number): number {
  return (low & 0xffff) | (high << 16);
}

function countLowerLanes(firstLane: number): Operation {
  return wholeWave('b32', ['b32', 'b32'], ({ lanes: { list, count }, sources: [mask, base], result }) => {
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const below = Math.max(i - firstLane, 0);
      result.low[i] = base.low[i] + bitCount(below >= 32 ? mask.low[i] : lowBits(mask.low[i], below, false));
    }
  });
}

const move64: Loop = ({ lanes: { list, count }, sources, result }) => {
  MOVE(list, count, result.low, sources[0].low, result.low, result.low);
  MOVE(list, count, result.high, sources[0].high, result.low, result.low);
};

const shiftLeft64: Loop = ({ lanes: { list, count }, sources, result: { low: resultLow, high: resultHigh } }) => {
  const counts = sources[0].low;
  const { low, high } = sources[1];
  for (let k = 0; k < count; k++) {
    const i = list[k];
    const by = counts[i] & 63;
    const shifted = low[i] << by;
    resultHigh[i] = by >= 32 ? shifted : funnelLeft(high[i], low[i], by);
    resultLow[i] = by >= 32 ? 0 : shifted;
  }
};

function shiftRight64(signed: boolean): Operation {
  return wholeWave('b64', ['b32', 'b64'], ({ lanes: { list, count }, sources, result: { low: resultLow, high: resultHigh } }) => {
    const counts = sources[0].low;
    const { low, high } = sources[1];
    for (let k = 0; k < count; k++) {
      const i = list[k];
      const by = counts[i] & 63;
      const fill = signed ? high[i] >> 31 : 0;
      const upper = funnelRight(fill, high[i], by & 31);
      resultLow[i] = by >= 32 ? upper : funnelRight(high[i], low[i], by);
      resultHigh[i] = by >= 32 ? fill : upper;
    }
  });
}

const shiftAndAdd64: Loop = ({ lanes: { list, count }, sources, result: { low: resultLow, high: resultHigh } }) => {
  const { low, high } = sources[0];
  const counts = sources[1].low;
  const { low: addendLow, high: addendHigh } = sources[2];
  for (let k = 0; k < count; k++) {
    const i = list[k];
    // The hardware shifts by at most 4, and takes a larger count as 0.
    const by = (counts[i] & 7) > 4 ? 0 : counts[i] & 7;
    const shifted = low[i] << by;
    const sum = (shifted + addendLow[i]) | 0;
    resultHigh[i] = funnelLeft(high[i], low[i], by) + addendHigh[i] + (sum >>> 0 < shifted >>> 0 ? 1 : 0);
    resultLow[i] = sum;
  }
};

function multiplyAdd64(signed: boolean): Operation {
  return wholeWave(
    'b64',
    ['b32', 'b32', 'b64'],
    ({ lanes: { list, count }, sources, result: { low: resultLow, high: resultHigh }, flags }) => {
      const a = sources[0].low;
      const b = sources[1].low;
      const { low, high } = sources[2];
      for (let k = 0; k < count; k++) {
        const i = list[k];
        const lower = (Math.imul(a[i], b[i]) >>> 0) + (low[i] >>> 0);
        const highs = signed ? multiplyHighSigned(a[i], b[i]) + high[i] : (multiplyHighUnsigned(a[i], b[i]) >>> 0) + (high[i] >>> 0);
        const upper = highs + (lower >= WORD ? 1 : 0);
        resultLow[i] = lower;
        resultHigh[i] = upper;
        flags[i] = upper < 0 || upper >= WORD ? 1 : 0;
      }
    },
  );
}

const MOVE: WordLoop = (list, count, result, a) => {
  for (let k = 0; k < count; k++) result[list[k]] = a[list[k]];
};

/** A call for each lane would cost more than these do. */
const QUICK_LOOPS: Record<string, WordLoop> = {
  v_mov_b32: MOVE,
  v_accvgpr_read_b32: MOVE,
  v_accvgpr_write_b32: MOVE,
  v_add_u32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = a[list[k]] + b[list[k]];
  },
  v_sub_u32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = a[list[k]] - b[list[k]];
  },
  v_and_b32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = a[list[k]] & b[list[k]];
  },
  v_or_b32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = a[list[k]] | b[list[k]];
  },
  v_lshlrev_b32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = b[list[k]] << a[list[k]];
  },
  v_lshrrev_b32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = b[list[k]] >>> a[list[k]];
  },
  v_ashrrev_i32: (list, count, result, a, b) => {
    for (let k = 0; k < count; k++) result[list[k]] = b[list[k]] >> a[list[k]];
  },
  v_cndmask_b32: (list, count, result, a, b, c) => {
    for (let k = 0; k < count; k++) result[list[k]] = c[list[k]] ? b[list[k]] : a[list[k]];
  },
};

export function integerOperations(): Operations {
  const move = unary((a) => a);
  const withCarry = (each: LaneFunction): Operation => eachLane('u32', ['u32', 'u32', 'bit'], each);
  const dot2 = overFields('i32', 16, product);
  const dot4 = overFields('i32', 8, product);
  const dot8 = overFields('i32', 4, product);
  const operations: Operations = {
    ...ordinary('i16'),
    ...ordinary('u16'),
    ...ordinary('i32'),
    ...ordinary('u32'),
    v_mov_b32: move,
    v_accvgpr_mov_b32: move,
    v_accvgpr_read_b32: move,
    v_accvgpr_write_b32: move,
    v_mov_b64: wholeWave('b64', ['b64'], move64),
    v_cndmask_b32: eachLane('b32', ['b32', 'b32', 'bit'], (a, b, c) => (c ? b : a)),

    v_not_b32: unary((a) => ~a),
    v_and_b32: binary((a, b) => a & b),
    v_or_b32: binary((a, b) => a | b),
    v_xor_b32: binary((a, b) => a ^ b),
    v_xnor_b32: binary((a, b) => ~(a ^ b)),
    v_or3_b32: ternary((a, b, c) => a | b | c),
    v_and_or_b32: ternary((a, b, c) => (a & b) | c),
    v_bfi_b32: ternary((a, b, c) => (a & b) | (~a & c)),
    v_bfm_b32: binary(bitFieldMask),
    v_bfe_u32: ternary((a, b, c) => lowBits(a >>> b, c & 31, false)),
    v_bfe_i32: ternary((a, b, c) => lowBits(a >> b, c & 31, true)),
    v_bfrev_b32: unary(reverseBits),
    v_ffbh_u32: unary(leadingZeros),
    v_ffbh_i32: unary((a) => leadingZeros(a ^ (a >> 31))),
    v_ffbl_b32: unary(trailingZeros),
    v_bcnt_u32_b32: binary((a, b) => bitCount(a) + b),
    v_mbcnt_lo_u32_b32: countLowerLanes(0),
    v_mbcnt_hi_u32_b32: countLowerLanes(32),
    v_perm_b32: ternary(permuteBytes),

    v_lshlrev_b32: binary((a, b) => b << a),
    v_lshrrev_b32: binary((a, b) => (b >>> a) | 0),
    v_ashrrev_i32: binary((a, b) => b >> a),
    v_lshlrev_b16: over('u16', 2, (a, b) => b << (a & 15)),
    v_lshrrev_b16: over('u16', 2, (a, b) => b >> (a & 15)),
    v_ashrrev_i16: over('i16', 2, (a, b) => b >> (a & 15)),
    v_lshlrev_b64: wholeWave('b64', ['b32', 'b64'], shiftLeft64),
    v_lshrrev_b64: shiftRight64(false),
    v_ashrrev_i64: shiftRight64(true),
    v_alignbit_b32: ternary((a, b, c) => funnelRight(a, b, c & 31)),
    v_alignbyte_b32: ternary((a, b, c) => funnelRight(a, b, (c & 3) * 8)),
    v_lshl_or_b32: ternary((a, b, c) => (a << b) | c),
    v_lshl_add_u32: ternary((a, b, c) => ((a << b) + c) | 0),
    v_add_lshl_u32: ternary((a, b, c) => (a + b) << c),
    v_lshl_add_u64: wholeWave('b64', ['b64', 'b32', 'b64'], shiftAndAdd64),

    v_add3_u32: ternary((a, b, c) => (a + b + c) | 0),
    v_xad_u32: ternary((a, b, c) => ((a ^ b) + c) | 0),
    v_add_co_u32: over('u32', 2, (a, b) => a + b),
    v_sub_co_u32: over('u32', 2, (a, b) => a - b),
    v_subrev_co_u32: over('u32', 2, (a, b) => b - a),
    v_addc_co_u32: withCarry((a, b, c) => a + b + c),
    v_subb_co_u32: withCarry((a, b, c) => a - b - c),
    v_subbrev_co_u32: withCarry((a, b, c) => b - a - c),

    v_mul_lo_u16: over('u16', 2, product),
    v_mul_lo_u32: binary((a, b) => Math.imul(a, b)),
    v_mul_hi_u32: binary(multiplyHighUnsigned),
    v_mul_hi_i32: binary(multiplyHighSigned),
    v_mul_u32_u24: eachLane('u32', ['b32', 'b32'], (a, b) => unsigned24(a) * unsigned24(b)),
    v_mul_i32_i24: over('i32', 2, (a, b) => signed24(a) * signed24(b)),
    v_mul_hi_u32_u24: binary((a, b) => multiplyHighUnsigned(unsigned24(a), unsigned24(b))),
    v_mul_hi_i32_i24: binary((a, b) => multiplyHighSigned(signed24(a), signed24(b))),
    v_mad_u32_u24: eachLane('u32', ['b32', 'b32', 'u32'], (a, b, c) => unsigned24(a) * unsigned24(b) + c),
    v_mad_i32_i24: over('i32', 3, (a, b, c) => signed24(a) * signed24(b) + c),
    v_mad_u32_u16: eachLane('u32', ['u16', 'u16', 'u32'], (a, b, c) => a * b + c),
    v_mad_i32_i16: eachLane('i32', ['i16', 'i16', 'i32'], (a, b, c) => a * b + c),
    v_mad_u64_u32: multiplyAdd64(false),
    v_mad_i64_i32: multiplyAdd64(true),

    v_dot2_i32_i16: dot2,
    v_dot2c_i32_i16: dot2,
    v_dot4_i32_i8: dot4,
    v_dot4c_i32_i8: dot4,
    v_dot8_i32_i4: dot8,
    v_dot8c_i32_i4: dot8,
    v_dot2_u32_u16: overFields('u32', 16, product),
    v_dot4_u32_u8: overFields('u32', 8, product),
    v_dot8_u32_u4: overFields('u32', 4, product),
    v_sad_u8: overFields('u32', 8, distance),
    v_sad_hi_u8: overFields('u32', 8, (a, b) => distance(a, b) * 0x10000),
    v_msad_u8: overFields('u32', 8, maskedDistance),
    v_qsad_pk_u16_u8: overWindows(distance),
    v_mqsad_pk_u16_u8: overWindows(maskedDistance),
    v_sad_u16: overFields('u32', 16, distance),
    v_sad_u32: over('u32', 3, (a, b, c) => distance(a, b) + c),
    v_lerp_u8: ternary(averageBytes),

    v_pack_b32_f16: eachLane('b32', ['u16', 'u16'], packHalves),
    v_cvt_pk_u16_u32: eachLane('b32', ['u32', 'u32'], (a, b) => packHalves(Math.min(a, 0xffff), Math.min(b, 0xffff))),
    v_cvt_pk_i16_i32: binary((a, b) => packHalves(clamp(a, -0x8000, 0x7fff), clamp(b, -0x8000, 0x7fff))),
    v_sat_pk_u8_i16: unary((a) => clamp((a << 16) >> 16, 0, 255) | (clamp(a >> 16, 0, 255) << 8)),
  };
  for (const [name, words] of Object.entries(QUICK_LOOPS)) operations[name] = { ...operations[name], words };
  return operations;
}
