/**
 * A module's constants, interned: equal constants have equal ids (`Data`, which can be large, is the exception). The makers
 * normalise, so an integer or floating-point zero is never `Zero`, and a vector of equal elements is never an `Aggregate`.
 */

import { grown } from '../support/arrays.ts';
import { newTable } from '../support/tables.ts';
import type { Global, IrFunction } from './globals.ts';
import { InstFlag, Opcode, Predicate } from './opcodes.ts';
import { METADATA, NO_TYPE, PTR, type Type, type TypeTable } from './types.ts';
import type { Constant } from './values.ts';

export const enum ConstantKind {
  /** A scalar integer: `intValue` if `isSmallInt`, else `bigValue` or `bits`. */
  Int,
  /** A scalar floating-point number: `bits`. */
  Float,
  /** A null pointer, `none`, or a vector, array or struct of zeros. */
  Zero,
  Undef,
  Poison,
  /** A vector, array or struct: `element`. */
  Aggregate,
  /** An array of 8, 16, 32 or 64-bit numbers: `data`, or `element`. */
  Data,
  /** A vector of one repeated element: `element`. */
  Splat,
  /** The address of `global`. */
  Global,
  /** `expression` */
  Expression,
  /** `blockAddress` */
  BlockAddress,
  /** `inlineAsm`. Only ever a callee. */
  InlineAsm,
  /** `dso_local_equivalent` and `no_cfi` of `global`. */
  DsoLocalEquivalent,
  NoCfi,
  /** A metadata argument of an intrinsic: `metadataText`. */
  Metadata,
}

/** Operands are laid out as an instruction's, but the mask of `shufflevector` is a third operand. */
export interface ConstantExpression {
  readonly opcode: Opcode;
  readonly operands: readonly Constant[];
  readonly flags: InstFlag;
  readonly predicate: Predicate;
  /** For `getelementptr`. */
  readonly elementType: Type;
}

export interface BlockAddress {
  readonly function: IrFunction;
  /** Indexes `function.addressedBlocks`, and `body.addressedBlocks` once the body is loaded. */
  readonly index: number;
}

export interface InlineAsm {
  /** One character for each byte. */
  readonly template: string;
  readonly constraints: string;
  readonly sideEffects: boolean;
  readonly alignStack: boolean;
  readonly intelDialect: boolean;
  readonly canUnwind: boolean;
}

type Payload = undefined | bigint | string | readonly Constant[] | Uint8Array | Global | ConstantExpression | BlockAddress | InlineAsm;

export class ConstantPool {
  /** `~constant` is below this. */
  size = 0;
  private kinds = newTable(Uint8Array);
  private constantTypes = newTable(Int32Array);
  /** A small integer's value, or NaN for a wide one; the one operand of a splat or of a wrapped global; an expression's hash. */
  private numbers = newTable(Float64Array);
  private readonly payloads: Payload[] = [];
  /** Open addressing over (kind, type, number); 0 marks a free slot. */
  private slots = newTable(Int32Array);
  private slotsUsed = 0;
  private readonly byKey = new Map<string, Constant>();

  constructor(private readonly types: TypeTable) {}

  kind(constant: Constant): ConstantKind {
    return this.kinds[~constant];
  }

  type(constant: Constant): Type {
    return this.constantTypes[~constant] as Type;
  }

  /** Whether this is an `Int` whose signed value is a safe integer. */
  isSmallInt(constant: Constant): boolean {
    return this.kinds[~constant] === ConstantKind.Int && !Number.isNaN(this.numbers[~constant]);
  }

  /** The signed value of a small integer: `i1 true` and `i8 255` are -1. */
  intValue(constant: Constant): number {
    return this.numbers[~constant];
  }

  /** The signed value of any `Int`. */
  bigValue(constant: Constant): bigint {
    return this.isSmallInt(constant) ? BigInt(this.numbers[~constant]) : (this.payloads[~constant] as bigint);
  }

  /** The bit pattern of an `Int` or `Float`, unsigned. */
  bits(constant: Constant): bigint {
    return BigInt.asUintN(this.types.bits(this.type(constant)), this.bigValue(constant));
  }

  /** Whether every bit is zero. */
  isZero(constant: Constant): boolean {
    const kind = this.kind(constant);
    if (kind === ConstantKind.Int) return this.numbers[~constant] === 0;
    return kind === ConstantKind.Zero || (kind === ConstantKind.Float && this.payloads[~constant] === 0n);
  }

  /** `undef` or `poison`. */
  isUndefined(constant: Constant): boolean {
    const kind = this.kind(constant);
    return kind === ConstantKind.Undef || kind === ConstantKind.Poison;
  }

  /** A member of a vector, array or struct constant of any kind but `Expression`. */
  element(constant: Constant, index: number): Constant {
    const kind = this.kind(constant);
    if (kind === ConstantKind.Aggregate) return (this.payloads[~constant] as readonly Constant[])[index];
    if (kind === ConstantKind.Splat) return (this.numbers[~constant] | 0) as Constant;
    const type = this.types.member(this.type(constant), index);
    if (kind === ConstantKind.Zero) return this.zero(type);
    if (kind !== ConstantKind.Data) return this.internNumber(kind, type, 0);
    const size = this.types.bits(type) / 8;
    const bytes = this.data(constant).subarray(index * size, (index + 1) * size);
    const bits = bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
    return this.types.isInteger(type) ? this.bigInt(type, bits) : this.float(type, bits);
  }

  /** The elements of a `Data` array, little-endian and without gaps. */
  data(constant: Constant): Uint8Array {
    return this.payloads[~constant] as Uint8Array;
  }

  /** For `Global`, `DsoLocalEquivalent` and `NoCfi`. */
  global(constant: Constant): Global {
    return this.payloads[this.kinds[~constant] === ConstantKind.Global ? ~constant : ~this.numbers[~constant]] as Global;
  }

  expression(constant: Constant): ConstantExpression {
    return this.payloads[~constant] as ConstantExpression;
  }

  blockAddress(constant: Constant): BlockAddress {
    return this.payloads[~constant] as BlockAddress;
  }

  inlineAsm(constant: Constant): InlineAsm {
    return this.payloads[~constant] as InlineAsm;
  }

  /** The string that the metadata is, or that a node holds as its only operand; else ''. */
  metadataText(constant: Constant): string {
    return this.payloads[~constant] as string;
  }

  /** `value` is a safe integer. It wraps to the type's width. */
  int(type: Type, value: number): Constant {
    const bits = this.types.bits(type);
    if (bits <= 32) return this.internNumber(ConstantKind.Int, type, (value << (32 - bits)) >> (32 - bits));
    return this.internNumber(ConstantKind.Int, type, bits < 54 ? Number(BigInt.asIntN(bits, BigInt(value))) : value + 0);
  }

  bigInt(type: Type, value: bigint): Constant {
    const signed = BigInt.asIntN(this.types.bits(type), value);
    if (Number.isSafeInteger(Number(signed))) return this.internNumber(ConstantKind.Int, type, Number(signed));
    return this.internKey(signed.toString(16), ConstantKind.Int, type, signed);
  }

  float(type: Type, bits: bigint): Constant {
    return this.internKey(bits.toString(16), ConstantKind.Float, type, bits);
  }

  zero(type: Type): Constant {
    if (this.types.isFloat(type)) return this.float(type, 0n);
    return this.internNumber(this.types.isInteger(type) ? ConstantKind.Int : ConstantKind.Zero, type, 0);
  }

  undef(type: Type): Constant {
    return this.internNumber(ConstantKind.Undef, type, 0);
  }

  poison(type: Type): Constant {
    return this.internNumber(ConstantKind.Poison, type, 0);
  }

  splat(type: Type, element: Constant): Constant {
    if (this.isZero(element)) return this.zero(type);
    if (this.isUndefined(element)) return this.internNumber(this.kind(element), type, 0);
    return this.internNumber(ConstantKind.Splat, type, element);
  }

  aggregate(type: Type, elements: readonly Constant[]): Constant {
    if (elements.every((element) => this.isZero(element))) return this.zero(type);
    if (this.types.isVector(type) && elements.every((element) => element === elements[0])) return this.splat(type, elements[0]);
    return this.internKey(elements.join(), ConstantKind.Aggregate, type, elements);
  }

  makeData(type: Type, bytes: Uint8Array): Constant {
    for (let i = 0; i < bytes.length; i++) if (bytes[i] !== 0) return this.add(ConstantKind.Data, type, 0, bytes);
    return this.zero(type);
  }

  /** The address of a global, which may be used before `bindGlobal` says of which. */
  makeGlobal(type: Type): Constant {
    return this.add(ConstantKind.Global, type, 0, undefined);
  }

  bindGlobal(address: Constant, global: Global): void {
    this.payloads[~address] = global;
  }

  wrapGlobal(kind: ConstantKind.DsoLocalEquivalent | ConstantKind.NoCfi, address: Constant): Constant {
    return this.internNumber(kind, this.type(address), address);
  }

  makeExpression(
    type: Type,
    opcode: Opcode,
    operands: readonly Constant[],
    flags = InstFlag.None,
    predicate = Predicate.FALSE,
    elementType = NO_TYPE,
  ): Constant {
    if (opcode === Opcode.BitCast && this.type(operands[0]) === type) return operands[0];
    const expression = { opcode, operands, flags, predicate, elementType };
    let hash = elementType * 256 + opcode;
    for (let i = 0; i < operands.length; i++) hash = Math.imul(hash + operands[i], 0x2c1b3c6d) ^ (hash >>> 15);
    // The hash serves as the number, and another expression with the same hash takes the next one.
    for (let number = hash >> 2; ; number++) {
      const constant = this.internNumber(ConstantKind.Expression, type, number);
      const known = this.payloads[~constant] as ConstantExpression | undefined;
      if (known === undefined) this.payloads[~constant] = expression;
      if (known === undefined || isSameExpression(known, expression)) return constant;
    }
  }

  /** The address of the block that a reader knows as `label`. The function may come later, so `bindBlockAddress` completes it. */
  makeBlockAddress(functionAddress: Constant, label: string): Constant {
    return this.internKey(`${functionAddress},${label}`, ConstantKind.BlockAddress, this.type(functionAddress), undefined);
  }

  bindBlockAddress(constant: Constant, fn: IrFunction, label: string): void {
    this.payloads[~constant] ??= { function: fn, index: fn.addressedBlocks.push(label) - 1 };
  }

  makeInlineAsm(asm: InlineAsm): Constant {
    return this.internKey(JSON.stringify(asm), ConstantKind.InlineAsm, PTR, asm);
  }

  makeMetadata(text: string): Constant {
    return this.internKey(text, ConstantKind.Metadata, METADATA, text);
  }

  private internKey(text: string, kind: ConstantKind, type: Type, payload: Payload): Constant {
    const key = `${kind},${type},${text}`;
    let constant = this.byKey.get(key);
    if (constant === undefined) {
      constant = this.add(kind, type, Number.NaN, payload);
      this.byKey.set(key, constant);
    }
    return constant;
  }

  private internNumber(kind: ConstantKind, type: Type, number: number): Constant {
    const slot = this.findSlot(kind, type, number);
    const known = this.slots[slot];
    return known !== 0 ? (known as Constant) : this.fillSlot(slot, kind, type, number);
  }

  private findSlot(kind: ConstantKind, type: Type, number: number): number {
    const slots = this.slots;
    const mask = slots.length - 1;
    const hash = Math.imul((number | 0) + Math.imul(((number / 0x100000000) | 0) + (type << 4) + kind, 0x2c1b3c6d), 0x9e3779b1);
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      const index = ~slots[slot];
      if (index < 0 || (this.numbers[index] === number && this.constantTypes[index] === type && this.kinds[index] === kind)) return slot;
    }
  }

  private fillSlot(slot: number, kind: ConstantKind, type: Type, number: number): Constant {
    const constant = this.add(kind, type, number, undefined);
    this.slots[slot] = constant;
    if (++this.slotsUsed * 2 > this.slots.length) {
      const old = this.slots;
      this.slots = new Int32Array(old.length * 4);
      for (let i = 0; i < old.length; i++) {
        const entry = old[i] as Constant;
        if (entry !== 0) this.slots[this.findSlot(this.kind(entry), this.type(entry), this.numbers[~entry])] = entry;
      }
    }
    return constant;
  }

  private add(kind: ConstantKind, type: Type, number: number, payload: Payload): Constant {
    const index = this.size++;
    if (index === this.kinds.length) {
      this.kinds = grown(this.kinds, 0);
      this.constantTypes = grown(this.constantTypes, 0);
      this.numbers = grown(this.numbers, 0);
    }
    this.kinds[index] = kind;
    this.constantTypes[index] = type;
    this.numbers[index] = number;
    this.payloads.push(payload);
    return ~index as Constant;
  }
}

function isSameExpression(a: ConstantExpression, b: ConstantExpression): boolean {
  if (a.opcode !== b.opcode || a.flags !== b.flags || a.predicate !== b.predicate || a.elementType !== b.elementType) return false;
  return a.operands.length === b.operands.length && a.operands.every((operand, index) => operand === b.operands[index]);
}
