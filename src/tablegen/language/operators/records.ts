/** Operators that look at records. */
import { type Fold, fail, namesItself, Operator } from '../operation.ts';
import type { RecordKeeper, TableRecord } from '../record.ts';
import type { Layout } from '../shapes.ts';
import type { Type } from '../types.ts';
import { DefValue, ListValue, StringValue, UNSET } from '../values.ts';
import { truth } from './integers.ts';
import { regularExpression } from './strings.ts';

export function fieldOperator(field: string): Operator {
  // Successive owners mostly have the same fields.
  let layout: Layout | undefined;
  let index = -1;
  const fold: Fold = (owner, _b, _c, _type, context) => {
    if (!(owner instanceof DefValue)) return undefined;
    if (owner.record === context.record) fail(`'${owner}' cannot read its own field '${field}' through its name`);
    if (owner.record.layout !== layout) {
      layout = owner.record.layout;
      index = layout.indexOf(field);
    }
    const value = owner.record.values[index];
    return value?.mask === 0 ? value : undefined;
  };
  return new Operator(field, 1, fold, { print: (owner) => `${owner}.${field}` });
}

export function isAOperator(wanted: Type): Operator {
  return new Operator(`isa<${wanted}>`, 1, (value) => {
    if (value === UNSET) return undefined;
    if (value.type.convertsTo(wanted)) return truth(true);
    return wanted.kind !== 'record' || value.concrete ? truth(false) : undefined;
  });
}

export function existsOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (name, _b, _c, _type, { record, final }) => {
    if (!(name instanceof StringValue)) return undefined;
    const found: TableRecord | undefined = keeper.defs.get(name.value) ?? (final && namesItself(name.value, record) ? record : undefined);
    return found ? truth(found.ancestry.type.isA(wanted)) : final ? truth(false) : undefined;
  };
  return new Operator(`exists<${wanted}>`, 1, fold, { waitsForFinal: true });
}

export function instancesOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (pattern, _b, _c, _type, { record, final }) => {
    if ((record && !final) || !(pattern instanceof StringValue)) return undefined;
    const expression = regularExpression(pattern.value);
    const found = keeper.derivedFrom(wanted.toString(), 'name').filter((each) => expression.test(each.name));
    const references = found.map((each) => each.reference);
    return new ListValue(references, wanted);
  };
  return new Operator(`instances<${wanted}>`, 1, fold, { waitsForFinal: true });
}
