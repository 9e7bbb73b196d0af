/**
 * `Class<arguments>` as a value: an anonymous record, made once no argument has a free variable. Descriptions use these as functions,
 * so they are looked up very often. Uses that are written alike and have equal arguments share one record.
 */
import { bind } from './bindings.ts';
import { complete, copyFields, type Reference, register, resolveRecord, signatureOf } from './builder.ts';
import { hasFreeVariable } from './free-variables.ts';
import { type Fold, Operator } from './operation.ts';
import { type RecordKeeper, TableRecord } from './record.ts';
import { show } from './show.ts';
import { ABSENT, itemsOf, Kind, type List, maskOf, nameOf, newList, newText, type Term, typeOf, withItems } from './terms.ts';
import { recordType, Type } from './types.ts';

const MAX_DEPTH = 500;

/** A class, and which of its arguments are given by name. */
interface Form {
  /** Its operands are the list of arguments, and the position of the use. */
  readonly operator: Operator;
  readonly type: Type;
  /** The element type of that list. No other list has it, so once interned the list can hold its record. */
  readonly argumentType: Type;
}

export class Instances {
  private readonly forms = new Map<string, Form>();
  private depth = 0;

  constructor(private readonly keeper: RecordKeeper) {}

  apply({ template, position, values, positional, named }: Reference): Term {
    const key = named.length === 0 ? template.name : `${template.name} ${positional} ${named}`;
    const form = this.forms.get(key) ?? this.addForm(key, template, named);
    const args = values.slice(1, 1 + positional + named.length);
    for (let index = 0; index < named.length; index++) args[positional + index] = values[named[index]];
    return form.operator.apply(form.type, newList(args, form.argumentType), position);
  }

  private addForm(key: string, template: TableRecord, named: readonly number[]): Form {
    const { constants } = this.keeper;
    const fold: Fold = (operand, position) => {
      const args = operand as List;
      if (args.mask !== 0 && hasFreeVariable(args)) return undefined;
      const interned = constants.intern(args.mask === 0 ? args : withItems(args, itemsOf(args).map(standIn)));
      if (interned.b === ABSENT) interned.b = this.instantiate(template, named, itemsOf(args), position as number).asTerm();
      return interned.b as Term;
    };
    const print = (operand: Term): string => {
      const args = itemsOf(operand as List);
      const positional = args.length - named.length;
      const label = (index: number): string =>
        index < positional ? `${index}` : `"${nameOf(signatureOf(template).parameters[named[index - positional] - 1].variable)}"`;
      return `${template.name}<${args.map((arg, index) => `${label(index)}: ${show(arg)}`).join(', ')}>`;
    };
    const operator = new Operator(template.name, 1, fold, { kind: Kind.Instance, print });
    const form = { operator, type: recordType([template]), argumentType: new Type('unset') };
    this.forms.set(key, form);
    return form;
  }

  private instantiate(template: TableRecord, named: readonly number[], args: readonly Term[], position: number): TableRecord {
    const { keeper } = this;
    if (++this.depth > MAX_DEPTH) {
      throw keeper.sources.error(position, `'${template.name}' is instantiated recursively, more than ${MAX_DEPTH} deep`);
    }
    const name = keeper.newAnonymousName();
    const record = new TableRecord(keeper, name, position, true);
    const { variables, defaults } = signatureOf(template);
    // `NAME` gets no value here.
    const values = defaults.slice();
    const positional = args.length - named.length;
    for (let index = 0; index < args.length; index++) values[index < positional ? index + 1 : named[index - positional]] = args[index];
    copyFields(record, template);
    resolveRecord(record, bind(variables, values, record));
    record.ancestry = record.ancestry.with(template);
    complete(record, undefined);
    register(record, name);
    this.depth--;
    return record;
  }
}

/** A constant for an argument that is none, such as a cast that waits for its record. No fragment that is written holds `}]`. */
function standIn(argument: Term): Term {
  return maskOf(argument) === 0 ? argument : newText(`}]${typeOf(argument)} ${show(argument)}`, true);
}
