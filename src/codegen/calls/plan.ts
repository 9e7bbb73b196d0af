/** Everything that is decided about a signature, for callers and callees alike. Planning makes no code. */
import { callingConventionName } from '../../ir/calling-conventions.ts';
import { NO_REG } from '../../mc/registers.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { type Subtarget, stackAddressType } from '../target.ts';
import { Assignment, Mode, type Passing } from './assignment.ts';
import type { Convention } from './rules.ts';
import { AbiFlag, plainValue, type Signature } from './signature.ts';

export interface CallPlan {
  readonly signature: Signature;
  readonly convention: Convention;
  /** Starts with the hidden address of the results if `resultsInMemory`. */
  readonly arguments: Assignment;
  /** Empty if `resultsInMemory`. */
  readonly results: Assignment;
  readonly resultsInMemory: boolean;
  /** The position of the `StructRet` argument among the passings, or -1. */
  readonly structReturn: number;
  readonly clobbers: number;
  /** Whether each argument travels as it is, in one register. */
  readonly isSimple: boolean;
}

/** Throws a `CompileError` without a location if the target cannot pass these values. */
export function planCall(subtarget: Subtarget, signature: Signature): CallPlan {
  const convention = subtarget.calls.convention(signature.convention);
  if (!convention)
    throw new CompileError(`this target does not support the calling convention '${callingConventionName(signature.convention)}'`);
  const results = new Assignment(subtarget.registers);
  const resultsInMemory = !convention.assignResults(signature, results);
  let lowered = signature;
  if (resultsInMemory) {
    results.passings.length = 0;
    const address = plainValue(stackAddressType(subtarget), AbiFlag.StructRet | AbiFlag.Hidden, -1);
    lowered = { ...signature, arguments: [address, ...signature.arguments], results: [] };
  }
  const args = new Assignment(subtarget.registers);
  convention.assignArguments(lowered, args);
  return {
    signature,
    convention,
    arguments: args,
    results,
    resultsInMemory,
    structReturn: lowered.arguments.findIndex((value) => value.flags & AbiFlag.StructRet),
    clobbers: convention.callClobbers(lowered),
    isSimple: !resultsInMemory && args.presets.length === 0 && args.passings.every(travelsAsItIs),
  };
}

function travelsAsItIs({ mode, parts, value }: Passing): boolean {
  return mode === Mode.Direct && parts.length === 1 && parts[0].reg !== NO_REG && parts[0].type === value.type;
}
