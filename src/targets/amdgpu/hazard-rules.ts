/**
 * What code for gfx940 and gfx942 must wait for, since the hardware does not. The compiler inserts waits by these rules, and the
 * emulator checks them.
 *
 * Memory instructions finish late, and `s_waitcnt` waits for them: see `Queue`. Some other pairs of instructions need wait states
 * between them: every instruction is one, and `s_nop N` is N + 1. An instruction sets `Delay`s on its registers, and a later one
 * that makes the delayed `Use` of such a register must let that many wait states pass first. Registers are operand codes.
 */
import { Code } from './mc/codes.ts';
import { Unit } from './mc/forms.ts';
import { Field } from './mc/inst.ts';

/** How `s_waitcnt` sees an instruction. */
export const enum Queue {
  None,
  /** Global, buffer and scratch loads, stores and atomics: `vmcnt`, in order. One load may overwrite another's result unwaited. */
  Vector,
  /** `ds_*`: `lgkmcnt`, in order among themselves. */
  Local,
  /** Scalar loads and clocks: `lgkmcnt`, in any order, so that only `lgkmcnt(0)` waits for one. */
  Scalar,
  /** `flat_*`: both `Vector` and `Scalar`. */
  Flat,
}

/** No more than this many are outstanding: the next one stalls. A wait for this number is no wait. */
export const MAX_VMCNT = 63;
export const MAX_LGKMCNT = 15;

/** What an instruction does with a register. A set of uses has the bit `1 << use` for each. */
export const enum Use {
  /** By the vector unit, other than for a matrix. */
  Read,
  /** As `Read`, but not by a transcendental instruction. */
  OrdinaryRead,
  Write,
  /** Of a vector register by any memory instruction, or of a scalar one by a vector memory instruction. */
  MemoryRead,
  MemoryWrite,
  /** The source of `v_readlane` or `v_readfirstlane`. */
  LaneRead,
  /** The number of a lane, or EXEC, for those and `v_writelane`. */
  LaneSelect,
  /** Any vector register, or EXEC, for an instruction with DPP. */
  Dpp,
  /** VCC for `v_div_fmas`. */
  DivisionFlag,
  /** A, B or EXEC. */
  MatrixSource,
  /** C, for a matrix instruction on `float` or `double`. */
  WideAccumulator,
  /** C, for one on narrower types. */
  NarrowAccumulator,
  MatrixWrite,
  /** M0 as an index or address, or one of the pseudo registers. */
  Setting,
  Count,
}

export interface Delay {
  readonly use: Use;
  readonly states: number;
  /** The compiler waits, as LLVM 22 does. The emulator does not insist, since LLVM 19 or AMD's guide has no such rule. */
  readonly cautious: boolean;
}

/** A pseudo register that `double` matrix instructions write, and `v_fma_f64` and `v_fmac_f64` read. */
export const DOUBLE_MULTIPLIER = 191;
/** The first of 64 pseudo registers that stand for the hardware registers of `s_setreg` and `s_getreg`. */
export const FIRST_HARDWARE_REGISTER = 192;
/** No delay is longer. */
export const MAX_WAIT_STATES = 19;

function delays(rows: readonly (readonly [Use, number])[], cautious = false): Delay[] {
  return rows.map(([use, states]) => ({ use, states, cautious }));
}

function alike(states: number, ...uses: Use[]): [Use, number][] {
  return uses.map((use) => [use, states]);
}

const NONE: readonly Delay[] = [];
const ACCUMULATORS = [Use.WideAccumulator, Use.NarrowAccumulator];
const SCALAR_RESULT = delays([
  [Use.Read, 2],
  ...alike(4, Use.LaneSelect, Use.DivisionFlag, Use.MatrixSource),
  ...alike(5, Use.MemoryRead, Use.Dpp),
]);
const VECTOR_RESULT = delays([[Use.LaneRead, 1], ...alike(2, Use.Dpp, Use.MatrixSource, ...ACCUMULATORS)]);
const TRANSCENDENTAL_RESULT = [...VECTOR_RESULT, ...delays([[Use.OrdinaryRead, 1]])];
const MOVED_RESULT = [...VECTOR_RESULT, ...delays([[Use.Read, 1]]), ...delays(alike(1, Use.Write, Use.MatrixWrite), true)];
const PACKED_RESULT = [...VECTOR_RESULT, ...delays(alike(1, Use.Read, Use.Write, Use.MatrixWrite), true)];
const DOT_RESULT = [
  ...delays(alike(3, Use.Read, Use.Write, Use.MemoryRead, Use.MemoryWrite)),
  ...delays(alike(3, Use.MatrixSource, ...ACCUMULATORS), true),
];
const WIDE_STORE_DATA = delays(alike(2, Use.Write, Use.MatrixWrite));
const M0_RESULT = delays([[Use.Setting, 1]]);
/** For the hardware register that `s_setreg` writes, and for `DOUBLE_MULTIPLIER`. */
export const PSEUDO_RESULT: readonly Delay[] = delays([[Use.Setting, 2]]);

export interface MatrixShape {
  /** The result is `blocks` squares of this size, each a sum of `depth` products. */
  readonly size: number;
  readonly depth: number;
  readonly blocks: number;
  readonly input: string;
  readonly output: string;
}

/** For `v_mfma_*` and `v_smfmac_*`. */
export function matrixShape(name: string): MatrixShape {
  const [, output, size, depth, blocks = '1', input] = /_([fi]\d+)_(\d+)x\d+x(\d+)_(?:(\d+)b_)?(\w+)$/.exec(name) ?? [];
  return { size: Number(size), depth: Number(depth), blocks: Number(blocks), input, output };
}

/** The rules of one instruction, whatever its operands. Make one for each opcode, and keep it. */
export class HazardRules {
  readonly queue: Queue;
  /** The uses of registers that are not operands. The pseudo register of `s_getreg` and `s_setreg` has the use `Setting`. */
  readonly execUses: number;
  readonly m0Uses: number;
  /** For VCC, where an instruction reads it without an operand. */
  readonly vccUses: number;
  readonly readsDoubleMultiplier: boolean;
  readonly writesDoubleMultiplier: boolean;
  private readonly sourceUses: number;
  private readonly isLaneAccess: boolean;
  private readonly isDot: boolean;
  private readonly isWideMatrix: boolean = false;
  private readonly passes: number = 0;
  private readonly resultDelays: readonly Delay[];
  private readonly accumulatorDelays: readonly Delay[] = NONE;

  /** `name` is the mnemonic in small letters, without a suffix such as `_e32`. */
  constructor(
    private readonly name: string,
    private readonly units: number,
  ) {
    const isMatrix = (units & Unit.Matrix) !== 0;
    this.queue = queueOf(name, units);
    this.isLaneAccess = /^v_(read|readfirst|write)lane/.test(name);
    this.isDot = name.startsWith('v_dot');
    const dpp = units & Unit.Dpp ? 1 << Use.Dpp : 0;
    const matrix = isMatrix ? 1 << Use.MatrixSource : 0;
    this.execUses = dpp | matrix | (this.isLaneAccess ? 1 << Use.LaneSelect : 0) | (units & Unit.Vmem ? 1 << Use.MemoryRead : 0);
    this.m0Uses = /^s_(movrel|sendmsg|ttracedata)|_addtid_|_lds_|_gws_/.test(name) ? 1 << Use.Setting : 0;
    this.vccUses = name.startsWith('v_div_fmas') ? 1 << Use.DivisionFlag : 0;
    this.readsDoubleMultiplier = /^v_fmac?_f64/.test(name);
    this.writesDoubleMultiplier = name.startsWith('v_mfma_f64');
    const reads = (1 << Use.Read) | (units & Unit.Transcendental ? 0 : 1 << Use.OrdinaryRead);
    this.sourceUses = matrix || (units & Unit.Valu ? reads : units & (Unit.Vmem | Unit.Lds) ? 1 << Use.MemoryRead : 0);
    const ordinary = units & Unit.Packed ? PACKED_RESULT : VECTOR_RESULT;
    this.resultDelays = this.isDot ? DOT_RESULT : units & Unit.Transcendental ? TRANSCENDENTAL_RESULT : ordinary;
    if (!isMatrix) return;

    const { size, blocks, input } = matrixShape(name);
    this.isWideMatrix = input === 'f32' || input === 'f64';
    this.passes = input === 'f64' ? (size === 4 ? 4 : 9) : size / (this.isWideMatrix || blocks > 1 ? 2 : 4);
    const overlap = this.passes + (this.isWideMatrix ? 0 : 1);
    this.resultDelays = delays([
      ...alike(overlap + 2, Use.Read, Use.Write, Use.MemoryWrite, Use.MatrixSource),
      [Use.MemoryRead, input === 'f64' ? (size === 4 ? 9 : 18) : overlap + 2],
      [Use.WideAccumulator, overlap],
      [Use.NarrowAccumulator, this.isWideMatrix ? 0 : overlap],
    ]);
    if (!this.isWideMatrix) this.accumulatorDelays = delays(alike(this.passes - 1, Use.Write, Use.MemoryWrite));
  }

  /** The set of uses that an operand makes. An implicit VCC is `Src2` or `Sdst`, and a tied source is `Src2`. */
  uses(field: Field, isResult: boolean, code: number): number {
    const { units } = this;
    const isVector = code >= Code.Vgpr;
    const dpp = isVector && units & Unit.Dpp ? 1 << Use.Dpp : 0;
    if (isResult) {
      if (!isVector) return 0;
      return dpp | (1 << (units & Unit.Matrix ? Use.MatrixWrite : units & Unit.Valu ? Use.Write : Use.MemoryWrite));
    }
    if (units & Unit.Matrix && field === Field.Src2) return 1 << (this.isWideMatrix ? Use.WideAccumulator : Use.NarrowAccumulator);
    if (this.isLaneAccess && field === Field.Src1) return 1 << Use.LaneSelect;
    if (this.isLaneAccess && field === Field.Src0 && isVector) return this.sourceUses | (1 << Use.LaneRead);
    return this.sourceUses | dpp;
  }

  /**
   * The delays that an operand of `words` registers sets on each of them. `v_cmpx` has EXEC as one more result. `special` says,
   * for the vector unit, that SDWA or `op_sel` moves the result within its register; for a buffer store, that `soffset` is a register.
   */
  delays(field: Field, isResult: boolean, code: number, words: number, special: boolean): readonly Delay[] {
    const { units } = this;
    if (!isResult) {
      if (units & Unit.Matrix) return field === Field.Src2 ? this.accumulatorDelays : NONE;
      return units & Unit.Vmem && field === Field.Vdata && words > 2 && !special ? WIDE_STORE_DATA : NONE;
    }
    if (!(units & (Unit.Valu | Unit.Matrix))) return units & Unit.Salu && code === Code.M0 ? M0_RESULT : NONE;
    return code < Code.Vgpr ? SCALAR_RESULT : special ? MOVED_RESULT : this.resultDelays;
  }

  /**
   * Sums may follow one another sooner. Gives the wait states that this instruction needs after `earlier`, whose delay says
   * `states`. `accumulates` says that the operand is the result or `Src2`, and is exactly the earlier result.
   */
  statesAfter(earlier: HazardRules, states: number, accumulates: boolean): number {
    if (!accumulates) return states;
    if (this.isDot && earlier.name === this.name) return 0;
    if (this.passes === 0 || earlier.passes === 0) return states;
    return earlier.passes === 2 ? 2 : earlier.name === this.name && this.writesDoubleMultiplier && this.passes === 4 ? 4 : 0;
  }
}

function queueOf(name: string, units: number): Queue {
  if (units & Unit.Flat) return Queue.Flat;
  if (units & Unit.Vmem) return name === 'buffer_inv' ? Queue.None : Queue.Vector;
  return units & Unit.Lds ? Queue.Local : units & Unit.Smem ? Queue.Scalar : Queue.None;
}
