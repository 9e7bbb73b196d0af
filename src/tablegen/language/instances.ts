/**
 * `Class<arguments>` as a value: an anonymous record, made once no argument has a free variable. Descriptions use these as functions,
 * so they are looked up very often. Uses that are written alike and have equal arguments share one record.
 */
import { bind } from './bindings.ts';
import { complete, copyFields, type Reference, register, resolveRecord } from './builder.ts';
import { hasFreeVariable } from './free-variables.ts';
import { type Fold, Operator } from './operation.ts';
import { type RecordKeeper, TableRecord } from './record.ts';
import { show } from './show.ts';
import type { Template } from './template.ts';
import { type Def, itemsOf, Kind, type List, maskOf, newInstanceDef, newList, recordOf, type Term, typeOf } from './terms.ts';
import { Type, UNTYPED } from './types.ts';

const MAX_DEPTH = 500;
const MARK = new Type('unset');

export class Instances {
  /** For each class, and choice of arguments to give by name. Its operands are the list of arguments, and the position of the use. */
  private readonly operators = new Map<string, Operator>();
  private depth = 0;

  constructor(private readonly keeper: RecordKeeper) {}

  apply({ template, position, values, positional, named }: Reference): Term {
    const { name } = template.record;
    const form = named.length === 0 ? name : `${name} ${named}`;
    const operator = this.operators.get(form) ?? this.addOperator(form, template, named);
    const args = values.slice(1, 1 + positional + named.length);
    for (let index = 0; index < named.length; index++) args[positional + index] = values[named[index]];
    return operator.apply(this.keeper.emptyAncestry.with(template.record).type, newList(args, UNTYPED), position);
  }

  private addOperator(form: string, template: Template, named: readonly number[]): Operator {
    const { constants } = this.keeper;
    const fold: Fold = (operand, position, _c, type) => {
      const list = operand as List;
      if (list.mask !== 0 && hasFreeVariable(list)) return undefined;
      const args = itemsOf(list);
      const key = list.mask === 0 ? args : args.map(standIn);
      const def = constants.intern(newInstanceDef(type, named.length === 0 ? key : [...key, marked(form)])) as Def;
      if (recordOf(def) === undefined) this.instantiate(template, def, slotted(template, args, named), position as number);
      return recordOf(def).asTerm();
    };
    const print = (operand: Term): string => {
      const args = itemsOf(operand as List);
      const positional = args.length - named.length;
      const label = (index: number): string =>
        index < positional ? `${index}` : `"${template.variables.names[named[index - positional]]}"`;
      return `${template.record.name}<${args.map((arg, index) => `${label(index)}: ${show(arg)}`).join(', ')}>`;
    };
    const operator = new Operator(template.record.name, 1, fold, { kind: Kind.Instance, print });
    this.operators.set(form, operator);
    return operator;
  }

  /** Gives `def` its record. Until that is complete, a use with the same arguments starts another, and so runs into the limit. */
  private instantiate(template: Template, def: Def, values: Term[], position: number): void {
    const { keeper } = this;
    if (++this.depth > MAX_DEPTH) {
      throw keeper.sources.error(position, `'${template.record.name}' is instantiated recursively, more than ${MAX_DEPTH} deep`);
    }
    let name = keeper.newAnonymousName();
    // A description may have written such a name itself.
    while (keeper.defs.has(name)) name = keeper.newAnonymousName();
    const record = new TableRecord(keeper, name, position, true);
    copyFields(record, template.record);
    resolveRecord(record, bind(template.variables, values, record));
    record.ancestry = record.ancestry.with(template.record);
    complete(record, undefined);
    def.b = record;
    // A record that has named itself has a reference already.
    record.def ??= def;
    register(record, name);
    this.depth--;
  }
}

/** For each slot of the template, the argument or the default. `NAME` gets no value. */
function slotted(template: Template, args: readonly Term[], named: readonly number[]): Term[] {
  const values = template.defaults.slice();
  const positional = args.length - named.length;
  for (let index = 0; index < args.length; index++) values[index < positional ? index + 1 : named[index - positional]] = args[index];
  return values;
}

/** A constant that equals no argument. */
function marked(text: string): Term {
  return newList([text], MARK);
}

/** A constant for an argument that is none, such as a cast that waits for its record. */
function standIn(argument: Term): Term {
  return maskOf(argument) === 0 ? argument : marked(`${typeOf(argument)} ${show(argument)}`);
}
