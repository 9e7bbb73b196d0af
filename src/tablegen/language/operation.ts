/** Operators, their application, and the casts that implicit conversions add. */
import { CompileError } from '../../support/diagnostics.ts';
import { bindNothing, NO_VARIABLES, type Variables } from './bindings.ts';
import { asInteger, convert, within64Bits } from './conversions.ts';
import type { RecordKeeper, TableRecord } from './record.ts';
import {
  ABSENT,
  ALL_NAMES,
  isDef,
  Kind,
  maskOf,
  Node,
  type Operation,
  recordOf,
  type Term,
  textOf,
  typeOf,
  UNFOLDED,
  WAITS_FOR_FINAL,
} from './terms.ts';
import { STRING, type Type } from './types.ts';

/** Where an operator is folded. All `Bindings` are one. */
export interface Context {
  readonly record: TableRecord | undefined;
  readonly final: boolean;
}

/** Gives undefined if the operands are not known well enough. More than three travel as a list. */
export type Fold = (a: Term, b: Term, c: Term, type: Type, context: Context) => Term | undefined;

/** The error has no location: whoever asked for the fold knows which record or expression it belongs to. */
export function fail(message: string): never {
  throw new CompileError(message);
}

interface Traits {
  readonly kind?: Kind;
  /** For an operator that is not written `!name(operands)`. */
  readonly print?: (a: Term, b: Term, c: Term) => string;
  /** Its result depends on which records exist, so it is tried once more when its record is complete. */
  readonly waitsForFinal?: boolean;
  /** Of a `Kind.Binder`. */
  readonly binds?: Variables;
  /** Of a `Kind.ShortCircuit`: the value that decides. */
  readonly absorbing?: number;
}

const OUTSIDE_RECORDS: Context = bindNothing();

export class Operator {
  readonly kind: Kind;
  readonly print: Traits['print'];
  readonly mask: number;
  readonly binds: Variables;
  readonly absorbing: Traits['absorbing'];

  constructor(
    readonly name: string,
    readonly arity: number,
    readonly fold: Fold,
    traits: Traits = {},
  ) {
    this.kind = traits.kind ?? Kind.Strict;
    this.print = traits.print;
    this.mask = traits.waitsForFinal ? WAITS_FOR_FINAL : 0;
    this.binds = traits.binds ?? NO_VARIABLES;
    this.absorbing = traits.absorbing;
  }

  apply(type: Type, a: Term, b: Term = ABSENT, c: Term = ABSENT, context = OUTSIDE_RECORDS): Term {
    return this.fold(a, b, c, type, context) ?? newOperation(this, a, b, c, type);
  }
}

/** As `!and(0, x)` is, which folds at its next resolution, whatever that substitutes. */
export function isDecided(operator: Operator, a: Term): boolean {
  return operator.kind === Kind.ShortCircuit && asInteger(a) === operator.absorbing;
}

export function newOperation(operator: Operator, a: Term, b: Term, c: Term, type: Type): Operation {
  const names = isDecided(operator, a) ? ALL_NAMES : maskOf(a) | maskOf(b) | maskOf(c);
  return new Node(operator.kind, type, UNFOLDED | operator.mask | names, operator, a, b, c);
}

/** A definition, or the record being completed. */
export function findRecord(name: string, keeper: RecordKeeper | undefined, context: Context): TableRecord | undefined {
  return keeper?.defs.get(name) ?? (context.final && context.record?.name === name ? context.record : undefined);
}

function foldCastToString(value: Term): Term | undefined {
  if (typeof value === 'number') return `${value}`;
  return typeof value === 'object' && value.mask !== 0 && value.type !== STRING ? undefined : otherAsString(value);
}

function otherAsString(value: Term): Term | undefined {
  const integer = asInteger(value);
  if (integer !== undefined) return `${within64Bits(integer)}`;
  return isDef(value) ? recordOf(value).name : convert(value, STRING);
}

function foldCastToRecord(value: Term, _b: Term, _c: Term, type: Type, context: Context): Term | undefined {
  const name = textOf(value);
  if (name === undefined) return convert(value, type);
  const found = findRecord(name, type.keeper ?? context.record?.keeper, context);
  if (found === undefined) return context.final ? fail(`no record is named '${name}'`) : undefined;
  const def = found.asTerm();
  return def.type.isA(type) ? def : fail(`'${name}' is not of type ${type}`);
}

const foldConversion: Fold = (value, _b, _c, type) => convert(value, type);

export function castOperator(type: Type): Operator {
  const fold = type === STRING ? foldCastToString : type.kind === 'record' ? foldCastToRecord : foldConversion;
  type.cast ??= new Operator(`cast<${type}>`, 1, fold, { waitsForFinal: true });
  return type.cast;
}

/** A cast that is not tried before the term is next resolved. */
export function laterCast(term: Term, type: Type): Term {
  return newOperation(castOperator(type), term, ABSENT, ABSENT, type);
}

/** The implicit conversion of an assignment. What cannot be converted yet is wrapped in a `!cast`. */
export function coerce(term: Term, type: Type): Term | undefined {
  const own = typeOf(term);
  if (own === type || own.isA(type)) return term;
  return convert(term, type) ?? (own.convertsTo(type) ? laterCast(term, type) : undefined);
}
