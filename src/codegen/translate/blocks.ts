/**
 * The machine blocks of IR blocks, and their phis. An IR block may grow into several machine blocks, each of which remembers
 * it. Phis get their sources last, when all edges are known: for each edge, the value from the IR block that it leaves.
 */
import type { Body } from '../../ir/body.ts';
import type { BasicBlock, Instruction, Value } from '../../ir/values.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Inst, NO_BLOCK, NO_EDGE, type Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import { OrderRepair } from './order-repair.ts';
import type { Values } from './values.ts';

export class Blocks {
  /** The IR block that is being translated. */
  current = 0 as BasicBlock;
  /** Some edge of the IR has no machine edge, so blocks may have become unreachable. */
  droppedEdge = false;
  readonly order = new OrderRepair();
  private readonly builder: Builder;
  private readonly fn: MachineFunction;
  private readonly firstBlocks = new IntList<Block>();
  private readonly owners = new IntList<BasicBlock>();
  private readonly phis = new IntList<Instruction>();
  private readonly machinePhis = new IntList<Inst>();
  /** For one phi at a time: its value by IR predecessor. */
  private readonly incoming = new IntList<Value>();
  private readonly leaves = new IntList<Reg>();

  constructor(private readonly values: Values) {
    this.builder = values.builder;
    this.fn = values.builder.fn;
  }

  reset(body: Body): void {
    this.droppedEdge = false;
    this.firstBlocks.clear();
    this.owners.clear();
    this.phis.clear();
    this.machinePhis.clear();
    for (let block = 0 as BasicBlock; block < body.blockCount; block++) {
      this.current = block;
      this.firstBlocks.push(body.dominators.isReachable(block) ? this.create() : NO_BLOCK);
    }
  }

  /** `NO_BLOCK` for a block that the entry cannot reach. */
  of(block: BasicBlock): Block {
    return this.firstBlocks.get(block);
  }

  successor(index: number): Block {
    return this.of(this.values.body.successor(this.current, index));
  }

  /** A further block for the current IR block. */
  create(): Block {
    this.owners.push(this.current);
    return this.fn.newBlock();
  }

  /** Puts `block` last in the order, and builds there from now on. */
  begin(block: Block): void {
    this.fn.graph.append(block);
    this.builder.atEnd(block);
  }

  branchIf(condition: Reg, ifTrue: Block, ifFalse: Block, probability: number): void {
    if (ifTrue === ifFalse) this.builder.branch(ifTrue);
    else this.builder.branchIf(condition, ifTrue, ifFalse, probability);
  }

  startPhi(phi: Instruction): void {
    const { values, builder, leaves } = this;
    const type = values.typeOf(phi);
    leaves.clear();
    if (type !== Type.None) leaves.push(builder.define(Op.PHI, type));
    else for (const leaf of values.types.leaves(values.body.type(phi))) leaves.push(builder.define(Op.PHI, leaf.type));
    values.defineLeaves(phi, leaves);
    if (leaves.length === 0) return;
    this.phis.push(phi);
    this.machinePhis.push(this.fn.definition(leaves.get(0)));
  }

  finish(): void {
    if (this.droppedEdge) this.order.restore(this.fn);
    if (this.phis.length > 0) this.incoming.reset(this.values.body.blockCount, 0 as Value);
    for (let i = 0; i < this.phis.length; i++) this.finishPhi(this.phis.get(i), this.machinePhis.get(i));
  }

  private finishPhi(phi: Instruction, first: Inst): void {
    const { fn, values, incoming, leaves } = this;
    const { graph } = fn;
    const { body } = values;
    const block = fn.blockOf(first);
    for (let i = body.operandCount(phi) - 1; i >= 0; i--) incoming.set(body.incomingBlock(phi, i), body.operand(phi, i));
    fn.currentOrigin = phi;
    leaves.clear();
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
      const from = graph.from(edge);
      const value = incoming.get(this.owners.get(from));
      // A constant expression cannot be expanded at the end of the block, where a call may stand that unwinds.
      if (value < 0 && !values.isReady(value)) this.builder.at(from, fn.pastArrivals(fn.firstInst(from)));
      values.useLeaves(value, leaves);
    }
    const width = (leaves.length / graph.inCount(block)) | 0;
    for (let leaf = 0, inst = first; leaf < width; leaf++, inst = fn.instAfter(inst)) {
      for (let at = leaf; at < leaves.length; at += width) fn.addOperand(inst, leaves.get(at));
    }
  }
}
