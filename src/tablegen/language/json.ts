/** Records as JSON, in the format of `llvm-tblgen -dump-json`. Written by hand, since `JSON.stringify` cannot write 64-bit integers. */
import { type Location, lineAndColumn } from '../../support/diagnostics.ts';
import { sortedByName } from './print.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import {
  BitsValue,
  BitValue,
  DagValue,
  DefValue,
  IntValue,
  ListValue,
  StringValue,
  UNSET,
  type Value,
  VarBitValue,
  VarValue,
} from './values.ts';

const quote = JSON.stringify;

function valueAsJson(value: Value): string {
  if (value === UNSET) return 'null';
  if (value instanceof BitValue || value instanceof IntValue) return value.toString();
  if (value instanceof StringValue) return quote(value.value);
  if (value instanceof BitsValue) return `[${value.bits.map(valueAsJson).join(',')}]`;
  if (value instanceof ListValue) return `[${value.elements.map(valueAsJson).join(',')}]`;
  const printable = `"printable":${quote(value.toString())}`;
  if (value instanceof DefValue) return `{"def":${quote(value.record.name)},"kind":"def",${printable}}`;
  if (value instanceof VarValue) return `{"kind":"var",${printable},"var":${quote(value.name)}}`;
  if (value instanceof VarBitValue && value.source instanceof VarValue) {
    return `{"index":${value.index},"kind":"varbit",${printable},"var":${quote(value.variable)}}`;
  }
  if (!(value instanceof DagValue)) return `{"kind":"complex",${printable}}`;
  const args = value.args.map((arg, index) => `[${valueAsJson(arg)},${quote(value.names[index] ?? null)}]`);
  const name = value.operatorName === undefined ? '' : `"name":${quote(value.operatorName)},`;
  return `{"args":[${args.join(',')}],"kind":"dag",${name}"operator":${valueAsJson(value.operator)},${printable}}`;
}

function recordAsJson(record: TableRecord, describe: (location: Location) => string): string {
  const { fields, values } = record;
  const header = quote({
    '!anonymous': record.isAnonymous,
    '!fields': fields.filter((field) => field.mayBeUnresolved).map((field) => field.name),
    '!locs': record.locations.map(describe),
    '!name': record.name,
    '!superclasses': record.superclasses.map((each) => each.name),
  });
  const members = fields.map((field, index) => `,"${field.name}":${valueAsJson(values[index])}`);
  return `${header.slice(0, -1)}${members.join('')}}`;
}

/** In pieces, like `printRecords`. */
export function* dumpJson(records: RecordKeeper): Generator<string> {
  const defs = sortedByName(records.defs);
  const instances = new Map([...records.classes.keys()].sort().map((name): [string, string[]] => [name, []]));
  for (const record of defs) for (const superclass of record.superclasses) instances.get(superclass.name)?.push(record.name);
  yield `{"!instanceof":${quote(Object.fromEntries(instances))},"!tablegen_json_version":1`;

  const described = new Map<Location, string>();
  const describe = (location: Location): string => {
    const text = described.get(location) ?? `${location.source.name.replace(/^.*[\\/]/, '')}:${lineAndColumn(location).line}`;
    described.set(location, text);
    return text;
  };
  for (const record of defs) yield `,${quote(record.name)}:${recordAsJson(record, describe)}`;
  yield '}\n';
}
