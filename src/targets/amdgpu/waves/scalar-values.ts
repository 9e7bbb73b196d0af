/**
 * Keeps scalar values in SSA form while the graph changes under them. Phis become variables, which are written where their edges
 * started. And the wave may skip a definition, if no lane needs it, and still come to a block that the definition dominated.
 */
import { NO_LOOP } from '../../../analysis/loops.ts';
import type { Context } from '../../../codegen/context.ts';
import { SsaVariable } from '../../../codegen/promote/ssa.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import {
  type Block,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  NO_REG,
  type Reg,
  smallImm,
  subRegisterIndex,
  wholeReg,
  withSubRegister,
} from '../../../mir/operands.ts';
import { Amdgpu } from '../generated/instructions.ts';

interface BlockValue {
  readonly block: Block;
  readonly value: Reg;
}

export interface Variable {
  /** A register of its type and class. */
  readonly like: Reg;
  /** For a mask of waiting lanes, which starts empty: the block that lets them in. Else `NO_BLOCK`. */
  gate: Block;
  /** The value at the end of a block, and the register that stands for the value at the start of one. */
  readonly writes: BlockValue[];
  readonly reads: BlockValue[];
}

export class ScalarValues {
  private readonly fn: MachineFunction;
  private readonly ssa: SsaVariable;
  private readonly variables: Variable[] = [];

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.ssa = new SsaVariable(context);
  }

  newVariable(like: Reg): Variable {
    const variable = { like, gate: NO_BLOCK, writes: [], reads: [] };
    this.variables.push(variable);
    return variable;
  }

  read(variable: Variable, block: Block): Reg {
    const value = this.regLike(variable.like);
    variable.reads.push({ block, value });
    return value;
  }

  write(variable: Variable, block: Block, value: Reg): void {
    variable.writes.push({ block, value });
  }

  /** Comes first for each function. The copies cost nothing, since the allocator propagates them. */
  takePhisApart(blocks: readonly Block[]): void {
    const { fn } = this;
    const { builder } = this.context;
    const { graph } = fn;
    for (const block of blocks) {
      for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
        const result = fn.reg(phi, 0);
        const variable = this.newVariable(result);
        for (let edge = graph.firstIn(block), i = 1; edge !== NO_EDGE; edge = graph.nextIn(edge), i++) {
          const leaving = this.regLike(result);
          builder.before(fn.firstTerminator(graph.from(edge))).copy(leaving, fn.operand(phi, i));
          this.write(variable, graph.from(edge), leaving);
        }
        fn.recreate(phi, Op.COPY, 1);
        fn.addOperand(phi, result);
        fn.addOperand(phi, this.read(variable, block));
      }
    }
  }

  /** The flow analysis must be that of the new graph. */
  restoreSsa(): void {
    const { fn } = this;
    const { dominators } = this.context.flow;
    const strayed = new Map<Reg, Variable>();
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        for (let i = fn.operandCount(inst) - 1; i >= fn.defCount(inst); i--) {
          const operand = fn.operand(inst, i);
          if (!isVirtual(operand)) continue;
          const reg = wholeReg(operand);
          if (fn.definition(reg) === NO_INST) continue;
          const home = fn.blockOf(fn.definition(reg));
          if (home === block || dominators.dominates(home, block)) continue;
          if (!strayed.has(reg)) {
            strayed.set(reg, this.newVariable(reg));
            this.write(strayed.get(reg) as Variable, home, reg);
          }
          fn.setOperand(inst, i, withSubRegister(this.read(strayed.get(reg) as Variable, block), subRegisterIndex(operand)));
        }
      }
    }
    for (const variable of this.variables.splice(0)) this.build(variable);
    fn.resolveAll();
  }

  private build(variable: Variable): void {
    const { fn, ssa } = this;
    const { like, writes } = variable;
    ssa.reset();
    for (const { block, value } of writes) ssa.stores.set(block, value);
    const reads = variable.gate === NO_BLOCK ? variable.reads : this.empty(variable);
    for (const { block } of reads) ssa.markLiveIn(block);
    ssa.build(fn.type(like), () => this.defineFirst(0 as Block, Op.IMPLICIT_DEF, like), fn.regClass(like));
    for (const { block, value } of reads) fn.forward(value, ssa.valueOnEntry(block));
  }

  /** Empties a mask as late as that serves all who write it, and returns the reads that are left. */
  private empty({ like, gate, writes, reads }: Variable): BlockValue[] {
    const { fn, ssa } = this;
    const { dominators, loops } = this.context.flow;
    const isAround = (block: number, inner: number): boolean =>
      loops.loopOf(block) === NO_LOOP || loops.contains(loops.loopOf(block), inner);
    const clear = (block: Block): Reg => {
      const zero = this.defineFirst(block, Amdgpu.S_MOV_B64, like);
      this.context.builder.add(smallImm(0));
      if (ssa.stores.get(block) === NO_REG) ssa.stores.set(block, zero);
      return zero;
    };
    let start = gate;
    for (const { block } of writes)
      while (!dominators.dominates(start, block) || !isAround(start, gate)) start = dominators.immediateDominator(start) as Block;
    if (!isAround(gate, start)) clear(gate);
    const early = reads.find(({ block }) => block === start);
    if (early) fn.forward(early.value, clear(start));
    else if (ssa.stores.get(start) === NO_REG) clear(start);
    return reads.filter((read) => read !== early);
  }

  private defineFirst(block: Block, opcode: number, like: Reg): Reg {
    const result = this.regLike(like);
    this.context.builder.before(this.fn.firstNonPhi(block)).start(opcode, 1).add(result);
    return result;
  }

  private regLike(reg: Reg): Reg {
    return this.fn.newReg(this.fn.type(reg), this.fn.regClass(reg));
  }
}
