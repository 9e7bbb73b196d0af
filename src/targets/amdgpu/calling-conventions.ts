/** LLVM's convention for functions that are not kernels. Values travel in 32-bit parts, in vector registers unless they are `inreg`. */
import {
  type Assignment,
  Extension,
  extensionOf,
  inRegister,
  Mode,
  type Part,
  type Split,
  unsplit,
} from '../../codegen/calls/assignment.ts';
import type { CallRules, Convention } from '../../codegen/calls/rules.ts';
import { AbiFlag, type AbiValue } from '../../codegen/calls/signature.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { NO_REG, type Reg, type RegisterInfo } from '../../mc/registers.ts';
import type { ClobberSet } from '../../mir/function.ts';
import {
  elementBits,
  elementType,
  intType,
  isFloat,
  isVector,
  laneCount,
  sizeInBits,
  Type,
  vectorType,
  withElement,
} from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import { AmdgpuReg } from './generated/registers.ts';
import { agpr, M0, SGPR_COUNT, sgpr, VCC, VGPR_COUNT, vgpr } from './registers.ts';

export const STACK_ALIGNMENT = 16;
/** The work-item ids, 10 bits each, are in the register after the last argument. */
export const ITEM_IDS = 31;
/** The inputs that a caller passes unasked come next. */
const SCALAR_ARGUMENTS = 4;

export function indexesBelow(count: number): number[] {
  return times(count, (index) => index);
}

export function isPreservedVector(index: number): boolean {
  return index >= 40 && (index & 8) !== 0;
}

/** We preserve all scalar registers from this one on, as LLVM 19 does. */
export const FIRST_PRESERVED_SCALAR = 30;
export const FIRST_PRESERVED_ACCUMULATOR = 32;

/** Of a callee we expect no more than LLVM 22 preserves. */
function survivesCalls(scalar: number): boolean {
  return scalar >= 96 || (scalar >= 32 && (scalar & 8) === 0);
}

export function gpuClobberSets(registers: RegisterInfo): ClobberSet[] {
  const destroyed = [
    VCC,
    M0,
    AmdgpuReg.SCC,
    ...indexesBelow(SGPR_COUNT)
      .filter((index) => !survivesCalls(index))
      .map(sgpr),
    ...indexesBelow(VGPR_COUNT)
      .filter((index) => !isPreservedVector(index))
      .map(vgpr),
    ...indexesBelow(FIRST_PRESERVED_ACCUMULATOR).map(agpr),
  ];
  return [{ name: 'amdgpu', units: Int32Array.from(destroyed.flatMap((reg) => registers.tables.units[reg])) }];
}

function splitOf(type: Type, has16Bits: boolean): Split {
  const bits = elementBits(type);
  const lanes = laneCount(type);
  if (isVector(type) && bits === 16 && has16Bits) {
    const whole = vectorType(alignTo(lanes, 2), elementType(type));
    return { whole, piece: elementType(type) === Type.F16 ? Type.V2F16 : Type.S32, count: laneCount(whole) / 2 };
  }
  if (bits <= 32) return { whole: type, piece: elementType(type), count: lanes };
  const whole = bits % 32 === 0 ? type : withElement(type, intType(alignTo(bits, 32)));
  return { whole, piece: Type.S32, count: sizeInBits(whole) / 32 };
}

class GpuConvention implements Convention {
  readonly guaranteesTailCalls = false;
  readonly structReturnRegister = NO_REG;
  readonly ownClobbers = 0;

  constructor(private readonly has16Bits: boolean) {}

  callClobbers(): number {
    return 0;
  }

  assignResults({ results }: { results: readonly AbiValue[] }, assignment: Assignment): boolean {
    let next = 0;
    for (const value of results) {
      const split = splitOf(value.type, this.has16Bits);
      if (next + split.count > ITEM_IDS + 1) return false;
      assignment.pass(
        value,
        split,
        indexesBelow(split.count).map(() => inRegister(vgpr(next++), ...this.carrier(value, split))),
      );
    }
    return true;
  }

  assignArguments(signature: { variadic: boolean; arguments: readonly AbiValue[] }, assignment: Assignment): void {
    if (signature.variadic) throw new CompileError('variadic functions are not supported on this target');
    let [vectors, scalars] = [0, 0];
    const nextRegister = (value: AbiValue): Reg => {
      if (!(value.flags & AbiFlag.InReg)) return vectors < ITEM_IDS ? vgpr(vectors++) : NO_REG;
      // Where LLVM puts further ones depends on the callee's attributes.
      if (scalars === SCALAR_ARGUMENTS) throw new CompileError(`'inreg' arguments may take at most ${SCALAR_ARGUMENTS} registers`);
      return sgpr(scalars++);
    };
    for (const value of signature.arguments) {
      if (value.flags & AbiFlag.ByVal) {
        const { blockBytes, alignment } = value;
        const part = assignment.onStack(value.type, Extension.Any, alignTo(blockBytes, 4), Math.max(alignment, 4), blockBytes);
        assignment.pass(value, unsplit(value.type), [part], Mode.Block);
        continue;
      }
      const split = splitOf(value.type, this.has16Bits);
      const [type, extension] = this.carrier(value, split);
      const parts = indexesBelow(split.count).map((): Part => {
        const reg = nextRegister(value);
        return reg === NO_REG ? assignment.onStack(type, extension, 4, 4) : inRegister(reg, type, extension);
      });
      assignment.pass(value, split, parts);
    }
  }

  /** What holds each piece. Without 16-bit instructions, a `half` is converted to a `float`. */
  private carrier(value: AbiValue, { piece }: Split): [Type, Extension] {
    if (sizeInBits(piece) === 16 && isFloat(piece) && !this.has16Bits) return [Type.F32, Extension.Float];
    if (isFloat(piece) && piece !== Type.BF16) return [piece, Extension.Any];
    return [Type.S32, sizeInBits(piece) < 32 && !isVector(value.type) ? extensionOf(value) : Extension.Any];
  }
}

function lacksVariadics(): never {
  throw new Error('the convention refuses variadic signatures');
}

export function gpuCallRules(has16Bits: boolean): CallRules {
  const convention = new GpuConvention(has16Bits);
  const nowhere = { reg: NO_REG, type: Type.S32 };
  return {
    convention: (id) =>
      id === CallingConvention.C || id === CallingConvention.Fast || id === CallingConvention.Cold ? convention : undefined,
    variadic: { listBytes: 8, enter: lacksVariadics, next: () => undefined },
    stackAlignment: STACK_ALIGNMENT,
    returnAddressBytes: 0,
    exceptionPointer: nowhere,
    exceptionSelector: nowhere,
    resumeFunction: '',
    canJumpTo: () => false,
  };
}
