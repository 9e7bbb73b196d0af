/** Operators that look at records. */
import { type Fold, fail, findRecord, Operator } from '../operation.ts';
import type { RecordKeeper } from '../record.ts';
import type { Layout } from '../shapes.ts';
import { show } from '../show.ts';
import { isDef, maskOf, newList, recordOf, textOf, typeOf, UNSET } from '../terms.ts';
import type { Type } from '../types.ts';
import { truth } from './integers.ts';
import { regularExpression } from './strings.ts';

export function fieldOperator(field: string): Operator {
  // Successive owners mostly have the same fields.
  let layout: Layout | undefined;
  let index = -1;
  const fold: Fold = (owner, _b, _c, _type, context) => {
    if (!isDef(owner)) return undefined;
    const record = recordOf(owner);
    if (record === context.record) fail(`'${record.name}' cannot read its own field '${field}' through its name`);
    if (record.layout !== layout) {
      layout = record.layout;
      index = layout.indexOf(field);
    }
    if (index < 0) return undefined;
    const value = record.terms[index];
    return maskOf(value) === 0 ? value : undefined;
  };
  return new Operator(field, 1, fold, { print: (owner) => `${show(owner)}.${field}` });
}

export function isAOperator(wanted: Type): Operator {
  return new Operator(`isa<${wanted}>`, 1, (value) => {
    if (value === UNSET) return undefined;
    if (typeOf(value).convertsTo(wanted)) return truth(true);
    return wanted.kind !== 'record' || maskOf(value) === 0 ? truth(false) : undefined;
  });
}

export function existsOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (operand, _b, _c, _type, context) => {
    const name = textOf(operand);
    if (name === undefined) return undefined;
    const found = findRecord(name, keeper, context);
    return found ? truth(found.ancestry.type.isA(wanted)) : context.final ? truth(false) : undefined;
  };
  return new Operator(`exists<${wanted}>`, 1, fold, { waitsForFinal: true });
}

export function instancesOperator(wanted: Type, keeper: RecordKeeper): Operator {
  const fold: Fold = (operand, _b, _c, _type, { record, final }) => {
    const pattern = textOf(operand);
    if ((record && !final) || pattern === undefined) return undefined;
    const expression = regularExpression(pattern);
    const found = keeper.derivedFrom(wanted.toString(), 'name').filter((each) => expression.test(each.name));
    const defs = found.map((each) => each.asTerm());
    return newList(defs, wanted);
  };
  return new Operator(`instances<${wanted}>`, 1, fold, { waitsForFinal: true });
}
