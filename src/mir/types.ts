/**
 * Low-level types: integers, floating-point formats and vectors of them. A pointer is an integer of its width; its
 * address space travels with each memory access. Types are interned, and the common ones have fixed ids below
 * `SIMPLE_TYPES`, so that tables can be indexed by type.
 */

export const enum Type {
  None,
  S1,
  S8,
  S16,
  S32,
  S64,
  S128,
  F16,
  BF16,
  F32,
  F64,
  F80,
  F128,
  V8S8,
  V4S16,
  V2S32,
  V2F32,
  V16S8,
  V8S16,
  V4S32,
  V2S64,
  V8F16,
  V4F32,
  V2F64,
  V32S8,
  V16S16,
  V8S32,
  V4S64,
  V8F32,
  V4F64,
  V2S16,
  V2F16,
}

/** Only simple types can be legal. */
export const SIMPLE_TYPES = 32;

// By type, from `Type.None`.
const elementSizes = [0];
const laneCounts = [0];
const elements = [Type.None];
const integers = new Map<number, Type>();
const vectors = new Map<number, Type>();

function addType(bits: number, lanes: number, element: Type): Type {
  // A count that came from a table of doubles would turn these into tables of doubles, and slow all their readers.
  elementSizes.push(bits | 0);
  laneCounts.push(lanes | 0);
  return elements.push(element === Type.None ? elements.length : element) - 1;
}

export function intType(bits: number): Type {
  let type = integers.get(bits);
  if (type === undefined) {
    type = addType(bits, 1, Type.None);
    integers.set(bits, type);
  }
  return type;
}

/** A vector of one lane is its element. */
export function vectorType(lanes: number, element: Type): Type {
  if (lanes === 1) return element;
  const key = element * 2 ** 24 + lanes;
  let type = vectors.get(key);
  if (type === undefined) {
    type = addType(elementSizes[element], lanes, element);
    vectors.set(key, type);
  }
  return type;
}

// The simple types, in the order of their ids.
for (const bits of [1, 8, 16, 32, 64, 128]) intType(bits);
for (const bits of [16, 16, 32, 64, 80, 128]) addType(bits, 1, Type.None);
for (const element of [Type.S8, Type.S16, Type.S32, Type.F32]) vectorOfSize(64, element);
for (const element of [Type.S8, Type.S16, Type.S32, Type.S64, Type.F16, Type.F32, Type.F64]) vectorOfSize(128, element);
for (const element of [Type.S8, Type.S16, Type.S32, Type.S64, Type.F32, Type.F64]) vectorOfSize(256, element);
for (const element of [Type.S16, Type.F16]) vectorOfSize(32, element);

/** The vector of `element` that fills `bits`. */
export function vectorOfSize(bits: number, element: Type): Type {
  return vectorType(bits / elementSizes[element], element);
}

/** 1 for a scalar. */
export function laneCount(type: Type): number {
  return laneCounts[type];
}

/** A scalar is its own element. */
export function elementType(type: Type): Type {
  return elements[type];
}

export function elementBits(type: Type): number {
  return elementSizes[type];
}

export function sizeInBits(type: Type): number {
  return elementSizes[type] * laneCounts[type];
}

/** The bytes that a store of the type writes. Lanes are packed without gaps. */
export function sizeInBytes(type: Type): number {
  return Math.ceil(sizeInBits(type) / 8);
}

export function isVector(type: Type): boolean {
  return laneCounts[type] > 1;
}

/** True of vectors of floating-point lanes too. */
export function isFloat(type: Type): boolean {
  return elements[type] >= Type.F16 && elements[type] <= Type.F128;
}

export function isScalarInt(type: Type): boolean {
  return laneCounts[type] === 1 && !isFloat(type);
}

/** The type with as many lanes as `type`, each of them `element`. */
export function withElement(type: Type, element: Type): Type {
  return vectorType(laneCounts[type], element);
}

/** The type with integer lanes of the same number and width. */
export function asInteger(type: Type): Type {
  return isFloat(type) ? withElement(type, intType(elementSizes[type])) : type;
}

export function typeName(type: Type): string {
  if (isVector(type)) return `<${laneCounts[type]} x ${typeName(elements[type])}>`;
  if (type === Type.BF16) return 'bf16';
  return `${isFloat(type) ? 'f' : 's'}${elementSizes[type]}`;
}
