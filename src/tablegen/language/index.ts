/** The TableGen language as a library: text in, records out. Tell values apart with `instanceof`, and `?` with `=== UNSET`. */

export { CompileError, type Location, type Source } from '../../support/diagnostics.ts';
export { dumpJson } from './json.ts';
export type { TableGenOptions } from './options.ts';
export { parseTableGen } from './parser.ts';
export { printRecords } from './print.ts';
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
