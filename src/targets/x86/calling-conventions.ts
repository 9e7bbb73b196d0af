/** The System V convention of x86-64, and its variants that differ in who saves registers and who pops arguments. */
import { type Assignment, Extension, extensionOf, inRegister, type Part } from '../../codegen/calls/assignment.ts';
import type { CallRules, Convention } from '../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue, isWholeArgument, type Signature } from '../../codegen/calls/signature.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import type { FeatureSet } from '../../mc/features.ts';
import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import type { ClobberSet } from '../../mir/function.ts';
import { intType, isScalarInt, isVector, sizeInBits, sizeInBytes, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { alignTo, nextPowerOfTwo } from '../../support/math.ts';
import { Feature } from './generated/features.ts';
import { X86Reg } from './generated/registers.ts';
import { physical, sized } from './registers.ts';
import { splitValue } from './value-splits.ts';
import { INTEGER_ARGUMENTS, SYSTEM_V_LISTS, VECTOR_ARGUMENTS } from './variadic.ts';

export const STACK_ALIGNMENT = 16;

const INTEGER_RESULTS = [X86Reg.RAX, X86Reg.RDX, X86Reg.RCX] as number[] as Reg[];
export const X87_RESULTS = [X86Reg.ST0, X86Reg.ST1] as number[] as Reg[];
const RAX = physical(X86Reg.RAX);

/** Indexes the result of `x86ClobberSets`. */
export const enum X86Clobbers {
  C,
  PreserveMost,
  PreserveAll,
  Cold,
}

export function x86ClobberSets(registers: RegisterInfo, is64Bit: boolean): ClobberSet[] {
  const run = (first: X86Reg, count: number): number[] => times(count, (i) => first + i);
  const always = [X86Reg.EFLAGS, ...run(X86Reg.ST0, 8)];
  const vectors = run(X86Reg.YMM0, 16);
  const set = (name: string, members: readonly number[]): ClobberSet => ({
    name,
    units: Int32Array.from(new Set([...always, ...members].flatMap((reg) => registers.tables.units[reg]))),
  });
  if (!is64Bit) return [set('c', [...INTEGER_RESULTS, ...vectors.slice(0, 8)])];
  return [
    set('c', [X86Reg.RAX, X86Reg.R10, X86Reg.R11, ...INTEGER_ARGUMENTS, ...vectors]),
    set('preserve_most', [X86Reg.R11, ...vectors]),
    set('preserve_all', [X86Reg.R11]),
    set('cold', [X86Reg.RAX]),
  ];
}

class SystemV implements Convention {
  readonly structReturnRegister = RAX;

  constructor(
    private readonly features: FeatureSet,
    readonly ownClobbers: X86Clobbers,
    readonly guaranteesTailCalls = false,
  ) {}

  /** Supposing that a call destroys more than it does is safe, and saves a set for each choice of result registers. */
  callClobbers(signature: Signature): X86Clobbers {
    const returnsNothing = signature.results.length === 0 && !signature.arguments.some((value) => value.flags & AbiFlag.StructRet);
    // `coldcc` keeps only the low halves of the YMM registers.
    const keepsHalves = this.ownClobbers === X86Clobbers.Cold && this.features.has(Feature.AVX);
    return returnsNothing && !keepsHalves ? this.ownClobbers : X86Clobbers.C;
  }

  assignResults(signature: Signature, results: Assignment): boolean {
    return assignResults(signature, results, Type.S64, this.features, (value, piece) => resultPart(piece, extensionOf(value), results));
  }

  assignArguments(signature: Signature, args: Assignment): void {
    for (const value of signature.arguments) this.assignArgument(value, signature.variadic, args);
    if (signature.variadic) {
      const vectors = args.free(VECTOR_ARGUMENTS);
      const count = { reg: sized(RAX, Type.S32), type: Type.S32 };
      args.presets.push({ ...count, value: VECTOR_ARGUMENTS.length - vectors.length });
      args.variadicRegisters.push(count, ...args.free(INTEGER_ARGUMENTS).map((reg) => ({ reg, type: Type.S64 })));
      // A `musttail` call hands them on whole, maybe to a function that is not variadic.
      const type = this.features.has(Feature.AVX) ? Type.V4S64 : Type.V2S64;
      args.variadicRegisters.push(...vectors.map((reg) => ({ reg: sized(reg, type), type })));
    } else if (this.guaranteesTailCalls) {
      // With the return address, any two argument areas then differ by a multiple of the stack's alignment.
      args.stackBytes = alignTo(args.stackBytes + 8, 16) - 8;
      args.poppedBytes = args.stackBytes;
    }
  }

  private assignArgument(value: AbiValue, variadic: boolean, args: Assignment): void {
    if (value.flags & AbiFlag.ByVal) {
      args.passBlockOnStack(value, Type.S64);
      return;
    }
    const split = splitValue(value, Type.S64, this.features);
    const isLoneI128 = value.type === Type.S128 && isWholeArgument(value);
    let integers = value.flags & AbiFlag.Nest ? [physical(X86Reg.R10)] : INTEGER_ARGUMENTS;
    if (isLoneI128 && args.free(integers).length < 2) {
      integers = [];
      args.stackBytes = alignTo(args.stackBytes, 16);
    }
    const { piece } = split;
    const isInteger = isScalarInt(piece);
    const type = isInteger ? integerRegisterType(piece, 32) : piece;
    const extension = isInteger ? extensionOf(value) : Extension.Any;
    const staysOnStack = type === Type.F80 || (variadic && sizeInBits(type) > 128);
    const parts: Part[] = [];
    while (parts.length < split.count) {
      const reg = staysOnStack ? NO_REG : args.take(isInteger ? integers : VECTOR_ARGUMENTS);
      const slotBytes = Math.max(nextPowerOfTwo(sizeInBytes(type)), 8);
      parts.push(reg === NO_REG ? args.onStack(type, extension, slotBytes, slotBytes) : inRegister(sized(reg, type), type, extension));
    }
    args.pass(value, split, parts);
  }
}

export function integerRegisterType(type: Type, leastBits: number): Type {
  return intType(Math.max(nextPowerOfTwo(sizeInBits(type)), leastBits));
}

/** False once `place` answers with a part whose register is `NO_REG`. */
export function assignResults(
  signature: Signature,
  results: Assignment,
  wordType: Type,
  features: FeatureSet,
  place: (value: AbiValue, piece: Type) => Part,
): boolean {
  for (const value of signature.results) {
    const split = splitValue(value, wordType, features);
    const parts: Part[] = [];
    for (let i = 0; i < split.count; i++) {
      parts.push(place(value, split.piece));
      if (parts[i].reg === NO_REG) return false;
    }
    results.pass(value, split, parts);
  }
  results.mustBeRead = !results.isFree(X87_RESULTS[0]);
  return true;
}

/** A result of 8 or 16 bits is not extended, whatever its attributes say, and one of 1 bit only to 8. */
export function integerResult(piece: Type, extension: Extension, results: Assignment): Part {
  const type = integerRegisterType(piece, extension === Extension.Any || piece <= Type.S16 ? 8 : 32);
  const reg = results.take(INTEGER_RESULTS);
  return inRegister(reg && sized(reg, type), type, extension);
}

function resultPart(piece: Type, extension: Extension, results: Assignment): Part {
  if (isScalarInt(piece)) return integerResult(piece, extension, results);
  const vectorCount = piece === Type.F80 ? 0 : isVector(piece) ? 4 : sizeInBits(piece) === 16 ? 3 : 2;
  const reg = results.take(VECTOR_ARGUMENTS.slice(0, vectorCount));
  if (reg !== NO_REG) return inRegister(sized(reg, piece), piece);
  const fitsX87 = piece === Type.F32 || piece === Type.F64 || piece === Type.F80;
  return inRegister(fitsX87 ? results.take(X87_RESULTS) : NO_REG, Type.F80, Extension.Float);
}

export function x86CallRules(features: FeatureSet): CallRules {
  const standard = new SystemV(features, X86Clobbers.C);
  const conventions = new Map([
    [CallingConvention.C, standard],
    [CallingConvention.Fast, standard],
    [CallingConvention.X86_64SysV, standard],
    [CallingConvention.Tail, new SystemV(features, X86Clobbers.C, true)],
    [CallingConvention.Cold, new SystemV(features, X86Clobbers.Cold)],
    [CallingConvention.PreserveMost, new SystemV(features, X86Clobbers.PreserveMost)],
  ]);
  // With AVX it promises to keep the upper halves of the vector registers too.
  if (!features.has(Feature.AVX)) conventions.set(CallingConvention.PreserveAll, new SystemV(features, X86Clobbers.PreserveAll));
  return {
    convention: (id) => conventions.get(id),
    variadic: SYSTEM_V_LISTS,
    stackAlignment: STACK_ALIGNMENT,
    returnAddressBytes: 8,
    exceptionPointer: { reg: RAX, type: Type.S64 },
    exceptionSelector: { reg: physical(X86Reg.EDX), type: Type.S32 },
    resumeFunction: '_Unwind_Resume',
  };
}
