/**
 * Decides which parts of an address its accesses should compute for themselves.
 *
 * Folding a sum is a gain when it leaves the sum dead. If something needs the sum in a register anyway, folding only keeps
 * its operands alive for longer. One backward walk finds the values that are used as nothing but addresses.
 */
import type { MachineFunction } from '../../mir/function.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, NO_BLOCK, NO_INST, type Reg, Regs } from '../../mir/operands.ts';
import { withRoom } from '../../support/arrays.ts';

/** A register's state is a count of its uses in addresses, times `Use`, plus these. */
const enum State {
  /** It has other uses. Set when the walk reaches its definition. */
  Needed = 1,
  /** An address in another block uses it, or one that has no room for two registers in its place. */
  Crowded = 2,
  Use = 4,
}

export class AddressUses {
  private states = new Int32Array(0);
  /** The registers below this have a state. */
  private limit = 0;

  /** `indexTakesOffset` tells whether one address can have both an index and a constant. */
  constructor(
    private readonly fn: MachineFunction,
    private readonly indexTakesOffset = true,
  ) {}

  /** Needs use counts. Without `optimize` it looks at nothing, and every register counts as an address alone. */
  analyze(optimize: boolean): void {
    const { fn } = this;
    this.limit = optimize ? fn.regLimit : 0;
    if (!optimize) return;
    this.states = withRoom(this.states, fn.regLimit);
    this.states.fill(0, Regs.FirstVirtual, fn.regLimit);
    for (let block = fn.graph.lastBlock(); block !== NO_BLOCK; block = fn.graph.blockBefore(block)) {
      for (let inst = fn.lastInst(block); inst !== NO_INST; inst = fn.instBefore(inst)) {
        const opcode = fn.opcode(inst);
        if (opcode >= Op.G_LOAD && opcode <= Op.G_ATOMICRMW) this.addUse(fn.reg(inst, 1), block, 0);
        else if (opcode === Op.G_ADD || opcode === Op.G_OR || opcode === Op.G_SHL) this.visitPart(inst, block);
      }
    }
  }

  /** For a sum of a register and a constant. */
  foldsOffset(sum: Inst, access: Inst): boolean {
    const { fn } = this;
    if (!(this.stateOf(sum) & State.Needed)) return true;
    const source = fn.definingOpcode(fn.reg(sum, 1));
    // The step of an induction variable must end the old value's life, or the loop gets a copy.
    return isLeaf(source) || (source !== Op.PHI && fn.blockOf(sum) === fn.blockOf(access));
  }

  /** For a sum of two registers. */
  foldsSum(sum: Inst, access: Inst): boolean {
    return (this.stateOf(sum) & (State.Needed | State.Crowded)) === 0 && this.fn.blockOf(sum) === this.fn.blockOf(access);
  }

  /** For a shift. */
  foldsScale(shift: Inst, user: Inst): boolean {
    return !(this.stateOf(shift) & State.Needed) || this.fn.blockOf(shift) === this.fn.blockOf(user);
  }

  private stateOf(inst: Inst): number {
    const result = this.fn.reg(inst, 0);
    return result < this.limit ? this.states[result] : 0;
  }

  private visitPart(inst: Inst, block: Block): void {
    const { fn, states } = this;
    const result = fn.reg(inst, 0);
    const state = states[result];
    const hasConstant = fn.definingOpcode(fn.reg(inst, 2)) === Op.G_CONSTANT;
    const crowds = fn.opcode(inst) === Op.G_SHL || !this.indexTakesOffset;
    if (state < fn.useCount(result) * State.Use) states[result] = state | State.Needed;
    else if (hasConstant) this.addUse(fn.reg(inst, 1), block, crowds ? State.Crowded : state & State.Crowded);
    else if (!(state & State.Crowded)) {
      this.addUse(fn.reg(inst, 1), block, State.Crowded);
      this.addUse(fn.reg(inst, 2), block, State.Crowded);
    }
  }

  private addUse(reg: Reg, block: Block, state: number): void {
    const isElsewhere = this.fn.blockOf(this.fn.definition(reg)) !== block;
    this.states[reg] = (this.states[reg] + State.Use) | (isElsewhere ? State.Crowded : state);
  }
}
