/**
 * Finds a short sequence of SSE instructions for any shuffle of the bytes of two vectors.
 *
 * Masks that one instruction does are looked up. Others are broken up in several ways, of which the cheapest wins. Each way
 * leads to masks with wider lanes, fewer inputs, fewer zeros or lower indexes, so the search ends. It runs before V8 has
 * optimised it, so a way is not tried where another is known to be as cheap.
 */

import { times } from '../../../support/arrays.ts';
import { X86 } from '../generated/instructions.ts';
import { dwordShuffle, halvesApart, insertWord, wordShuffle } from './lane-shuffles.ts';
import { agrees, inBytes, inLanes, Lane, lanesRead, type Mask, only, selector, VECTOR_BYTES } from './masks.ts';
import { cheapest, constant, FIRST, SECOND, type Step, step, ZERO } from './steps.ts';

/** By the logarithm of the lane size. */
const UNPACK_LOW = [X86.PUNPCKLBWrr, X86.PUNPCKLWDrr, X86.PUNPCKLDQrr, X86.PUNPCKLQDQrr];
const UNPACK_HIGH = [X86.PUNPCKHBWrr, X86.PUNPCKHWDrr, X86.PUNPCKHDQrr, X86.PUNPCKHQDQrr];
/** By the logarithm of the lane size, less one. */
const SHIFT_UP = [X86.PSLLWri, X86.PSLLDri, X86.PSLLQri, X86.PSLLDQri];
const SHIFT_DOWN = [X86.PSRLWri, X86.PSRLDri, X86.PSRLQri, X86.PSRLDQri];
const ZERO_EXTENSIONS: readonly (readonly [from: number, to: number, opcode: X86])[] = [
  [1, 2, X86.PMOVZXBWrr],
  [1, 4, X86.PMOVZXBDrr],
  [1, 8, X86.PMOVZXBQrr],
  [2, 4, X86.PMOVZXWDrr],
  [2, 8, X86.PMOVZXWQrr],
  [4, 8, X86.PMOVZXDQrr],
];

/** Up to this cost the slowest search seldom finds better. */
const NOT_WORTH_SEARCHING = 16;
/** What SSE2 takes, at the least, to move several bytes within each of two inputs and join them. */
const TWO_BYTE_SHUFFLES = 14;

function isSecond(byte: number): boolean {
  return byte >= VECTOR_BYTES;
}

function readsFirst(mask: Mask): boolean {
  for (let at = 0; at < VECTOR_BYTES; at++) if (mask[at] >= 0 && mask[at] < VECTOR_BYTES) return true;
  return false;
}

/** Whether the bytes of each input go more than one distance. */
function movesBoth(mask: Mask): boolean {
  return distances(only(mask, isSecond)).length >= 2 && distances(only(mask, (byte) => !isSecond(byte))).length >= 2;
}

/** Clears the bytes that the mask zeroes. */
function cleared(value: Step, mask: Mask): Step {
  return step(X86.PANDrr, [value, constant(mask.map((byte) => (byte === Lane.Zero ? 0 : 0xff)))]);
}

export class ShufflePlanner {
  /** The plans that start from the inputs themselves. */
  private readonly known = new Map<string, Step>();

  constructor(
    private readonly hasSsse3: boolean,
    private readonly hasSse41: boolean,
  ) {}

  /** `mask` has an entry for each byte. */
  plan(mask: Mask, a: Step = FIRST, b: Step = SECOND): Step {
    if (a.cost + b.cost > 0) return this.search(mask, a, b);
    const key = String.fromCharCode(a.opcode, b.opcode, ...mask);
    const plan = this.known.get(key) ?? this.search(mask, a, b);
    this.known.set(key, plan);
    return plan;
  }

  private search(mask: Mask, a: Step, b: Step): Step {
    const usesA = readsFirst(mask);
    const usesB = Math.max(...mask) >= VECTOR_BYTES;
    const zeroes = mask.includes(Lane.Zero);
    if (!usesA && !usesB) return zeroes ? ZERO : a;
    if (usesB && (!usesA || a === b)) {
      const folded = mask.map((byte) => (isSecond(byte) ? byte - VECTOR_BYTES : byte));
      return this.plan(folded, b);
    }
    if (!usesB) return zeroes ? this.withZeros(mask, a) : this.oneInput(mask, a);
    if (!zeroes) return this.twoInputs(mask, a, b);
    const whole = this.plan(
      only(mask, (byte) => byte >= 0),
      a,
      b,
    );
    return cheapest(cleared(whole, mask), this.united(mask, a, b));
  }

  private oneInput(mask: Mask, a: Step): Step {
    if (agrees(mask, (at) => at)) return a;
    const dwords = inLanes(mask, 4);
    if (dwords) return step(X86.PSHUFDri, [a], selector(dwords));
    const words = inLanes(mask, 2);
    const direct = (words && halvesApart(words, a)) ?? this.extension(mask, a) ?? shift(mask, a) ?? unpack(mask, a, a);
    if (direct && direct.cost <= a.cost + 2) return direct;
    if (this.hasSsse3) return byteShuffle(mask, a);
    if (words) return cheapest(direct, wordShuffle(words, a));
    const simple = byDistance(mask, a, cheapest(this.unpackedFirst(mask, a, a), this.packed(mask, a, a)));
    return simple.cost - a.cost <= NOT_WORTH_SEARCHING ? simple : cheapest(simple, this.byParity(mask, a));
  }

  private withZeros(mask: Mask, a: Step): Step {
    const direct = this.extension(mask, a) ?? shift(mask, a) ?? unpack(mask, a, ZERO);
    if (direct) return direct;
    if (agrees(mask, (at) => (at < 8 ? at : Lane.Zero))) return step(X86.MOVZPQILo2PQIrr, [a]);
    const moved = this.plan(
      only(mask, (byte) => byte >= 0),
      a,
    );
    if (moved === a) return cleared(a, mask);
    if (this.hasSsse3) return byteShuffle(mask, a);
    return byDistance(mask, a, cheapest(cleared(moved, mask), this.interleaved(mask, a, ZERO)));
  }

  private twoInputs(mask: Mask, a: Step, b: Step): Step {
    const direct = unpack(mask, a, b) ?? this.blendInPlace(mask, a, b) ?? this.rotation(mask, a, b);
    if (direct) return direct;
    const dwords = inLanes(mask, 4);
    if (dwords) return dwordShuffle(dwords, a, b);
    const words = inLanes(mask, 2);
    const interleaved = this.interleaved(mask, a, b);
    if (interleaved && interleaved.cost - a.cost - b.cost <= 4) return interleaved;
    const narrowed = words ? this.withWordInserted(words, a, b) : this.packed(mask, a, b);
    const unpacked = this.unpackedFirst(mask, a, b);
    const best = cheapest(interleaved, unpacked, narrowed);
    if (!words && !this.hasSsse3 && best && best.cost - a.cost - b.cost <= TWO_BYTE_SHUFFLES && movesBoth(mask)) return best;
    return cheapest(interleaved, unpacked, this.blended(mask, a, b), this.united(mask, a, b), narrowed);
  }

  private extension(mask: Mask, a: Step): Step | undefined {
    if (!this.hasSse41) return undefined;
    const found = ZERO_EXTENSIONS.find(([from, to]) =>
      agrees(mask, (at) => (at % to < from ? Math.floor(at / to) * from + (at % to) : Lane.Zero)),
    );
    return found && step(found[2], [a]);
  }

  private rotation(mask: Mask, a: Step, b: Step): Step | undefined {
    const at = mask.findIndex((byte) => byte >= 0);
    const by = (mask[at] - at) & (2 * VECTOR_BYTES - 1);
    if (!this.hasSsse3 || !agrees(mask, (to) => (to + by) % (2 * VECTOR_BYTES))) return undefined;
    return step(X86.PALIGNRrri, isSecond(by) ? [a, b] : [b, a], by % VECTOR_BYTES);
  }

  /** One instruction that leaves each lane where it is. */
  private blendInPlace(mask: Mask, a: Step, b: Step): Step | undefined {
    for (const [size, opcode] of [
      [8, X86.MOVSDrr],
      [4, X86.MOVSSrr],
    ]) {
      if (agrees(mask, (at) => (at < size ? at + VECTOR_BYTES : at))) return step(opcode, [a, b]);
      if (agrees(mask, (at) => (at < size ? at : at + VECTOR_BYTES))) return step(opcode, [b, a]);
    }
    const words = this.hasSse41 ? inLanes(mask, 2) : undefined;
    if (!words?.every((word, at) => word < 0 || word % 8 === at)) return undefined;
    const fromB = words.reduce((bits, word, at) => (word >= 8 ? bits | (1 << at) : bits), 0);
    return step(X86.PBLENDWrri, [a, b], fromB);
  }

  /** Where an instruction or two can choose between the inputs: first moves each one's lanes to their places. */
  private blended(mask: Mask, a: Step, b: Step): Step | undefined {
    const choice = mask.map((byte, at) => (byte < 0 ? byte : at + (byte & VECTOR_BYTES)));
    const dwords = inLanes(choice, 4);
    if (!dwords && !this.blendInPlace(choice, a, b)) return undefined;
    const [fromA, fromB] = [only(mask, (byte) => !isSecond(byte)), only(mask, isSecond)].map((part) => this.plan(part, a, b));
    return this.blendInPlace(choice, fromA, fromB) ?? dwordShuffle(dwords as Mask, fromA, fromB);
  }

  /** Shuffles each input with zeros in the other's places. */
  private united(mask: Mask, a: Step, b: Step): Step {
    const parts = [only(mask, (byte) => !isSecond(byte), Lane.Zero), only(mask, isSecond, Lane.Zero)];
    return step(
      X86.PORrr,
      parts.map((part) => this.plan(part, a, b)),
    );
  }

  /** Where the result's lanes come from the inputs in turn: gathers each input's, then interleaves them. */
  private interleaved(mask: Mask, a: Step, b: Step): Step | undefined {
    const fromB = (byte: number): boolean => byte === Lane.Zero || isSecond(byte);
    for (let log = 3; log >= 0; log--) {
      const first = mask.findIndex((byte) => byte !== Lane.Undefined);
      const side = (at: number): number => (at >> log) & 1;
      const sideOfB = side(first) ^ Number(!fromB(mask[first]));
      if (!mask.every((byte, at) => byte === Lane.Undefined || fromB(byte) === (side(at) === sideOfB))) continue;
      const gathered = (which: number, half: number): Step => {
        const part = new Array<number>(VECTOR_BYTES).fill(Lane.Undefined);
        for (let at = 0; at < VECTOR_BYTES; at++) if (side(at) === which) part[unpackedFrom(at, log, half) % VECTOR_BYTES] = mask[at];
        return this.plan(part, a, b);
      };
      return cheapest(...[UNPACK_LOW, UNPACK_HIGH].map((opcodes, half) => step(opcodes[log], [gathered(0, half), gathered(1, half)])));
    }
    return undefined;
  }

  /** Where only one half of the inputs is read: interleaves that, and shuffles the one vector that results. */
  private unpackedFirst(mask: Mask, a: Step, b: Step): Step | undefined {
    const half = (lanesRead(mask)[0] >> 3) & 1;
    if (!mask.every((byte) => byte < 0 || ((byte >> 3) & 1) === half)) return undefined;
    const opcodes = half ? UNPACK_HIGH : UNPACK_LOW;
    if (a === b) {
      // Each byte is then both halves of a word.
      const doubled = mask.map((byte, at) => (byte < 0 ? byte : 2 * (byte & 7) + (at & 1)));
      return inLanes(doubled, 2) && this.plan(doubled, step(opcodes[0], [a, a]));
    }
    const joined = (log: number): Step => {
      const order = times(VECTOR_BYTES, (at) => unpackedFrom(at, log, half));
      const rest = mask.map((byte) => (byte < 0 ? byte : order.indexOf(byte)));
      return this.plan(rest, step(opcodes[log], [a, b]));
    };
    return cheapest(joined(3), joined(inLanes(mask, 2) ? 1 : 0));
  }

  /** Where only even bytes are read, or only odd ones: packs those into one vector, and shuffles that. */
  private packed(mask: Mask, a: Step, b: Step): Step | undefined {
    const read = lanesRead(mask);
    const parity = read[0] & 1;
    if (!read.every((byte) => (byte & 1) === parity) || Math.max(...read) === 0) return undefined;
    const low = lowBytes(a, parity);
    const rest = mask.map((byte) => (byte < 0 ? byte : byte >> 1));
    return this.plan(rest, step(X86.PACKUSWBrr, [low, a === b ? low : lowBytes(b, parity)]));
  }

  /** Any shuffle of one input's bytes, as up to four of its words: from each half of a word to each half. */
  private byParity(mask: Mask, a: Step): Step {
    const parts: Step[] = [];
    for (const to of [0, 1]) {
      for (const from of [0, 1]) {
        const part = only(mask, (byte, at) => (at & 1) === to && (byte & 1) === from, Lane.Zero);
        if (lanesRead(part).length === 0) continue;
        const words = times(8, (word) => (part[2 * word + to] < 0 ? Lane.Undefined : part[2 * word + to] >> 1));
        const moved = this.plan(inBytes(words), a);
        const shifted = from === to ? moved : step(to ? X86.PSLLWri : X86.PSRLWri, [moved], 8);
        const isClear = part.every((byte, at) => byte !== Lane.Zero || (from !== to && (at & 1) !== to));
        parts.push(isClear ? shifted : cleared(shifted, part));
      }
    }
    return union(parts);
  }

  /** Where one input gives a single word. */
  private withWordInserted(words: Mask, a: Step, b: Step): Step | undefined {
    const at = words.findIndex((word) => word >= 0 && words.filter((other) => other >= 0 && other >> 3 === word >> 3).length === 1);
    if (at < 0) return undefined;
    const rest = this.plan(inBytes(only(words, (_, index) => index !== at)), a, b);
    return insertWord(rest, at, words[at] < 8 ? a : b, words[at] & 7);
  }
}

/** The byte that an unpack of lanes of `1 << log` bytes puts at `at`. */
function unpackedFrom(at: number, log: number, half: number): number {
  return ((at >> log) & 1) * VECTOR_BYTES + half * 8 + ((at >> (log + 1)) << log) + (at & ((1 << log) - 1));
}

function unpack(mask: Mask, a: Step, b: Step): Step | undefined {
  const first = mask.findIndex((byte) => byte >= 0);
  const half = (mask[first] >> 3) & 1;
  const named = (byte: number): number => {
    if (!isSecond(byte)) return byte;
    if (b === ZERO) return Lane.Zero;
    return a === b ? byte - VECTOR_BYTES : byte;
  };
  for (let log = 0; log < 4; log++) {
    if (unpackedFrom(first, log, half) % VECTOR_BYTES !== mask[first] % VECTOR_BYTES) continue;
    const opcode = (half ? UNPACK_HIGH : UNPACK_LOW)[log];
    if (agrees(mask, (at) => named(unpackedFrom(at, log, half)))) return step(opcode, [a, b]);
    if (agrees(mask, (at) => named(unpackedFrom(at, log, half) ^ VECTOR_BYTES))) return step(opcode, [b, a]);
  }
  return undefined;
}

/** One shift of lanes of any size. */
function shift(mask: Mask, a: Step): Step | undefined {
  const moves = distances(mask);
  return moves.length === 1 ? shiftBy(mask, a, moves[0]) : undefined;
}

function shiftBy(mask: Mask, a: Step, down: number): Step | undefined {
  for (let log = 1; log <= 4 && down !== 0; log++) {
    if (!agrees(mask, (at) => ((at + down) >> log === at >> log ? at + down : Lane.Zero))) continue;
    return step((down > 0 ? SHIFT_DOWN : SHIFT_UP)[log - 1], [a], Math.abs(down) * (log === 4 ? 1 : 8));
  }
  return undefined;
}

/** How far down the bytes move, each distance once. */
function distances(mask: Mask): number[] {
  const found: number[] = [];
  for (let at = 0; at < VECTOR_BYTES; at++) if (mask[at] >= 0 && !found.includes(mask[at] - at)) found.push(mask[at] - at);
  return found;
}

/** Any shuffle of one input, by a shift for each distance that bytes move; or `rival`, unless that costs more. */
function byDistance(mask: Mask, a: Step, rival: Step | undefined): Step {
  const moves = distances(mask);
  // All but one take a shift and an `or`, and all but two a mask as well.
  if (rival && rival.cost - a.cost <= 7 * moves.length - 10) return rival;
  const parts = moves.map((down) => {
    const part = only(mask, (byte, at) => byte >= 0 && byte - at === down, Lane.Zero);
    const moved = only(part, (byte) => byte >= 0);
    return shiftBy(part, a, down) ?? cleared(shiftBy(moved, a, down) ?? a, part);
  });
  return cheapest(rival, union(parts));
}

function union(parts: readonly Step[]): Step {
  return parts.reduce((all, part) => step(X86.PORrr, [all, part]));
}

function byteShuffle(mask: Mask, a: Step): Step {
  return step(X86.PSHUFBrr, [a, constant(mask.map((byte) => (byte < 0 ? 0x80 : byte)))]);
}

/** The even or the odd bytes, each zero-extended to its word. */
function lowBytes(a: Step, parity: number): Step {
  return parity ? step(X86.PSRLWri, [a], 8) : step(X86.PANDrr, [a, constant(times(VECTOR_BYTES, (at) => (at & 1 ? 0 : 0xff)))]);
}
