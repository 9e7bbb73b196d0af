/** TableGen's types. They are interned, so equal types are the same object. */
import type { Operator } from './operation.ts';
import type { RecordKeeper, TableRecord } from './record.ts';

export type TypeKind = 'bit' | 'bits' | 'int' | 'string' | 'list' | 'dag' | 'record' | 'unset';

let lastHash = 0;

export class Type {
  readonly hash = (++lastHash * 0x9e37) & 0x3fffffff;
  /** Of `record`, unless it has no class. */
  readonly keeper: RecordKeeper | undefined;
  /** Kept by `castOperator`. */
  cast: Operator | undefined = undefined;
  private list: Type | undefined = undefined;
  /** The last other type that this one was found to be. Classes only ever gain superclasses. */
  private supertype: Type = this;

  constructor(
    readonly kind: TypeKind,
    /** Of `bits`. */
    readonly width = 0,
    /** Of `list`. */
    readonly element: Type | undefined = undefined,
    /** Of `record`: its values derive from all of these. Sorted by name. */
    readonly classes: readonly TableRecord[] = [],
  ) {
    this.keeper = classes[0]?.keeper;
  }

  listOf(): Type {
    this.list ??= new Type('list', 0, this);
    return this.list;
  }

  /** Whether a value of this type is one of `other` with no conversion. */
  isA(other: Type): boolean {
    if (this === other || this.supertype === other) return true;
    if (this.element && other.element) return this.element.isA(other.element);
    if (this.kind !== 'record' || other.kind !== 'record') return false;
    for (const wanted of other.classes) if (!this.derivesFrom(wanted)) return false;
    this.supertype = other;
    return true;
  }

  /** Whether some values of this type convert to `other`. */
  convertsTo(other: Type): boolean {
    if (this.element && other.element) return this.element.convertsTo(other.element);
    if (this === INT) return other === INT || other === BIT || other.kind === 'bits';
    if (this === BIT) return other === INT || other === BIT || other.width === 1;
    if (this.kind === 'bits') return other === INT || other === this || (other === BIT && this.width === 1);
    return this.isA(other);
  }

  derivesFrom(ancestor: TableRecord): boolean {
    for (const own of this.classes) if (own === ancestor || own.ancestry.has(ancestor.name)) return true;
    return false;
  }

  toString(): string {
    if (this.kind === 'bits') return `bits<${this.width}>`;
    if (this.kind === 'list') return `list<${this.element}>`;
    if (this.kind !== 'record') return this.kind;
    return this.classes.length === 1 ? this.classes[0].name : `{${this.classes.map((each) => each.name).join(', ')}}`;
  }
}

export const BIT = new Type('bit');
export const INT = new Type('int');
export const STRING = new Type('string');
export const DAG = new Type('dag');
export const ANY_RECORD = new Type('record');
/** The type of `?` alone. */
export const UNTYPED = new Type('unset');

const bitsTypes: Type[] = [];

export function bitsType(width: number): Type {
  bitsTypes[width] ??= new Type('bits', width);
  return bitsTypes[width];
}

export function recordType(classes: readonly TableRecord[]): Type {
  if (classes.length === 0) return ANY_RECORD;
  const sorted = classes.length === 1 ? classes : [...classes].sort((a, b) => (a.name < b.name ? -1 : 1));
  const known = sorted[0].keeper.recordTypes;
  const key = sorted.length === 1 ? sorted[0].name : sorted.map((each) => each.name).join(',');
  let type = known.get(key);
  if (!type) {
    type = new Type('record', 0, undefined, sorted);
    known.set(key, type);
  }
  return type;
}

/** A type that values of both types convert to. */
export function commonType(a: Type, b: Type): Type | undefined {
  if (a === b) return a;
  if (a.kind === 'record' && b.kind === 'record') {
    const shared = new Set<TableRecord>();
    const pending = [...a.classes];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (b.derivesFrom(next)) shared.add(next);
      else pending.push(...next.directSuperclasses);
    }
    return recordType([...shared]);
  }
  if (a.convertsTo(b)) return b;
  if (b.convertsTo(a)) return a;
  return a.element && b.element ? commonType(a.element, b.element)?.listOf() : undefined;
}
