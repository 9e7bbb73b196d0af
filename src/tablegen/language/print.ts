/** Records as text, in the format of `llvm-tblgen -print-records`. */

import type { RecordKeeper, TableRecord } from './record.ts';
import type { Ancestry, Layout } from './shapes.ts';
import { show } from './show.ts';
import type { Template } from './template.ts';
import { isCode, nameOf, type Term, UNSET } from './terms.ts';
import { sorted } from './text.ts';
import { STRING, type Type } from './types.ts';

function typeName(type: Type, value: Term): string {
  return type === STRING && isCode(value) ? 'code' : type.toString();
}

/** Prints records of one layout. Each mostly has the same values as the one before, and reuses their text. */
class Form {
  /** The name, the superclasses, a line for each field, and the end. */
  private readonly parts = ['', ''];
  /** By field: where its line is. Those declared with `field` come first. */
  private readonly places: number[] = [];
  /** By field: its line up to the value, unless that is code. */
  private readonly declarations: string[] = [];
  private values: readonly Term[] = [];
  private ancestry: Ancestry | undefined = undefined;

  constructor(private readonly layout: Layout) {
    for (const first of [true, false]) {
      for (let index = 0; index < layout.size; index++) {
        if (layout.field(index).mayBeUnresolved === first) this.places[index] = this.parts.push('') - 1;
      }
    }
    for (let index = 0; index < layout.size; index++) this.declarations.push(this.declaration(index, UNSET));
    this.parts.push(layout.size > 0 ? ';\n}\n' : '\n}\n');
  }

  print(heading: string, { ancestry, terms: values }: TableRecord): string {
    const { parts, places, declarations, values: earlier } = this;
    parts[0] = heading;
    if (ancestry !== this.ancestry) {
      this.ancestry = ancestry;
      parts[1] = ancestry.all.length > 0 ? ` {\t// ${ancestry.all.map((each) => each.name).join(' ')}` : ' {';
    }
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value !== earlier[index])
        parts[places[index]] = (isCode(value) ? this.declaration(index, value) : declarations[index]) + show(value);
    }
    this.values = values;
    return parts.join('');
  }

  private declaration(index: number, value: Term): string {
    const { type, name, mayBeUnresolved } = this.layout.field(index);
    return [this.places[index] > 2 ? ';\n  ' : '\n  ', mayBeUnresolved ? 'field ' : '', typeName(type, value), ' ', name, ' = '].join('');
  }
}

export function printRecord(record: TableRecord, template?: Template): string {
  const parameters = (template?.parameters ?? []).map(
    ({ variable, defaultValue }) => `${typeName(variable.type, defaultValue)} ${nameOf(variable)} = ${show(defaultValue)}`,
  );
  return new Form(record.layout).print(parameters.length > 0 ? `${record.name}<${parameters.join(', ')}>` : record.name, record);
}

/** A loop can build a value that the engine's stack or longest string cannot hold as text. */
export function writing(record: TableRecord, write: () => string): string {
  try {
    return write();
  } catch (error) {
    throw error instanceof RangeError ? record.error(`a value of '${record.name}' is too deep or too large to print`) : error;
  }
}

export function sortedByName(records: ReadonlyMap<string, TableRecord>): TableRecord[] {
  return sorted(records.keys()).map((name) => records.get(name) as TableRecord);
}

/** In pieces, because a large target's records are more than one string can hold. */
export function* printRecords(records: RecordKeeper): Generator<string> {
  yield '------------- Classes -----------------\n';
  for (const record of sortedByName(records.classes)) {
    yield writing(record, () => `class ${printRecord(record, records.templates.get(record.name))}`);
  }
  yield '------------- Defs -----------------\n';
  const forms = new Map<Layout, Form>();
  for (const record of sortedByName(records.defs)) {
    const form = forms.get(record.layout) ?? new Form(record.layout);
    forms.set(record.layout, form);
    yield writing(record, () => form.print(`def ${record.name}`, record));
  }
}
