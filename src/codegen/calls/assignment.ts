/**
 * The one place that decides how values travel. A target's convention sees a signature and answers with parts; it makes
 * no code. A value is first widened to its `whole` type, then cut into equal pieces, and each piece is carried by one part.
 */

import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import {
  elementBits,
  elementType,
  intType,
  isFloat,
  laneCount,
  sizeInBits,
  sizeInBytes,
  Type,
  vectorOfSize,
  vectorType,
  withElement,
} from '../../mir/types.ts';
import { alignTo, isPowerOfTwo, nextPowerOfTwo } from '../../support/math.ts';
import { AbiFlag, type AbiValue } from './signature.ts';

/** How a narrow thing fills a wider type. A vector gains undefined lanes if the wider type has more. */
export const enum Extension {
  /** Its bits are carried, and the others are undefined. */
  Any,
  Sign,
  Zero,
  /** Its value is converted to a wider floating-point type. */
  Float,
}

/** How a value is cut up: `count` pieces of type `piece`, lowest first, make up `whole`. */
export interface Split {
  readonly whole: Type;
  readonly piece: Type;
  readonly count: number;
}

export interface Part {
  /** `NO_REG` if the part is on the stack. */
  readonly reg: Reg;
  /** A legal type, at least as wide as the piece. */
  readonly type: Type;
  readonly extension: Extension;
  /** From the first stack argument. */
  readonly offset: number;
  /** How much of the stack it fills, which may be less than `type` holds. */
  readonly bytes: number;
  /** Of its stack slot. If this exceeds the stack's own, a caller realigns its frame. */
  readonly alignment: number;
}

export const enum Mode {
  Direct,
  /** The caller makes a copy in its own frame, and the one part carries its address. */
  Indirect,
  /** The memory that the value points to travels: its first bytes in any register parts, the rest in a last part on the stack. */
  Block,
}

export interface Passing {
  readonly value: AbiValue;
  readonly mode: Mode;
  readonly split: Split;
  readonly parts: readonly Part[];
}

export interface TypedRegister {
  readonly reg: Reg;
  readonly type: Type;
}

export function unsplit(type: Type): Split {
  return { whole: type, piece: type, count: 1 };
}

/** Lane by lane, with an integer that is wider than a word in several. So is an `f128` where words have 32 bits. */
export function splitIntoWords(type: Type, wordType: Type): Split {
  const isWhole = isFloat(type) && (elementType(type) !== Type.F128 || wordType === Type.S64);
  const words = isWhole ? 1 : Math.ceil(elementBits(type) / sizeInBits(wordType));
  if (words === 1) return { whole: type, piece: elementType(type), count: laneCount(type) };
  return { whole: withElement(type, intType(words * sizeInBits(wordType))), piece: wordType, count: laneCount(type) * words };
}

export function extensionOf(value: AbiValue): Extension {
  if (value.flags & AbiFlag.SignExt) return Extension.Sign;
  return value.flags & AbiFlag.ZeroExt ? Extension.Zero : Extension.Any;
}

export function inRegister(reg: Reg, type: Type, extension = Extension.Any): Part {
  return { reg, type, extension, offset: 0, bytes: 0, alignment: 1 };
}

/** A convention's answer for the arguments, or the results, of one signature; and its record of what is taken so far. */
export class Assignment {
  /** One for each value, in order. */
  readonly passings: Passing[] = [];
  stackBytes = 0;
  /** How much of the stack the callee removes. */
  poppedBytes = 0;
  /** For a variadic signature: the registers in which a callee may find more than its named arguments. */
  readonly variadicRegisters: TypedRegister[] = [];
  /** Constants that a caller puts in registers besides the arguments. */
  readonly presets: (TypedRegister & { readonly value: number })[] = [];
  /** The results lie on a stack of registers, from which the caller must take them even if it has no use for them. */
  mustBeRead = false;
  private readonly takenUnits: number[] = [];

  constructor(private readonly registers: RegisterInfo) {}

  isFree(reg: Reg): boolean {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) if (this.takenUnits.includes(unitList[i])) return false;
    return true;
  }

  /** Those of `candidates` that nothing overlaps yet. */
  free(candidates: readonly Reg[]): Reg[] {
    return candidates.filter((reg) => this.isFree(reg));
  }

  reserve(reg: Reg): void {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++) this.takenUnits.push(unitList[i]);
  }

  /** The first free register of `candidates`, which fills any hole that alignment left; or `NO_REG`. */
  take(candidates: readonly Reg[]): Reg {
    for (let i = 0; i < candidates.length; i++) {
      if (!this.isFree(candidates[i])) continue;
      this.reserve(candidates[i]);
      return candidates[i];
    }
    return NO_REG;
  }

  /** The first `count` free neighbours in `candidates` that start at a multiple of `step`; or undefined. */
  takeBlock(candidates: readonly Reg[], count: number, step = 1): Reg[] | undefined {
    for (let start = 0; start + count <= candidates.length; start += step) {
      const block = candidates.slice(start, start + count);
      if (this.free(block).length < count) continue;
      for (const reg of block) this.reserve(reg);
      return block;
    }
    return undefined;
  }

  /** The next stack slot, of `slotBytes` bytes. The part fills `bytes` of them. */
  onStack(type: Type, extension: Extension, slotBytes: number, alignment: number, bytes = Math.min(slotBytes, sizeInBytes(type))): Part {
    const offset = alignTo(this.stackBytes, alignment);
    this.stackBytes = offset + slotBytes;
    return { reg: NO_REG, type, extension, offset, bytes, alignment };
  }

  /** A `ByVal` block that goes wholly on the stack, in whole words. */
  passBlockOnStack(value: AbiValue, wordType: Type): void {
    const word = sizeInBytes(wordType);
    const slotBytes = alignTo(Math.max(value.blockBytes, 1), word);
    const part = this.onStack(wordType, Extension.Any, slotBytes, Math.max(value.alignment, word), value.blockBytes);
    this.pass(value, unsplit(value.type), [part], Mode.Block);
  }

  pass(value: AbiValue, split: Split, parts: readonly Part[], mode = Mode.Direct): void {
    this.passings.push({ value, mode, split, parts });
  }
}

/**
 * For vector registers of 64 and 128 bits with lanes of `laneTypes`: the type, with wider or more lanes, in which a vector
 * fills some of them. Undefined if it travels lane by lane.
 */
export function fillingVector(type: Type, laneTypes: readonly Type[]): Type | undefined {
  const element = elementType(type);
  const lanes = laneCount(type);
  const padded = nextPowerOfTwo(lanes) * elementBits(type);
  if (!isFloat(type) && isPowerOfTwo(lanes) && (padded < 64 || !laneTypes.includes(element))) {
    const wider = [8, 16, 32, 64].find((bits) => bits > elementBits(type) && (lanes * bits === 64 || lanes * bits === 128));
    return wider === undefined ? undefined : vectorType(lanes, intType(wider));
  }
  const fits = laneTypes.includes(element) && (isPowerOfTwo(lanes) || padded === 64 || padded === 128);
  return fits ? vectorOfSize(Math.max(padded, 64), element) : undefined;
}
