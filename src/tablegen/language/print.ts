/** Records as text, in the format of `llvm-tblgen -print-records`. */
import type { RecordKeeper, TableRecord } from './record.ts';
import type { Layout } from './shapes.ts';
import { STRING, type Type } from './types.ts';
import { StringValue, type Value } from './values.ts';

function declaration(type: Type, name: string, value: Value): string {
  const isCode = type === STRING && value instanceof StringValue && value.isCode;
  return `${isCode ? 'code' : type.toString()} ${name} = ${value.toString()}`;
}

/** The last record printed with some layout. The next one mostly has the same values, and reuses their lines. */
interface Lines {
  values: readonly Value[];
  readonly lines: string[];
  superclasses: readonly TableRecord[] | undefined;
  opening: string;
}

function noLines(): Lines {
  return { values: [], lines: [], superclasses: undefined, opening: '' };
}

export function printRecord(record: TableRecord, last: Lines = noLines()): string {
  const { parameters, superclasses, layout, values } = record;
  let head = record.name;
  if (parameters.length > 0) head += `<${parameters.map((each) => declaration(each.type, each.name, each.defaultValue)).join(', ')}>`;
  if (last.superclasses !== superclasses) {
    last.superclasses = superclasses;
    last.opening = superclasses.length > 0 ? [' {\t//', ...superclasses.map((each) => each.name)].join(' ') : ' {';
  }
  head += `${last.opening}\n`;
  let body = '';
  for (let index = 0; index < values.length; index++) {
    const { type, name, mayBeUnresolved } = layout.field(index);
    if (values[index] !== last.values[index]) {
      // Joined, and so flat: a tree of pieces would be walked again for each record.
      last.lines[index] = [mayBeUnresolved ? '  field ' : '  ', declaration(type, name, values[index]), ';\n'].join('');
    }
    if (mayBeUnresolved) head += last.lines[index];
    else body += last.lines[index];
  }
  last.values = values;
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
  const byLayout = new Map<Layout, Lines>();
  for (const record of sortedByName(records.defs)) {
    const last = byLayout.get(record.layout) ?? noLines();
    byLayout.set(record.layout, last);
    yield `def ${printRecord(record, last)}`;
  }
}
