/** Turns a source tree into checks. Every predicate of every fragment becomes a check, or the pattern is refused. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { MAX_SLOTS } from '../../../codegen/select/matcher.ts';
import { isLeaf, Op, Predicate } from '../../../mir/opcodes.ts';
import { fitsSmallImm } from '../../../mir/operands.ts';
import { isFloat, sizeInBits, Type } from '../../../mir/types.ts';
import type { TableRecord } from '../../language/index.ts';
import { immediateArguments, isPinned } from './intrinsics.ts';
import { accessChecks, allowOnly, codePredicates, INSTRUCTION_FIELDS, isSet, MEMORY_FIELDS, says } from './predicates.ts';
import { type Binding, type Step, step } from './rule.ts';
import { isIntrinsic, isRegisterOperand, type Node, registerClassOf, Unsupported } from './tree.ts';
import type { TypeVariable, Typing } from './typing.ts';
import type { Vocabulary } from './vocabulary.ts';

/** Checks run in this order: those that rules share come first, and the costly ones last. */
const enum Phase {
  Shape,
  Values,
  Folding,
  Hooks,
}

/** By opcode: the first and the last of its operands that are immediates. */
const IMMEDIATE_OPERANDS = new Map<Op, readonly [first: number, last: number]>([
  [Op.G_ASSERT_SEXT, [2, 2]],
  [Op.G_ASSERT_ZEXT, [2, 2]],
  [Op.G_FMATH, [1, 1]],
  [Op.G_IS_FPCLASS, [2, 2]],
  [Op.G_SHUFFLE_VECTOR, [3, Number.POSITIVE_INFINITY]],
  [Op.G_VECREDUCE, [1, 1]],
  [Op.G_ATOMICRMW, [3, 3]],
  [Op.G_PREFETCH, [1, 3]],
  [Op.G_DYN_STACKALLOC, [2, 2]],
  [Op.G_FRAME_ADDRESS, [1, 1]],
  [Op.G_RETURN_ADDRESS, [1, 1]],
  [Op.G_UBSANTRAP, [0, 0]],
]);
const NEVER_IN_REGISTER = 'a timm is an operand of an instruction, and is never put in a register';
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
    readonly vocabulary: Vocabulary,
  ) {}

  checks(predicates: readonly TableRecord[]): Step[] {
    const [shape, values, folding, hooks] = this.phases;
    return [...shape, ...values, ...(predicates.length > 0 ? [step(MatchOp.CheckFeatures, predicates)] : []), ...folding, ...hooks];
  }

  /** Returns the opcodes and the types under which the rule is entered. */
  importRoot(root: Node): { opcodes: Op[]; types: readonly Type[] } {
    const { record } = root;
    if (record?.name === 'timm') throw new Unsupported(NEVER_IN_REGISTER);
    const opcode = record?.isSubclassOf('ComplexPattern') ? undefined : this.opcodeOf(root);
    const startsWithImmediate = isIntrinsic(record) || opcode === Op.G_UBSANTRAP || opcode === Op.G_BR;
    const first = hasResult(root) ? root : startsWithImmediate ? undefined : root.children[0];
    const variable = first && this.typing.variable(first);
    const types = !variable ? [Type.None] : variable.isPointer ? variable.types : this.typing.openTypesOf(first);
    if (variable) this.checkedTypes.add(variable);
    if (opcode === undefined) {
      const opcodes = record?.records('RootNodes').map((node) => this.vocabulary.opcode(node)) ?? [];
      if (opcodes.length === 0) throw new Unsupported(`'${record?.name}' lists no root nodes`);
      this.importOperand(root, 0, 0);
      return { opcodes, types };
    }
    if (hasResult(root)) this.bind(root, 0, 0, isScalarConstant(opcode) ? 0 : undefined);
    this.importInstruction(root, opcode, 0);
    return { opcodes: [opcode], types };
  }

  private add(phase: Phase, op: MatchOp, ...args: Step['args']): void {
    this.phases[phase].push(step(op, ...args));
  }

  private opcodeOf(node: Node): Op {
    if (node.literal !== undefined) return Op.G_CONSTANT;
    if (!node.record) throw new Unsupported('the pattern matches no instruction');
    if (VECTOR_CONSTANTS.has(node.record.name)) return Op.G_CONSTANT_VECTOR;
    if (isIntrinsic(node.record)) return isPinned(node.record) ? Op.G_INTRINSIC_W_SIDE_EFFECTS : Op.G_INTRINSIC;
    return this.vocabulary.opcode(node.record, this.opcodeField(node, node.record));
  }

  private opcodeField(node: Node, operator: TableRecord): string {
    if (says(node, 'IsSignExtLoad')) return 'IfSignExtend';
    if (says(node, 'IsZeroExtLoad')) return 'IfZeroExtend';
    const floating = isSet(this.vocabulary.equivalence(operator), 'IfFloatingPoint') && isFloat(this.typing.typeOf(node.children[0]));
    return floating ? 'IfFloatingPoint' : 'I';
  }

  private importInstruction(node: Node, opcode: Op, slot: number): void {
    const { record, children } = node;
    const vectorCheck = VECTOR_CONSTANTS.get(record?.name ?? '');
    if (vectorCheck !== undefined) this.add(Phase.Values, vectorCheck, slot);
    if (node.literal !== undefined) this.checkLiteral(slot, 1, BigInt.asIntN(sizeInBits(this.typing.typeOf(node)), node.literal));
    this.importPredicates(node, opcode, slot);
    const first = Number(hasResult(node));
    if (isIntrinsic(record)) this.importIntrinsic(node, record, slot);
    else if (opcode === Op.G_ICMP || opcode === Op.G_FCMP) {
      allowOnly(children[2], [], 'a condition code');
      this.add(Phase.Shape, MatchOp.CheckCmpPredicate, slot, 1, comparisonPredicate(children[2], opcode));
      this.importOperand(children[0], slot, 2);
      this.importOperand(children[1], slot, 3);
    } else if (opcode === Op.G_SEXT_INREG) {
      allowOnly(children[1], [], 'a type');
      this.checkLiteral(slot, 2, BigInt(sizeInBits(this.typing.typeOf(children[1]))));
      this.importOperand(children[0], slot, 1);
    } else {
      const isVariadic = record?.isSubclassOf('SDNode') && record.record('TypeProfile').int('NumOperands') < 0;
      if (isVariadic || opcode === Op.G_MERGE_VALUES) this.add(Phase.Shape, MatchOp.CheckNumOperands, slot, first + children.length);
      const operation = record && opcode === Op.G_ATOMICRMW ? this.vocabulary.atomicOperation(record) : undefined;
      if (operation !== undefined) this.checkLiteral(slot, 3, BigInt(operation));
      const [low, high] = IMMEDIATE_OPERANDS.get(opcode) ?? [0, -1];
      for (const [at, child] of children.entries()) {
        if (first + at >= low && first + at <= high) this.importImmediate(child, slot, first + at);
        else this.importOperand(child, slot, first + at);
      }
    }
  }

  /** The check of the intrinsic comes first, since it decides what the other operands are. */
  private importIntrinsic(node: Node, intrinsic: TableRecord, slot: number): void {
    if (slot !== 0 && isPinned(intrinsic)) throw new Unsupported(`'${intrinsic.name}' has effects, so it can only be a pattern's root`);
    const idOperand = Number(hasResult(node));
    const immediates = immediateArguments(intrinsic);
    this.add(Phase.Shape, MatchOp.CheckIntrinsicID, slot, idOperand, intrinsic);
    for (const [at, child] of node.children.entries()) {
      if (immediates.includes(at)) this.importImmediate(child, slot, idOperand + 1 + at);
      else this.importOperand(child, slot, idOperand + 1 + at);
    }
  }

  private importOperand(node: Node, slot: number, index: number): void {
    const { record } = node;
    if (record?.name === 'timm') throw new Unsupported(NEVER_IN_REGISTER);
    if (record?.name === 'bb') {
      allowOnly(node, [], 'a block');
      this.bindNames(node, { kind: 'immediate', slot, index }, slot, index);
      return;
    }
    const isPlain = node.literal === undefined && (!record || isRegisterOperand(record) || record.isSubclassOf('ValueType'));
    if (isPlain || record?.isSubclassOf('ComplexPattern')) {
      allowOnly(node, [], 'an operand that is no instruction');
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
    const { record, literal } = node;
    if (record && record.name !== 'timm' && !record.isSubclassOf('ValueType')) {
      throw new Unsupported(`'${record.name}' matches a register, where the operand is an immediate: use timm`);
    }
    allowOnly(node, ['ImmediateCode'], 'an immediate operand');
    if (literal === undefined) this.add(Phase.Shape, MatchOp.CheckIsImm, slot, index);
    else {
      const { types } = this.typing.variable(node);
      this.checkLiteral(slot, index, types.length === 1 ? BigInt.asIntN(sizeInBits(types[0]), literal) : literal);
    }
    for (const fragment of node.fragments) {
      if (isSet(fragment, 'ImmediateCode')) this.add(Phase.Values, MatchOp.CheckImmOperandPredicate, slot, index, fragment);
    }
    this.bindNames(node, { kind: 'immediate', slot, index }, slot, index);
  }

  /** A name that recurs is matched once, and its other places must hold the same value. */
  private importComplex(node: Node, pattern: TableRecord, slot: number, index: number): void {
    const earlier = node.names.find((name) => this.bindings.get(name)?.kind === 'complex');
    const count = pattern.int('NumOperands');
    const hook = this.vocabulary.hookFor(pattern);
    if (earlier === undefined) this.add(Phase.Hooks, MatchOp.CheckComplexPattern, slot, index, hook, this.renderedCount);
    else if (this.complexPatterns.get(earlier) !== pattern) throw new Unsupported(`$${earlier} names two complex patterns`);
    for (const name of node.names) this.complexPatterns.set(name, pattern);
    if (earlier === undefined && node.names.some((name) => this.bindings.has(name))) throw new Unsupported('a name has two meanings');
    this.bindNames(node, { kind: 'complex', at: this.renderedCount, count }, slot, index);
    if (node.children.length > 0) this.nameParts(node.children, pattern, earlier === undefined);
    if (earlier === undefined) this.renderedCount += count;
  }

  /** `(addr GPR:$base, i32imm:$offset)` names the operands that a complex pattern gives. No check can reach them. */
  private nameParts(parts: readonly Node[], pattern: TableRecord, isFirst: boolean): void {
    if (parts.length !== pattern.int('NumOperands'))
      throw new Unsupported(`'${pattern.name}' gives ${pattern.int('NumOperands')} operands`);
    for (const [index, part] of parts.entries()) {
      allowOnly(part, [], `an operand of '${pattern.name}'`);
      const isNew = isFirst && !part.names.some((name) => this.bindings.has(name));
      if (!isNew || part.children.length > 0 || part.literal !== undefined) {
        throw new Unsupported(`the operands of '${pattern.name}' can only be named, each once`);
      }
      for (const name of part.names) this.bindings.set(name, { kind: 'complex', at: this.renderedCount + index, count: 1 });
    }
  }

  private bind(node: Node, slot: number, index: number, leafSlot?: number): void {
    const binding: Binding = leafSlot === undefined ? { kind: 'register', slot, index } : { kind: 'constant', slot, index, leafSlot };
    this.bindNames(node, binding, slot, index);
    if (!this.vocabulary.checksBanks) return;
    for (const limit of [node.record, ...node.casts]) {
      if (limit && isRegisterOperand(limit)) this.add(Phase.Values, MatchOp.CheckRegBankForClass, slot, index, registerClassOf(limit));
    }
  }

  private bindNames(node: Node, binding: Binding, slot: number, index: number): void {
    for (const name of node.names) {
      const place = this.places.get(name);
      if (place) this.add(Phase.Values, MatchOp.CheckIsSameOperand, slot, index, ...place);
      else if (this.bindings.has(name)) throw new Unsupported(`$${name} has two meanings`);
      else {
        this.places.set(name, [slot, index]);
        this.bindings.set(name, binding);
      }
    }
  }

  private checkType(node: Node, slot: number, index: number): void {
    const variable = this.typing.variable(node);
    const hasAnyWidth = variable.isPointer && !(this.vocabulary.checksPointerTypes && variable.types.length === 1);
    if (hasAnyWidth || this.checkedTypes.has(variable)) return;
    this.checkedTypes.add(variable);
    this.add(Phase.Shape, MatchOp.CheckType, slot, index, this.typing.typeOf(node));
  }

  private checkLiteral(slot: number, index: number, value: bigint): void {
    if (!fitsSmallImm(Number(value))) throw new Unsupported(`the literal ${value} is too large: match it with an ImmLeaf`);
    this.add(Phase.Shape, MatchOp.CheckLiteralInt, slot, index, Number(value));
  }

  private importPredicates(node: Node, opcode: Op, slot: number): void {
    const { record } = node;
    const isAccess = opcode >= Op.G_LOAD && opcode <= Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS;
    const ownFields = isAccess ? MEMORY_FIELDS : isScalarConstant(opcode) ? ['ImmediateCode'] : [];
    allowOnly(node, [...INSTRUCTION_FIELDS, ...ownFields], `'${Op[opcode]}'`);
    for (const fragment of node.fragments) {
      if (isSet(fragment, 'ImmediateCode')) this.add(Phase.Values, this.constantCheck(node, opcode, fragment), slot, fragment);
    }
    for (const fragment of codePredicates(node)) this.add(Phase.Hooks, MatchOp.CheckCxxInsnPredicate, slot, fragment);
    if (says(node, 'HasOneUse')) this.add(Phase.Values, MatchOp.CheckHasOneUse, slot);
    if (says(node, 'HasNoUse')) this.add(Phase.Values, MatchOp.CheckHasNoUse, slot);
    if (!record || !isAccess) return;
    if (this.memorySlot < 0) this.memorySlot = slot;
    const types = this.typing.openTypesOf(hasResult(node) ? node : node.children[0]);
    this.phases[Phase.Values].push(...accessChecks(node, this.vocabulary.equivalence(record), types, slot));
  }

  private constantCheck(node: Node, opcode: Op, fragment: TableRecord): MatchOp {
    if (opcode === Op.G_FCONSTANT) return MatchOp.CheckAPFloatImmPredicate;
    const { types, isPointer } = this.typing.variable(node);
    const isWide = fragment.optionalBit('IsAPInt') || (!isPointer && types.some((type) => sizeInBits(type) > 64));
    return isWide ? MatchOp.CheckAPIntImmPredicate : MatchOp.CheckI64ImmPredicate;
  }
}

export function hasResult({ record }: Node): boolean {
  if (record?.isSubclassOf('SDNode')) return record.record('TypeProfile').int('NumResults') > 0;
  return !isIntrinsic(record) || record.records('RetTypes').length > 0;
}

function isScalarConstant(opcode: Op): boolean {
  return opcode === Op.G_CONSTANT || opcode === Op.G_FCONSTANT;
}

function comparisonPredicate(condition: Node, opcode: Op): Predicate {
  if (!condition.record?.isSubclassOf('CondCode')) throw new Unsupported('a comparison needs a condition code');
  const name = condition.record.string(opcode === Op.G_FCMP ? 'FCmpPredicate' : 'ICmpPredicate').replace(/^.CMP_/, '');
  const key = opcode === Op.G_FCMP && `F${name}` in Predicate ? `F${name}` : name;
  if (!(key in Predicate)) throw new Unsupported(`'${condition.record.name}' does not compare that type`);
  return Predicate[key as keyof typeof Predicate];
}
