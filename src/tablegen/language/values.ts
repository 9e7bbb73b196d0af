/**
 * TableGen's values: immutable trees that stay symbolic until their variables are substituted. This file has the literals and variables.
 * Each tree carries a mask that summarises the names in it, so a substitution skips every tree that it cannot change.
 */
import { CompileError } from '../../support/diagnostics.ts';
import type { TableRecord } from './record.ts';
import { BIT, bitsType, DAG, INT, STRING, type Type, UNTYPED } from './types.ts';

/** In a mask: an operator that is not folded. No resolver has this bit. */
export const UNFOLDED = 1;
/** In a mask: an operator that waits for its record's final resolution. */
export const WAITS_FOR_FINAL = 2;
/** The rest of a mask's bits stand for names. */
export const ALL_NAMES = 0x3ffffffc;
const PLAIN_NAME_BITS = 9;
const OWNER_BITS = 19;

/** The template arguments of one class (`Class:argument`) are substituted together, so they share a bit. */
export function maskOfName(name: string): number {
  const colon = name.indexOf(':');
  let hash = 0;
  for (let at = colon < 0 ? name.length : colon; at-- > 0; ) hash = (hash * 31 + name.charCodeAt(at)) & 0xffffff;
  return colon < 0 ? 4 << (hash % PLAIN_NAME_BITS) : 4 << (PLAIN_NAME_BITS + (hash % OWNER_BITS));
}

function maskOfAll(values: readonly Value[]): number {
  let mask = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value !== FALSE && value !== TRUE && value !== UNSET) mask |= value.mask;
  }
  return mask;
}

/** A substitution of values for variables. */
export abstract class Resolver {
  /** Covers every name that `lookUp` knows. */
  abstract mask: number;
  /** The record being built. */
  abstract record: TableRecord | undefined;
  /** The record is complete: what is undefined now stays so. */
  abstract final: boolean;
  /** A bit that refers to an unset bit keeps the reference. Encodings depend on this. */
  abstract readonly keepsUnsetBits: boolean;

  abstract lookUp(name: string): Value | undefined;

  resolve(value: Value): Value {
    return (value.mask & this.mask) === 0 ? value : value.substitute(this);
  }

  /** Gives the same array back if nothing changed. */
  resolveAll(values: readonly Value[]): readonly Value[] {
    let changed: Value[] | undefined;
    for (let index = 0; index < values.length; index++) {
      const resolved = this.resolve(values[index]);
      if (resolved === values[index]) continue;
      changed ??= values.slice();
      changed[index] = resolved;
    }
    return changed ?? values;
  }
}

/** Each subclass stores its own fields: a constructor shared by so many shapes would be slow. */
export abstract class Value {
  abstract readonly type: Type;
  abstract readonly mask: number;

  /** Made of literals alone. `?` is a literal. */
  get concrete(): boolean {
    return this.mask === 0;
  }

  /** The value in TableGen's syntax. */
  abstract toString(): string;

  substitute(_resolver: Resolver): Value {
    return this;
  }

  /** Converts without adding an operator to the tree. */
  convertTo(type: Type): Value | undefined {
    if (this.type.isA(type)) return this;
    return this.type === BIT && type.width === 1 ? new BitsValue([this]) : undefined;
  }

  bit(index: number): Value {
    return this.type === BIT ? this : new VarBitValue(this, index);
  }
}

/** `?` */
export class UnsetValue extends Value {
  readonly type = UNTYPED;
  readonly mask = 0;

  override convertTo(): Value {
    return this;
  }

  override bit(): Value {
    return this;
  }

  toString(): '?' {
    return '?';
  }
}

export const UNSET: Value = new UnsetValue();

export class BitValue extends Value {
  readonly type = BIT;
  readonly mask = 0;

  constructor(readonly value: boolean) {
    super();
  }

  override convertTo(type: Type): Value | undefined {
    return type === INT ? intValue(this.value ? 1 : 0) : super.convertTo(type);
  }

  toString(): string {
    return this.value ? '1' : '0';
  }
}

export const FALSE = new BitValue(false);
export const TRUE = new BitValue(true);

export class IntValue extends Value {
  readonly type = INT;
  readonly mask = 0;
  /** Its `bits<n>` forms, by width. */
  private asBits: BitsValue[] | undefined = undefined;
  private asString: StringValue | undefined = undefined;

  constructor(
    /** Rounded if `wide` is set. */
    readonly value: number,
    /** Set only when a `number` cannot hold the value. */
    readonly wide: bigint | undefined,
  ) {
    super();
  }

  get exact(): bigint {
    return this.wide ?? BigInt(this.value);
  }

  /** In decimal, as pasting needs it. */
  get digits(): StringValue {
    this.asString ??= new StringValue(this.toString());
    return this.asString;
  }

  override convertTo(type: Type): Value | undefined {
    if (type === INT) return this;
    if (type === BIT) return this.value === 0 ? FALSE : this.value === 1 ? TRUE : undefined;
    if (type.kind !== 'bits') return undefined;
    const { width } = type;
    const known = this.asBits?.[width];
    if (known) return known;
    const value = this.wide ?? this.value;
    if (width < 64 && (value >= 2 ** width || value < -(2 ** (width - 1)))) return undefined;
    const bits = new Array<Value>(width);
    for (let index = 0; index < width; index++) bits[index] = this.bit(index);
    const result = new BitsValue(bits);
    if (this === smallInts[this.value]) {
      this.asBits ??= [];
      this.asBits[width] = result;
    }
    return result;
  }

  override bit(index: number): Value {
    if (index >= 64) return FALSE;
    const set = this.wide === undefined ? Math.floor(this.value / 2 ** index) & 1 : (this.wide >> BigInt(index)) & 1n;
    return set ? TRUE : FALSE;
  }

  toString(): string {
    return String(this.wide ?? this.value);
  }
}

// After this, V8 keeps any number in `value` as it is. Otherwise the first large one would make it box all the small ones too.
new IntValue(undefined as never, undefined);

const SMALL_INTS = 1024;
const smallInts = Array.from({ length: SMALL_INTS }, (_, value) => newIntValue(value));

/** `value` must be a safe integer. */
export function intValue(value: number): IntValue {
  return value >= 0 && value < SMALL_INTS ? smallInts[value | 0] : newIntValue(value);
}

function newIntValue(value: number): IntValue {
  return new IntValue(value, undefined);
}

/** Wraps to 64 bits. */
export function wideIntValue(value: bigint): IntValue {
  const wrapped = BigInt.asIntN(64, value);
  const rounded = Number(wrapped);
  return Number.isSafeInteger(rounded) ? intValue(rounded) : new IntValue(rounded, wrapped);
}

/** A string, or with `isCode` a `[{ code }]` fragment. */
export class StringValue extends Value {
  readonly type = STRING;
  readonly mask = 0;

  constructor(
    readonly value: string,
    readonly isCode = false,
  ) {
    super();
  }

  toString(): string {
    return this.isCode ? `[{${this.value}}]` : `"${this.value}"`;
  }
}

export class BitsValue extends Value {
  readonly type: Type;
  readonly mask: number;
  /** Least significant first. Each is a `BitValue`, `UNSET`, a `VarBitValue`, or a `VarValue` that names a `bit` field. */
  readonly bits: readonly Value[];

  constructor(bits: readonly Value[]) {
    super();
    this.type = bitsType(bits.length);
    this.mask = maskOfAll(bits);
    this.bits = bits;
  }

  override substitute(resolver: Resolver): Value {
    const { bits } = this;
    let changed: Value[] | undefined;
    let source: Value | undefined;
    let resolvedSource: Value = UNSET;
    for (let index = 0; index < bits.length; index++) {
      const bit = bits[index];
      if (bit === FALSE || bit === TRUE || bit === UNSET) continue;
      let resolved: Value;
      if (bit instanceof VarBitValue) {
        if (bit.source !== source) {
          source = bit.source;
          resolvedSource = resolver.resolve(source);
        }
        resolved = resolvedSource === source ? bit : resolvedSource.bit(bit.index);
      } else if (bit.mask & resolver.mask) resolved = bit.substitute(resolver).bit(0);
      else continue;
      if (resolved === bit || (resolved === UNSET && resolver.keepsUnsetBits)) continue;
      changed ??= bits.slice();
      changed[index] = resolved;
    }
    return changed ? new BitsValue(changed) : this;
  }

  override convertTo(type: Type): Value | undefined {
    if (type === this.type) return this;
    const { bits } = this;
    if (type === BIT) return bits.length === 1 ? bits[0] : undefined;
    if (type !== INT) return undefined;
    let sum = 0;
    for (let index = bits.length; index-- > 0; ) {
      if (bits[index] !== TRUE && bits[index] !== FALSE) return undefined;
      sum = sum * 2 + (bits[index] === TRUE ? 1 : 0);
    }
    if (Number.isSafeInteger(sum)) return intValue(sum);
    return wideIntValue(bits.reduceRight((high, bit) => high * 2n + (bit === TRUE ? 1n : 0n), 0n));
  }

  override bit(index: number): Value {
    return this.bits[index];
  }

  toString(): string {
    let text = '';
    for (let index = this.bits.length; index-- > 0; ) text += this.bits[index].toString() + (index > 0 ? ', ' : '');
    return `{ ${text} }`;
  }
}

export class ListValue extends Value {
  readonly type: Type;
  readonly mask: number;
  /** Kept by `hashOf`. */
  hash = 0;

  constructor(
    readonly elements: readonly Value[],
    readonly elementType: Type,
  ) {
    super();
    this.type = elementType.listOf();
    this.mask = maskOfAll(elements);
  }

  override substitute(resolver: Resolver): Value {
    const elements = resolver.resolveAll(this.elements);
    return elements === this.elements ? this : new ListValue(elements, this.elementType);
  }

  override convertTo(type: Type): Value | undefined {
    if (type === this.type) return this;
    if (!type.element) return undefined;
    const converted: Value[] = [];
    let changed = false;
    for (const element of this.elements) {
      const result = element.convertTo(type.element);
      if (!result) return undefined;
      changed ||= result !== element;
      converted.push(result);
    }
    return changed ? new ListValue(converted, type.element) : this;
  }

  toString(): string {
    return `[${joinValues(this.elements)}]`;
  }
}

/** A reference to a record. There is one for each record. */
export class DefValue extends Value {
  readonly mask = 0;

  constructor(
    readonly record: TableRecord,
    readonly type: Type,
  ) {
    super();
  }

  toString(): string {
    return unquoted(this.record.nameValue);
  }
}

/** `(operator:$name argument:$name, ...)`. Names are kept without the `$`, and a lone `$name` has the argument `UNSET`. */
export class DagValue extends Value {
  readonly type = DAG;
  readonly mask: number;

  constructor(
    readonly operator: Value,
    readonly operatorName: string | undefined,
    readonly args: readonly Value[],
    readonly names: readonly (string | undefined)[],
  ) {
    super();
    this.mask = operator.mask | maskOfAll(args);
  }

  /** The operator as a record. An error is located at `owner`. */
  operatorRecord(owner?: TableRecord): TableRecord {
    if (this.operator instanceof DefValue) return this.operator.record;
    const message = `the operator of ${this} is not a record`;
    throw owner ? owner.error(message) : new CompileError(message);
  }

  override substitute(resolver: Resolver): Value {
    const args = resolver.resolveAll(this.args);
    const operator = resolver.resolve(this.operator);
    return args === this.args && operator === this.operator ? this : new DagValue(operator, this.operatorName, args, this.names);
  }

  toString(): string {
    let text = `(${this.operator.toString()}${this.operatorName === undefined ? '' : `:$${this.operatorName}`}`;
    for (let index = 0; index < this.args.length; index++) {
      const name = this.names[index];
      text += (index === 0 ? ' ' : ', ') + this.args[index].toString() + (name === undefined ? '' : `:$${name}`);
    }
    return `${text})`;
  }
}

/** A field, template argument or loop variable, by name. */
export class VarValue extends Value {
  readonly mask: number;

  constructor(
    readonly name: string,
    readonly type: Type,
  ) {
    super();
    this.mask = maskOfName(name);
  }

  override substitute(resolver: Resolver): Value {
    return resolver.lookUp(this.name) ?? this;
  }

  toString(): string {
    return this.name;
  }
}

/** One bit of a value that is not known, such as `rd{2}` in an encoding. */
export class VarBitValue extends Value {
  readonly type = BIT;
  readonly mask: number;

  constructor(
    readonly source: Value,
    readonly index: number,
  ) {
    super();
    this.mask = source.mask | UNFOLDED;
  }

  /** The name of the field that the bit comes from. */
  get variable(): string {
    return this.source.toString();
  }

  override substitute(resolver: Resolver): Value {
    const source = this.source.substitute(resolver);
    return source === this.source ? this : source.bit(this.index);
  }

  toString(): string {
    return `${this.source.toString()}{${this.index}}`;
  }
}

export function joinValues(values: readonly Value[]): string {
  let text = '';
  for (let index = 0; index < values.length; index++) text += (index === 0 ? '' : ', ') + values[index].toString();
  return text;
}

/** A string's characters, or any other value's syntax. */
export function unquoted(value: Value): string {
  return value instanceof StringValue ? value.value : value.toString();
}

/** An `int`, a `bit` or fully known `bits`, as an integer. */
export function asInt(value: Value): IntValue | undefined {
  return value instanceof IntValue ? value : convertToInt(value);
}

function convertToInt(value: Value): IntValue | undefined {
  if (value === TRUE || value === FALSE) return intValue(value === TRUE ? 1 : 0);
  if (value.mask !== 0) return undefined;
  const converted = value.convertTo(INT);
  return converted instanceof IntValue ? converted : undefined;
}
