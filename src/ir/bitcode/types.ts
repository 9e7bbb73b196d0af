/** Reads the table of types. A type refers only to earlier ones, but for the target of a typed pointer, which is left out. */
import {
  BFLOAT,
  DOUBLE,
  FLOAT,
  FP128,
  HALF,
  LABEL,
  METADATA,
  PPC_FP128,
  TOKEN,
  type Type,
  type TypeTable,
  VOID,
  X86_FP80,
} from '../types.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import type { Stream } from './stream.ts';

const enum Code {
  Count = 1,
  Opaque = 6,
  Integer = 7,
  TypedPointer = 8,
  Array = 11,
  Vector = 12,
  Struct = 18,
  StructName = 19,
  NamedStruct = 20,
  Function = 21,
  Pointer = 25,
}

const PRIMITIVES: Readonly<Record<number, Type | undefined>> = {
  2: VOID,
  3: FLOAT,
  4: DOUBLE,
  5: LABEL,
  10: HALF,
  13: X86_FP80,
  14: FP128,
  15: PPC_FP128,
  16: METADATA,
  22: TOKEN,
  23: BFLOAT,
};

/** Appends the types of the current block to `table`. */
export function readTypes(stream: Stream, types: TypeTable, rules: TypeRules, table: Type[]): void {
  let name = '';
  /** With typed pointers, types form cycles, and a record may refer to a named struct that comes later. */
  const awaited = new Map<number, Type>();
  const rest = (): Type[] => Array.from({ length: stream.remaining }, operand);
  const fields = (): Type[] => rest().map((field) => rules.member(field, stream.offset));

  function operand(): Type {
    const index = stream.below(2 ** 31);
    if (index < table.length) return table[index];
    if (!awaited.has(index)) awaited.set(index, types.namedStruct(String(index)));
    return awaited.get(index) as Type;
  }

  function readType(at: number): Type {
    const code: Code = stream.code;
    if (code === Code.Integer) return rules.integerType(stream.wide(), at);
    if (code === Code.TypedPointer) stream.next();
    if (code === Code.TypedPointer || code === Code.Pointer) return types.pointer(rules.addressSpace(stream.wide(), at));
    if (code === Code.Array || code === Code.Vector) {
      const [count, element] = [stream.wide(), operand()];
      if (stream.optional() !== 0) throw stream.error('scalable vectors are not supported');
      return code === Code.Array ? types.array(rules.member(element, at), count) : rules.vectorType(element, count, at);
    }
    const marked = stream.optional() !== 0;
    if (code === Code.Function) return rules.functionType(operand(), rest(), marked, at);
    if (code === Code.Struct) return types.struct(fields(), marked);
    if (code !== Code.NamedStruct && code !== Code.Opaque) throw stream.error('this file has a type that is not supported');
    const struct = awaited.get(table.length) ?? types.namedStruct(String(table.length));
    awaited.delete(table.length);
    if (name) types.rename(struct, name);
    if (code === Code.NamedStruct) types.setFields(struct, fields(), marked);
    name = '';
    return struct;
  }

  while (stream.nextRecord()) {
    if (stream.code === Code.StructName) name = stream.string();
    else if (stream.code !== Code.Count) table.push(PRIMITIVES[stream.code] ?? readType(stream.offset));
  }
  if (awaited.size > 0) throw stream.damaged('a type refers to a struct that is never defined');
}
