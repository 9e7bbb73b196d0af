/** The TableGen language as a library: text in, records out. Tell values apart with `instanceof`, and `?` with `=== UNSET`. */
import type { TableGenOptions } from './options.ts';
import type { RecordKeeper } from './record.ts';

export type { TableGenOptions } from './options.ts';
export { RecordKeeper, TableRecord } from './record.ts';
export type { Field } from './shapes.ts';
export type { Type, TypeKind } from './types.ts';
export {
  asInt,
  BitsValue,
  BitValue,
  DagValue,
  DefValue,
  IntValue,
  ListValue,
  StringValue,
  UNSET,
  Value,
  VarBitValue,
  VarValue,
} from './values.ts';

/** Reads a description and all that it includes. Bad input throws a `CompileError`. */
export declare function parseTableGen(options: TableGenOptions): RecordKeeper;
