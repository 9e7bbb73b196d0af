/** A pattern's source as plain trees: fragments are written out, and each order of a commutative node is a tree of its own. */
import { asInt, DagValue, DefValue, type TableRecord, UNSET, type Value } from '../../language/index.ts';

/** Why a pattern cannot become a rule. */
export class Unsupported extends Error {}

export interface Node {
  /** An operator, or a leaf such as a register class. Undefined for a literal, or a leaf that has only a name. */
  readonly record: TableRecord | undefined;
  readonly literal: bigint | undefined;
  readonly children: readonly Node[];
  readonly names: readonly string[];
  /** Value types and register classes, each of which limits the node's type. */
  readonly casts: readonly TableRecord[];
  /** The fragments that the node is the top of. Their predicates apply to it. */
  readonly fragments: readonly TableRecord[];
}

const BLANK: Node = { record: undefined, literal: undefined, children: [], names: [], casts: [], fragments: [] };
const MAX_FRAGMENT_DEPTH = 64;
const MAX_FORMS = 4096;

export function isRegisterOperand(record: TableRecord): boolean {
  return record.isSubclassOf('RegisterClass') || record.isSubclassOf('RegisterOperand');
}

export function registerClassOf(operand: TableRecord): TableRecord {
  return operand.isSubclassOf('RegisterOperand') ? operand.record('RegClass') : operand;
}

/** Branded, so that a record that is no intrinsic keeps its type. */
type IntrinsicRecord = TableRecord & { readonly isIntrinsic: true };

export function isIntrinsic(record: TableRecord | undefined): record is IntrinsicRecord {
  return record?.isSubclassOf('Intrinsic') ?? false;
}

export function parseNode(value: Value, name?: string): Node {
  const names = name === undefined ? [] : [name];
  if (value === UNSET) return { ...BLANK, names };
  if (value instanceof DefValue) return { ...BLANK, names, record: value.record.name === 'node' ? undefined : value.record };
  if (!(value instanceof DagValue)) {
    const literal = asInt(value)?.exact;
    if (literal === undefined) throw new Unsupported(`${value} cannot be part of a pattern`);
    return { ...BLANK, names, literal };
  }
  if (!(value.operator instanceof DefValue)) throw new Unsupported(`the operator of ${value} is no record`);
  const { record } = value.operator;
  if (value.operatorName !== undefined) names.push(value.operatorName);
  const children = value.args.map((argument, index) => parseNode(argument, value.names[index]));
  if (!record.isSubclassOf('ValueType') && !isRegisterOperand(record)) return { ...BLANK, record, children, names };
  if (children.length !== 1) throw new Unsupported(`the cast ${value} needs one operand`);
  return { ...children[0], names: [...children[0].names, ...names], casts: [...children[0].casts, record] };
}

/** Every tree that `node` stands for: none if it holds `null_frag`. */
export function expandFragments(node: Node, depth = 0): Node[] {
  const { record } = node;
  if (record?.name === 'null_frag') return [];
  if (!record?.isSubclassOf('PatFrags')) {
    return combinations(node.children.map((child) => expandFragments(child, depth))).map((children) => ({ ...node, children }));
  }
  if (depth > MAX_FRAGMENT_DEPTH) throw new Unsupported(`the fragment '${record.name}' contains itself`);
  return instantiate(node, record).flatMap((tree) => expandFragments(tree, depth + 1));
}

/** The trees of `fragment`, with the children of `node` as its operands. */
export function instantiate(node: Node, fragment: TableRecord): Node[] {
  const parameters = fragment.dag('Operands').names;
  if (parameters.length !== node.children.length) throw new Unsupported(`'${fragment.name}' takes ${parameters.length} operands`);
  return fragment.dags('Fragments').map((tree) => {
    const body = substitute(parseNode(tree), parameters, node.children);
    return {
      ...body,
      names: [...body.names, ...node.names],
      casts: [...body.casts, ...node.casts],
      fragments: [...body.fragments, fragment, ...node.fragments],
    };
  });
}

function substitute(body: Node, parameters: readonly (string | undefined)[], values: readonly Node[]): Node {
  const index = parameters.findIndex((parameter) => parameter !== undefined && body.names.includes(parameter));
  if (index < 0) return { ...body, children: body.children.map((child) => substitute(child, parameters, values)) };
  const { record } = body;
  if (record && !record.isSubclassOf('ValueType') && !isRegisterOperand(record)) {
    throw new Unsupported(`a fragment's operand cannot be '${record.name}'`);
  }
  return { ...values[index], casts: [...values[index].casts, ...body.casts, ...(record ? [record] : [])] };
}

/** The tree in each order of its commutative operands. Constants stay on the right, where earlier passes put them. */
export function commutedForms(node: Node): Node[] {
  const forms = combinations(node.children.map(commutedForms)).map((children) => ({ ...node, children }));
  const { record, children } = node;
  const properties = isIntrinsic(record)
    ? record.records('IntrProperties')
    : record?.isSubclassOf('SDNode')
      ? record.records('Properties')
      : [];
  const commutes = children.length > 1 && properties.some(({ name }) => name === 'SDNPCommutative' || name === 'Commutative');
  if (!commutes || isConstant(children[1])) return forms;
  const swapped = forms.map((form) => ({ ...form, children: [form.children[1], form.children[0], ...form.children.slice(2)] }));
  return [...forms, ...swapped];
}

function isConstant({ record, literal }: Node): boolean {
  return literal !== undefined || ['imm', 'fpimm', 'immAllOnesV', 'immAllZerosV'].includes(record?.name ?? '');
}

function combinations(choices: readonly Node[][]): Node[][] {
  const count = choices.reduce((product, options) => product * options.length, 1);
  if (count > MAX_FORMS) throw new Unsupported(`the pattern has more than ${MAX_FORMS} forms`);
  return choices.reduce<Node[][]>((partial, options) => partial.flatMap((prefix) => options.map((option) => [...prefix, option])), [[]]);
}

/** How much of the program a tree covers, counted as LLVM does. Larger trees are tried first. */
export function complexity(node: Node): number {
  const { record } = node;
  if (record?.isSubclassOf('ComplexPattern'))
    return record.int('Complexity') < 0 ? 3 * record.int('NumOperands') : record.int('Complexity');
  const own = isConstant(node) ? 5 : isIntrinsic(record) ? 8 : record?.isSubclassOf('SDNode') ? 3 : 0;
  const predicated = node.fragments.length > 0 || node.literal !== undefined;
  return node.children.reduce((sum, child) => sum + complexity(child), own + Number(predicated));
}

/** The tree on one line. A node that fragments stand for is followed by the outermost one, in angle brackets. */
export function treeText({ record, literal, children, names, fragments }: Node): string {
  const fragment = fragments.at(-1);
  const head = `${record?.name ?? literal ?? ''}${fragment ? `<${fragment.name}>` : ''}`;
  const text = children.length > 0 || record?.isSubclassOf('Instruction') ? `(${head} ${children.map(treeText).join(', ')})` : head;
  return [text.replace(/ \)$/, ')'), ...names.slice(-1).map((name) => `$${name}`)].filter(Boolean).join(':');
}
