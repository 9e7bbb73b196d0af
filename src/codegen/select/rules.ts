/** What a target gives the selector: a table built from its patterns, and hooks for what patterns express badly. */
import type { RegClass } from '../../mc/registers.ts';
import type { Inst } from '../../mir/operands.ts';
import type { Type } from '../../mir/types.ts';
import type { Context } from '../context.ts';
import type { PatternSet } from './match-table.ts';
import type { Selector } from './selector.ts';

/** The patterns check an overloaded type. */
export type DeclaredType = Type | 'pointer' | 'any';

/** An `Intrinsic` of the target's description. */
export interface IntrinsicInfo {
  readonly name: string;
  /** If so, its declarations have types after the name. */
  readonly isOverloaded: boolean;
  readonly hasSideEffects: boolean;
  readonly results: readonly DeclaredType[];
  readonly parameters: readonly DeclaredType[];
  /** The indexes of the parameters that are `ImmArg`. */
  readonly immediates: readonly number[];
}

export interface SelectionRules {
  /** The generated `INTRINSICS`. A call of one becomes a `G_INTRINSIC` with its index. */
  readonly intrinsics?: readonly IntrinsicInfo[];
  /** By simple type: the class that a register of that type starts in, or `NO_CLASS`. */
  readonly classByType: ArrayLike<RegClass>;
  /** Gives classes to the registers whose bank does not follow from their type. The others then get `classByType`. */
  readonly assignBanks?: (context: Context) => void;
  /** Called once for each selector that meets this subtarget. */
  createHooks(selector: Selector): SelectionHooks;
}

/**
 * A hook that takes an instruction builds its replacement with the selector's builder, which stands before it, and returns
 * true. The replacement may mix target and generic instructions, and may read leaves. The selector then erases the original,
 * counts uses, selects what is generic, gives leaves registers and constrains every register to its operand's class.
 * A hook may instead give the instruction a target opcode in place, if it leaves the use counts right.
 */
export interface SelectionHooks {
  readonly patterns: PatternSet;
  /** Called once uses are counted. */
  startFunction(): void;
  selectBeforePatterns(inst: Inst, opcode: number): boolean;
  /** Gets what no pattern matched. What it refuses too is an error, unless it is a cast that needs no instruction. */
  selectAfterPatterns(inst: Inst, opcode: number): boolean;
  /** Sees each target instruction before its leaves get registers. It may change it in place, if it leaves the use counts right. */
  refine?(inst: Inst, opcode: number): void;
  /** The same for inline assembly. */
  refineAssembly?(inst: Inst): void;
  /** Whether a leaf costs enough to be worth sharing between its uses in a block. */
  isCostly(leaf: Inst): boolean;
}
