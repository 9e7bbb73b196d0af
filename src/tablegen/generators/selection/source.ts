/** Turns a source tree into checks. Every predicate of every fragment becomes a check, or the pattern is refused. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { MAX_SLOTS } from '../../../codegen/select/matcher.ts';
import { Ordering } from '../../../mir/memory.ts';
import { isLeaf, Op, Predicate } from '../../../mir/opcodes.ts';
import { fitsSmallImm } from '../../../mir/operands.ts';
import { isFloat, sizeInBits, sizeInBytes, Type } from '../../../mir/types.ts';
import { StringValue, type TableRecord, UNSET } from '../../language/index.ts';
import { type Binding, type Step, step } from './rule.ts';
import { isRegisterOperand, type Node, registerClassOf, Unsupported } from './tree.ts';
import { type TypeVariable, type Typing, typesOf } from './typing.ts';

/** Checks run in this order: those that rules share come first, and the costly ones last. */
const enum Phase {
  Shape,
  Values,
  Folding,
  Hooks,
}

export interface SourceOptions {
  /** By node: its `GINodeEquiv`. */
  readonly equivalences: ReadonlyMap<TableRecord, TableRecord>;
  readonly checksBanks: boolean;
}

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
const MEMORY_FIELDS = [...Object.keys(ORDERING_FIELDS), ...EXTENSION_FIELDS, 'IsNonExtLoad', 'MemoryVT', 'AddressSpaces', 'MinAlignment'];
const NODE_FIELDS = ['GISelPredicateCode', 'PredicateCode', 'ImmediateCode', 'HasOneUse', 'HasNoUse', 'ScalarMemoryVT'];
const VECTOR_CONSTANTS = new Map([
  ['immAllZerosV', MatchOp.CheckIsBuildVectorAllZeros],
  ['immAllOnesV', MatchOp.CheckIsBuildVectorAllOnes],
]);

export class SourceImporter {
  readonly bindings = new Map<string, Binding>();
  /** The slot of the instruction whose memory access the result takes over, or -1. */
  memorySlot = -1;
  renderedCount = 0;
  private readonly phases: Step[][] = [[], [], [], []];
  private readonly checkedTypes = new Set<TypeVariable>();
  private readonly complexPatterns = new Map<string, TableRecord>();
  private readonly places = new Map<string, readonly [slot: number, index: number]>();
  private slotCount = 1;

  constructor(
    private readonly typing: Typing,
    private readonly options: SourceOptions,
  ) {}

  checks(predicates: readonly TableRecord[]): Step[] {
    const [shape, values, folding, hooks] = this.phases;
    return [...shape, ...values, ...(predicates.length > 0 ? [step(MatchOp.CheckFeatures, predicates)] : []), ...folding, ...hooks];
  }

  /** Returns the opcodes and the types under which the rule is entered. */
  importRoot(root: Node): { opcodes: Op[]; types: readonly Type[] } {
    const { record } = root;
    if (record?.name === 'timm') throw new Unsupported('a timm is an operand of an instruction, and is never put in a register');
    const first = hasResult(root) ? root : root.children[0];
    const variable = first && this.typing.variable(first);
    const types = !variable ? [Type.None] : variable.isPointer ? variable.types : [this.typing.typeOf(first)];
    if (variable) this.checkedTypes.add(variable);
    if (record?.isSubclassOf('ComplexPattern')) {
      this.importOperand(root, 0, 0);
      return { opcodes: record.records('RootNodes').map((node) => this.opcodeIn(this.equivalence(node), 'I')), types };
    }
    const opcode = this.opcodeOf(root);
    if (hasResult(root)) this.bind(root, 0, 0, isScalarConstant(opcode) ? 0 : undefined);
    this.importInstruction(root, opcode, 0);
    return { opcodes: [opcode], types };
  }

  private add(phase: Phase, op: MatchOp, ...args: Step['args']): void {
    this.phases[phase].push(step(op, ...args));
  }

  private equivalence(operator: TableRecord): TableRecord {
    const equivalence = this.options.equivalences.get(operator);
    if (!equivalence) throw new Unsupported(`no generic instruction is equivalent to '${operator.name}'`);
    return equivalence;
  }

  private opcodeIn(equivalence: TableRecord, field: string): Op {
    const value = equivalence.value(field);
    const name = value instanceof StringValue ? value.value : value.toString();
    if (!(name in Op)) throw new Unsupported(`'${name}' is no generic instruction`);
    return Op[name as keyof typeof Op];
  }

  private opcodeOf(node: Node): Op {
    if (node.literal !== undefined) return Op.G_CONSTANT;
    if (!node.record) throw new Unsupported('the pattern matches no instruction');
    if (VECTOR_CONSTANTS.has(node.record.name)) return Op.G_CONSTANT_VECTOR;
    const equivalence = this.equivalence(node.record);
    if (says(node, 'IsSignExtLoad')) return this.opcodeIn(equivalence, 'IfSignExtend');
    if (says(node, 'IsZeroExtLoad')) return this.opcodeIn(equivalence, 'IfZeroExtend');
    const floating = isSet(equivalence, 'IfFloatingPoint') && isFloat(this.typing.typeOf(node.children[0]));
    return this.opcodeIn(equivalence, floating ? 'IfFloatingPoint' : 'I');
  }

  private importInstruction(node: Node, opcode: Op, slot: number): void {
    const { record, children } = node;
    const vectorCheck = VECTOR_CONSTANTS.get(record?.name ?? '');
    if (vectorCheck !== undefined) this.add(Phase.Values, vectorCheck, slot);
    if (node.literal !== undefined) this.checkLiteral(slot, 1, BigInt.asIntN(sizeInBits(this.typing.typeOf(node)), node.literal));
    this.importPredicates(node, opcode, slot);
    if (opcode === Op.G_ICMP || opcode === Op.G_FCMP) {
      this.checkLiteral(slot, 1, BigInt(comparisonPredicate(children[2], opcode)));
      this.importOperand(children[0], slot, 2);
      this.importOperand(children[1], slot, 3);
    } else if (opcode === Op.G_SEXT_INREG) {
      this.checkLiteral(slot, 2, BigInt(sizeInBits(this.typing.typeOf(children[1]))));
      this.importOperand(children[0], slot, 1);
    } else {
      for (const [index, child] of children.entries()) this.importOperand(child, slot, index + Number(hasResult(node)));
    }
  }

  private importOperand(node: Node, slot: number, index: number): void {
    const { record } = node;
    if (record?.name === 'timm' || record?.name === 'bb') {
      this.importImmediate(node, slot, index);
      return;
    }
    const isPlain = node.literal === undefined && (!record || isRegisterOperand(record) || record.isSubclassOf('ValueType'));
    if (isPlain || record?.isSubclassOf('ComplexPattern')) {
      refuseFields(node, [...NODE_FIELDS, ...MEMORY_FIELDS], 'an operand that is no instruction');
      this.checkType(node, slot, index);
      if (record?.isSubclassOf('ComplexPattern')) this.importComplex(node, record, slot, index);
      else this.bind(node, slot, index);
      return;
    }
    const opcode = this.opcodeOf(node);
    const inner = this.slotCount++;
    if (inner === MAX_SLOTS) throw new Unsupported('the pattern has too many nodes');
    this.add(Phase.Shape, MatchOp.SwitchOpcode, slot, index, inner, opcode);
    this.checkType(node, slot, index);
    if (!isLeaf(opcode)) this.add(Phase.Folding, MatchOp.CheckIsSafeToFold, inner);
    this.bind(node, slot, index, isScalarConstant(opcode) ? inner : undefined);
    this.importInstruction(node, opcode, inner);
  }

  private importImmediate(node: Node, slot: number, index: number): void {
    const others = [...NODE_FIELDS, ...MEMORY_FIELDS].filter((field) => field !== 'ImmediateCode');
    refuseFields(node, others, 'an immediate operand');
    if (node.record?.name === 'timm') this.add(Phase.Shape, MatchOp.CheckIsImm, slot, index);
    for (const fragment of node.fragments) {
      if (isSet(fragment, 'ImmediateCode')) this.add(Phase.Values, MatchOp.CheckImmOperandPredicate, slot, index, fragment);
    }
    this.bindNames(node, { kind: 'immediate', slot, index }, slot, index);
  }

  /** A name that recurs is matched once, and its other places must hold the same value. */
  private importComplex(node: Node, pattern: TableRecord, slot: number, index: number): void {
    const earlier = node.names.find((name) => this.bindings.get(name)?.kind === 'complex');
    const count = pattern.int('NumOperands');
    if (earlier === undefined) this.add(Phase.Hooks, MatchOp.CheckComplexPattern, slot, index, pattern, this.renderedCount);
    else if (this.complexPatterns.get(earlier) !== pattern) throw new Unsupported(`$${earlier} names two complex patterns`);
    for (const name of node.names) this.complexPatterns.set(name, pattern);
    if (earlier === undefined && node.names.some((name) => this.bindings.has(name))) throw new Unsupported('a name has two meanings');
    this.bindNames(node, { kind: 'complex', at: this.renderedCount, count }, slot, index);
    if (earlier === undefined) this.renderedCount += count;
  }

  private bind(node: Node, slot: number, index: number, leafSlot?: number): void {
    const binding: Binding = leafSlot === undefined ? { kind: 'register', slot, index } : { kind: 'constant', slot, index, leafSlot };
    this.bindNames(node, binding, slot, index);
    if (!this.options.checksBanks) return;
    for (const limit of [node.record, ...node.casts]) {
      if (limit && isRegisterOperand(limit)) this.add(Phase.Values, MatchOp.CheckRegBankForClass, slot, index, registerClassOf(limit));
    }
  }

  private bindNames(node: Node, binding: Binding, slot: number, index: number): void {
    for (const name of node.names) {
      const place = this.places.get(name);
      if (place) this.add(Phase.Values, MatchOp.CheckIsSameOperand, slot, index, ...place);
      else {
        this.places.set(name, [slot, index]);
        this.bindings.set(name, binding);
      }
    }
  }

  private checkType(node: Node, slot: number, index: number): void {
    const variable = this.typing.variable(node);
    if (variable.isPointer || this.checkedTypes.has(variable)) return;
    this.checkedTypes.add(variable);
    this.add(Phase.Shape, MatchOp.CheckType, slot, index, this.typing.typeOf(node));
  }

  private checkLiteral(slot: number, index: number, value: bigint): void {
    if (!fitsSmallImm(Number(value))) throw new Unsupported(`the literal ${value} is too large: match it with an ImmLeaf`);
    this.add(Phase.Shape, MatchOp.CheckLiteralInt, slot, index, Number(value));
  }

  private importPredicates(node: Node, opcode: Op, slot: number): void {
    refuseFields(node, isScalarConstant(opcode) ? ['ScalarMemoryVT'] : ['ScalarMemoryVT', 'ImmediateCode'], `'${Op[opcode]}'`);
    for (const fragment of node.fragments) {
      if (isSet(fragment, 'ImmediateCode')) this.add(Phase.Values, MatchOp.CheckImmOperandPredicate, slot, 1, fragment);
      if (isSet(fragment, 'GISelPredicateCode')) this.add(Phase.Hooks, MatchOp.CheckCxxInsnPredicate, slot, fragment);
      else if (isSet(fragment, 'PredicateCode')) throw new Unsupported(`the predicate of '${fragment.name}' has no GISelPredicateCode`);
    }
    if (says(node, 'HasOneUse')) this.add(Phase.Values, MatchOp.CheckHasOneUse, slot);
    if (says(node, 'HasNoUse')) this.add(Phase.Values, MatchOp.CheckHasNoUse, slot);
    if (node.record && opcode >= Op.G_LOAD && opcode <= Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS) this.importAccess(node, node.record, slot);
    else refuseFields(node, MEMORY_FIELDS, `'${Op[opcode]}'`);
  }

  private importAccess(node: Node, operator: TableRecord, slot: number): void {
    if (this.memorySlot < 0) this.memorySlot = slot;
    const equivalence = this.equivalence(operator);
    const valueBytes = sizeInBytes(this.typing.typeOf(hasResult(node) ? node : node.children[0]));
    let allowed = ANY_ORDERING;
    if (equivalence.optionalBit('CheckMMOIsNonAtomic')) allowed &= orderings(Ordering.NotAtomic);
    if (equivalence.optionalBit('CheckMMOIsAtomic')) allowed &= ~orderings(Ordering.NotAtomic);
    const sizes = new Set<number>();
    for (const fragment of node.fragments) {
      for (const [field, mask] of Object.entries(ORDERING_FIELDS))
        if (isSet(fragment, field)) allowed &= fragment.bit(field) ? mask : ~mask;
      if (isSet(fragment, 'MemoryVT')) sizes.add(sizeInBytes(onlyType(fragment.record('MemoryVT'))));
      if (fragment.optionalBit('IsNonExtLoad') || fragment.optionalBit('IsTruncStore') === false) sizes.add(valueBytes);
      if (isSet(fragment, 'MinAlignment')) this.add(Phase.Values, MatchOp.CheckMemoryAlignment, slot, fragment.int('MinAlignment'));
      if (!isSet(fragment, 'AddressSpaces')) continue;
      const spaces = fragment.ints('AddressSpaces');
      this.add(Phase.Values, MatchOp.CheckMemoryAddressSpace, slot, spaces.length, ...spaces);
    }
    const [bytes = 0] = sizes;
    const narrows = EXTENSION_FIELDS.some((field) => says(node, field));
    if (sizes.size > 1 || allowed === 0 || (narrows && bytes >= valueBytes)) throw new Unsupported('no memory access passes its fragments');
    if (narrows && bytes === 0) this.add(Phase.Values, MatchOp.CheckMemorySizeLessThan, slot, valueBytes);
    this.add(Phase.Values, MatchOp.CheckMemorySizeAndOrdering, slot, bytes, allowed);
  }
}

export function hasResult({ record }: Node): boolean {
  return !record?.isSubclassOf('SDNode') || record.record('TypeProfile').int('NumResults') > 0;
}

function isScalarConstant(opcode: Op): boolean {
  return opcode === Op.G_CONSTANT || opcode === Op.G_FCONSTANT;
}

function isSet(record: TableRecord, field: string): boolean {
  const value = record.find(field) ?? UNSET;
  return value instanceof StringValue ? value.value.trim() !== '' : value !== UNSET;
}

function says(node: Node, field: string): boolean {
  return node.fragments.some((fragment) => fragment.optionalBit(field));
}

function refuseFields(node: Node, fields: readonly string[], subject: string): void {
  for (const fragment of node.fragments) {
    const field = fields.find((name) => isSet(fragment, name));
    if (field) throw new Unsupported(`the ${field} of '${fragment.name}' cannot be checked on ${subject}`);
  }
}

function onlyType(valueType: TableRecord): Type {
  const types = typesOf(valueType);
  if (types.length !== 1) throw new Unsupported(`'${valueType.name}' is no simple type`);
  return types[0];
}

function comparisonPredicate(condition: Node, opcode: Op): Predicate {
  if (!condition.record?.isSubclassOf('CondCode')) throw new Unsupported('a comparison needs a condition code');
  const name = condition.record.string(opcode === Op.G_FCMP ? 'FCmpPredicate' : 'ICmpPredicate').replace(/^.CMP_/, '');
  const key = opcode === Op.G_FCMP && `F${name}` in Predicate ? `F${name}` : name;
  if (!(key in Predicate)) throw new Unsupported(`'${condition.record.name}' does not compare that type`);
  return Predicate[key as keyof typeof Predicate];
}
