/**
 * What a subtarget's selector accepts. A target lists its register types and the operations that it has on them; the
 * legalizer expresses everything else by those.
 *
 * An operation is looked up by its main type: that of its result, but that of the compared, stored or examined value
 * where they differ. Conversions are looked up by result and source.
 *
 * With no rule, every legal type has leaves, copies, phis, `G_FREEZE`, the assertions, loads and stores. Legal integers
 * also have `G_TRUNC`, `G_ZEXT`, `G_SEXT` and `G_ANYEXT` between them, and loads and stores of any narrower power of two
 * bytes. Vectors of one size have `G_BITCAST`. Branches, calls and the stack operations are always legal.
 */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import { type AtomicOperation, Op, type Predicate } from '../../mir/opcodes.ts';
import type { Inst, Reg } from '../../mir/operands.ts';
import { isScalarInt, isVector, SIMPLE_TYPES, sizeInBits, Type } from '../../mir/types.ts';
import type { Rewriter } from './rewriter.ts';

export const enum Action {
  /** The default: the best that the other rules allow, be it simpler operations, a wider type, lanes or a helper. */
  Lower,
  Legal,

  Scalarize,
  Custom,
  /** Only as a hook's answer. */
  Replaced,
}

/**
 * Decides about one instruction, with the builder placed before it. To replace it, build any instructions, generic or
 * not, give `fn.forward` the new results and answer `Replaced`; the new ones are legalized in their turn.
 */
export type Hook = (rewriter: Rewriter, inst: Inst) => Action;

/** Makes `value` the result of `inst`, and gives the hook its answer. */
export function replaced(rewriter: Rewriter, inst: Inst, value: Reg): Action {
  rewriter.fn.forward(rewriter.fn.reg(inst, 0), value);
  return Action.Replaced;
}

export interface TypeRules {
  readonly legalTypes: readonly Type[];
  /** Holds 0 or 1. */
  readonly booleanType: Type;
  /** The limb of integers that fit no register. */
  readonly wordType: Type;
  /** The C library's `long double`. */
  readonly longDouble: Type;
}

/** `d, a`, looked up by both types. */
export function isConversion(opcode: number): boolean {
  return (opcode >= Op.G_TRUNC && opcode <= Op.G_BITCAST) || (opcode >= Op.G_ZEXT_LOW && opcode <= Op.G_TRUNC_CONCAT);
}

const ON_EVERY_TYPE = [Op.PHI, Op.G_FREEZE, Op.G_ASSERT_SEXT, Op.G_ASSERT_ZEXT, Op.G_LOAD, Op.G_STORE];

export class LegalityRules {
  /** Smallest first. */
  readonly legalTypes: readonly Type[];
  readonly booleanType: Type;
  readonly wordType: Type;
  readonly longDouble: Type;
  /** Besides their own size, vectors load and store this many of their lowest bytes. */
  partialVectorBytes: readonly number[] = [];
  /** Whether an access of any legal type works, and is quick, at any address. */
  fastUnalignedAccess = true;
  /** The most stores that replace a call of `memcpy` or `memmove`. `memset` gets twice as many. */
  maxInlineStores = 8;
  /** Atomic accesses wider than this are calls. */
  maxAtomicBits: number;
  /** The widest integers that the runtime library divides and converts: 0 if there is none. */
  maxHelperBits: number;
  /** Whether there are a C library and a runtime library to call. */
  hasLibrary = true;
  /** The address spaces that an ordinary pointer, and so the libraries, cannot reach. */
  segmentSpaces: readonly number[] = [];
  /** Whether a word's product costs no more than the high half of a narrower one. */
  fastWordProducts = true;
  /** Whether a lane at a variable index is reached by selections among all lanes, and not through the stack. */
  selectsLanes = false;
  /** By opcode and main type, a bit for each second type that makes the operation legal. */
  readonly legalSets = new Int32Array(FIRST_TARGET_OPCODE * SIMPLE_TYPES);
  /** A bit for each legal type, and for `Type.None`, which physical registers have. */
  readonly typeSet: number;
  private readonly actions = new Map<number, Action | Hook>();
  private readonly predicateSets = new Int32Array(SIMPLE_TYPES).fill(-1);
  private atomicOperations = 0;

  constructor(types: TypeRules) {
    this.legalTypes = [...types.legalTypes].sort((a, b) => sizeInBits(a) - sizeInBits(b));
    this.booleanType = types.booleanType;
    this.wordType = types.wordType;
    this.longDouble = types.longDouble;
    this.maxAtomicBits = sizeInBits(types.wordType);
    this.maxHelperBits = 2 * sizeInBits(types.wordType);
    this.typeSet = bitSet([Type.None, ...types.legalTypes]);

    const integers = types.legalTypes.filter(isScalarInt);
    const vectors = types.legalTypes.filter(isVector);
    this.legal(ON_EVERY_TYPE, types.legalTypes);
    this.legal([Op.COPY], [Type.None, ...types.legalTypes]);
    this.legal([Op.G_ZEXTLOAD, Op.G_SEXTLOAD], integers);
    this.legal([Op.G_BRCOND], [types.booleanType]);
    this.legal([Op.G_TRUNC, Op.G_ZEXT, Op.G_SEXT, Op.G_ANYEXT], integers, integers);
    for (const to of vectors) {
      const sameSize = vectors.filter((from) => sizeInBits(from) === sizeInBits(to));
      this.legal([Op.G_BITCAST], [to], sameSize);
    }
  }

  /** Conversions need `sources`, and other operations take none. A later rule overrides an earlier one. */
  legal(opcodes: readonly Op[], types: readonly Type[], sources?: readonly Type[]): void {
    const seconds = sources ? bitSet(sources) : this.typeSet;
    for (const opcode of opcodes) for (const type of types) this.legalSets[opcode * SIMPLE_TYPES + type] |= seconds;
  }

  /** In both directions. */
  allowBitcasts(ones: readonly Type[], others: readonly Type[]): void {
    this.legal([Op.G_BITCAST], ones, others);
    this.legal([Op.G_BITCAST], others, ones);
  }

  /** A hook may also take an illegal simple type, as that of a `COPY`'s virtual side. With `Type.None` it takes `G_INTRINSIC`. */
  set(action: Action | Hook, opcodes: readonly Op[], types: readonly Type[], sources?: readonly Type[]): void {
    for (const opcode of opcodes) {
      for (const type of types) {
        this.legalSets[opcode * SIMPLE_TYPES + type] &= sources ? ~bitSet(sources) : 0;
        for (const source of sources ?? [Type.None]) this.actions.set(key(opcode, type, source), action);
      }
    }
  }

  /** Comparisons of these types have only these predicates. By default they have all but `FALSE` and `TRUE`. */
  limitPredicates(types: readonly Type[], predicates: readonly Predicate[]): void {
    for (const type of types) this.predicateSets[type] = bitSet(predicates);
  }

  /** What a legal `G_ATOMICRMW` can do. Other operations become compare-exchange loops. */
  allowAtomics(operations: readonly AtomicOperation[]): void {
    this.atomicOperations |= bitSet(operations);
  }

  isLegalType(type: Type): boolean {
    return type < SIMPLE_TYPES && ((this.typeSet >> type) & 1) !== 0;
  }

  isLegal(opcode: number, type: Type, source: Type = Type.None): boolean {
    return (type | source) < SIMPLE_TYPES && ((this.legalSets[opcode * SIMPLE_TYPES + type] >> source) & 1) !== 0;
  }

  action(opcode: number, type: Type, source: Type = Type.None): Action {
    if (this.isLegal(opcode, type, source)) return Action.Legal;
    const action = (type | source) < SIMPLE_TYPES ? this.actions.get(key(opcode, type, source)) : undefined;
    return typeof action === 'function' ? Action.Custom : (action ?? Action.Lower);
  }

  /** Whether the target does the operation itself, directly or by a hook. */
  has(opcode: number, type: Type, source: Type = Type.None): boolean {
    const action = this.action(opcode, type, source);
    return action === Action.Legal || action === Action.Custom;
  }

  /** For an operation whose action is `Custom`. */
  hook(opcode: number, type: Type, source: Type): Hook {
    return this.actions.get(key(opcode, type, source)) as Hook;
  }

  hasPredicate(type: Type, predicate: Predicate): boolean {
    return ((this.predicateSets[type] >> predicate) & 1) !== 0;
  }

  hasAtomic(operation: AtomicOperation): boolean {
    return ((this.atomicOperations >> operation) & 1) !== 0;
  }
}

function key(opcode: number, type: Type, source: Type): number {
  return (opcode * SIMPLE_TYPES + type) * SIMPLE_TYPES + source;
}

/** Members count modulo 32. */
function bitSet(members: readonly number[]): number {
  let set = 0;
  for (const member of members) set |= 1 << member;
  return set;
}
