/**
 * Finds missing wait states, by the rules that the compiler inserts them by. A wave has a clock that counts wait states, and for
 * each use of each register, a slot with the time from which that use is safe.
 */
import {
  type Delay,
  DOUBLE_MULTIPLIER,
  FIRST_HARDWARE_REGISTER,
  type HazardRules,
  MAX_WAIT_STATES,
  PSEUDO_RESULT,
  Queue,
  Use,
} from '../../../targets/amdgpu/hazard-rules.ts';
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { Fault, plural } from '../fault.ts';
import { movesResult } from '../vector/instructions.ts';
import { type RegisterOperand, registerName } from './footprint.ts';

/** LLVM looks back over this many instructions for the members of a clause. */
const CLAUSE_REACH = 5;

/** An instruction's part in the account. */
export class HazardUse {
  /** The wait states that it counts as. */
  readonly states: number;
  /** The slots that it needs to be ready, and for each the operand that needs it. */
  readonly needs: number[] = [];
  readonly needers: (RegisterOperand | undefined)[] = [];
  /** Pairs of a slot and its delay. */
  readonly sets: number[] = [];

  constructor(
    readonly address: number,
    inst: GpuInst,
    readonly rules: HazardRules,
    readonly operands: readonly RegisterOperand[],
  ) {
    const { name } = inst.form;
    const immediate = inst.fields[Field.Simm16];
    // A jump through a register empties the pipeline, so that a function need not know its callers.
    this.states = name === 's_nop' ? (immediate & 15) + 1 : /^s_(setpc|swappc|call)_/.test(name) ? MAX_WAIT_STATES : 1;
    const special = name.startsWith('buffer_') ? operands.some(({ field }) => field === Field.Soffset) : movesResult(inst);
    for (const operand of operands) {
      const { field, isResult, code, words } = operand;
      this.need(code, words, rules.uses(field, isResult, code), operand);
      this.set(code, words, rules.delays(field, isResult, code, words, special));
    }
    this.need(Code.Exec, 2, rules.execUses);
    this.need(Code.Vcc, 2, rules.vccUses);
    this.need(Code.M0, 1, rules.m0Uses);
    if (rules.readsDoubleMultiplier) this.need(DOUBLE_MULTIPLIER, 1, 1 << Use.Setting);
    if (rules.writesDoubleMultiplier) this.set(DOUBLE_MULTIPLIER, 1, PSEUDO_RESULT);
    if (/^s_[gs]etreg/.test(name)) this.need(FIRST_HARDWARE_REGISTER + (immediate & 63), 1, 1 << Use.Setting);
    if (name.startsWith('s_setreg')) this.set(FIRST_HARDWARE_REGISTER + (immediate & 63), 1, PSEUDO_RESULT);
  }

  private need(code: number, words: number, uses: number, operand?: RegisterOperand): void {
    for (let use = 0; uses >> use !== 0; use++) {
      if (((uses >> use) & 1) === 0) continue;
      for (let word = 0; word < words; word++) {
        this.needs.push((code + word) * Use.Count + use);
        this.needers.push(operand);
      }
    }
  }

  private set(code: number, words: number, delays: readonly Delay[]): void {
    for (const { use, states, cautious } of delays) {
      for (let word = 0; word < words && !cautious; word++) this.sets.push((code + word) * Use.Count + use, states);
    }
  }
}

export class WaitStates {
  private clock = 0;
  private readonly readyAt = new Float64Array(Code.Limit * Use.Count);
  /** By slot: the delay that was set, and the address of the instruction that set it. */
  private readonly delays = new Uint8Array(Code.Limit * Use.Count);
  private readonly setters = new Int32Array(Code.Limit * Use.Count);
  /** The scalar loads just issued, with nothing between them. */
  private readonly clause: HazardUse[] = [];

  constructor(
    private readonly useAt: (address: number) => HazardUse,
    private readonly replaysLoads: boolean,
  ) {}

  /** For a new wave. */
  settle(): void {
    this.clock += MAX_WAIT_STATES;
  }

  issue(use: HazardUse): void {
    const { needs, sets } = use;
    const { readyAt } = this;
    for (let i = 0; i < needs.length; i++) if (readyAt[needs[i]] > this.clock) this.checkExcused(use, i);
    this.clock += use.states;
    for (let i = 0; i < sets.length; i += 2) {
      readyAt[sets[i]] = this.clock + sets[i + 1];
      this.delays[sets[i]] = sets[i + 1];
      this.setters[sets[i]] = use.address;
    }
    if (use.rules.queue === Queue.Scalar && this.replaysLoads) this.joinClause(use);
    else if (this.clause.length > 0) this.clause.length = 0;
  }

  private checkExcused(use: HazardUse, index: number): void {
    const slot = use.needs[index];
    const operand = use.needers[index];
    const earlier = this.useAt(this.setters[slot]);
    const [result] = earlier.operands;
    const accumulates =
      operand !== undefined &&
      (operand.isResult || operand.field === Field.Src2) &&
      operand.code === result?.code &&
      operand.words === result.words;
    const needed = use.rules.statesAfter(earlier.rules, this.delays[slot], accumulates);
    const passed = this.clock - this.readyAt[slot] + this.delays[slot];
    if (passed >= needed) return;
    const code = Math.floor(slot / Use.Count);
    const name = code === DOUBLE_MULTIPLIER ? 'the double-precision multiplier' : registerName(code);
    const message = `missing wait state: this use of ${name} needs ${plural(needed, 'wait state')} before it, and has ${passed}`;
    throw new Fault(message, undefined, earlier.address);
  }

  /** After a page fault the whole clause runs again, and needs all its addresses. */
  private joinClause(use: HazardUse): void {
    const { clause } = this;
    if (clause.push(use) > CLAUSE_REACH) clause.shift();
    if (clause.length === 1) return;
    const all = clause.flatMap(({ operands }) => operands);
    const overlap = (a: RegisterOperand, b: RegisterOperand): boolean => a.code < b.code + b.words && b.code < a.code + a.words;
    const lost = all.find((source) => !source.isResult && all.some((result) => result.isResult && overlap(source, result)));
    if (!lost) return;
    const message = `missing wait state: a clause of scalar loads overwrites its own source ${registerName(lost.code)}`;
    throw new Fault(message, undefined, clause[clause.length - 2].address);
  }
}
