/**
 * An operator applied to operands that are not yet known well enough. It is folded when it is made, and again only when an operand changes.
 * That order is visible: it decides what `-print-records` shows for a class, and how anonymous records are numbered.
 */
import { CompileError } from '../../support/diagnostics.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import { Shadow, Witness } from './resolvers.ts';
import { STRING, type Type } from './types.ts';
import {
  ALL_NAMES,
  asInt,
  DefValue,
  joinValues,
  type Resolver,
  StringValue,
  UNFOLDED,
  UNSET,
  Value,
  VarValue,
  WAITS_FOR_FINAL,
} from './values.ts';

/** Where an operator is folded. Every `Resolver` is one. */
export interface Context {
  readonly record: TableRecord | undefined;
  readonly final: boolean;
}

/** Gives undefined if the operands are not known well enough. Absent operands are `UNSET`; more than three travel as a list. */
export type Fold = (a: Value, b: Value, c: Value, type: Type, context: Context) => Value | undefined;

/** The error has no location: whoever asked for the fold knows which record or expression it belongs to. */
export function fail(message: string): never {
  throw new CompileError(message);
}

interface Traits {
  /** For an operator that is not written `!name(operands)`. */
  readonly print?: (a: Value, b: Value, c: Value) => string;
  /** Its result depends on which records exist, so it is tried once more when its record is complete. */
  readonly waitsForFinal?: boolean;
  /** Variables that it binds in its third operand. */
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
  /** Has at most two operands, and treats them in no special way. Most operators are. */
  readonly isPlain: boolean;
  /** Of an operator that binds variables, and so loops: successive records mostly ask it for the same list. */
  last: { readonly operation: Operation; readonly witness: Witness; readonly result: Value } | undefined = undefined;

  constructor(
    readonly name: string,
    readonly arity: number,
    readonly fold: Fold,
    traits: Traits = {},
  ) {
    this.print = traits.print;
    this.mask = traits.waitsForFinal ? WAITS_FOR_FINAL : 0;
    this.binds = traits.binds;
    this.absorbing = traits.absorbing;
    this.chooses = traits.chooses ?? false;
    this.defers = traits.defers ?? false;
    this.isPlain = arity < 3 && !this.defers && this.absorbing === undefined;
  }

  apply(operands: readonly Value[], type: Type, record?: TableRecord): Value {
    const a = operands[0];
    const b = operands.length > 1 ? operands[1] : UNSET;
    const c = operands.length > 2 ? operands[2] : UNSET;
    return this.fold(a, b, c, type, { record, final: false }) ?? new Operation(this, a, b, c, type);
  }
}

export class Operation extends Value {
  readonly mask: number;
  /** Copies of the operands' masks, which are much quicker to read here than from values of any class. */
  private readonly maskA: number;
  private readonly maskB: number;
  private readonly maskC: number;

  constructor(
    readonly operator: Operator,
    readonly a: Value,
    readonly b: Value,
    readonly c: Value,
    readonly type: Type,
  ) {
    super();
    this.maskA = a.mask;
    this.maskB = b === UNSET ? 0 : b.mask;
    this.maskC = c === UNSET ? 0 : c.mask;
    // Such as `!and(0, x)`, which folds at its next resolution, whatever that substitutes.
    const isDecided = operator.absorbing !== undefined && asInt(a)?.value === operator.absorbing;
    this.mask = UNFOLDED | operator.mask | (isDecided ? ALL_NAMES : this.maskA | this.maskB | this.maskC);
  }

  /** Kept short, so that V8 optimises it early, and again soon after each new kind of operand. */
  override substitute(resolver: Resolver): Value {
    const { operator, a: oldA, b: oldB } = this;
    if (operator.isPlain === false) return this.substituteInAny(resolver);
    const { mask } = resolver;
    const a = this.maskA & mask ? oldA.substitute(resolver) : oldA;
    const b = this.maskB & mask ? oldB.substitute(resolver) : oldB;
    if (a === oldA && b === oldB) return (operator.mask & mask ? operator.fold(a, b, UNSET, this.type, resolver) : undefined) ?? this;
    return operator.fold(a, b, UNSET, this.type, resolver) ?? new Operation(operator, a, b, UNSET, this.type);
  }

  private substituteInAny(outer: Resolver): Value {
    const { operator } = this;
    if (operator.binds && outer.record && !outer.final && !(outer instanceof Witness)) return this.substituteOrRecall(outer);
    const resolver = operator.defers && outer.final ? new Shadow(outer, [], false) : outer;
    const { mask } = resolver;
    let { a, b, c } = this;
    if (this.maskA & mask) a = a.substitute(resolver);
    if (operator.chooses || operator.absorbing !== undefined) {
      const known = asInt(a);
      if (known && operator.chooses) return resolver.resolve(known.value === 0 ? c : b);
      if (known && known.value === operator.absorbing) return known;
    }
    if (this.maskB & mask) b = b.substitute(resolver);
    if (this.maskC & mask) c = c.substitute(operator.binds ? new Shadow(resolver, operator.binds, resolver.final) : resolver);
    const changed = a !== this.a || b !== this.b || c !== this.c;
    if (!changed && (operator.mask & mask) === 0) return this;
    return operator.fold(a, b, c, this.type, resolver) ?? (changed ? new Operation(operator, a, b, c, this.type) : this);
  }

  /** While a record is incomplete, nothing that is defined later can change a concrete result. */
  private substituteOrRecall(resolver: Resolver): Value {
    const { last } = this.operator;
    if (last?.operation === this && last.witness.agreesWith(resolver)) return last.result;
    const witness = new Witness(resolver);
    const result = this.substituteInAny(witness);
    if (result.concrete) this.operator.last = { operation: this, witness, result };
    return result;
  }

  toString(): string {
    const { operator, a, b, c } = this;
    return operator.print?.(a, b, c) ?? `!${operator.name}(${joinValues([a, b, c].slice(0, operator.arity))})`;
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

function foldCastToString(value: Value): Value | undefined {
  return asInt(value)?.digits ?? (value instanceof DefValue ? new StringValue(value.record.name) : value.convertTo(STRING));
}

function foldCast(value: Value, _b: Value, _c: Value, type: Type, { record, final }: Context): Value | undefined {
  if (type.kind !== 'record' || !(value instanceof StringValue)) return value.convertTo(type);
  const keeper = (type.classes[0] ?? record)?.keeper;
  const found = keeper?.defs.get(value.value) ?? (final && namesItself(value.value, record) ? record : undefined);
  if (!found && final) fail(`no record is named '${value.value}'`);
  const reference = found?.reference;
  return !reference || reference.type.isA(type) ? reference : fail(`'${value.value}' is not of type ${type}`);
}

const casts = new WeakMap<Type, Operator>();

export function castOperator(type: Type): Operator {
  let operator = casts.get(type);
  if (!operator) {
    operator = new Operator(`cast<${type}>`, 1, type === STRING ? foldCastToString : foldCast, { waitsForFinal: true });
    casts.set(type, operator);
  }
  return operator;
}

/** The implicit conversion of an assignment. What cannot be converted yet is wrapped in a `!cast`. */
export function coerce(value: Value, type: Type): Value | undefined {
  if (value.type.isA(type)) return value;
  return value.convertTo(type) ?? (value.type.convertsTo(type) ? new Operation(castOperator(type), value, UNSET, UNSET, type) : undefined);
}
