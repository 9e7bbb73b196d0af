/** The conventions of 32-bit x86. All pass on the stack what their few registers do not take, in words of four bytes. */
import { type Assignment, Extension, extensionOf, inRegister, type Part } from '../../../codegen/calls/assignment.ts';
import { pointerList } from '../../../codegen/calls/pointer-list.ts';
import type { CallRules, Convention } from '../../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue, isWholeArgument, type Signature } from '../../../codegen/calls/signature.ts';
import { CallingConvention } from '../../../ir/calling-conventions.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { isVirtual } from '../../../mir/operands.ts';
import { isScalarInt, isVector, sizeInBits, sizeInBytes, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import { alignTo } from '../../../support/math.ts';
import { assignResults, integerRegisterType, integerResult, STACK_ALIGNMENT, X86Clobbers, X87_RESULTS } from '../calling-conventions.ts';
import { X86Reg } from '../generated/registers.ts';
import { sized } from '../registers.ts';
import { splitValue } from '../value-splits.ts';
import { VECTOR_ARGUMENTS } from '../variadic.ts';

const WORD = 4;
/** By their 64-bit names, from which `sized` takes a view. */
const [AX, CX, DX] = [X86Reg.RAX, X86Reg.RCX, X86Reg.RDX] as number[] as Reg[];
const SSE_ARGUMENTS = VECTOR_ARGUMENTS.slice(0, 3);
const VECTOR_RESULTS = VECTOR_ARGUMENTS.slice(0, 4);

const enum Style {
  C,
  StdCall,
  FastCall,
  ThisCall,
  /** This and the next use registers without being asked by `inreg`. */
  Fast,
  Tail,
}

class Convention32 implements Convention {
  readonly structReturnRegister = sized(AX, Type.S32);
  readonly ownClobbers = X86Clobbers.C;
  readonly guaranteesTailCalls: boolean;

  constructor(
    private readonly features: FeatureSet,
    private readonly style: Style,
  ) {
    this.guaranteesTailCalls = style === Style.Tail;
  }

  callClobbers(): X86Clobbers {
    return X86Clobbers.C;
  }

  assignResults(signature: Signature, results: Assignment): boolean {
    return assignResults(signature, results, Type.S32, this.features, (value, piece) => {
      if (isScalarInt(piece)) return integerResult(piece, extensionOf(value), results);
      const prefersSse = sizeInBits(piece) === 16 || this.takesSse(value, piece);
      const reg = results.take(isVector(piece) ? VECTOR_RESULTS : prefersSse ? SSE_ARGUMENTS : []);
      if (reg !== NO_REG) return inRegister(sized(reg, piece), piece);
      return inRegister(isVector(piece) || sizeInBits(piece) === 16 ? NO_REG : results.take(X87_RESULTS), piece);
    });
  }

  assignArguments(signature: Signature, args: Assignment): void {
    const { style } = this;
    const popsAll = style !== Style.C && style !== Style.Fast;
    if (popsAll && signature.variadic) throw new CompileError('a variadic function cannot have a convention in which the callee pops');
    for (const value of signature.arguments) this.assignArgument(value, signature.variadic, args);
    // With the return address, any two argument areas then differ by a multiple of the stack's alignment.
    if (style === Style.Tail) args.stackBytes = alignTo(args.stackBytes + WORD, STACK_ALIGNMENT) - WORD;
    const firstFlags = signature.arguments[0]?.flags ?? AbiFlag.None;
    if (popsAll) args.poppedBytes = args.stackBytes;
    else if (style === Style.C && (firstFlags & (AbiFlag.StructRet | AbiFlag.InReg)) === AbiFlag.StructRet) args.poppedBytes = WORD;
  }

  private assignArgument(value: AbiValue, variadic: boolean, args: Assignment): void {
    if (value.flags & AbiFlag.ByVal) {
      // llc then goes by whether the block holds an SSE vector, and not by the data layout.
      if (value.flags & AbiFlag.DefaultAlignment && value.alignment > WORD)
        throw new CompileError("this 'byval' argument needs an 'align'");
      args.passBlockOnStack(value, Type.S32);
      return;
    }
    const split = splitValue(value, Type.S32, this.features);
    const { piece } = split;
    let registers = isScalarInt(piece) ? this.integerRegisters(value, variadic) : [];
    if (!variadic && (isVector(piece) || this.takesSse(value, piece))) registers = SSE_ARGUMENTS;
    const isLone = isWholeArgument(value);
    if (this.style <= Style.StdCall && isLone && (value.type === Type.S128 || value.type === Type.F128)) {
      registers = [];
      args.stackBytes = alignTo(args.stackBytes, STACK_ALIGNMENT);
    }
    const parts = times(split.count, () => this.argumentPart(value, piece, args.take(registers), args));
    args.pass(value, split, parts);
  }

  private argumentPart(value: AbiValue, piece: Type, reg: Reg, args: Assignment): Part {
    const isInteger = isScalarInt(piece);
    const type = isInteger ? integerRegisterType(piece, reg !== NO_REG && this.style === Style.FastCall ? 8 : 32) : piece;
    const extension = isInteger ? extensionOf(value) : Extension.Any;
    if (reg !== NO_REG) return inRegister(sized(reg, type), type, extension);
    const bytes = sizeInBytes(type);
    const isAligned = isVector(type) || (type === Type.F64 && this.style >= Style.Fast);
    return args.onStack(type, extension, alignTo(bytes, WORD), isAligned ? bytes : WORD);
  }

  private integerRegisters({ flags }: AbiValue, variadic: boolean): readonly Reg[] {
    switch (this.style) {
      case Style.C:
      case Style.StdCall:
        return flags & AbiFlag.Nest ? [CX] : flags & AbiFlag.InReg && !variadic ? [AX, DX, CX] : [];
      case Style.ThisCall:
        return flags & AbiFlag.StructRet ? [] : [CX];
      default:
        return flags & AbiFlag.Nest ? [AX] : flags & AbiFlag.InReg || this.style !== Style.FastCall ? [CX, DX] : [];
    }
  }

  /** Whether a scalar goes in an XMM register, if one is left. */
  private takesSse({ flags }: AbiValue, piece: Type): boolean {
    if (piece === Type.F32 || piece === Type.F64) return (flags & AbiFlag.InReg) !== 0 || this.style >= Style.Fast;
    return (piece === Type.F16 || piece === Type.BF16) && (flags & AbiFlag.InReg) !== 0;
  }
}

function variadicAlignment(type: Type): number | undefined {
  const bits = sizeInBits(type);
  if (bits === 128) return STACK_ALIGNMENT;
  return bits > 128 || isVector(type) ? undefined : WORD;
}

export function i386CallRules(features: FeatureSet, isPic: boolean): CallRules {
  const standard = new Convention32(features, Style.C);
  const conventions = new Map([
    [CallingConvention.C, standard],
    [CallingConvention.Cold, standard],
    [CallingConvention.Fast, new Convention32(features, Style.Fast)],
    [CallingConvention.Tail, new Convention32(features, Style.Tail)],
    [CallingConvention.X86StdCall, new Convention32(features, Style.StdCall)],
    [CallingConvention.X86FastCall, new Convention32(features, Style.FastCall)],
    [CallingConvention.X86ThisCall, new Convention32(features, Style.ThisCall)],
  ]);
  return {
    convention: (id) => conventions.get(id),
    variadic: pointerList(Type.S32, variadicAlignment),
    stackAlignment: STACK_ALIGNMENT,
    returnAddressBytes: WORD,
    exceptionPointer: { reg: sized(AX, Type.S32), type: Type.S32 },
    exceptionSelector: { reg: sized(DX, Type.S32), type: Type.S32 },
    resumeFunction: '_Unwind_Resume',

    // A stub needs EBX, which the epilogue restores. Jumping through the GOT instead gives up lazy binding, so only a must does it.
    canJumpTo(fn, args, callee, must) {
      const needsStub = !isVirtual(callee) && isPic && !fn.symbolOf(callee).dsoLocal;
      if (!needsStub && !isVirtual(callee)) return true;
      return (must || !needsStub) && args.free([AX, CX, DX]).length > 0;
    },
  };
}
