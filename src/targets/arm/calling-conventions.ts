/** The procedure call standard: its base form, in which everything travels in R0 to R3 and on the stack, and its VFP form. */

import { type Assignment, Extension, extensionOf, inRegister, Mode, type Part, unsplit } from '../../codegen/calls/assignment.ts';
import { pointerList } from '../../codegen/calls/pointer-list.ts';
import type { CallRules, Convention, VariadicRules } from '../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue, leavesByArgument, type Signature } from '../../codegen/calls/signature.ts';
import { storeField } from '../../codegen/calls/transfer.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import { FrameKind } from '../../mir/frame.ts';
import type { ClobberSet } from '../../mir/function.ts';
import { isFloat, isVector, sizeInBits, sizeInBytes, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { alignTo } from '../../support/math.ts';
import { ArmReg } from './generated/registers.ts';
import { CPSR, core, double, FPSCR, single } from './registers.ts';
import { splitIntoUnits, Unit, type Units, unitBytes } from './value-splits.ts';

export const STACK_ALIGNMENT = 8;

const WORDS = [0, 1, 2, 3].map(core);
const EVEN_WORDS = [core(0), core(2)];
const SINGLES = times(16, (number) => single(number));
const MAX_HOMOGENEOUS = 4;

/** The only one. A call's write to LR is the instruction's own. */
export const C_CLOBBERS = 0;

export function armClobberSets(registers: RegisterInfo): ClobberSet[] {
  const members = [...WORDS, core(12), CPSR, FPSCR, ...SINGLES, ...times(16, (i) => double(16 + i))];
  return [{ name: 'c', units: Int32Array.from(members.flatMap((reg) => registers.tables.units[reg])) }];
}

/** An argument's leaf on its way to parts. */
interface Leaf extends Units {
  readonly value: AbiValue;
}

/** Where each 32-bit word goes: a core or single-precision register, or `NO_REG` and an offset on the stack. */
type Place = Pick<Part, 'reg' | 'offset'>;

class Aapcs implements Convention {
  readonly structReturnRegister = NO_REG;
  readonly ownClobbers = C_CLOBBERS;

  constructor(
    private readonly prefersVfp: boolean,
    private readonly hasNeon: boolean,
    readonly guaranteesTailCalls = false,
  ) {}

  callClobbers(): number {
    return C_CLOBBERS;
  }

  assignResults({ results: values, variadic }: Signature, results: Assignment): boolean {
    const inVfp = this.prefersVfp && !variadic;
    for (const value of values) {
      const leaf = { value, ...splitIntoUnits(value, this.hasNeon, inVfp) };
      const places: Place[] = [];
      for (let i = 0; i < leaf.count; i++) {
        const taken = inVfp && leaf.unit !== Unit.Word ? takeVfp(results, leaf.unit, 1) : takeCoreResult(results, leaf.unit);
        if (!taken) return false;
        places.push(...taken);
      }
      pass(results, leaf, places);
    }
    return true;
  }

  assignArguments({ arguments: values, variadic }: Signature, args: Assignment): void {
    const inVfp = this.prefersVfp && !variadic;
    for (const group of leavesByArgument(values)) {
      const leaves = group.map((value) => ({ value, ...splitIntoUnits(value, this.hasNeon, inVfp) }));
      const { flags } = group[0];
      if (flags & AbiFlag.ByVal) passBlock(args, group[0]);
      else if (flags & AbiFlag.Nest && !inVfp && args.isFree(core(12))) pass(args, leaves[0], inRegisters([args.take([core(12)])]));
      else if (inVfp && staysTogether(leaves)) passTogether(args, leaves);
      else for (const leaf of leaves) passApart(args, leaf, inVfp);
    }
    if (variadic) args.variadicRegisters.push(...args.free(WORDS).map((reg) => ({ reg, type: Type.S32 })));
    else if (this.guaranteesTailCalls) args.poppedBytes = args.stackBytes = alignTo(args.stackBytes, 8);
  }
}

function inRegisters(regs: readonly Reg[]): Place[] {
  return regs.map((reg) => ({ reg, offset: 0 }));
}

/** Once something goes on the stack, no later argument may have a register of `closed`. */
function onStack(args: Assignment, bytes: number, alignment: number, closed: readonly Reg[]): Place[] {
  for (const reg of closed) args.reserve(reg);
  const { offset } = args.onStack(Type.S32, Extension.Any, bytes, alignment);
  return times(bytes >> 2, (i) => ({ reg: NO_REG, offset: offset + 4 * i }));
}

/** The lowest free registers, which fills the holes that wider units left. */
function takeVfp(args: Assignment, unit: Unit, count: number): Place[] | undefined {
  const words = unitBytes(unit) / 4;
  const block = args.takeBlock(SINGLES, count * words, words);
  return block && inRegisters(block);
}

function takeCoreResult(results: Assignment, unit: Unit): Place[] | undefined {
  const words = unitBytes(unit) / 4;
  const block = results.takeBlock(WORDS, words, words);
  return block && inRegisters(block);
}

/** Only exactly eight bytes of alignment count, so an `fp128` starts anywhere. */
function startsEven({ type, flags }: AbiValue): boolean {
  return sizeInBits(type) > 32 && (isVector(type) || (flags & AbiFlag.OneLane) !== 0 || !isFloat(type) || type === Type.F64);
}

function takeWord(args: Assignment, even: boolean): Place[] {
  const reg = args.take(even ? EVEN_WORDS : WORDS);
  if (reg === NO_REG) return onStack(args, 4, even ? 8 : 4, WORDS);
  for (const skipped of WORDS) if (skipped < reg) args.reserve(skipped);
  return inRegisters([reg]);
}

function passApart(args: Assignment, leaf: Leaf, inVfp: boolean): void {
  const { unit, count, value } = leaf;
  const bytes = unitBytes(unit);
  const places: Place[] = [];
  for (let i = 0; i < count; i++) {
    if (inVfp && unit !== Unit.Word) places.push(...(takeVfp(args, unit, 1) ?? onStack(args, bytes, Math.min(bytes, 8), SINGLES)));
    else if (bytes === 4) places.push(...takeWord(args, i === 0 && startsEven(value)));
    else for (let word = 0; word < bytes / 4; word++) places.push(...takeWord(args, word % 2 === 0));
  }
  pass(args, leaf, places);
}

/** What the members of a homogeneous aggregate must share: 0 if it cannot be one. */
function memberKind({ type, flags }: AbiValue): number {
  if (isVector(type) || flags & AbiFlag.OneLane) return sizeInBits(type) === 64 || sizeInBits(type) === 128 ? -sizeInBits(type) : 0;
  return type === Type.F32 || type === Type.F64 ? type : 0;
}

function staysTogether(leaves: readonly Leaf[]): boolean {
  const [{ value: first }] = leaves;
  const last = leaves[leaves.length - 1];
  if (first.flags & AbiFlag.InIntegerArray) return true;
  // llc cannot pass a unit that is larger than the last.
  const isAlike = (leaf: Leaf): boolean => memberKind(leaf.value) === memberKind(first) && unitBytes(leaf.unit) <= unitBytes(last.unit);
  return leaves.length <= MAX_HOMOGENEOUS && memberKind(first) !== 0 && leaves.every(isAlike);
}

/**
 * In neighbouring registers or on the stack. Words may straddle the two while the stack is still empty.
 * Vectors that travel as their lanes may differ in their units. llc gives them all the last one's kind of place.
 */
function passTogether(args: Assignment, leaves: readonly Leaf[]): void {
  const [{ value }] = leaves;
  const { unit } = leaves[leaves.length - 1];
  const count = leaves.reduce((sum, leaf) => sum + leaf.count, 0);
  const alignment = startsEven(value) ? 8 : 4;
  let places: Place[];
  if (unit !== Unit.Word) places = takeVfp(args, unit, count) ?? onStack(args, count * unitBytes(unit), alignment, SINGLES);
  else {
    if (alignment === 8 && args.free(WORDS).length % 2 === 1) args.take(WORDS);
    const usesRegisters = args.stackBytes === 0 || args.free(WORDS).length >= count;
    places = usesRegisters ? times(count, () => takeWord(args, false)[0]) : onStack(args, 4 * count, alignment, WORDS);
  }
  const stride = unitBytes(unit) / 4;
  let next = 0;
  for (const leaf of leaves) {
    const words = leaf.count * stride;
    const filled = places.slice(next, next + words).filter((_, word) => 4 * (word % stride) < unitBytes(leaf.unit));
    pass(args, leaf, filled);
    next += words;
  }
}

function pass(args: Assignment, { value, split }: Leaf, places: readonly Place[]): void {
  const { piece } = split;
  const extension = isFloat(piece) ? Extension.Any : extensionOf(value);
  const isDouble = piece === Type.F64;
  const part = ({ reg, offset }: Place): Part => {
    if (reg === NO_REG) {
      const type = isDouble || piece === Type.F32 ? piece : Type.S32;
      return { reg, type, extension, offset, bytes: sizeInBytes(type), alignment: 4 };
    }
    if (isDouble) return inRegister(double((reg - ArmReg.S0) / 2), piece);
    return inRegister(reg, reg >= ArmReg.S0 ? Type.F32 : Type.S32, extension);
  };
  args.pass(value, split, places.filter((_, word) => !isDouble || word % 2 === 0).map(part));
}

/** A block starts in registers if it ends there too, or if its rest can be the first thing on the stack. */
function passBlock(args: Assignment, value: AbiValue): void {
  const alignment = Math.max(value.alignment, 4);
  const bytes = alignTo(Math.max(value.blockBytes, 1), 4);
  while (args.free(WORDS).length % (alignment / 4) !== 0) args.take(WORDS);
  if (args.stackBytes > 0 && bytes > 4 * args.free(WORDS).length) for (const reg of WORDS) args.reserve(reg);
  const regs = args.free(WORDS).slice(0, bytes / 4);
  for (const reg of regs) args.reserve(reg);
  const rest = args.onStack(Type.S32, Extension.Any, bytes - 4 * regs.length, alignment, Math.max(0, value.blockBytes - 4 * regs.length));
  const parts = value.blockBytes === 0 ? [rest] : [...regs.map((reg) => inRegister(reg, Type.S32)), ...(rest.bytes > 0 ? [rest] : [])];
  args.pass(value, unsplit(value.type), parts, Mode.Block);
}

/** A variadic function stores its unnamed registers just below its stack arguments, so that one pointer walks them all. */
function variadicRules(): VariadicRules {
  const onlyStack = pointerList(Type.S32, (type) => (sizeInBits(type) > 32 ? 8 : 4));
  return {
    ...onlyStack,
    enter(builder, named, values) {
      if (values.length === 0) return onlyStack.enter(builder, named, values);
      const bytes = 4 * values.length;
      const area = builder.frameIndex(Type.S32, builder.fn.frame.add(FrameKind.Incoming, bytes, 4, -bytes));
      for (const [index, value] of values.entries()) storeField(builder, area, 4 * index, value);
      return (list) => storeField(builder, list, 0, area);
    },
  };
}

export function armCallRules(isHardFloat: boolean, hasNeon: boolean): CallRules {
  const base = new Aapcs(false, hasNeon);
  const vfp = new Aapcs(true, hasNeon);
  const standard = isHardFloat ? vfp : base;
  const conventions = new Map([
    [CallingConvention.C, standard],
    [CallingConvention.Cold, standard],
    [CallingConvention.Fast, vfp],
    [CallingConvention.ArmAapcs, base],
    [CallingConvention.ArmAapcsVfp, vfp],
    [CallingConvention.Tail, new Aapcs(isHardFloat, hasNeon, true)],
  ]);
  return {
    convention: (id) => conventions.get(id),
    variadic: variadicRules(),
    stackAlignment: STACK_ALIGNMENT,
    returnAddressBytes: 0,
    exceptionPointer: { reg: core(0), type: Type.S32 },
    exceptionSelector: { reg: core(1), type: Type.S32 },
    resumeFunction: '_Unwind_Resume',
    // This routine notes each cleanup that it starts.
    ownResumeFunctions: new Map([['__gxx_personality_v0', '__cxa_end_cleanup']]),
  };
}
