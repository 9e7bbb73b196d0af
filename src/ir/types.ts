/**
 * IR types as interned integers: two types are the same exactly when their ids are. Named structs are the exception that
 * LLVM makes too: each has an id of its own, and may get its fields after its first use.
 */
import { grown } from '../support/arrays.ts';
import type { Id } from '../support/ids.ts';

export type Type = Id<'Type'>;

export const enum TypeKind {
  Void,
  Label,
  Metadata,
  Token,
  Half,
  BFloat,
  Float,
  Double,
  X86Fp80,
  Fp128,
  PpcFp128,
  Integer,
  Pointer,
  Vector,
  Array,
  Struct,
  Function,
}

export const NO_TYPE = -1 as Type;
export const VOID = 0 as Type;
export const LABEL = 1 as Type;
export const METADATA = 2 as Type;
export const TOKEN = 3 as Type;
export const HALF = 4 as Type;
export const BFLOAT = 5 as Type;
export const FLOAT = 6 as Type;
export const DOUBLE = 7 as Type;
export const X86_FP80 = 8 as Type;
export const FP128 = 9 as Type;
export const PPC_FP128 = 10 as Type;
export const I1 = 11 as Type;
export const I8 = 12 as Type;
export const I16 = 13 as Type;
export const I32 = 14 as Type;
export const I64 = 15 as Type;
export const I128 = 16 as Type;
/** A pointer in address space 0. */
export const PTR = 17 as Type;

/** The names of the types up to `PPC_FP128`, by id. */
export const PRIMITIVE_NAMES = [
  'void',
  'label',
  'metadata',
  'token',
  'half',
  'bfloat',
  'float',
  'double',
  'x86_fp80',
  'fp128',
  'ppc_fp128',
];
const PRIMITIVE_BITS = [0, 0, 0, 0, 16, 16, 32, 64, 80, 128, 128];
const NO_MEMBERS: readonly Type[] = [];

export class TypeTable {
  /** Ids are below this. */
  size = 0;
  private kinds = new Uint8Array(256);
  private widths = new Int32Array(256);
  private elements = new Int32Array(256);
  private scalars = new Int32Array(256);
  private readonly counts: number[] = [];
  /** Packed, for a struct; variadic, for a function. */
  private marks = new Uint8Array(256);
  /** Undefined for an opaque struct. */
  private readonly members: (readonly Type[] | undefined)[] = [];
  private readonly names = new Map<Type, string>();
  private readonly byNumber = new Map<number, Type>();
  /** By element type: its arrays by length, and its vectors by negated length. */
  private readonly sequences: (Map<number, Type> | undefined)[] = [];
  private readonly byText = new Map<string, Type>();

  constructor() {
    PRIMITIVE_BITS.forEach((bits, kind) => void this.add(kind, bits, NO_TYPE, 0));
    for (const bits of [1, 8, 16, 32, 64, 128]) this.integer(bits);
    this.pointer(0);
  }

  kind(type: Type): TypeKind {
    return this.kinds[type];
  }

  /** The width of an integer or floating-point type. For a pointer's, ask the data layout. */
  bits(type: Type): number {
    return this.widths[type];
  }

  addressSpace(pointer: Type): number {
    return this.counts[pointer];
  }

  /** The element type of a vector or array. */
  element(type: Type): Type {
    return this.elements[type] as Type;
  }

  /** How many elements a vector or array has, fields a struct, or parameters a function type. */
  count(type: Type): number {
    return this.counts[type];
  }

  /** A vector's element type; any other type itself. */
  scalar(type: Type): Type {
    return this.scalars[type] as Type;
  }

  /** A vector's length; 0 for any other type. */
  lanes(type: Type): number {
    return this.kinds[type] === TypeKind.Vector ? this.counts[type] : 0;
  }

  fields(struct: Type): readonly Type[] {
    return this.members[struct] ?? NO_MEMBERS;
  }

  /** The type of a struct's field, or of an array's or vector's element. */
  member(type: Type, index: number): Type {
    return this.kinds[type] === TypeKind.Struct ? this.fields(type)[index] : this.element(type);
  }

  isPacked(struct: Type): boolean {
    return this.marks[struct] !== 0;
  }

  isOpaque(struct: Type): boolean {
    return this.members[struct] === undefined;
  }

  returnType(signature: Type): Type {
    return this.elements[signature] as Type;
  }

  parameters(signature: Type): readonly Type[] {
    return this.members[signature] ?? NO_MEMBERS;
  }

  isVariadic(signature: Type): boolean {
    return this.marks[signature] !== 0;
  }

  isInteger(type: Type): boolean {
    return this.kinds[type] === TypeKind.Integer;
  }

  isFloat(type: Type): boolean {
    return type >= HALF && type <= PPC_FP128;
  }

  isPointer(type: Type): boolean {
    return this.kinds[type] === TypeKind.Pointer;
  }

  isVector(type: Type): boolean {
    return this.kinds[type] === TypeKind.Vector;
  }

  /** An array or a struct. */
  isAggregate(type: Type): boolean {
    const kind = this.kinds[type];
    return kind === TypeKind.Array || kind === TypeKind.Struct;
  }

  integer(bits: number): Type {
    return this.byNumber.get(bits) ?? this.addByNumber(bits, TypeKind.Integer, bits, 0);
  }

  pointer(addressSpace: number): Type {
    return this.byNumber.get(~addressSpace) ?? this.addByNumber(~addressSpace, TypeKind.Pointer, 0, addressSpace);
  }

  vector(element: Type, count: number): Type {
    return this.sequences[element]?.get(-count) ?? this.addSequence(-count, TypeKind.Vector, element, count);
  }

  array(element: Type, count: number): Type {
    return this.sequences[element]?.get(count) ?? this.addSequence(count, TypeKind.Array, element, count);
  }

  struct(fields: readonly Type[], packed = false): Type {
    return this.intern(`${packed ? 'p' : 's'}${fields.join()}`, TypeKind.Struct, NO_TYPE, fields.length, fields, packed);
  }

  function(result: Type, parameters: readonly Type[], variadic = false): Type {
    const key = `${variadic ? 'v' : 'f'}${result},${parameters.join()}`;
    return this.intern(key, TypeKind.Function, result, parameters.length, parameters, variadic);
  }

  /** `scalar` if `shape` is no vector, else a vector of it as long as `shape`. */
  withShapeOf(shape: Type, scalar: Type): Type {
    return this.kinds[shape] === TypeKind.Vector ? this.vector(scalar, this.counts[shape]) : scalar;
  }

  /** A new struct, opaque until `setFields`. */
  namedStruct(name: string): Type {
    const type = this.add(TypeKind.Struct, 0, NO_TYPE, 0);
    this.members[type] = undefined;
    this.names.set(type, name);
    return type;
  }

  rename(struct: Type, name: string): void {
    this.names.set(struct, name);
  }

  setFields(struct: Type, fields: readonly Type[], packed: boolean): void {
    this.members[struct] = fields;
    this.counts[struct] = fields.length;
    this.marks[struct] = packed ? 1 : 0;
  }

  /** The type as IR spells it, for messages and dumps. What lies deeper than `depth`, or past `width` members, is left out. */
  format(type: Type, depth = 4, width = 16): string {
    if (type <= PPC_FP128) return PRIMITIVE_NAMES[type];
    if (this.isInteger(type)) return `i${this.bits(type)}`;
    if (this.isPointer(type)) return type === PTR ? 'ptr' : `ptr addrspace(${this.addressSpace(type)})`;
    if (this.names.has(type)) return `%${this.names.get(type)}`;
    if (depth === 0) return '...';
    const members = this.fields(type)
      .slice(0, width + 1)
      .map((member, index) => (index === width ? '...' : this.format(member, depth - 1, width)));
    if (this.kind(type) === TypeKind.Struct) return this.isPacked(type) ? `<{ ${members.join(', ')} }>` : `{ ${members.join(', ')} }`;
    const element = this.format(this.element(type), depth - 1, width);
    if (this.kind(type) === TypeKind.Function) return `${element} (${(this.isVariadic(type) ? [...members, '...'] : members).join(', ')})`;
    return this.isVector(type) ? `<${this.count(type)} x ${element}>` : `[${this.count(type)} x ${element}]`;
  }

  private addByNumber(key: number, kind: TypeKind, bits: number, count: number): Type {
    const type = this.add(kind, bits, NO_TYPE, count);
    this.byNumber.set(key, type);
    return type;
  }

  private addSequence(key: number, kind: TypeKind, element: Type, count: number): Type {
    const type = this.add(kind, 0, element, count);
    this.sequences[element] = (this.sequences[element] ?? new Map()).set(key, type);
    return type;
  }

  private intern(key: string, kind: TypeKind, element: Type, count: number, members: readonly Type[], mark: boolean): Type {
    let type = this.byText.get(key);
    if (type === undefined) {
      type = this.add(kind, 0, element, count);
      this.members[type] = members;
      this.marks[type] = mark ? 1 : 0;
      this.byText.set(key, type);
    }
    return type;
  }

  private add(kind: TypeKind, bits: number, element: Type, count: number): Type {
    const type = this.size++ as Type;
    if (type === this.kinds.length) {
      this.kinds = grown(this.kinds, 0);
      this.widths = grown(this.widths, 0);
      this.elements = grown(this.elements, 0);
      this.scalars = grown(this.scalars, 0);
      this.marks = grown(this.marks, 0);
    }
    this.kinds[type] = kind;
    this.widths[type] = bits;
    this.elements[type] = element;
    this.scalars[type] = kind === TypeKind.Vector ? element : type;
    this.counts[type] = count;
    this.members.push(NO_MEMBERS);
    this.sequences.push(undefined);
    return type;
  }
}
