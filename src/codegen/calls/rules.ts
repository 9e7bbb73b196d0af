/** What a target tells call lowering. */
import type { CallingConvention } from '../../ir/calling-conventions.ts';
import type { Reg } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import type { Operand } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';
import type { Assignment, TypedRegister } from './assignment.ts';
import type { Signature } from './signature.ts';

/** The two `assign` methods are pure, and run once for each signature. They throw a `CompileError` if they cannot match the ABI. */
export interface Convention {
  /** A call marked `tail` must leave no frame behind, so the callee pops its arguments and may have more than its caller. */
  readonly guaranteesTailCalls: boolean;
  /** Where a function returns the address that its `StructRet` argument gave it, or `NO_REG`. */
  readonly structReturnRegister: Reg;
  /** The index in `clobberSets` of what a function may destroy, besides the registers of its results. */
  readonly ownClobbers: number;
  /** The index of what a call destroys, the registers of its results included. */
  callClobbers(signature: Signature): number;
  /** False if the results do not fit in registers. They then go through memory, whose address is a new first argument. */
  assignResults(signature: Signature, results: Assignment): boolean;
  assignArguments(signature: Signature, args: Assignment): void;
}

/** How `va_list` works. Each method adds instructions at the builder's insertion point, and no block. */
export interface VariadicRules {
  readonly listBytes: number;
  /**
   * Runs at the entry of a variadic function, with a value for each of `named.variadicRegisters`.
   * Returns what `va_start` does with the address of a list.
   */
  enter(builder: Builder, named: Assignment, values: readonly Reg[]): (list: Reg) => void;
  /** `va_arg`; undefined for a type that it cannot read. */
  next(builder: Builder, list: Reg, type: Type): Reg | undefined;
}

export interface CallRules {
  /** Undefined if the target lacks it. */
  convention(id: CallingConvention): Convention | undefined;
  readonly variadic: VariadicRules;
  /** What the address of the first stack argument is a multiple of. */
  readonly stackAlignment: number;
  /** The size of the return address, if a call leaves it just below the stack arguments; else 0. */
  readonly returnAddressBytes: number;
  /** What the unwinder hands to a landing pad. */
  readonly exceptionPointer: TypedRegister;
  readonly exceptionSelector: TypedRegister;
  /** The function that `resume` calls. */
  readonly resumeFunction: string;
  /** By personality routine, where that needs another. */
  readonly ownResumeFunctions?: ReadonlyMap<string, string>;
  /** The library functions that have another name on this system. */
  readonly helperNames?: ReadonlyMap<string, string>;
  /** Whether a tail call with these arguments can reach `callee`, if that is ever in doubt. With `must`, a call will not do instead. */
  canJumpTo?(fn: MachineFunction, args: Assignment, callee: Operand, must: boolean): boolean;
}
