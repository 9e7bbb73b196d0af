/**
 * Attributes of functions, results and parameters, as interned sets. Those that can change generated code are kept. Pure hints to
 * the optimiser (`noundef`, `nonnull`, `range`...) are read and left out, so most parameters share the empty set.
 */
import { NO_TYPE, type Type } from './types.ts';

export const enum Attr {
  ZeroExt,
  SignExt,
  InReg,
  /** These five come with `AttributeSet.type`. */
  ByVal,
  ByRef,
  StructRet,
  InAlloca,
  Preallocated,
  Nest,
  Returned,
  SwiftSelf,
  SwiftAsync,
  SwiftError,
  NoAlias,
  ImmArg,

  NoReturn,
  NoUnwind,
  Cold,
  Hot,
  ReturnsTwice,
  UwTable,
  OptSize,
  MinSize,
  OptNone,
  StackProtect,
  StackProtectStrong,
  StackProtectRequired,
  Naked,
  NoRedZone,
  NoImplicitFloat,
  NonLazyBind,
  NoBuiltin,
  Convergent,
  StrictFp,
  WillReturn,
  NoCfCheck,
  NullPointerIsValid,
  SafeStack,
  ShadowCallStack,
  SpeculativeLoadHardening,
  FnRetThunkExtern,
  /** From `readnone`, `readonly`, `writeonly` and `memory(...)`: the function, or this pointer, reads or writes nothing. */
  NoRead,
  NoWrite,
}

const NO_STRINGS: ReadonlyMap<string, string> = new Map();

export class AttributeSet {
  /** The index in the module's `AttributeTable`; 0 for the empty set. */
  id = 0;
  /** In bytes, 0 if absent: `align` and `alignstack`. */
  alignment = 0;
  stackAlignment = 0;
  /** The argument of `byval`, `byref`, `sret`, `inalloca`, `preallocated` or `elementtype`, or `NO_TYPE`. */
  type: Type = NO_TYPE;
  /** `"key"="value"`; a bare `"key"` has the value ''. */
  strings = NO_STRINGS;
  private low = 0;
  private high = 0;

  has(attribute: Attr): boolean {
    return (((attribute < 32 ? this.low : this.high) >>> attribute) & 1) !== 0;
  }

  string(key: string): string | undefined {
    return this.strings.get(key);
  }

  /** This and the other changes are only for a set that is not yet interned. */
  add(attribute: Attr): void {
    if (attribute < 32) this.low |= 1 << attribute;
    else this.high |= 1 << attribute;
  }

  addString(key: string, value: string): void {
    if (this.strings === NO_STRINGS) this.strings = new Map();
    (this.strings as Map<string, string>).set(key, value);
  }

  /** Where both sets give a value, `other` wins. */
  addAll(other: AttributeSet): void {
    this.low |= other.low;
    this.high |= other.high;
    this.alignment = other.alignment || this.alignment;
    this.stackAlignment = other.stackAlignment || this.stackAlignment;
    if (other.type !== NO_TYPE) this.type = other.type;
    for (const [key, value] of other.strings) this.addString(key, value);
  }

  /** Equal for equal sets. */
  key(): string {
    const strings = this.strings.size > 0 ? JSON.stringify([...this.strings].sort()) : '';
    return `${this.low},${this.high},${this.alignment},${this.stackAlignment},${this.type}${strings}`;
  }
}

export class AttributeTable {
  readonly empty = new AttributeSet();
  private readonly sets = [this.empty];
  private readonly byKey = new Map([[this.empty.key(), this.empty]]);
  /** By the first set's id, then the second's. */
  private readonly unions = [new Map<number, AttributeSet>()];

  get(id: number): AttributeSet {
    return this.sets[id];
  }

  intern(set: AttributeSet): AttributeSet {
    const key = set.key();
    const known = this.byKey.get(key);
    if (known) return known;
    set.id = this.sets.length;
    this.sets.push(set);
    this.unions.push(new Map());
    this.byKey.set(key, set);
    return set;
  }

  /** Where both sets give a value, `second` wins. */
  union(first: AttributeSet, second: AttributeSet): AttributeSet {
    if (first === second || second.id === 0) return first;
    if (first.id === 0) return second;
    return this.unions[first.id].get(second.id) ?? this.addUnion(first, second);
  }

  private addUnion(first: AttributeSet, second: AttributeSet): AttributeSet {
    const set = new AttributeSet();
    set.addAll(first);
    set.addAll(second);
    const union = this.intern(set);
    this.unions[first.id].set(second.id, union);
    return union;
  }
}
