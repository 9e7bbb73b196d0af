/** The operands of the latest instructions whose delays have not run out, and the wait states that they ask of the next. */
import { Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST } from '../../../mir/operands.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { type Delay, DOUBLE_MULTIPLIER, FIRST_HARDWARE_REGISTER, type HazardRules, PSEUDO_RESULT, Use } from '../hazard-rules.ts';
import { Code } from '../mc/codes.ts';
import { Field } from '../mc/inst.ts';
import { Mod } from '../mc/modifiers.ts';
import { operandIndex, Unit } from '../mc/units.ts';
import type { Footprint } from './footprint.ts';
import type { InFlight } from './in-flight.ts';

export interface Hazard {
  inst: Inst;
  code: number;
  words: number;
  isResult: boolean;
  rules: HazardRules;
  delays: readonly Delay[];
  /** The clock just after its instruction, and when its last delay runs out. */
  start: number;
  end: number;
}

const EVERY_USE = (1 << Use.Count) - 1;
const SETTING = 1 << Use.Setting;
/** The bit of `op_sel` that puts a result in the high half. */
const HIGH_RESULT = 8 << Mod.OpSelShift;

export class RecentHazards {
  /** The instruction that `statesBefore` last found the longest wait for. */
  cause = NO_INST;
  private clock = 0;
  /** The first `count` are live, and the others wait to be used again. */
  private readonly hazards: Hazard[] = [];
  private count = 0;
  private needed = 0;
  /** The one lasting copy of each hazard that has crossed an edge. */
  private readonly lasting = new Map<number, Hazard>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly footprint: Footprint,
  ) {}

  beginFunction(): void {
    this.lasting.clear();
  }

  clear(): void {
    this.clock = this.count = 0;
  }

  resume({ inst, code, words, isResult, rules, delays }: Hazard, age: number): void {
    this.add(inst, code, words, isResult, rules, delays, this.clock - age);
  }

  passOn(inFlight: InFlight<Hazard>): void {
    for (let i = 0; i < this.count; i++) {
      const hazard = this.hazards[i];
      const key = (hazard.inst * Code.Limit + hazard.code) * 2 + Number(hazard.isResult);
      if (!this.lasting.has(key)) this.lasting.set(key, { ...hazard });
      inFlight.passOn(this.lasting.get(key) as Hazard, this.clock - hazard.start);
    }
  }

  /** For the footprint's instruction. What inline assembly does with its operands is unknown. */
  statesBefore(inst: Inst): number {
    if (this.count === 0) return 0;
    const { footprint } = this;
    const { rules, resultCount } = footprint;
    const isAssembly = this.fn.opcode(inst) === Op.INLINE_ASM;
    this.needed = 0;
    for (let i = 0; i < footprint.length; i++) {
      const code = footprint.codes[i];
      if (!this.isDelayed(code, footprint.words[i])) continue;
      const field = footprint.fields[i];
      const uses = isAssembly && i >= resultCount ? EVERY_USE : rules.uses(field, i < resultCount, code);
      this.check(code, footprint.words[i], uses, i < resultCount || field === Field.Src2);
    }
    if (isAssembly || rules.execUses) this.check(Code.Exec, 2, isAssembly ? EVERY_USE : rules.execUses, false);
    if (rules.vccUses) this.check(Code.Vcc, 2, rules.vccUses, false);
    if (rules.m0Uses) this.check(Code.M0, 1, rules.m0Uses, false);
    if (rules.readsDoubleMultiplier) this.check(DOUBLE_MULTIPLIER, 1, SETTING, false);
    const hardwareRegister = this.hardwareRegister(inst);
    if (hardwareRegister >= 0) this.check(hardwareRegister, 1, SETTING, false);
    return this.needed;
  }

  /** Lets `states` pass, and then the footprint's instruction. */
  issue(inst: Inst, states: number): void {
    const { fn, footprint, hazards } = this;
    const { rules, resultCount } = footprint;
    const opcode = fn.opcode(inst);
    // A jump through a register empties the pipeline.
    if (fn.traits(inst) & Trait.Call) this.count = 0;
    this.clock += states + (opcode === Amdgpu.S_NOP ? (fn.pool.immValue(fn.operand(inst, 0)) & 15) + 1 : opcode === Op.INLINE_ASM ? 0 : 1);
    for (let i = this.count - 1; i >= 0; i--) {
      const hazard = hazards[i];
      if (hazard.end > this.clock) continue;
      hazards[i] = hazards[--this.count];
      hazards[this.count] = hazard;
    }
    const isMoved = this.movesResult(inst);
    const count = footprint.units & (Unit.Matrix | Unit.Vmem) ? footprint.length : resultCount;
    for (let i = 0; i < count; i++) {
      const code = footprint.codes[i];
      const words = footprint.words[i];
      const delays = rules.delays(footprint.fields[i], i < resultCount, code, words, isMoved);
      if (delays.length > 0) this.add(inst, code, words, i < resultCount, rules, delays, this.clock);
    }
    if (rules.writesDoubleMultiplier) this.add(inst, DOUBLE_MULTIPLIER, 1, false, rules, PSEUDO_RESULT, this.clock);
    if (opcode === Amdgpu.S_SETREG_B32 || opcode === Amdgpu.S_SETREG_IMM32_B32) {
      this.add(inst, this.hardwareRegister(inst), 1, false, rules, PSEUDO_RESULT, this.clock);
    }
  }

  private isDelayed(code: number, words: number): boolean {
    for (let i = 0; i < this.count; i++) {
      const hazard = this.hazards[i];
      if (code < hazard.code + hazard.words && hazard.code < code + words) return true;
    }
    return false;
  }

  private check(code: number, words: number, uses: number, mayAccumulate: boolean): void {
    for (let i = 0; uses !== 0 && i < this.count; i++) {
      const hazard = this.hazards[i];
      if (code >= hazard.code + hazard.words || hazard.code >= code + words) continue;
      const accumulates = mayAccumulate && hazard.isResult && code === hazard.code && words === hazard.words;
      for (let d = 0; d < hazard.delays.length; d++) {
        const { use, states } = hazard.delays[d];
        if (((uses >> use) & 1) === 0) continue;
        const needed = hazard.start + this.footprint.rules.statesAfter(hazard.rules, states, accumulates) - this.clock;
        if (needed <= this.needed) continue;
        this.needed = needed;
        this.cause = hazard.inst;
      }
    }
  }

  private add(
    inst: Inst,
    code: number,
    words: number,
    isResult: boolean,
    rules: HazardRules,
    delays: readonly Delay[],
    start: number,
  ): void {
    if (this.count === this.hazards.length) this.hazards.push({ inst: NO_INST, code, words, isResult, rules, delays, start, end: 0 });
    const hazard = this.hazards[this.count++];
    hazard.inst = inst;
    hazard.code = code;
    hazard.words = words;
    hazard.isResult = isResult;
    hazard.rules = rules;
    hazard.delays = delays;
    hazard.start = hazard.end = start;
    for (let d = 0; d < delays.length; d++) hazard.end = Math.max(hazard.end, start + delays[d].states);
  }

  private movesResult(inst: Inst): boolean {
    const { fn } = this;
    const { units } = this.footprint;
    if (fn.opcode(inst) === Op.INLINE_ASM || units & Unit.Sdwa) return true;
    if ((units & (Unit.Valu | Unit.Packed | Unit.Matrix)) !== Unit.Valu) return false;
    const index = operandIndex(fn.opcode(inst), Field.Mods);
    return index >= 0 && (fn.pool.immValue(fn.operand(inst, index)) & HIGH_RESULT) !== 0;
  }

  /** The pseudo register of `s_getreg` or `s_setreg`, and otherwise -1. */
  private hardwareRegister(inst: Inst): number {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    if (opcode !== Amdgpu.S_GETREG_B32 && opcode !== Amdgpu.S_SETREG_B32 && opcode !== Amdgpu.S_SETREG_IMM32_B32) return -1;
    return FIRST_HARDWARE_REGISTER + (fn.pool.immValue(fn.operand(inst, fn.defCount(inst))) & 63);
  }
}
