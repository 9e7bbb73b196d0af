/** The operands and types of generic instructions: what the comments in opcodes.ts say, as a table. */

import { times } from '../../support/arrays.ts';
import { type MachineFunction, Stage } from '../function.ts';
import { memoryBytes, NO_MEMORY } from '../memory.ts';
import { Op } from '../opcodes.ts';
import { type Inst, isImm, isPhysical, isVirtual, OperandKind, operandKind, wholeReg } from '../operands.ts';
import { NAMED_IMMEDIATES } from '../syntax.ts';
import { elementBits, elementType, isFloat, isScalarInt, isVector, laneCount, sizeInBits, sizeInBytes, Type } from '../types.ts';
import { badInst } from './error.ts';

/** The types of an instruction's virtual registers, and the values of its immediates, in order. */
interface Operands {
  readonly types: readonly Type[];
  readonly immediates: readonly bigint[];
}

interface Signature {
  /** Over a letter for each operand, with `=` after the results. */
  readonly kinds: RegExp;
  readonly accepts: (operands: Operands) => boolean;
}

/** By `OperandKind`. Registers are `v` if virtual, `p` if physical and `n` if absent. */
const KIND_LETTERS = 'iibfac';
const KIND_NAMES = 'v virtual register, p physical register, i immediate, b block, f frame object, a address, c clobbers';

const isInteger = (type: Type): boolean => !isFloat(type);
const alike = (types: readonly Type[]): boolean => types.every((type) => type === types[0]);
const sameLanes = (a: Type, b: Type): boolean => laneCount(a) === laneCount(b);
const isBooleanFor = (boolean: Type, type: Type): boolean => isInteger(boolean) && sameLanes(boolean, type);

function holdsLane(scalar: Type, vector: Type): boolean {
  return scalar === elementType(vector) || (isScalarInt(scalar) && isInteger(vector) && elementBits(scalar) > elementBits(vector));
}

function joins(whole: Type, parts: readonly Type[]): boolean {
  const fills = alike(parts) && sizeInBits(parts[0]) * parts.length === sizeInBits(whole);
  return fills && (isVector(whole) ? elementType(parts[0]) === elementType(whole) : isScalarInt(parts[0]));
}

function fitsLanes({ types: [type], immediates }: Operands): boolean {
  const wrap = isFloat(type) ? BigInt.asUintN : BigInt.asIntN;
  return immediates.length === laneCount(type) && immediates.every((value) => wrap(elementBits(type), value) === value);
}

function range(first: Op, last: Op): Op[] {
  return times(last - first + 1, (i) => first + i);
}

type Define = (opcodes: readonly Op[], kinds: string, accepts?: Signature['accepts']) => void;

function defineArithmetic(define: Define): void {
  const integers = ({ types }: Operands): boolean => alike(types) && isInteger(types[0]);
  const floats = ({ types }: Operands): boolean => alike(types) && isFloat(types[0]);
  define(range(Op.G_ADD, Op.G_ROTR), 'v=vv', integers);
  define([Op.G_FSHL, Op.G_FSHR], 'v=vvv', integers);
  define([Op.G_SCMP, Op.G_UCMP], 'v=vv', ({ types: [d, a, b] }) => a === b && isInteger(a) && isBooleanFor(d, a));
  define(range(Op.G_ABS, Op.G_BITREVERSE), 'v=v', integers);
  define([Op.G_FREEZE], 'v=v', ({ types }) => alike(types));
  const carries = ({ types: [d, out, a, b, carry = out] }: Operands): boolean =>
    alike([d, a, b]) && isInteger(d) && isBooleanFor(out, d) && carry === out;
  define(range(Op.G_UADDO, Op.G_SMULO), 'vv=vv', carries);
  define([Op.G_UADDE, Op.G_USUBE], 'vv=vvv', carries);
  define(
    range(Op.G_SEXT_INREG, Op.G_ASSERT_ZEXT),
    'v=vi',
    (operands) => integers(operands) && operands.immediates[0] > 0 && operands.immediates[0] <= elementBits(operands.types[0]),
  );
  define([...range(Op.G_FADD, Op.G_FREM), Op.G_FCOPYSIGN, ...range(Op.G_FMINNUM, Op.G_FMAXIMUMNUM)], 'v=vv', floats);
  define([Op.G_FNEG, Op.G_FABS, Op.G_FSQRT, ...range(Op.G_FFLOOR, Op.G_FCANONICALIZE)], 'v=v', floats);
  define([Op.G_FMA, Op.G_FMULADD], 'v=vvv', floats);
  define([Op.G_FMATH], 'v+=iv+', ({ types }) => types.every((type) => sameLanes(type, types[0]) || isScalarInt(type)));
  define([Op.G_IS_FPCLASS], 'v=vi', ({ types: [d, a] }) => isFloat(a) && isBooleanFor(d, a));
  define([Op.G_ICMP], 'v=ivv', ({ types: [d, a, b] }) => a === b && isInteger(a) && isBooleanFor(d, a));
  define([Op.G_FCMP], 'v=ivv', ({ types: [d, a, b] }) => a === b && isFloat(a) && isBooleanFor(d, a));
  define([Op.G_SELECT], 'v=vvv', ({ types: [d, condition, a, b] }) => alike([d, a, b]) && isScalarInt(condition));
  define([Op.G_VSELECT], 'v=vvv', ({ types: [d, mask, a, b] }) => alike([d, a, b]) && isVector(mask) && isBooleanFor(mask, d));
}

function defineConversions(define: Define): void {
  type Kind = (type: Type) => boolean;
  /** `growth` is the sign of the change in width, where that is fixed. */
  const convert = (opcodes: readonly Op[], to: Kind, from: Kind, growth?: number): void =>
    define(opcodes, 'v=v', ({ types: [d, a] }) => {
      return to(d) && from(a) && sameLanes(d, a) && (!growth || Math.sign(elementBits(d) - elementBits(a)) === growth);
    });
  convert([Op.G_TRUNC], isInteger, isInteger, -1);
  convert([Op.G_ZEXT, Op.G_SEXT, Op.G_ANYEXT], isInteger, isInteger, 1);
  convert([Op.G_FPEXT], isFloat, isFloat, 1);
  convert([Op.G_FPTRUNC], isFloat, isFloat, -1);
  convert(range(Op.G_FPTOSI, Op.G_FPTOUI_SAT), isInteger, isFloat);
  convert([Op.G_SITOFP, Op.G_UITOFP], isFloat, isInteger);
  const holdsHalf = (word: Type, half: Type): boolean => word === Type.S32 && (half === Type.F16 || half === Type.BF16);
  define([Op.G_BITCAST], 'v=v', ({ types: [d, a] }) => sizeInBits(d) === sizeInBits(a) || holdsHalf(d, a) || holdsHalf(a, d));
  const halves = (wide: Type, narrow: Type): boolean =>
    sizeInBits(wide) === sizeInBits(narrow) && laneCount(narrow) === 2 * laneCount(wide);
  define(range(Op.G_ZEXT_LOW, Op.G_SITOFP_LOW), 'v=v', ({ types: [d, a] }) => halves(d, a));
  define([Op.G_FPTRUNC_LOW, Op.G_FPTOSI_LOW], 'v=v', ({ types: [d, a] }) => halves(a, d));
  define([Op.G_TRUNC_CONCAT], 'v=vv', ({ types: [d, a, b] }) => a === b && halves(a, d));
}

function defineVectors(define: Define): void {
  define([Op.G_MERGE_VALUES], 'v=v+', ({ types: [d, ...parts] }) => joins(d, parts));
  define([Op.G_UNMERGE_VALUES], 'v+=v', ({ types }) => joins(types[types.length - 1], types.slice(0, -1)));
  define([Op.G_BUILD_VECTOR], 'v=v+', ({ types: [d, ...lanes] }) => lanes.length === laneCount(d) && lanes.every((a) => holdsLane(a, d)));
  define([Op.G_EXTRACT_VECTOR_ELT], 'v=vv', ({ types: [d, vector, index] }) => holdsLane(d, vector) && isScalarInt(index));
  define([Op.G_INSERT_VECTOR_ELT], 'v=vvv', ({ types: [d, a, lane, index] }) => d === a && holdsLane(lane, d) && isScalarInt(index));
  define([Op.G_SHUFFLE_VECTOR], 'v=vvi+', ({ types: [d, a, b], immediates: lanes }) => {
    const inRange = lanes.every((lane) => lane >= -1 && lane < 2 * laneCount(a));
    return a === b && elementType(d) === elementType(a) && lanes.length === laneCount(d) && inRange;
  });
  define([Op.G_VECREDUCE], 'v=ivv?', ({ types: [d, vector, start = d] }) => holdsLane(d, vector) && start === d);
  define([Op.G_SIGN_MASK], 'v=v', ({ types: [d, a] }) => d === Type.S32 && isVector(a));
}

function defineEffects(define: Define): void {
  const scalars = ({ types }: Operands): boolean => types.every(isScalarInt);
  define([Op.G_LOAD], 'v=v', ({ types: [, address] }) => isScalarInt(address));
  define([Op.G_SEXTLOAD, Op.G_ZEXTLOAD], 'v=v', ({ types: [d, address] }) => isInteger(d) && isScalarInt(address));
  define([Op.G_STORE], '=vv', ({ types: [, address] }) => isScalarInt(address));
  define([Op.G_ATOMICRMW], 'v=vvi', ({ types: [d, address, value] }) => d === value && isScalarInt(address));
  define([Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], 'vv=vvv', ({ types: [d, success, address, expected, value] }) => {
    return alike([d, expected, value]) && isScalarInt(success) && isScalarInt(address);
  });
  define([Op.G_PREFETCH], '=viii', scalars);
  define([Op.G_MEMCPY, Op.G_MEMMOVE, Op.G_MEMSET], '=vvv', scalars);
  define([Op.G_GLOBAL_VALUE, Op.G_TLS_ADDRESS], 'v=a', scalars);
  define([Op.G_FRAME_INDEX], 'v=f', scalars);
  define([Op.G_DYN_STACKALLOC], 'v=vi', scalars);
  define([Op.G_STACKSAVE, Op.G_STACK_GUARD], 'v=', scalars);
  define([Op.G_STACKRESTORE, Op.G_BRINDIRECT], '=v', scalars);
  define([Op.G_FRAME_ADDRESS, Op.G_RETURN_ADDRESS], 'v=i', scalars);
  define([Op.G_FENCE, Op.G_TRAP, Op.G_DEBUGTRAP, Op.G_UNREACHABLE], '=');
  define([Op.G_UBSANTRAP], '=i');
  define([Op.CFI], '=iii');
  define([Op.SPILL], '=pfi');
  define([Op.RELOAD], 'p=fi');
  define([Op.G_INTRINSIC, Op.G_INTRINSIC_W_SIDE_EFFECTS], 'v*=i[vi]*');
  define([Op.G_CALL, Op.G_TAIL_CALL], '=[avp]cip*', scalars);
  define([Op.G_RET], '=ip*');
  define([Op.G_BR], '=b');
  define([Op.G_BRCOND], '=vb', scalars);
  define([Op.G_BRJT], '=va', scalars);
}

function buildSignatures(): Map<number, Signature> {
  const table = new Map<number, Signature>();
  const define: Define = (opcodes, kinds, accepts = () => true) => {
    for (const opcode of opcodes) table.set(opcode, { kinds: new RegExp(`^${kinds}$`), accepts });
  };
  define([Op.COPY, Op.SUBREG_TO_REG], '[vp]=[vp]');
  define([Op.PHI], 'v=v*', ({ types }) => alike(types));
  define([Op.IMPLICIT_DEF], '[vp]=');
  define([Op.G_IMPLICIT_DEF], 'v=');
  define([Op.G_CONSTANT], 'v=i', (operands) => isInteger(operands.types[0]) && fitsLanes(operands));
  define([Op.G_FCONSTANT], 'v=i', (operands) => isFloat(operands.types[0]) && fitsLanes(operands));
  define([Op.G_CONSTANT_VECTOR], 'v=ii+', fitsLanes);
  for (const defineGroup of [defineArithmetic, defineConversions, defineVectors, defineEffects]) defineGroup(define);
  return table;
}

let signatures: Map<number, Signature> | undefined;

export function verifyGenericInst(fn: MachineFunction, inst: Inst): void {
  const opcode = fn.opcode(inst);
  signatures ??= buildSignatures();
  const signature = signatures.get(opcode);
  if (!signature) throw badInst(fn, inst, 'unknown opcode');
  const types: Type[] = [];
  const immediates: bigint[] = [];
  let letters = '';
  for (let i = 0; i < fn.operandCount(inst); i++) {
    const operand = fn.operand(inst, i);
    if (isVirtual(operand)) types.push(fn.type(wholeReg(operand)));
    else if (isImm(operand)) immediates.push(fn.pool.bigImmValue(operand));
    const kind = operandKind(operand);
    letters += kind !== OperandKind.Reg ? KIND_LETTERS[kind] : isVirtual(operand) ? 'v' : isPhysical(operand) ? 'p' : 'n';
  }
  const kinds = `${letters.slice(0, fn.defCount(inst))}=${letters.slice(fn.defCount(inst))}`;
  if (!signature.kinds.test(kinds)) {
    throw badInst(fn, inst, `the operands are ${kinds}, and must be ${signature.kinds.source.slice(1, -1)} (${KIND_NAMES})`);
  }
  if (fn.stage >= Stage.Selected || (opcode <= Op.RELOAD && opcode !== Op.PHI)) return;
  if (types.includes(Type.None)) throw badInst(fn, inst, 'a register has no type');
  if (!signature.accepts({ types, immediates })) throw badInst(fn, inst, 'the types or immediates do not suit the opcode');
  const named = NAMED_IMMEDIATES[opcode];
  if (named && !named.name(Number(immediates[0]))) throw badInst(fn, inst, `the immediate is no ${named.keyword}`);
  verifyAccess(fn, inst, types[0]);
}

function verifyAccess(fn: MachineFunction, inst: Inst, value: Type): void {
  const opcode = fn.opcode(inst);
  if (opcode < Op.G_LOAD || opcode > Op.G_MEMSET || opcode === Op.G_PREFETCH) return;
  if (fn.memory(inst) === NO_MEMORY) throw badInst(fn, inst, 'the memory access is not described');
  if (opcode < Op.G_FENCE && memoryBytes(fn.memory(inst)) > sizeInBytes(value))
    throw badInst(fn, inst, 'the access is wider than the value');
}
