/**
 * Works out the type of each node of a source tree. Nodes that must have the same type share one variable, which holds the
 * set of simple types still possible. The selector then checks each variable once.
 */
import {
  elementBits,
  elementType,
  isFloat,
  isScalarInt,
  isVector,
  laneCount,
  SIMPLE_TYPES,
  sizeInBits,
  Type,
  typeName,
} from '../../../mir/types.ts';
import type { TableRecord } from '../../language/index.ts';
import { isIntrinsic, isRegisterOperand, type Node, registerClassOf, Unsupported } from './tree.ts';

const ALL_TYPES: readonly Type[] = Array.from({ length: SIMPLE_TYPES - 1 }, (_, index) => index + 1);
const TYPES_BY_NAME = new Map(ALL_TYPES.map((type) => [typeName(type), type]));
const POINTER_TYPES = [Type.S32, Type.S64];

type Relation = (a: Type, b: Type) => boolean;

/** By class of constraint: the field that names the second operand, and what holds between the two. */
const RELATIONS: readonly (readonly [className: string, field: string, Relation])[] = [
  ['SDTCisOpSmallerThanOp', 'BigOperandNum', (a, b) => elementBits(a) < elementBits(b)],
  ['SDTCisEltOfVec', 'OtherOpNum', (a, b) => isVector(b) && a === elementType(b)],
  ['SDTCisSubVecOfVec', 'OtherOpNum', (a, b) => elementType(a) === elementType(b) && laneCount(a) < laneCount(b)],
  ['SDTCisSameNumEltsAs', 'OtherOperandNum', (a, b) => laneCount(a) === laneCount(b)],
  ['SDTCisSameSizeAs', 'OtherOperandNum', (a, b) => sizeInBits(a) === sizeInBits(b)],
];

export interface TypeVariable {
  types: readonly Type[];
  /** Whatever its width, the instruction that reads it has the right one. */
  isPointer: boolean;
}

/** The simple types that a value type, register class or operand allows. */
export function typesOf(record: TableRecord): Type[] {
  if (record.isSubclassOf('HwModeSelect')) throw new Unsupported(`'${record.name}' depends on a hardware mode`);
  if (record.isSubclassOf('RegisterOperand')) return typesOf(registerClassOf(record));
  if (record.isSubclassOf('RegisterClass')) return record.records('RegTypes').flatMap(typesOf);
  if (record.name === 'iPTR') return POINTER_TYPES;
  if (record.name === 'iAny') return ALL_TYPES.filter(isScalarInt);
  const [, lanes, kind, bits] = /^(?:v(\d+))?(i|f|bf)(\d+)$/.exec(record.name) ?? [];
  const element = `${kind === 'i' ? 's' : kind}${bits}`;
  const type = TYPES_BY_NAME.get(lanes ? `<${lanes} x ${element}>` : element);
  return type === undefined ? [] : [type];
}

export class Typing {
  private readonly variables = new Map<Node, TypeVariable>();
  private readonly named = new Map<string, Node>();
  private readonly anyIntegers = new Set<Node>();
  private readonly relations: (readonly [Node, Node, Relation])[] = [];

  constructor(root: Node) {
    this.visit(root);
    this.propagate();
  }

  variable(node: Node): TypeVariable {
    let variable = this.variables.get(node);
    if (!variable) {
      variable = { types: ALL_TYPES, isPointer: false };
      this.variables.set(node, variable);
    }
    return variable;
  }

  /** Settles an open type, but for `iAny`, by the class that the result puts the value in. A view of another width settles nothing. */
  suggest(nameOrNode: string | Node, regClass: TableRecord): void {
    const node = typeof nameOrNode === 'string' ? this.named.get(nameOrNode) : nameOrNode;
    if (!node || this.anyIntegers.has(node)) return;
    const variable = this.variable(node);
    const common = variable.types.filter((type) => typesOf(regClass).includes(type));
    if (common.length > 0) variable.types = common;
  }

  /** Settles what is still open by the types that some register can hold. */
  settle(legalTypes: ReadonlySet<Type>): void {
    this.propagate();
    for (const variable of this.variables.values()) {
      const legal = variable.types.filter((type) => legalTypes.has(type));
      if (legal.length > 0 && !variable.isPointer) variable.types = legal;
    }
    this.propagate();
  }

  typeOf(node: Node): Type {
    const { types } = this.variable(node);
    if (types.length !== 1) throw new Unsupported(`the type of ${describe(node)} is ambiguous`);
    return types[0];
  }

  /** Like `typeOf`, but an `iAny` may keep several types. The widest comes last. */
  openTypesOf(node: Node): readonly Type[] {
    return this.anyIntegers.has(node) ? this.variable(node).types : [this.typeOf(node)];
  }

  private visit(node: Node): void {
    const { record } = node;
    for (const child of node.children) this.visit(child);
    for (const cast of node.casts) this.limitTo(node, cast);
    for (const name of node.names) {
      this.unite(node, this.named.get(name) ?? node);
      this.named.set(name, node);
    }
    if (!record) return;
    if (record.isSubclassOf('SDNode')) this.applyProfile(node, record);
    else if (isIntrinsic(record)) this.applySignature(node, record);
    else if (record.isSubclassOf('ComplexPattern')) this.limitTo(node, record.record('Ty'));
    else if (record.isSubclassOf('ValueType') || isRegisterOperand(record)) this.limitTo(node, record);
  }

  private applyProfile(node: Node, operator: TableRecord): void {
    const profile = operator.record('TypeProfile');
    const operandCount = profile.int('NumOperands');
    if (profile.int('NumResults') > 1) throw new Unsupported(`'${operator.name}' has several results`);
    if (operandCount >= 0 && operandCount !== node.children.length)
      throw new Unsupported(`'${operator.name}' takes ${operandCount} operands`);
    const operands = profile.int('NumResults') === 1 ? [node, ...node.children] : node.children;
    for (const constraint of profile.records('Constraints')) {
      const operand = operands[constraint.int('OperandNum')];
      if (!operand) throw new Unsupported(`'${operator.name}' has too few operands`);
      for (const [className, field, relation] of RELATIONS) {
        if (constraint.isSubclassOf(className)) this.relations.push([operand, operands[constraint.int(field)], relation]);
      }
      if (constraint.isSubclassOf('SDTCisSameAs')) this.unite(operand, operands[constraint.int('OtherOperandNum')]);
      else if (constraint.isSubclassOf('SDTCisVT')) this.limitTo(operand, constraint.record('VT'));
      else if (constraint.isSubclassOf('SDTCisInt')) this.limit(operand, (type) => !isFloat(type));
      else if (constraint.isSubclassOf('SDTCisFP')) this.limit(operand, isFloat);
      else if (constraint.isSubclassOf('SDTCisVec')) this.limit(operand, isVector);
      else if (constraint.isSubclassOf('SDTCisPtrTy')) this.variable(operand).isPointer = true;
      else if (constraint.isSubclassOf('SDTCVecEltisVT')) {
        const [element] = typesOf(constraint.record('VT'));
        this.limit(operand, (type) => isVector(type) && elementType(type) === element);
      }
    }
  }

  private applySignature(node: Node, intrinsic: TableRecord): void {
    const [results, parameters] = [intrinsic.records('RetTypes'), intrinsic.records('ParamTypes')];
    if (results.length > 1) throw new Unsupported(`'${intrinsic.name}' has several results`);
    if (parameters.length !== node.children.length) throw new Unsupported(`'${intrinsic.name}' takes ${parameters.length} operands`);
    const operands = results.length === 1 ? [node, ...node.children] : node.children;
    const types = [...results, ...parameters];
    const overloaded = operands.filter((_, index) => types[index].isSubclassOf('LLVMAnyType'));
    for (const [index, type] of types.entries()) {
      // A class that derives from LLVMMatchType stands for a related type, which the pattern must then give.
      if (type.superclasses.at(-1)?.name === 'LLVMMatchType') {
        const other = overloaded[type.int('Number')];
        if (!other) throw new Unsupported(`'${intrinsic.name}' has no overloaded type ${type.int('Number')}`);
        this.relations.push([operands[index], other, (a, b) => a === b]);
      } else if (!type.isSubclassOf('LLVMAnyType')) this.limitTo(operands[index], type.record('VT'));
      if (type.record('VT').name === 'iPTR' && index >= results.length) this.variable(operands[index]).isPointer = true;
    }
  }

  private propagate(): void {
    const openTypes = (): number => [...this.variables.values()].reduce((sum, { types }) => sum + types.length, 0);
    for (let before = -1; this.relations.length > 0 && before !== openTypes(); ) {
      before = openTypes();
      for (const [a, b, holds] of this.relations) {
        this.limit(a, (type) => this.variable(b).types.some((other) => holds(type, other)));
        this.limit(b, (type) => this.variable(a).types.some((other) => holds(other, type)));
      }
    }
  }

  private limitTo(node: Node, record: TableRecord): void {
    if (record.name === 'OtherVT') return;
    if (record.name === 'iAny') this.anyIntegers.add(node);
    const allowed = typesOf(record);
    this.limit(node, (type) => allowed.includes(type));
  }

  private limit(node: Node, allows: (type: Type) => boolean): void {
    const variable = this.variable(node);
    variable.types = variable.types.filter(allows);
    if (variable.types.length === 0) throw new Unsupported(`no type suits ${describe(node)}`);
  }

  private unite(a: Node, b: Node): void {
    const [kept, dropped] = [this.variable(a), this.variable(b)];
    this.limit(a, (type) => dropped.types.includes(type));
    kept.isPointer ||= dropped.isPointer;
    for (const [node, variable] of this.variables) if (variable === dropped) this.variables.set(node, kept);
  }
}

function describe(node: Node): string {
  return node.names.length > 0 ? `$${node.names[0]}` : `'${node.record?.name ?? node.literal}'`;
}
