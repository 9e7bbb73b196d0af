/**
 * The match table: a program of integers that the build compiles from a target's patterns.
 *
 * Checks name an instruction by its slot (the root is slot 0), and end with where to go if they fail; offset 0 holds
 * `Reject`. Rules that begin alike share those checks. Once the first action runs, the rule cannot fail.
 */
import type { MachineFunction } from '../../mir/function.ts';
import type { Inst, Operand, Reg } from '../../mir/operands.ts';

/** LLVM's `GIM_` and `GIR_` operations. Each comment lists the arguments, leaving out a check's last. */
export const enum MatchOp {
  Reject,
  /** `slot, operand, new slot, count, (opcode, target)...`: records what defines an operand, and jumps by its opcode. */
  SwitchOpcode,
  /** `slot, operand, type` */
  CheckType,
  /** `slot, count` */
  CheckNumOperands,
  /** `slot, operand, class` */
  CheckRegBankForClass,
  /** `predicate` */
  CheckFeatures,
  /** `slot`: the instruction can become part of the root. */
  CheckIsSafeToFold,
  /** `slot` */
  CheckHasOneUse,
  CheckHasNoUse,
  /** `slot, operand, other slot, other operand` */
  CheckIsSameOperand,
  /** `slot, operand` */
  CheckIsImm,
  /** `slot, operand, value`: an immediate operand, such as the value of a `G_CONSTANT`. */
  CheckLiteralInt,
  CheckCmpPredicate,
  CheckIntrinsicID,
  /** `slot, predicate`: the value of a `G_CONSTANT` of up to 64 bits, of one of any width, and of a `G_FCONSTANT`. */
  CheckI64ImmPredicate,
  CheckAPIntImmPredicate,
  CheckAPFloatImmPredicate,
  /** `slot, operand, predicate` */
  CheckImmOperandPredicate,
  /** `slot`: a `G_CONSTANT_VECTOR`. */
  CheckIsBuildVectorAllZeros,
  CheckIsBuildVectorAllOnes,
  /** `slot, predicate` */
  CheckCxxInsnPredicate,
  /** `slot, a bit for each ordering allowed` */
  CheckAtomicOrdering,
  /** `slot, bytes` */
  CheckMemorySizeEqualTo,
  CheckMemoryAlignment,
  /** `slot`: the memory is narrower than the value loaded or stored. */
  CheckMemorySizeLessThanLLT,
  /** `slot, count, space...` */
  CheckMemoryAddressSpace,
  /** `slot, operand, pattern, index in rendered` */
  CheckComplexPattern,

  // These collect the operands of the next instruction.
  /** `slot, operand` */
  Copy,
  /** `value` */
  AddImm,
  /** `register` */
  AddRegister,
  /** `index in rendered, count` */
  ComplexRenderer,
  /** `slot, operand, transform` */
  CustomOperandRenderer,
  /** `index in rendered, type, class`: makes a register, for `ComplexRenderer` to add. */
  MakeTempReg,
  /** `opcode, results, slot`: builds an instruction before the root, with the memory access of that slot unless it is -1. */
  BuildMI,
  /** As `BuildMI`, but in place of the root. It ends the rule. */
  BuildRootMI,
  /** Makes the one operand collected stand for the root's result. It ends the rule. */
  ReplaceReg,
  /** `rule`: only in a table built to measure coverage. */
  Coverage,
}

/** A match table with its code fragments, which are bound to the target's hooks. Each takes the fragment's number. */
export interface PatternSet {
  readonly program: Int32Array;
  /** By `opcode * SIMPLE_TYPES + type of the first operand`: where to start. */
  readonly entries: Int32Array;
  readonly featureCount: number;
  /** For messages: the names of the sets of features, and of the tests of immediates. Each list is joined by `;`. */
  readonly featureNames: string;
  readonly immediateNames: string;
  hasFeatures(index: number, optimizeForSize: boolean): boolean;
  testImmediate(index: number, fn: MachineFunction, operand: Operand): boolean;
  testInstruction(index: number, fn: MachineFunction, inst: Inst): boolean;
  matchComplex(index: number, value: Reg, at: number): boolean;
  transform(index: number, fn: MachineFunction, operand: Operand): number | bigint;
  cover?(rule: number): void;
}

/** Spreads pairs of an index and an offset into a table of entries. */
export function entryTable(size: number, pairs: readonly number[]): Int32Array {
  const entries = new Int32Array(size);
  for (let i = 0; i < pairs.length; i += 2) entries[pairs[i]] = pairs[i + 1];
  return entries;
}
