/**
 * An operator applied to operands that are not yet known well enough. It is folded when it is made, and again only when an operand changes.
 * That order is visible: it decides what `-print-records` shows for a class, and how anonymous records are numbered.
 */
import { CompileError } from '../../support/diagnostics.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import { Shadow } from './resolvers.ts';
import { STRING, type Type } from './types.ts';
import {
  asInt,
  DefValue,
  EVERYTHING,
  joinValues,
  maskOfAll,
  type Resolver,
  StringValue,
  Value,
  VarValue,
  WAITS_FOR_FINAL,
} from './values.ts';

/** `record` is the one being built. Gives undefined if the operands are not known well enough. */
export type Fold = (operands: readonly Value[], type: Type, record: TableRecord | undefined, final: boolean) => Value | undefined;

interface Traits {
  /** For an operator that is not written `!name(operands)`. */
  readonly print?: (operands: readonly Value[]) => string;
  /** Its result depends on which records exist, so it is tried once more when its record is complete. */
  readonly waitsForFinal?: boolean;
  /** Variables that it binds in its last operand. */
  readonly binds?: readonly string[];
  /** The value of the first operand that decides the result alone. */
  readonly absorbing?: number;
  /** The first operand picks one of the other two, and the other is never resolved. */
  readonly chooses?: boolean;
  /** Its operands are resolved as if the record were still incomplete. */
  readonly defers?: boolean;
}

export class Operator {
  readonly print: Traits['print'];
  readonly mask: number;
  readonly binds: Traits['binds'];
  readonly absorbing: Traits['absorbing'];
  readonly chooses: boolean;
  readonly defers: boolean;

  constructor(
    readonly name: string,
    readonly fold: Fold,
    traits: Traits = {},
  ) {
    this.print = traits.print;
    this.mask = traits.waitsForFinal ? WAITS_FOR_FINAL : 0;
    this.binds = traits.binds;
    this.absorbing = traits.absorbing;
    this.chooses = traits.chooses ?? false;
    this.defers = traits.defers ?? false;
  }

  apply(operands: readonly Value[], type: Type, record?: TableRecord): Value {
    return this.fold(operands, type, record, false) ?? new Operation(this, operands, type);
  }

  absorbs(operands: readonly Value[]): boolean {
    return this.absorbing !== undefined && asInt(operands[0])?.value === this.absorbing;
  }
}

export class Operation extends Value {
  constructor(
    readonly operator: Operator,
    readonly operands: readonly Value[],
    type: Type,
  ) {
    super(type, operator.absorbs(operands) ? EVERYTHING : operator.mask | maskOfAll(operands), false);
  }

  override substitute(outer: Resolver): Value {
    const { operator, operands } = this;
    const resolver = operator.defers && outer.final ? new Shadow(outer, [], false) : outer;
    let changed: Value[] | undefined;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      const shadowed = operator.binds !== undefined && index === operands.length - 1;
      const resolved = (shadowed ? new Shadow(resolver, operator.binds, resolver.final) : resolver).resolve(operand);
      if (index === 0 && (operator.chooses || operator.absorbing !== undefined)) {
        const known = asInt(resolved);
        if (known && operator.chooses) return resolver.resolve(operands[known.value === 0 ? 2 : 1]);
        if (known && known.value === operator.absorbing) return known;
      }
      if (resolved === operand) continue;
      changed ??= operands.slice();
      changed[index] = resolved;
    }
    if (!changed && !(resolver.final && operator.mask !== 0)) return this;
    const folded = operator.fold(changed ?? operands, this.type, resolver.record, resolver.final);
    return folded ?? (changed ? new Operation(operator, changed, this.type) : this);
  }

  toString(): string {
    return this.operator.print?.(this.operands) ?? `!${this.operator.name}(${joinValues(this.operands)})`;
  }
}

/** `anonymous_N`. It stays a variable until its record is complete, because each copy that a loop or `defm` makes gets another number. */
export class AnonymousName extends VarValue {
  constructor(keeper: RecordKeeper) {
    super(`anonymous_${keeper.anonymousCount++}`, STRING);
  }

  override substitute(resolver: Resolver): Value {
    return resolver.lookUp(this.name) ?? (resolver.final ? new StringValue(this.name) : this);
  }
}

/** Whether `name` is what the record being built will be called. */
export function namesItself(name: string, record: TableRecord | undefined): record is TableRecord {
  const own = record?.nameValue;
  return (own instanceof StringValue && own.value === name) || (own instanceof AnonymousName && own.name === name);
}

function foldCast([value]: readonly Value[], type: Type, record: TableRecord | undefined, final: boolean): Value | undefined {
  if (type === STRING) {
    const named = value instanceof DefValue ? value : asInt(value);
    if (named) return new StringValue(named.toString());
  } else if (type.kind === 'record' && value instanceof StringValue) {
    const keeper = (type.classes[0] ?? record)?.keeper;
    const found = keeper?.defs.get(value.value) ?? (final && namesItself(value.value, record) ? record : undefined);
    if (!found && final) throw new CompileError(`no record is named '${value.value}'`);
    if (found && !found.reference.type.isA(type)) throw new CompileError(`'${value.value}' is not of type ${type}`);
    return found?.reference;
  }
  return value.convertTo(type);
}

const casts = new WeakMap<Type, Operator>();

export function castOperator(type: Type): Operator {
  let operator = casts.get(type);
  if (!operator) {
    operator = new Operator(`cast<${type}>`, foldCast, { waitsForFinal: true });
    casts.set(type, operator);
  }
  return operator;
}

/** The implicit conversion of an assignment. What cannot be converted yet is wrapped in a `!cast`. */
export function coerce(value: Value, type: Type): Value | undefined {
  if (value.type.isA(type)) return value;
  return value.convertTo(type) ?? (value.type.convertsTo(type) ? new Operation(castOperator(type), [value], type) : undefined);
}
