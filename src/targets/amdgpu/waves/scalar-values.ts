/**
 * Keeps scalar values in SSA form while the graph changes under them. Phis become variables, which are written where their edges
 * started. And the wave may skip a definition, if no lane needs it, and still come to a block that the definition dominated.
 */
import type { Context } from '../../../codegen/context.ts';
import { SsaVariable } from '../../../codegen/promote/ssa.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import {
  type Block,
  type Inst,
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
import { Type } from '../../../mir/types.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { SCALAR_PAIR } from '../registers.ts';

export interface Variable {
  /** A register of its type and class. */
  readonly like: Reg;
  /** Its value on entry to the function; `NO_REG` if any will do. */
  readonly initial: Reg;
  /** The value at the end of a block, and the register that stands for the value at the start of one. */
  readonly writes: [Block, Reg][];
  readonly reads: [Block, Reg][];
}

export class ScalarValues {
  private readonly fn: MachineFunction;
  private readonly ssa: SsaVariable;
  private readonly variables: Variable[] = [];
  private emptyMask = NO_REG;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.ssa = new SsaVariable(context);
  }

  newVariable(initial: Reg, like = initial): Variable {
    const variable = { like, initial, writes: [], reads: [] };
    this.variables.push(variable);
    return variable;
  }

  read(variable: Variable, block: Block): Reg {
    const value = this.regLike(variable.like);
    variable.reads.push([block, value]);
    return value;
  }

  write(variable: Variable, block: Block, value: Reg): void {
    variable.writes.push([block, value]);
  }

  /** A mask with no lane. */
  zero(): Reg {
    if (this.emptyMask === NO_REG) {
      this.emptyMask = this.fn.newReg(Type.S64, SCALAR_PAIR);
      this.fn.addOperand(this.atEntry(Amdgpu.SCALAR_CONSTANT64, this.emptyMask), smallImm(0));
    }
    return this.emptyMask;
  }

  /** Comes first for each function. The copies cost nothing, since the allocator propagates them. */
  takePhisApart(blocks: readonly Block[]): void {
    const { fn } = this;
    const { builder } = this.context;
    const { graph } = fn;
    this.emptyMask = NO_REG;
    for (const block of blocks) {
      for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
        const result = fn.reg(phi, 0);
        const variable = this.newVariable(NO_REG, result);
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
            strayed.set(reg, this.newVariable(NO_REG, reg));
            this.write(strayed.get(reg) as Variable, home, reg);
          }
          fn.setOperand(inst, i, withSubRegister(this.read(strayed.get(reg) as Variable, block), subRegisterIndex(operand)));
        }
      }
    }
    for (const variable of this.variables.splice(0)) this.build(variable);
    fn.resolveAll();
  }

  private build({ like, initial, writes, reads }: Variable): void {
    const { fn, ssa } = this;
    const anything = (): Reg => fn.reg(this.atEntry(Op.IMPLICIT_DEF, this.regLike(like)), 0);
    ssa.reset();
    for (const [block, value] of writes) ssa.stores.set(block, value);
    for (const [block] of reads) ssa.markLiveIn(block);
    ssa.build(fn.type(like), () => initial || anything(), fn.regClass(like));
    for (const [block, value] of reads) fn.forward(value, ssa.valueOnEntry(block));
  }

  private atEntry(opcode: number, result: Reg): Inst {
    const { fn } = this;
    const inst = fn.create(opcode, 1);
    fn.addOperand(inst, result);
    fn.insert(0 as Block, fn.firstInst(0 as Block), inst);
    return inst;
  }

  private regLike(reg: Reg): Reg {
    return this.fn.newReg(this.fn.type(reg), this.fn.regClass(reg));
  }
}
