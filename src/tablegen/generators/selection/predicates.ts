/**
 * Reads the predicates of the fragments on one node. Each kind of node lists the fields that it checks, and any other field
 * that is set refuses the pattern, so that even a field from a later LLVM cannot be dropped.
 */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { Ordering } from '../../../mir/memory.ts';
import { isFloat, laneCount, sizeInBytes, type Type } from '../../../mir/types.ts';
import { StringValue, type TableRecord, UNSET } from '../../language/index.ts';
import { type Step, step } from './rule.ts';
import { type Node, Unsupported } from './tree.ts';

const ANY_ORDERING = 0x7f;
const orderings = (...list: Ordering[]): number => list.reduce((mask, ordering) => mask | (1 << ordering), 0);
const ORDERING_FIELDS = {
  IsAtomicOrderingMonotonic: orderings(Ordering.Monotonic),
  IsAtomicOrderingAcquire: orderings(Ordering.Acquire),
  IsAtomicOrderingRelease: orderings(Ordering.Release),
  IsAtomicOrderingAcquireRelease: orderings(Ordering.AcquireRelease),
  IsAtomicOrderingSequentiallyConsistent: orderings(Ordering.SequentiallyConsistent),
  IsAtomicOrderingAcquireOrStronger: orderings(Ordering.Acquire, Ordering.AcquireRelease, Ordering.SequentiallyConsistent),
  IsAtomicOrderingReleaseOrStronger: orderings(Ordering.Release, Ordering.AcquireRelease, Ordering.SequentiallyConsistent),
};
const EXTENSION_FIELDS = ['IsAnyExtLoad', 'IsSignExtLoad', 'IsZeroExtLoad', 'IsTruncStore'];

export const INSTRUCTION_FIELDS = ['GISelPredicateCode', 'PredicateCode', 'HasOneUse', 'HasNoUse'];
export const MEMORY_FIELDS = [
  ...Object.keys(ORDERING_FIELDS),
  ...EXTENSION_FIELDS,
  ...['IsNonExtLoad', 'IsUnindexed', 'MemoryVT', 'ScalarMemoryVT', 'AddressSpaces', 'MinAlignment'],
];

/** The classes whose fields may be predicates. A target's own classes add only data. */
const FRAGMENT_CLASSES = ['PatFrags', 'PatLeaf', 'ImmLeaf'];
/** Their fields that restrict nothing. `IsLoad`, `IsStore` and `IsAtomic` only tell LLVM which other fields to read. */
const NEUTRAL_FIELDS = [
  ...['Operands', 'Fragments', 'OperandTransform', 'Properties', 'PredicateCodeUsesOperands'],
  ...['FastIselShouldIgnore', 'IsAPInt', 'IsAPFloat', 'IsLoad', 'IsStore', 'IsAtomic'],
];

export function isSet(record: TableRecord, field: string): boolean {
  const value = record.find(field) ?? UNSET;
  return value instanceof StringValue ? value.value.trim() !== '' : value !== UNSET;
}

export function says(node: Node, field: string): boolean {
  return node.fragments.some((fragment) => fragment.optionalBit(field));
}

/** Refuses the pattern if a fragment on `node` has a predicate outside `checked`. */
export function allowOnly(node: Node, checked: readonly string[], subject: string): void {
  for (const fragment of node.fragments) {
    const fields = fragment.superclasses.filter(({ name }) => FRAGMENT_CLASSES.includes(name)).flatMap((base) => base.fields);
    const field = fields.find(({ name }) => isSet(fragment, name) && !checked.includes(name) && !NEUTRAL_FIELDS.includes(name));
    if (field) throw new Unsupported(`the ${field.name} of '${fragment.name}' cannot be checked on ${subject}`);
  }
}

/** The fragments with code to run on the instruction. */
export function codePredicates(node: Node): TableRecord[] {
  return node.fragments.filter((fragment) => {
    if (!isSet(fragment, 'GISelPredicateCode')) {
      if (isSet(fragment, 'PredicateCode')) throw new Unsupported(`the predicate of '${fragment.name}' has no GISelPredicateCode`);
      return false;
    }
    if (fragment.optionalBit('PredicateCodeUsesOperands')) throw new Unsupported(`the predicate of '${fragment.name}' reads Operands`);
    return true;
  });
}

/** The checks of a memory access whose value has one of `types`, of which the last is the widest. */
export function accessChecks(node: Node, equivalence: TableRecord, types: readonly Type[], slot: number): Step[] {
  const type = types[types.length - 1];
  const valueBytes = sizeInBytes(type);
  const checks: Step[] = [];
  let allowed = ANY_ORDERING;
  if (equivalence.optionalBit('CheckMMOIsNonAtomic')) allowed &= orderings(Ordering.NotAtomic);
  if (equivalence.optionalBit('CheckMMOIsAtomic')) allowed &= ~orderings(Ordering.NotAtomic);
  const sizes = new Set<number>();
  for (const fragment of node.fragments) {
    if (fragment.optionalBit('IsUnindexed') === false) throw new Unsupported(`'${fragment.name}' asks for an indexed access`);
    for (const [field, mask] of Object.entries(ORDERING_FIELDS)) if (isSet(fragment, field)) allowed &= fragment.bit(field) ? mask : ~mask;
    if (isSet(fragment, 'MemoryVT')) sizes.add(bytesOf(fragment.record('MemoryVT'), 1));
    if (isSet(fragment, 'ScalarMemoryVT')) sizes.add(bytesOf(fragment.record('ScalarMemoryVT'), laneCount(type)));
    if (fragment.optionalBit('IsNonExtLoad') || fragment.optionalBit('IsTruncStore') === false) {
      if (types.length > 1) throw new Unsupported(`the size that '${fragment.name}' accesses is ambiguous`);
      sizes.add(valueBytes);
    }
    if (isSet(fragment, 'MinAlignment')) checks.push(step(MatchOp.CheckMemoryAlignment, slot, fragment.int('MinAlignment')));
    if (!isSet(fragment, 'AddressSpaces')) continue;
    const spaces = fragment.ints('AddressSpaces');
    checks.push(step(MatchOp.CheckMemoryAddressSpace, slot, spaces.length, ...spaces));
  }
  const [bytes] = sizes;
  const extensions = EXTENSION_FIELDS.filter((field) => says(node, field)).length;
  if (sizes.size > 1 || allowed === 0 || extensions > 1 || (extensions > 0 && bytes >= valueBytes)) {
    throw new Unsupported('no memory access passes its fragments');
  }
  if (extensions > 0 && isFloat(type)) throw new Unsupported('no load or store converts between floating-point formats');
  if (allowed !== ANY_ORDERING) checks.push(step(MatchOp.CheckAtomicOrdering, slot, allowed));
  if (bytes !== undefined) checks.push(step(MatchOp.CheckMemorySizeEqualTo, slot, bytes));
  else if (extensions > 0) checks.push(step(MatchOp.CheckMemorySizeLessThanLLT, slot));
  return checks;
}

function bytesOf(valueType: TableRecord, count: number): number {
  const bits = valueType.int('Size');
  if (bits === 0 || valueType.optionalBit('isScalable')) throw new Unsupported(`'${valueType.name}' has no fixed size`);
  return Math.ceil((bits * count) / 8);
}
