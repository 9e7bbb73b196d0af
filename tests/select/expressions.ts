/**
 * A small notation for the trees that selection rules match. Each gives IR, and its value without a compiler.
 *
 *   (add a (mul b 3))     `a`, `b` and `c` are inputs in registers. An operator is an instruction, a predicate or an intrinsic.
 *   [a]                   an input straight from memory. The result is stored over `a`.
 *   (zext:i32 a:i8)       another type of lane than the row's: an IR type, or `wide`, `narrow` or `int`
 *   (bitcast:1xi64 a)     another number of lanes too
 *   top                   the number of a lane's highest bit
 *   (late 3)              a constant that translation does not see, and so leaves on the left
 *   (atomic [a])          makes a load atomic, or around the whole tree, the store
 *   ({add sub} a {b 1})   a tree for each choice
 */
import { FLOAT_PREDICATE_NAMES, INTEGER_PREDICATE_NAMES } from '../../src/ir/opcodes.ts';
import { Op, Predicate } from '../../src/mir/opcodes.ts';
import * as types from '../../src/mir/types.ts';
import { compute, cutLanes, joinLanes } from '../legalize/interpreter.ts';
import * as soft from '../legalize/softfloat.ts';

const { Type, elementBits, elementType, intType, isFloat, isVector, laneCount, sizeInBytes, vectorType, withElement } = types;
type Type = types.Type;

export interface Tree {
  readonly name: string;
  readonly type: Type;
  readonly operands: readonly Tree[];
  /** Of a constant, in each lane. */
  readonly bits?: bigint;
}

/** The bytes between two inputs. */
export const SLOT = 32;

const FLOATS = { half: Type.F16, bfloat: Type.BF16, float: Type.F32, double: Type.F64, fp128: Type.F128 };
const CASTS = 'zext sext trunc fpext fptrunc sitofp uitofp fptosi fptoui bitcast'.split(' ');
const INSTRUCTIONS = 'add sub mul sdiv udiv srem urem and or xor shl lshr ashr fadd fsub fmul fdiv fneg freeze'.split(' ');
/** The intrinsics that end with a flag, which makes some operand poison. The forms with `_zero_undef` set it. */
const FLAGGED = /^(abs|ctlz|cttz)/;
/** These intrinsics stand for their flag. */
const OVERFLOW = '.with.overflow';

const nearestEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
/** A double holds the result exactly, or for `sqrt`, closely enough to be rounded again. */
const ON_DOUBLES = {
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  ftrunc: Math.trunc,
  round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  roundeven: nearestEven,
  rint: nearestEven,
  nearbyint: nearestEven,
};

export const fromDouble = (type, x) => soft.encode(type, soft.decode(Type.F64, new BigUint64Array(Float64Array.of(x).buffer)[0]));
const toDouble = (type, bits) => new Float64Array(BigUint64Array.of(soft.encode(Type.F64, soft.decode(type, bits))).buffer)[0];

/** `i8`, `float`, or `4xfloat` for a vector. */
export function parseType(text: string): Type {
  const [lane, count = 1] = text.split('x').reverse();
  return vectorType(Number(count), FLOATS[lane] ?? intType(Number(lane.slice(1))));
}

export function irType(type: Type): string {
  if (isVector(type)) return `<${laneCount(type)} x ${irType(elementType(type))}>`;
  return Object.keys(FLOATS).find((name) => FLOATS[name] === type) ?? `i${elementBits(type)}`;
}

/** The items of a list, which spaces separate outside parentheses. */
function itemsOf(list: string): string[] {
  const items = [''];
  let depth = 0;
  for (const char of list) {
    depth += Number(char === '(') - Number(char === ')');
    if (char === ' ' && depth === 0) items.push('');
    else items[items.length - 1] += char;
  }
  return items;
}

export function choicesOf(text: string): string[] {
  const [braces, list] = /\{([^{}]*)\}/.exec(text) ?? [];
  return braces ? [...new Set(itemsOf(list).flatMap((item) => choicesOf(text.replace(braces, item))))] : [text];
}

function annotated(row: Type, lane: string): Type {
  const bits = elementBits(row) * ({ wide: 2, narrow: 0.5, int: 1 }[lane] ?? 0);
  if (bits === 0) return lane.includes('x') ? parseType(lane) : withElement(row, parseType(lane));
  return withElement(row, isFloat(row) && lane !== 'int' ? { 16: Type.F16, 32: Type.F32, 64: Type.F64 }[bits] : intType(bits));
}

function predicateOf({ name, operands }: Omit<Tree, 'type'>): number | undefined {
  const [names, first] = isFloat(operands[0].type) ? [FLOAT_PREDICATE_NAMES, 0] : [INTEGER_PREDICATE_NAMES, Predicate.EQ];
  return names.includes(name) ? first + names.indexOf(name) : undefined;
}

export function parseTree(text: string, row: Type): Tree {
  const [head, ...rest] = text.startsWith('(') ? itemsOf(text.slice(1, -1)) : [text];
  const [name, lane] = head.split(':');
  const operands = rest.map((item) => parseTree(item, row));
  const type = lane ? annotated(row, lane) : row;
  if (operands.length > 0) {
    const isBoolean = predicateOf({ name, operands }) !== undefined || name.endsWith(OVERFLOW);
    if (isBoolean) return { name, operands, type: withElement(operands[0].type, Type.S1) };
    return { name, operands, type: lane || CASTS.includes(name) ? type : operands[Number(name === 'select')].type };
  }
  if (/^\[?[abc]\]?$/.test(name)) return { name, type, operands };
  const value = isFloat(type) ? fromDouble(type, Number(name)) : BigInt(name === 'top' ? elementBits(type) - 1 : name);
  return { name, type, operands, bits: BigInt.asUintN(elementBits(type), value) };
}

/** 0 for `a`, and so on. */
export const inputIndex = ({ name }: Tree): number => 'abc'.indexOf(name.replace(/\W/g, ''));

export function inputsOf(tree: Tree): Tree[] {
  return tree.operands.length > 0 ? tree.operands.flatMap(inputsOf) : tree.bits === undefined ? [tree] : [];
}

/** What an operator gives for one lane of each operand. */
function laneFunction(tree: Tree): (args: bigint[]) => unknown {
  const { name, type, operands } = tree;
  if (['freeze', 'atomic', 'late'].includes(name)) return ([a]) => a;
  if (name === 'select') return ([condition, a, b]) => (condition ? a : b);
  if (name in ON_DOUBLES) return ([a]) => fromDouble(type, ON_DOUBLES[name](toDouble(type, a)));
  const from = operands[0].type;
  const predicate = predicateOf(tree);
  const stem = predicate === undefined ? name.replace(OVERFLOW, 'o').toUpperCase() : isFloat(from) ? 'FCMP' : 'ICMP';
  const opcode = Op[`G_${stem.replace('.', '')}`] ?? Op[`G_${stem.replace('.', '_')}`] ?? Op[`G_F${stem}`];
  return (args) => [compute(opcode, type, from, args, predicate)].flat().at(-1);
}

/** The lanes of the value. One that is poison is undefined. */
export function evaluate(tree: Tree, input: (leaf: Tree) => bigint[]): (bigint | undefined)[] {
  const { name, type, operands, bits } = tree;
  if (operands.length === 0) return bits === undefined ? input(tree) : Array(laneCount(type)).fill(bits);
  const values = operands.map((operand) => evaluate(operand, input));
  if (name === 'bitcast') return cutLanes(type, joinLanes(operands[0].type, values[0]));
  const operate = laneFunction(tree);
  return values[0].map((_, lane) => {
    const args = values.map((lanes) => lanes[lane]);
    const value = args.includes(undefined) ? undefined : operate(args);
    return value === undefined ? undefined : BigInt.asUintN(elementBits(type), BigInt(value as bigint));
  });
}

function constantIr({ type, bits }: Tree): string {
  const lane = elementType(type);
  // IR writes a float as a double.
  const hex = () =>
    lane === Type.F16 ? `0xH${bits.toString(16).padStart(4, '0')}` : `0x${compute(Op.G_FPEXT, Type.F64, lane, [bits]).toString(16)}`;
  const text = isFloat(lane) ? hex() : `${BigInt.asIntN(elementBits(lane), bits)}`;
  return isVector(type) ? `splat (${irType(lane)} ${text})` : text;
}

function intrinsicName({ name, type, operands }: Tree): string {
  if (name.startsWith('amdgcn')) return name;
  const mangled = (each) => `${isVector(each) ? `v${laneCount(each)}` : ''}${isFloat(each) ? 'f' : 'i'}${elementBits(each)}`;
  const overloads = [...(name.startsWith('fpto') ? [type] : []), operands[0].type];
  return [name.replace('_zero_undef', '').replace('ftrunc', 'trunc'), ...overloads.map(mangled)].join('.');
}

/** `define` adds a line before, and gives the name of its value. */
function operationIr(tree: Tree, values: readonly string[], define: (line: string) => string): string {
  const { name, type, operands } = tree;
  const typed = values.map((value, index) => `${irType(operands[index].type)} ${value}`);
  const sameTyped = [typed[0], ...values.slice(1)];
  if (predicateOf(tree) !== undefined) return `${isFloat(operands[0].type) ? 'fcmp' : 'icmp'} ${name} ${sameTyped}`;
  if (INSTRUCTIONS.includes(name)) return `${name} ${sameTyped}`;
  if (CASTS.includes(name)) return `${name} ${typed} to ${irType(type)}`;
  if (name === 'select') return `select ${typed}`;
  const operandType = irType(operands[0].type);
  if (name === 'late') return `extractvalue {${operandType}} ${define(`insertvalue {${operandType}} poison, ${typed}, 0`)}, 0`;
  const call = `@llvm.${intrinsicName(tree)}(${[...typed, ...(FLAGGED.test(name) ? [`i1 ${name.endsWith('_zero_undef')}`] : [])]})`;
  const pair = `{${operandType}, ${irType(type)}}`;
  return name.endsWith(OVERFLOW) ? `extractvalue ${pair} ${define(`call ${pair} ${call}`)}, 1` : `call ${irType(type)} ${call}`;
}

/** Lines that read the inputs at the pointer `from`, and store the value at `to`. Their names start with `prefix`. */
export function treeIr(root: Tree, from: string, to: string, prefix = 'v'): string {
  const lines = [];
  const define = (text) => `%${prefix}${lines.push(`%${prefix}${lines.length + 1} = ${text}`)}`;
  const access = (type, ordering) => `${ordering ?? ''}, align ${Math.min(2 ** Math.ceil(Math.log2(sizeInBytes(type))), 16)}`;
  const load = (leaf, ordering) => {
    const offset = SLOT * inputIndex(leaf);
    const pointer = offset ? from.replace(/%.*/, define(`getelementptr i8, ${from}, i32 ${offset}`)) : from;
    return define(`load ${ordering ? 'atomic ' : ''}${irType(leaf.type)}, ${pointer} ${access(leaf.type, ordering)}`);
  };
  const inputs = new Map();
  const valueIr = (tree) => {
    const { name, type, operands } = tree;
    if (name === 'atomic') return load(operands[0], 'acquire');
    if (operands.length > 0) return define(operationIr(tree, operands.map(valueIr), define));
    if (tree.bits !== undefined) return constantIr(tree);
    // No rule looks through a `freeze`.
    const inRegister = (loaded) => (name.startsWith('[') ? loaded : define(`freeze ${irType(type)} ${loaded}`));
    if (!inputs.has(name)) inputs.set(name, inRegister(load(tree, undefined)));
    return inputs.get(name);
  };
  const isAtomic = root.name === 'atomic';
  const value = valueIr(isAtomic ? root.operands[0] : root);
  const store = `store ${isAtomic ? 'atomic ' : ''}${irType(root.type)} ${value}, ${to} ${access(root.type, isAtomic ? 'release' : undefined)}`;
  return [...lines, store, ''].join('\n');
}
