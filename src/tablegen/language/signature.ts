import { NO_VARIABLES, type Variables } from './bindings.ts';
import { blanks, isBits, isList, itemsOf, newVariable, replaced, type Term, UNSET, type Variable } from './terms.ts';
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

/** What a use of a class or multiclass binds: `NAME` in slot 0, and then the template arguments. */
export class Signature {
  readonly parameters: Parameter[] = [];
  /** What `NAME` stands for. */
  readonly name: Variable;
  variables: Variables;
  /** By slot. */
  readonly defaults: Term[];

  constructor(private readonly qualifier: string) {
    this.name = newVariable(`${qualifier}NAME`, STRING);
    this.variables = NO_VARIABLES.with(this.name);
    this.defaults = replaced(blanks(1), 0, this.name);
  }

  add(shortName: string, type: Type, defaultValue: Term, position: number): void {
    const variable = newVariable(this.qualifier + shortName, type);
    this.parameters.push({ shortName, variable, defaultValue, isRequired: !isComplete(defaultValue), position, isUsed: false });
    this.variables = this.variables.with(variable);
    this.defaults.push(defaultValue);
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
