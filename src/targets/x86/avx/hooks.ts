/** Selects what AVX does in its own way, leaves the rest to SSE's rules, and gives their instructions a source apart from the result. */
import type { PatternSet } from '../../../codegen/select/match-table.ts';
import type { SelectionHooks } from '../../../codegen/select/rules.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG } from '../../../mir/operands.ts';
import { isVector } from '../../../mir/types.ts';
import { Feature } from '../generated/features.ts';
import { X86Hooks } from '../select/hooks.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { isSseOpcode } from '../vector/select.ts';
import { selectFused } from './fused.ts';
import { Lanewise } from './lanewise.ts';
import { Moves } from './moves.ts';
import { isAvxOpcode, NO_TWIN, shortTwin } from './twins.ts';

export class AvxHooks implements SelectionHooks {
  readonly patterns: PatternSet;
  private readonly fn: MachineFunction;
  private readonly sse: X86Hooks;
  private readonly lanewise: Lanewise;
  private readonly moves: Moves;
  private readonly hasFma: boolean;

  constructor(private readonly selector: Selector) {
    const subtarget = selector.context.subtarget as X86Subtarget;
    this.fn = selector.fn;
    this.sse = new X86Hooks(selector, subtarget);
    this.patterns = this.sse.patterns;
    this.lanewise = new Lanewise(this.sse.vectors.out);
    this.moves = new Moves(this.sse.emitter, this.lanewise.narrow, this.lanewise.wide);
    this.hasFma = subtarget.features.has(Feature.FMA);
  }

  startFunction(): void {
    this.sse.startFunction();
  }

  isCostly(leaf: Inst): boolean {
    return this.sse.isCostly(leaf);
  }

  selectBeforePatterns(inst: Inst, opcode: number): boolean {
    const { fn } = this;
    if (opcode >= Op.G_FADD && opcode <= Op.G_FMA && this.hasFma && selectFused(this.sse.emitter, inst, opcode)) return true;
    const hasTypes = opcode === Op.G_CONSTANT_VECTOR || (opcode >= Op.G_ADD && opcode <= Op.G_STORE);
    if (hasTypes && isVector(fn.type(fn.reg(inst, opcode === Op.G_SIGN_MASK ? 1 : 0)))) {
      if (this.moves.select(inst, opcode)) return true;
      const value = this.lanewise.valueOf(inst, opcode);
      if (value !== NO_REG) {
        this.selector.replace(fn.reg(inst, 0), value);
        return true;
      }
    }
    return this.sse.selectBeforePatterns(inst, opcode);
  }

  selectAfterPatterns(inst: Inst, opcode: number): boolean {
    return this.sse.selectAfterPatterns(inst, opcode);
  }

  /** What gains nothing from its twin before registers are chosen, or would get a wider class, is left to `Transitions`. */
  refine(inst: Inst, opcode: number): void {
    const { fn } = this;
    if (!isSseOpcode(opcode) && !isAvxOpcode(opcode)) return;
    const twin = shortTwin(opcode);
    if (twin !== NO_TWIN && isSseOpcode(opcode) && fn.defCount(inst) === 1) {
      const { instructions } = fn.machine;
      const [own, other] = [instructions.shape(opcode), instructions.shape(twin)];
      if (own.tiedUses[0] === 1 || own.classes === other.classes) fn.setOpcode(inst, twin);
    }
    this.sse.vectors.foldSource(inst, fn.opcode(inst));
  }
}
