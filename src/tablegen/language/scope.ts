import { nameVariable } from './builder.ts';
import type { TableRecord } from './record.ts';
import { type Value, VarValue } from './values.ts';

/** The names that a block, loop, record or multiclass makes visible. */
export class Scope {
  private locals: Map<string, Value> | undefined = undefined;

  constructor(
    readonly parent: Scope | undefined,
    /** Its fields are visible, and a template's parameters and `NAME`. */
    private readonly owner: TableRecord | undefined = undefined,
  ) {}

  declares(name: string): boolean {
    return this.locals?.has(name) ?? false;
  }

  declare(name: string, value: Value): void {
    this.locals ??= new Map();
    this.locals.set(name, value);
  }

  lookUp(name: string): Value | undefined {
    return this.locals?.get(name) ?? (this.owner && memberOf(this.owner, name)) ?? this.parent?.lookUp(name);
  }
}

function memberOf(owner: TableRecord, name: string): Value | undefined {
  const index = owner.layout.indexOf(name);
  if (index >= 0) return new VarValue(name, owner.layout.field(index).type);
  if (owner.kind !== 'class' && owner.kind !== 'multiclass') return undefined;
  for (const parameter of owner.parameters) {
    if (parameter.shortName !== name) continue;
    parameter.isUsed = true;
    return parameter.variable;
  }
  return name === 'NAME' ? nameVariable(owner) : undefined;
}
