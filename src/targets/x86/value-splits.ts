/** How x86's conventions cut a value into pieces that each fit a register. The rules, quirks included, are those of llc. */
import { type Split, splitIntoWords, unsplit } from '../../codegen/calls/assignment.ts';
import { AbiFlag, type AbiValue } from '../../codegen/calls/signature.ts';
import type { FeatureSet } from '../../mc/features.ts';
import { elementBits, elementType, intType, isVector, laneCount, Type, typeName, vectorOfSize, vectorType } from '../../mir/types.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { isPowerOfTwo, nextPowerOfTwo } from '../../support/math.ts';
import { Feature } from './generated/features.ts';

const LANE_TYPES = [Type.S8, Type.S16, Type.S32, Type.S64, Type.F16, Type.BF16, Type.F32, Type.F64];

export function splitValue({ type, flags }: AbiValue, wordType: Type, features: FeatureSet): Split {
  if (isVector(type) && features.has(Feature.AVX512F) && nextPowerOfTwo(laneCount(type)) * Math.max(elementBits(type), 8) > 256) {
    throw new CompileError(`a value of type ${typeName(type)} travels in AVX-512 registers, which are not supported`);
  }
  const inVectors =
    isVector(type) || (flags & AbiFlag.OneLane && isHalf(type)) ? splitIntoVectors(type, features.has(Feature.AVX) ? 256 : 128) : undefined;
  return inVectors ?? splitIntoWords(type, wordType);
}

function isHalf(type: Type): boolean {
  return type === Type.F16 || type === Type.BF16;
}

/** Undefined if the vector travels lane by lane. */
function splitIntoVectors(type: Type, registerBits: number): Split | undefined {
  const element = elementType(type);
  const lanes = laneCount(type);
  const fillsRegister = (bits: number): boolean => bits === 128 || bits === registerBits;
  if (!LANE_TYPES.includes(element)) {
    const wider = [8, 16, 32, 64].find((bits) => bits > elementBits(type) && fillsRegister(lanes * bits));
    return wider === undefined ? undefined : unsplit(vectorType(lanes, intType(wider)));
  }
  const padded = nextPowerOfTwo(lanes) * elementBits(type);
  if (!isPowerOfTwo(lanes) && !fillsRegister(padded) && !(isHalf(element) && lanes < 8)) return undefined;
  const bits = Math.max(padded, 128);
  const pieceBits = Math.min(bits, registerBits);
  return {
    whole: vectorOfSize(bits, element),
    piece: vectorOfSize(pieceBits, isHalf(element) ? Type.S16 : element),
    count: bits / pieceBits,
  };
}
