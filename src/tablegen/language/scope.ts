import type { TableRecord } from './record.ts';
import type { Template } from './template.ts';
import { newVariable, type Term } from './terms.ts';

/** The names that a block, loop, record or multiclass makes visible. */
export class Scope {
  private locals: Map<string, Term> | undefined = undefined;

  constructor(
    readonly parent: Scope | undefined,
    /** Its fields are visible. */
    readonly record: TableRecord | undefined,
    /** Its parameters and `NAME` are visible. */
    readonly template: Template | undefined,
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
      const { locals, record, template } = scope;
      found = locals?.get(name) ?? (record && fieldOf(record, name)) ?? (template && parameterOf(template, name));
    }
    return found;
  }
}

function fieldOf({ layout }: TableRecord, name: string): Term | undefined {
  const index = layout.indexOf(name);
  return index < 0 ? undefined : newVariable(name, layout.field(index).type);
}

function parameterOf(template: Template, name: string): Term | undefined {
  const index = template.indexOf(name);
  if (index < 0) return name === 'NAME' ? template.nameVariable : undefined;
  const parameter = template.parameters[index];
  parameter.isUsed = true;
  return parameter.variable;
}
