/**
 * Works out the type of each node of a source tree. Nodes that must have the same type share one variable, which holds the
 * set of simple types still possible. The selector then checks each variable once.
 */
import { isFloat, isVector, SIMPLE_TYPES, Type, typeName } from '../../../mir/types.ts';
import type { TableRecord } from '../../language/index.ts';
import { isRegisterOperand, type Node, registerClassOf, Unsupported } from './tree.ts';

const ALL_TYPES: readonly Type[] = Array.from({ length: SIMPLE_TYPES - 1 }, (_, index) => index + 1);
const POINTER_TYPES = [Type.S32, Type.S64];

export interface TypeVariable {
  types: readonly Type[];
  /** Whatever its width, the instruction that reads it has the right one. */
  isPointer: boolean;
}

/** The simple types that a value type, register class or operand allows. */
export function typesOf(record: TableRecord): Type[] {
  if (isRegisterOperand(record)) return registerClassOf(record).records('RegTypes').flatMap(typesOf);
  if (record.name === 'iPTR') return POINTER_TYPES;
  const [, lanes, kind, bits] = /^(?:v(\d+))?(i|f|bf)(\d+)$/.exec(record.name) ?? [];
  const element = `${kind === 'i' ? 's' : kind}${bits}`;
  return ALL_TYPES.filter((type) => typeName(type) === (lanes ? `<${lanes} x ${element}>` : element));
}

export class Typing {
  private readonly variables = new Map<Node, TypeVariable>();
  private readonly named = new Map<string, Node>();

  constructor(root: Node) {
    this.visit(root);
  }

  variable(node: Node): TypeVariable {
    let variable = this.variables.get(node);
    if (!variable) {
      variable = { types: ALL_TYPES, isPointer: false };
      this.variables.set(node, variable);
    }
    return variable;
  }

  /** Settles an open type by the class that the result puts the value in. A view of another width settles nothing. */
  suggest(nameOrNode: string | Node, regClass: TableRecord): void {
    const node = typeof nameOrNode === 'string' ? this.named.get(nameOrNode) : nameOrNode;
    if (!node) return;
    const variable = this.variable(node);
    const common = variable.types.filter((type) => typesOf(regClass).includes(type));
    if (common.length > 0) variable.types = common;
  }

  typeOf(node: Node): Type {
    const { types } = this.variable(node);
    if (types.length !== 1) throw new Unsupported(`the type of ${describe(node)} is ambiguous`);
    return types[0];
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
      if (constraint.isSubclassOf('SDTCisSameAs')) this.unite(operand, operands[constraint.int('OtherOperandNum')]);
      else if (constraint.isSubclassOf('SDTCisVT')) this.limitTo(operand, constraint.record('VT'));
      else if (constraint.isSubclassOf('SDTCisInt')) this.limit(operand, (type) => !isFloat(type));
      else if (constraint.isSubclassOf('SDTCisFP')) this.limit(operand, isFloat);
      else if (constraint.isSubclassOf('SDTCisVec')) this.limit(operand, isVector);
      else if (constraint.isSubclassOf('SDTCisPtrTy')) this.variable(operand).isPointer = true;
    }
  }

  private limitTo(node: Node, record: TableRecord): void {
    if (record.name === 'OtherVT') return;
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
