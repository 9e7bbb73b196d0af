/** Records as JSON, in the format of `llvm-tblgen -dump-json`. Written by hand, since `JSON.stringify` cannot write 64-bit integers. */
import { lineAndColumn } from '../../support/diagnostics.ts';
import { instantiationsOf } from './origins.ts';
import { sortedByName, writing } from './print.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import { show } from './show.ts';
import {
  indexOf,
  isBits,
  isDag,
  isDef,
  isList,
  isVariable,
  isVariableBit,
  itemsOf,
  namesOf,
  sourceOf,
  type Term,
  textOf,
  UNSET,
} from './terms.ts';

const quote = JSON.stringify;

function termAsJson(term: Term): string {
  if (term === UNSET) return 'null';
  const text = textOf(term);
  if (text !== undefined) return quote(text);
  if (typeof term !== 'object') return show(term);
  if (isBits(term) || isList(term)) return `[${itemsOf(term).map(termAsJson).join(',')}]`;
  const shown = quote(show(term));
  const printable = `"printable":${shown}`;
  if (isDef(term)) return `{"def":${shown},"kind":"def",${printable}}`;
  if (isVariable(term)) return `{"kind":"var",${printable},"var":${shown}}`;
  if (isVariableBit(term) && isVariable(sourceOf(term))) {
    return `{"index":${indexOf(term)},"kind":"varbit",${printable},"var":${quote(show(sourceOf(term)))}}`;
  }
  if (!isDag(term)) return `{"kind":"complex",${printable}}`;
  const [operator, ...args] = itemsOf(term).map(termAsJson);
  const [operatorName, ...names] = namesOf(term).map(termAsJson);
  const pairs = args.map((arg, index) => `[${arg},${names[index]}]`);
  const name = operatorName === 'null' ? '' : `"name":${operatorName},`;
  return `{"args":[${pairs.join(',')}],"kind":"dag",${name}"operator":${operator},${printable}}`;
}

function recordAsJson(record: TableRecord, describe: (position: number) => string): string {
  const { fields, terms } = record;
  const header = quote({
    '!anonymous': record.isAnonymous,
    '!fields': fields.filter((field) => field.mayBeUnresolved).map((field) => field.name),
    '!locs': [record, ...instantiationsOf(record).filter((step) => step.isListed)].map(({ position }) => describe(position)),
    '!name': record.name,
    '!superclasses': record.superclasses.map((each) => each.name),
  });
  const members = fields.map((field, index) => `,"${field.name}":${termAsJson(terms[index])}`);
  return `${header.slice(0, -1)}${members.join('')}}`;
}

/** In pieces, like `printRecords`. */
export function* dumpJson(records: RecordKeeper): Generator<string> {
  const defs = sortedByName(records.defs);
  const instances = new Map([...records.classes.keys()].sort().map((name): [string, string[]] => [name, []]));
  for (const record of defs) for (const superclass of record.superclasses) instances.get(superclass.name)?.push(record.name);
  yield `{"!instanceof":${quote(Object.fromEntries(instances))},"!tablegen_json_version":1`;

  const described = new Map<number, string>();
  const describe = (position: number): string => {
    let text = described.get(position);
    if (text === undefined) {
      const location = records.sources.locationOf(position);
      text = `${location.source.name.replace(/^.*[\\/]/, '')}:${lineAndColumn(location).line}`;
      described.set(position, text);
    }
    return text;
  };
  for (const record of defs) yield `,${quote(record.name)}:${writing(record, () => recordAsJson(record, describe))}`;
  yield '}\n';
}
