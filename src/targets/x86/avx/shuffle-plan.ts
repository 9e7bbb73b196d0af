/**
 * Finds a short sequence of AVX2 instructions for any shuffle of the bytes of two 256-bit vectors.
 *
 * Most of AVX2's shuffles keep each byte in its half. So one that crosses moves halves or quadwords across, before or after a shuffle
 * that does not. A step may have an SSE opcode, which stands for its 256-bit twin.
 */

import { times } from '../../../support/arrays.ts';
import { X86 } from '../generated/instructions.ts';
import { agrees, VECTOR_BYTES as HALF, inLanes, Lane, lanesRead, type Mask, only, selector } from '../vector/masks.ts';
import { ShufflePlanner } from '../vector/shuffle-plan.ts';
import { cheapest, constant, FIRST, SECOND, Source, type Step, step, ZERO } from '../vector/steps.ts';
import { longTwin, NO_TWIN } from './twins.ts';

export const WIDE_BYTES = 2 * HALF;

/** By the logarithm of the lane size. */
export const BROADCASTS = [X86.VPBROADCASTBrr, X86.VPBROADCASTWrr, X86.VBROADCASTSSrr, X86.VPBROADCASTQrr];
/** An instruction that crosses halves takes longer than others. */
const CROSSING = 3;

function isSecond(byte: number): boolean {
  return byte >= WIDE_BYTES;
}

/** The logarithm of the lane size if the mask copies lane 0 to all lanes; else -1. */
function broadcastSize(mask: Mask): number {
  for (let log = 3; log >= 0; log--) if (agrees(mask, (at) => at % (1 << log))) return log;
  return -1;
}

export class WideShufflePlanner {
  /** Without SSE4.1, whose extensions cross halves in their long forms. */
  private readonly narrow = new ShufflePlanner(true, false);
  private readonly known = new Map<string, Step>();

  /** `mask` has an entry for each byte. */
  plan(mask: Mask): Step {
    const key = String.fromCharCode(...mask);
    const plan = this.known.get(key) ?? this.search(mask, FIRST, SECOND);
    this.known.set(key, plan);
    return plan;
  }

  private search(mask: Mask, a: Step, b: Step): Step {
    if (!crosses(mask)) return this.withinHalves(mask, a, b);
    const read = lanesRead(mask);
    if (read.every(isSecond))
      return this.search(
        mask.map((byte) => (byte < 0 ? byte : byte - WIDE_BYTES)),
        b,
        b,
      );
    const halves = inLanes(mask, HALF);
    if (halves) return halfShuffle(halves, a, b);
    const ways = [this.acrossFirst(mask, a, b), this.acrossLast(mask, a, b), this.halvesLast(mask, a, b)];
    if (!read.some(isSecond)) return cheapest(permutation(mask, a), ...ways);
    return cheapest(
      ...ways,
      blended(mask, (part) => this.search(part, a, b)),
    );
  }

  private withinHalves(mask: Mask, a: Step, b: Step): Step {
    const read = lanesRead(mask);
    if (read.length === 0) return mask.includes(Lane.Zero) ? ZERO : a;
    const repeated = this.repeated(mask, a, b);
    if (read.some((byte) => isSecond(byte) !== isSecond(read[0])))
      return cheapest(
        repeated,
        blended(mask, (part) => this.withinHalves(part, a, b)),
      );
    return cheapest(
      repeated,
      step(X86.PSHUFBrr, [isSecond(read[0]) ? b : a, constant(mask.map((byte) => (byte < 0 ? 0x80 : byte % HALF)))]),
    );
  }

  /** Where both halves are shuffled alike. */
  private repeated(mask: Mask, a: Step, b: Step): Step | undefined {
    const narrowed = mask.map((byte) => (byte < 0 ? byte : (byte % HALF) + (isSecond(byte) ? HALF : 0)));
    const common = times(HALF, (at) => (narrowed[at] === Lane.Undefined ? narrowed[at + HALF] : narrowed[at]));
    if (!agrees(narrowed, (at) => common[at % HALF])) return undefined;
    const plan = this.narrow.plan(common, a, b);
    const hasTwins = (part: Step): boolean =>
      part === a ||
      part === b ||
      ((part.opcode === Source.Constant || longTwin(part.opcode) !== NO_TWIN || part === ZERO) && part.sources.every(hasTwins));
    return hasTwins(plan) ? plan : undefined;
  }

  /** Where each half of the result reads two halves at most: brings those to its side. */
  private acrossFirst(mask: Mask, a: Step, b: Step): Step | undefined {
    const [low, high] = [mask.slice(0, HALF), mask.slice(HALF)].map((part) => lanesRead(part.map((byte) => byte >> 4)));
    if (low.length > 2 || high.length > 2) return undefined;
    const brought = (sides: readonly Mask[]): Step => {
      const [x, y] = [0, 1].map((which) =>
        halfShuffle(
          sides.map((side) => side[which] ?? Lane.Undefined),
          a,
          b,
        ),
      );
      const rest = mask.map((byte, at) => (byte < 0 ? byte : sides[at >> 4].indexOf(byte >> 4) * WIDE_BYTES + (at & HALF) + (byte % HALF)));
      return this.withinHalves(rest, x, y);
    };
    return cheapest(brought([low, high]), brought([low, [high[1] ?? Lane.Undefined, high[0] ?? Lane.Undefined]]));
  }

  /** Where each half of the result reads one side of the inputs, as in an interleaving: makes each by itself, and then joins them. */
  private halvesLast(mask: Mask, a: Step, b: Step): Step | undefined {
    const parts = [mask.slice(0, HALF), mask.slice(HALF)];
    const sides = parts.map((part) => lanesRead(part.map((byte) => (byte < 0 ? byte : (byte >> 4) & 1))));
    if (sides.some((read) => read.length !== 1)) return undefined;
    const unused = new Array<number>(HALF).fill(Lane.Undefined);
    const [low, high] = parts.map((part, half) => this.withinHalves(sides[half][0] ? [...unused, ...part] : [...part, ...unused], a, b));
    return halfShuffle([sides[0][0], 2 + sides[1][0]], low, high);
  }

  /** Where each quadword of the result reads one side of the inputs: makes it on that side, and then moves it. */
  private acrossLast(mask: Mask, a: Step, b: Step): Step | undefined {
    const before = new Array<number>(WIDE_BYTES).fill(Lane.Undefined);
    const next = [0, 2];
    const places: number[] = [];
    for (let at = 0; at < WIDE_BYTES; at += 8) {
      const qword = mask.slice(at, at + 8);
      const [side = next[0] < 2 ? 0 : 1, other] = lanesRead(qword.map((byte) => (byte < 0 ? byte : (byte >> 4) & 1)));
      if (other !== undefined || next[side] === 2 * side + 2) return undefined;
      places.push(next[side]);
      before.splice(8 * next[side]++, 8, ...qword);
    }
    return step(X86.VPERMQYri, [this.withinHalves(before, a, b)], selector(places), CROSSING);
  }
}

function crosses(mask: Mask): boolean {
  return mask.some((byte, at) => byte >= 0 && (byte & HALF) !== (at & HALF));
}

function halfShuffle(halves: Mask, a: Step, b: Step): Step {
  const input = (half: number): Step => (half < 2 ? a : b);
  const [low, high] = halves;
  if (agrees(halves, (at) => at)) return a;
  if (agrees(halves, (at) => at + 2)) return b;
  if (low >= 0 && high >= 0 && low % 2 === 0) {
    return high % 2 ? step(X86.VPBLENDDYrr, [input(low), input(high)], 0xf0) : step(X86.VINSERTI128rri, [input(low), input(high)], 1);
  }
  const read = lanesRead(halves);
  const sources = [input(read[0]), input(read[read.length - 1])];
  // 8 clears a half.
  return step(X86.VPERM2I128Yrr, sources, (low < 0 ? 8 : low % 2) | ((high < 0 ? 8 : 2 + (high % 2)) << 4), CROSSING);
}

/** One instruction on one input. */
function permutation(mask: Mask, a: Step): Step | undefined {
  if (mask.includes(Lane.Zero)) return undefined;
  const log = broadcastSize(mask);
  if (log >= 0) return step(BROADCASTS[log], [a]);
  const qwords = inLanes(mask, 8);
  if (qwords) return step(X86.VPERMQYri, [a], selector(qwords), CROSSING);
  const dwords = inLanes(mask, 4);
  const indexes = dwords && times(WIDE_BYTES, (at) => (at % 4 === 0 ? Math.max(dwords[at / 4], 0) : 0));
  return indexes && step(X86.VPERMDYrr, [constant(indexes), a], undefined, CROSSING);
}

/** Has `place` move each input's bytes to where they belong, and then chooses between the two. */
function blended(mask: Mask, place: (part: Mask) => Step): Step {
  const parts = (others: Lane): Step[] => [only(mask, (byte) => !isSecond(byte), others), only(mask, isSecond, others)].map(place);
  const choice = mask.map((byte, at) => (byte < 0 ? byte : at + (byte & WIDE_BYTES)));
  const fromSecond = (lanes: Mask): number => lanes.reduce((bits, lane, at) => (lane >= lanes.length ? bits | (1 << (at % 8)) : bits), 0);
  const placed = parts(Lane.Undefined);
  if (!mask.includes(Lane.Zero)) {
    const dwords = inLanes(choice, 4);
    if (dwords) return step(X86.VPBLENDDYrr, placed, fromSecond(dwords));
    // One immediate serves both halves.
    const words = inLanes(choice, 2);
    if (words && agrees(words, (at) => at + ((fromSecond(words) >> (at % 8)) & 1) * words.length))
      return step(X86.PBLENDWrri, placed, fromSecond(words));
  }
  const byBytes = step(X86.VPBLENDVBYrrr, [...placed, constant(mask.map((byte) => (isSecond(byte) ? 0xff : 0)))], undefined, 3);
  return cheapest(step(X86.PORrr, parts(Lane.Zero)), byBytes);
}
