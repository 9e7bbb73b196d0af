/**
 * The procedure call standard, AAPCS64, and its variants that differ in who saves registers and who pops arguments.
 * Apple's form of each packs stack arguments at their own size, and starts a pair of registers anywhere.
 */
import { type Assignment, Extension, extensionOf, inRegister, type Part, unsplit } from '../../codegen/calls/assignment.ts';
import type { CallRules, Convention } from '../../codegen/calls/rules.ts';
import {
  AbiFlag,
  type AbiValue,
  isWholeArgument,
  leavesByArgument,
  naturalAlignment,
  type Signature,
} from '../../codegen/calls/signature.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import type { ClobberSet } from '../../mir/function.ts';
import { isScalarInt, sizeInBytes, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { alignTo, log2 } from '../../support/math.ts';
import { APPLE_LISTS, assignVariadic } from './apple/variadic.ts';
import { A64Reg } from './generated/registers.ts';
import { floatView, generalView, registerRange } from './registers.ts';
import { type Pieces, splitValue } from './value-splits.ts';
import { AAPCS_LISTS, INTEGER_ARGUMENTS, VECTOR_ARGUMENTS } from './variadic.ts';

const RESULT_ADDRESS = A64Reg.X8 as number as Reg;
const STATIC_CHAIN = A64Reg.X15 as number as Reg;
const SLOT_BYTES = 8;
export const STACK_ALIGNMENT = 16;

/** Indexes the result of `a64ClobberSets`. No set has X30: the call itself writes it, and the callee keeps it. */
export const enum A64Clobbers {
  C,
  PreserveMost,
  PreserveAll,
  /** For the functions through which C++ reaches thread-local variables on Apple's systems. */
  FastTls,
}

export function a64ClobberSets({ tables: { units } }: RegisterInfo): ClobberSet[] {
  const unitsOf = (first: A64Reg, last: A64Reg): number[] => registerRange(first, last).flatMap((reg) => units[reg]);
  const all = [
    ...units[A64Reg.NZCV],
    ...unitsOf(A64Reg.X0, A64Reg.X8),
    ...unitsOf(A64Reg.X16, A64Reg.X18),
    ...unitsOf(A64Reg.Q0, A64Reg.Q7),
  ];
  const most = [...all, ...registerRange(A64Reg.Q8, A64Reg.Q15).map((reg) => units[reg][1]), ...unitsOf(A64Reg.Q16, A64Reg.Q31)];
  const fastTls = [A64Reg.NZCV, A64Reg.X0, A64Reg.X9].flatMap((reg) => units[reg]);
  fastTls.push(...unitsOf(A64Reg.X15, A64Reg.X18), ...registerRange(A64Reg.Q0, A64Reg.Q31).map((reg) => units[reg][1]));
  return [
    { name: 'c', units: Int32Array.from([...most, ...unitsOf(A64Reg.X9, A64Reg.X15)]) },
    { name: 'preserve_most', units: Int32Array.from(most) },
    { name: 'preserve_all', units: Int32Array.from(all) },
    { name: 'cxx_fast_tls', units: Int32Array.from(fastTls) },
  ];
}

function registersFor(carrier: Type): readonly Reg[] {
  return isScalarInt(carrier) ? INTEGER_ARGUMENTS : VECTOR_ARGUMENTS;
}

function registerPart(reg: Reg, carrier: Type, value: AbiValue): Part {
  if (isScalarInt(carrier)) return inRegister(generalView(reg, carrier === Type.S64), carrier, extensionOf(value));
  return inRegister(floatView(reg, log2(sizeInBytes(carrier))), carrier);
}

class Aapcs implements Convention {
  readonly structReturnRegister = NO_REG;

  constructor(
    private readonly isApple: boolean,
    readonly ownClobbers: A64Clobbers,
    readonly guaranteesTailCalls = false,
  ) {}

  callClobbers(): A64Clobbers {
    // Such a function's results may be in registers that it would otherwise preserve.
    return this.ownClobbers === A64Clobbers.FastTls ? A64Clobbers.C : this.ownClobbers;
  }

  assignResults(signature: Signature, results: Assignment): boolean {
    for (const value of signature.results) {
      const { split, carrier } = splitValue(value);
      const registers = results.takeBlock(registersFor(carrier), split.count);
      if (!registers) return false;
      const parts = registers.map((reg) => registerPart(reg, carrier, value));
      if (value.type === Type.S1 && extensionOf(value) === Extension.Any) passBoolean(value, parts[0], results);
      else results.pass(value, split, parts);
    }
    return true;
  }

  assignArguments(signature: Signature, args: Assignment): void {
    const { isApple } = this;
    for (const leaves of leavesByArgument(signature.arguments)) {
      if (isApple && leaves[0].flags & AbiFlag.Variadic) assignVariadic(leaves, isUniformArray(leaves), args);
      else if (isHomogeneous(leaves)) assignHomogeneous(leaves, args, isApple);
      else for (const leaf of leaves) assignArgument(leaf, args, isApple);
    }
    if (signature.variadic && !isApple) {
      args.variadicRegisters.push(...args.free(INTEGER_ARGUMENTS).map((reg) => ({ reg, type: Type.S64 })));
      args.variadicRegisters.push(...args.free(VECTOR_ARGUMENTS).map((reg) => ({ reg, type: Type.V2S64 })));
    } else if (this.guaranteesTailCalls && !signature.variadic)
      args.poppedBytes = args.stackBytes = alignTo(args.stackBytes, STACK_ALIGNMENT);
  }
}

/** A boolean that names no extension is still a byte that holds 0 or 1. */
function passBoolean(value: AbiValue, part: Part, assignment: Assignment): void {
  assignment.pass({ ...value, flags: value.flags | AbiFlag.ZeroExt }, unsplit(Type.S8), [part]);
}

function isUniformArray(leaves: readonly AbiValue[]): boolean {
  const [first] = leaves;
  const isLikeFirst = (leaf: AbiValue): boolean => leaf.type === first.type && leaf.flags === first.flags;
  return (first.flags & AbiFlag.InArray) !== 0 && leaves.every(isLikeFirst);
}

/** Such an array is wholly in registers or wholly on the stack. Narrow integers do not count. */
function isHomogeneous(leaves: readonly AbiValue[]): boolean {
  return isUniformArray(leaves) && splitValue(leaves[0]).carrier !== Type.S32;
}

function assignHomogeneous(leaves: readonly AbiValue[], args: Assignment, isApple: boolean): void {
  const [first] = leaves;
  const { split, carrier } = splitValue(first);
  const candidates = registersFor(carrier);
  const registers = args.takeBlock(candidates, leaves.length * split.count);
  if (!registers) {
    for (const reg of candidates) args.reserve(reg);
    const alignment = first.stackAlignment || naturalAlignment(first.type);
    args.stackBytes = alignTo(args.stackBytes, Math.max(isApple ? 1 : SLOT_BYTES, Math.min(alignment, STACK_ALIGNMENT)));
  }
  for (const [index, leaf] of leaves.entries()) {
    const parts = times(split.count, (piece) =>
      registers
        ? registerPart(registers[index * split.count + piece], carrier, leaf)
        : args.onStack(carrier, Extension.Any, sizeInBytes(carrier), 1),
    );
    args.pass(leaf, split, parts);
  }
}

function assignArgument(value: AbiValue, args: Assignment, isApple: boolean): void {
  if (value.flags & AbiFlag.ByVal) {
    args.passBlockOnStack(value, Type.S64);
    return;
  }
  const pieces = splitValue(value);
  const { split, carrier } = pieces;
  if (carrier === Type.S64 && split.count > 1) alignPair(args, isApple);
  const own = value.flags & AbiFlag.StructRet ? [RESULT_ADDRESS] : value.flags & AbiFlag.Nest ? [STATIC_CHAIN] : [];
  const parts = times(split.count, () => {
    const reg = args.take(own) || args.take(registersFor(carrier));
    return reg === NO_REG ? stackPart(value, pieces, args, isApple) : registerPart(reg, carrier, value);
  });
  const isByte = value.type === Type.S1 && isWholeArgument(value) && extensionOf(value) === Extension.Any;
  if (isByte) passBoolean(value, parts[0], args);
  else args.pass(value, split, parts);
}

/** An integer of several words starts in an even register, on Apple's systems in any but the last, or else at a multiple of 16 bytes. */
function alignPair(args: Assignment, isApple: boolean): void {
  const free = args.free(INTEGER_ARGUMENTS).length;
  if (isApple ? free === 1 : free % 2 === 1) args.take(INTEGER_ARGUMENTS);
  if (args.free(INTEGER_ARGUMENTS).length === 0) args.stackBytes = alignTo(args.stackBytes, STACK_ALIGNMENT);
}

/** The standard gives every value a slot of at least eight bytes. A narrow named one fills only its own size, however extended. */
function stackPart(value: AbiValue, { carrier }: Pieces, args: Assignment, isApple: boolean): Part {
  const isNarrow = value.type <= Type.S16 && isWholeArgument(value) && !(value.flags & AbiFlag.Variadic);
  const extension = isScalarInt(carrier) ? extensionOf(value) : Extension.Any;
  const bytes = sizeInBytes(isNarrow ? value.type : carrier);
  const slotBytes = isApple ? bytes : Math.max(bytes, SLOT_BYTES);
  return args.onStack(carrier, extension, slotBytes, slotBytes, bytes);
}

export function a64CallRules(isApple: boolean): CallRules {
  const standard = new Aapcs(isApple, A64Clobbers.C);
  const conventions = new Map([
    [CallingConvention.C, standard],
    [CallingConvention.Fast, standard],
    [CallingConvention.Cold, standard],
    [CallingConvention.Tail, new Aapcs(isApple, A64Clobbers.C, true)],
    [CallingConvention.PreserveMost, new Aapcs(isApple, A64Clobbers.PreserveMost)],
    [CallingConvention.PreserveAll, new Aapcs(isApple, A64Clobbers.PreserveAll)],
  ]);
  if (isApple) conventions.set(CallingConvention.CxxFastTls, new Aapcs(isApple, A64Clobbers.FastTls));
  return {
    convention: (id) => conventions.get(id),
    variadic: isApple ? APPLE_LISTS : AAPCS_LISTS,
    helperNames: new Map(isApple ? ['exp10', 'exp10f'].map((name) => [name, `__${name}`]) : []),
    stackAlignment: STACK_ALIGNMENT,
    returnAddressBytes: 0,
    exceptionPointer: { reg: INTEGER_ARGUMENTS[0], type: Type.S64 },
    exceptionSelector: { reg: A64Reg.W1 as number as Reg, type: Type.S32 },
    resumeFunction: '_Unwind_Resume',
  };
}
