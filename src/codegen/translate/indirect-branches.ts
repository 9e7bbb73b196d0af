/**
 * Merges a function's indirect branches into one, whose edges can then be split by moving a block's address.
 *
 * The merged branch seems to lead from every old branch to every target, so a definition may no longer dominate its uses.
 * Such a value goes through a stack slot. Front ends nearly always emit a single indirect branch, which needs none of this.
 */
import type { DominatorTree } from '../../analysis/dominators.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, type Edge, type Inst, isVirtual, NO_BLOCK, NO_EDGE, NO_INST, type Reg } from '../../mir/operands.ts';
import { sizeInBytes } from '../../mir/types.ts';
import { naturalAlignment } from '../calls/signature.ts';
import { temporary, wholeAccess } from '../calls/transfer.ts';
import type { Context } from '../context.ts';
import type { OrderRepair } from './order-repair.ts';

/** Phis must have their sources. */
export function mergeIndirectBranches(context: Context, order: OrderRepair): void {
  const { fn, builder } = context;
  const { graph } = fn;
  const branches = blocksOf(fn).filter((block) => graph.hasFlag(block, BlockFlag.BranchesIndirectly));
  if (branches.length < 2) return;
  const dispatch = fn.newBlock();
  const targets = new Set(branches.flatMap((block) => outEdges(fn, block).map((edge) => graph.to(edge))));
  const merge = (sources: readonly Reg[]): Reg => {
    const result = builder.atEnd(dispatch).define(Op.PHI, fn.type(sources[0]));
    for (const source of sources) builder.add(source);
    return result;
  };

  for (const target of targets) {
    const predecessors = inEdges(fn, target).map((edge) => graph.from(edge));
    for (let phi = fn.firstInst(target); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
      const sources = new Map(predecessors.map((block, i) => [block, fn.reg(phi, i + 1)]));
      const absent = builder.undef(fn.type(fn.reg(phi, 0)));
      const merged = merge(branches.map((block) => sources.get(block) ?? absent));
      fn.truncateOperands(phi, 1);
      for (const [block, source] of sources) if (!graph.hasFlag(block, BlockFlag.BranchesIndirectly)) fn.addOperand(phi, source);
      fn.addOperand(phi, merged);
    }
  }
  const address = merge(branches.map((block) => fn.reg(fn.lastInst(block), 0)));
  builder.start(Op.G_BRINDIRECT, 0).add(address);
  for (const block of branches) {
    fn.erase(fn.lastInst(block));
    graph.removeOutEdges(block);
    graph.setFlag(block, BlockFlag.BranchesIndirectly, false);
    builder.atEnd(block).branch(dispatch);
  }
  graph.setFlag(dispatch, BlockFlag.BranchesIndirectly);
  for (const target of targets) graph.addEdge(dispatch, target, 1 / targets.size);
  order.restore(fn);
  context.flow.updateStructure();
  demoteStrayValues(context, context.flow.dominators);
}

function demoteStrayValues(context: Context, dominators: DominatorTree): void {
  const { fn, builder } = context;
  const slots = new Map<Reg, Reg>();
  const reload = (value: Reg, block: Block, before: Inst): Reg => {
    const type = fn.type(value);
    const access = wholeAccess(type, naturalAlignment(type));
    let slot = slots.get(value);
    if (slot === undefined) {
      slot = temporary(context, sizeInBytes(type), naturalAlignment(type));
      slots.set(value, slot);
      const definition = fn.definition(value);
      builder.at(fn.blockOf(definition), fn.pastArrivals(fn.instAfter(definition))).store(value, slot, access);
    }
    return builder.at(block, before).load(type, slot, access);
  };

  // A block that the definition does not dominate is not its own, so the slot holds the value throughout that block.
  for (const block of blocksOf(fn)) {
    const predecessors = inEdges(fn, block).map((edge) => fn.graph.from(edge));
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) {
        const value = fn.reg(inst, i);
        const home = isVirtual(value) ? fn.blockOf(fn.definition(value)) : NO_BLOCK;
        const user = fn.opcode(inst) === Op.PHI ? predecessors[i - 1] : block;
        if (home === NO_BLOCK || dominators.dominates(home, user)) continue;
        fn.setOperand(inst, i, reload(value, user, fn.pastArrivals(fn.firstInst(user))));
      }
    }
  }
}

function blocksOf({ graph }: MachineFunction): Block[] {
  const blocks: Block[] = [];
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) blocks.push(block);
  return blocks;
}

function outEdges({ graph }: MachineFunction, block: Block): Edge[] {
  const edges: Edge[] = [];
  for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) edges.push(edge);
  return edges;
}

function inEdges({ graph }: MachineFunction, block: Block): Edge[] {
  const edges: Edge[] = [];
  for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) edges.push(edge);
  return edges;
}
