import { NO_VARIABLES, type Variables } from './bindings.ts';
import type { TableRecord } from './record.ts';
import { appended, isBits, isList, itemsOf, NO_TERMS, newVariable, type Term, UNSET, type Variable } from './terms.ts';
import { STRING, type Type } from './types.ts';

export interface Parameter {
  readonly shortName: string;
  /** Its name is qualified by its owner: `Class:name` or `Multiclass::name`. */
  readonly variable: Variable;
  readonly defaultValue: Term;
  readonly isRequired: boolean;
  readonly position: number;
  isUsed: boolean;
}

/** A class or multiclass, and what a use of it binds: `NAME` in slot 0, and then the template arguments. */
export class Template {
  parameters: readonly Parameter[] = [];
  /** What `NAME` stands for. */
  readonly nameVariable: Variable;
  variables: Variables;
  /** By slot. */
  defaults: readonly Term[];

  constructor(
    /** A multiclass's has no fields. */
    readonly record: TableRecord,
    private readonly separator: ':' | '::',
  ) {
    this.nameVariable = newVariable(`${record.name}${separator}NAME`, STRING);
    this.variables = NO_VARIABLES.with(this.nameVariable);
    this.defaults = appended(NO_TERMS, this.nameVariable);
  }

  add(shortName: string, type: Type, defaultValue: Term, position: number): void {
    const variable = newVariable(this.record.name + this.separator + shortName, type);
    const isRequired = !isComplete(defaultValue);
    this.parameters = this.parameters.concat({ shortName, variable, defaultValue, isRequired, position, isUsed: false });
    this.variables = this.variables.with(variable);
    this.defaults = appended(this.defaults, defaultValue);
  }

  /** -1 if there is no such parameter. */
  indexOf(shortName: string): number {
    const { parameters } = this;
    for (let index = 0; index < parameters.length; index++) if (parameters[index].shortName === shortName) return index;
    return -1;
  }
}

function isComplete(term: Term): boolean {
  return isBits(term) || isList(term) ? itemsOf(term).every(isComplete) : term !== UNSET;
}
