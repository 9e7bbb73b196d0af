/** Records as text, in the format of `llvm-tblgen -print-records`. */
import type { RecordKeeper, TableRecord } from './record.ts';
import { STRING, type Type } from './types.ts';
import { StringValue, type Value } from './values.ts';

function declaration(type: Type, name: string, value: Value): string {
  const isCode = type === STRING && value instanceof StringValue && value.isCode;
  return `${isCode ? 'code' : type.toString()} ${name} = ${value.toString()}`;
}

export function printRecord(record: TableRecord): string {
  const { parameters, superclasses, layout, values } = record;
  let head = record.name;
  if (parameters.length > 0) head += `<${parameters.map((each) => declaration(each.type, each.name, each.defaultValue)).join(', ')}>`;
  head += superclasses.length > 0 ? ` {\t// ${superclasses.map((each) => each.name).join(' ')}\n` : ' {\n';
  let body = '';
  for (let index = 0; index < values.length; index++) {
    const { type, name, mayBeUnresolved } = layout.field(index);
    if (mayBeUnresolved) head += `  field ${declaration(type, name, values[index])};\n`;
    else body += `  ${declaration(type, name, values[index])};\n`;
  }
  return `${head}${body}}\n`;
}

export function sortedByName(records: ReadonlyMap<string, TableRecord>): TableRecord[] {
  return [...records.keys()].sort().map((name) => records.get(name) as TableRecord);
}

/** In pieces, because a large target's records are more than one string can hold. */
export function* printRecords(records: RecordKeeper): Generator<string> {
  yield '------------- Classes -----------------\n';
  for (const record of sortedByName(records.classes)) yield `class ${printRecord(record)}`;
  yield '------------- Defs -----------------\n';
  for (const record of sortedByName(records.defs)) yield `def ${printRecord(record)}`;
}
