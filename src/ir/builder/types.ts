/** The builder's types. Equal types are the same object, so `===` compares them. */
import { checkArray, checkOptions } from '../../support/options.ts';
import { BFLOAT, DOUBLE, FLOAT, FP128, HALF, type Type as TypeId, TypeKind, VOID, X86_FP80 } from '../types.ts';
import { demand, HERE, rules, types, wholeNumber } from './context.ts';

const known: Type[] = [];

export class Type {
  private readonly text: string;

  /** @internal */
  constructor(/** @internal */ readonly id: TypeId) {
    this.text = types.format(id, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY);
  }

  get kind(): 'void' | 'integer' | 'float' | 'pointer' | 'vector' | 'array' | 'struct' | 'function' {
    if (this.id === VOID) return 'void';
    if (types.isFloat(this.id)) return 'float';
    return (['integer', 'pointer', 'vector', 'array', 'struct', 'function'] as const)[types.kind(this.id) - TypeKind.Integer];
  }

  /** The width of an integer or floating-point type; 0 for any other. */
  get bits(): number {
    return types.bits(this.id);
  }

  /** The length of a vector or array, or how many `members` there are. */
  get count(): number {
    return this.kind === 'pointer' ? 0 : types.count(this.id);
  }

  /** The element type of a vector or array, or the result of a function type. */
  get element(): Type | undefined {
    return types.element(this.id) < 0 ? undefined : typeOf(types.element(this.id));
  }

  /** The fields of a struct, or the parameters of a function type. */
  get members(): Type[] {
    return types.fields(this.id).map(typeOf);
  }

  toString(): string {
    return this.text;
  }
}

/** @internal */
export function typeOf(id: TypeId): Type {
  known[id] ??= new Type(id);
  return known[id];
}

/** @internal */
export function idOf(type: Type): TypeId {
  demand(type instanceof Type, 'expected a type, such as i32');
  return type.id;
}

/** @internal */
export function sizedId(type: Type): TypeId {
  rules.sized(idOf(type), HERE);
  return type.id;
}

/** @internal */
export function signatureId(type: Type): TypeId {
  demand(types.kind(idOf(type)) === TypeKind.Function, `expected a function type, not '${type}'`);
  return type.id;
}

export function intType(bits: number): Type {
  return typeOf(rules.integerType(wholeNumber(bits, 'a width'), HERE));
}

export function pointerType(addressSpace = 0): Type {
  return typeOf(types.pointer(rules.addressSpace(wholeNumber(addressSpace, 'an address space'), HERE)));
}

export function vectorType(element: Type, count: number): Type {
  return typeOf(rules.vectorType(idOf(element), wholeNumber(count, 'a length'), HERE));
}

export function arrayType(element: Type, count: number): Type {
  return measured(types.array(sizedId(element), wholeNumber(count, 'a length')));
}

export function structType(fields: readonly Type[], options: { readonly packed?: boolean } = {}): Type {
  return measured(
    types.struct(checkArray(fields, 'the fields').map(sizedId), Boolean(checkOptions(options, { packed: 'a boolean' }).packed)),
  );
}

export function functionType(result: Type, parameters: readonly Type[], options: { readonly variadic?: boolean } = {}): Type {
  const { variadic = false } = checkOptions(options, { variadic: 'a boolean' });
  return typeOf(rules.functionType(idOf(result), checkArray(parameters, 'the parameters').map(idOf), variadic, HERE));
}

function measured(id: TypeId): Type {
  rules.sized(id, HERE);
  return typeOf(id);
}

export const voidType = typeOf(VOID);
export const i1 = intType(1);
export const i8 = intType(8);
export const i16 = intType(16);
export const i32 = intType(32);
export const i64 = intType(64);
export const i128 = intType(128);
export const half = typeOf(HALF);
export const bfloat = typeOf(BFLOAT);
export const float = typeOf(FLOAT);
export const double = typeOf(DOUBLE);
export const x86Fp80 = typeOf(X86_FP80);
export const fp128 = typeOf(FP128);
export const ptr = pointerType();
