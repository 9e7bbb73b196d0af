import type { McInst } from '../../mc/inst.ts';
import type { CodeStreamer } from '../../mc/streamer.ts';
import type { MachineFunction } from '../../mir/function.ts';
import type { Inst, Operand } from '../../mir/operands.ts';
import type { JumpTableKind } from './output.ts';

/** What a target sees while it expands a pseudo-instruction. */
export interface Expansion {
  readonly fn: MachineFunction;
  readonly code: CodeStreamer;
  /** To fill and hand to `code`. */
  readonly mc: McInst;
  /** Appends a machine operand to `mc`. */
  addOperand(operand: Operand): void;
}

export interface EmissionRules {
  readonly jumpTableKind: JumpTableKind;
  /** Writes the real instructions for one with `Trait.Pseudo`. */
  expandPseudo(out: Expansion, inst: Inst): void;
  /** Writes what must follow the last block. */
  endFunction?(out: Expansion): void;
}
