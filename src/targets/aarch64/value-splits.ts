/** How AArch64's conventions cut a value into pieces that each fit a register. The rules, quirks included, are those of llc. */
import { fillingVector, type Split, splitIntoWords } from '../../codegen/calls/assignment.ts';
import { AbiFlag, type AbiValue } from '../../codegen/calls/signature.ts';
import { elementBits, elementType, isFloat, isVector, sizeInBits, Type, vectorOfSize } from '../../mir/types.ts';

const LANE_TYPES = [Type.S8, Type.S16, Type.S32, Type.S64, Type.F16, Type.BF16, Type.F32, Type.F64];

export interface Pieces {
  readonly split: Split;
  /** The type of the register that carries each piece. */
  readonly carrier: Type;
}

export function splitValue({ type, flags }: AbiValue): Pieces {
  const element = elementType(type);
  const inVectors = isVector(type) ? splitIntoVectors(type) : undefined;
  if (inVectors) return { split: inVectors, carrier: inVectors.piece };
  const split = splitIntoWords(type, Type.S64);
  // A vector of one lane is a D register, unless the lane is a 16-bit float. So is each 64-bit lane of a vector taken apart.
  const isLoneLane = flags & AbiFlag.OneLane && !(isFloat(element) && elementBits(element) === 16);
  if (LANE_TYPES.includes(element) && (isLoneLane || (isVector(type) && elementBits(type) === 64))) return { split, carrier: Type.F64 };
  return { split, carrier: isFloat(element) ? element : sizeInBits(split.piece) > 32 ? Type.S64 : Type.S32 };
}

/** Undefined if the vector travels lane by lane. */
function splitIntoVectors(type: Type): Split | undefined {
  const whole = fillingVector(type, LANE_TYPES);
  if (whole === undefined) return undefined;
  const pieceBits = Math.min(sizeInBits(whole), 128);
  const piece = vectorOfSize(pieceBits, elementBits(whole) === 16 ? Type.S16 : elementType(whole));
  return { whole, piece, count: sizeInBits(whole) / pieceBits };
}
