import type { TableRecord } from './record.ts';
import { newVariable, type Term } from './terms.ts';

/** The names that a block, loop, record or multiclass makes visible. */
export class Scope {
  private locals: Map<string, Term> | undefined = undefined;

  constructor(
    readonly parent: Scope | undefined,
    /** Its fields are visible, and a template's parameters and `NAME`. */
    readonly owner: TableRecord | undefined,
  ) {}

  declares(name: string): boolean {
    return this.locals?.has(name) ?? false;
  }

  declare(name: string, value: Term): void {
    this.locals ??= new Map();
    this.locals.set(name, value);
  }

  lookUp(name: string): Term | undefined {
    let found: Term | undefined;
    for (let scope: Scope | undefined = this; scope !== undefined && found === undefined; scope = scope.parent) {
      const { locals, owner } = scope;
      found = locals?.get(name) ?? (owner && memberOf(owner, name));
    }
    return found;
  }
}

function memberOf({ layout, signature }: TableRecord, name: string): Term | undefined {
  const field = layout.indexOf(name);
  if (field >= 0) return newVariable(name, layout.field(field).type);
  if (signature === undefined) return undefined;
  const index = signature.indexOf(name);
  if (index < 0) return name === 'NAME' ? signature.name : undefined;
  const parameter = signature.parameters[index];
  parameter.isUsed = true;
  return parameter.variable;
}
