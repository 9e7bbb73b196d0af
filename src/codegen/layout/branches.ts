/** Changes to the branches of allocated code, which has no phis to keep in step. */
import { Trait } from '../../mc/instructions.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type Block,
  blockOperand,
  type Inst,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  OperandKind,
  operandKind,
  payloadOf,
  smallImm,
  smallImmValue,
} from '../../mir/operands.ts';
import type { BranchRules } from './rules.ts';

/** Looking for a second edge between two blocks stops here. */
const MAX_EDGES_SEARCHED = 256;

function isConditional(fn: MachineFunction, inst: Inst): boolean {
  return (fn.traits(inst) & (Trait.Branch | Trait.Barrier)) === Trait.Branch;
}

function targetIndex(fn: MachineFunction, branch: Inst): number {
  let index = 0;
  while (operandKind(fn.operand(branch, index)) !== OperandKind.Block) index++;
  return index;
}

export function branchTarget(fn: MachineFunction, branch: Inst): Block {
  return payloadOf(fn.operand(branch, targetIndex(fn, branch))) as Block;
}

/** For an immediate operand that is a condition whose lowest bit gives the opposite. */
export function flipCondition(fn: MachineFunction, inst: Inst, index: number): void {
  fn.setOperand(inst, index, smallImm(smallImmValue(fn.operand(inst, index)) ^ 1));
}

/** Whether only branches and tables lead to `block`, so that they can all be pointed elsewhere. */
export function isReplaceable(fn: MachineFunction, block: Block): boolean {
  if (block === fn.graph.firstBlock() || fn.graph.hasFlag(block, BlockFlag.LandingPad)) return false;
  return fn.blockSymbols.length === 0 || !fn.blockSymbols.some((taken) => taken.block === block);
}

/** Sends what goes to `block` straight to `target`, and removes `block` if nothing is left. */
export function bypass(fn: MachineFunction, block: Block, target: Block): void {
  const { graph } = fn;
  for (let edge = graph.firstIn(block); edge !== NO_EDGE; ) {
    const next = graph.nextIn(edge);
    const from = graph.from(edge);
    if (!mayLeadTo(fn, from, target)) {
      graph.redirect(edge, target);
      fn.retargetBranches(from, block, target);
    } else if (isTwoWayBranch(fn, from)) {
      while (isConditional(fn, fn.instBefore(fn.lastInst(from)))) fn.erase(fn.instBefore(fn.lastInst(from)));
      fn.retargetBranches(from, block, target);
      graph.removeOutEdges(from);
      graph.addEdge(from, target, 1);
    }
    edge = next;
  }
  if (graph.inCount(block) > 0) return;
  graph.removeOutEdges(block);
  graph.unplace(block);
}

function mayLeadTo(fn: MachineFunction, from: Block, to: Block): boolean {
  const { graph } = fn;
  let outgoing = graph.firstOut(from);
  let incoming = graph.firstIn(to);
  for (let seen = 0; outgoing !== NO_EDGE && incoming !== NO_EDGE; seen++) {
    if (graph.to(outgoing) === to || graph.from(incoming) === from || seen === MAX_EDGES_SEARCHED) return true;
    outgoing = graph.nextOut(outgoing);
    incoming = graph.nextIn(incoming);
  }
  return false;
}

function isTwoWayBranch(fn: MachineFunction, block: Block): boolean {
  const { graph } = fn;
  const last = fn.lastInst(block);
  return (
    fn.opcode(last) === Op.G_BR && isConditional(fn, fn.instBefore(last)) && graph.nextOut(graph.nextOut(graph.firstOut(block))) === NO_EDGE
  );
}

/** Makes every branch to a block that only jumps go where that one goes. */
export function threadJumps(fn: MachineFunction): void {
  const { graph } = fn;
  for (let block = graph.lastBlock(); block !== NO_BLOCK; ) {
    const before = graph.blockBefore(block);
    const first = fn.firstInst(block);
    if (fn.opcode(first) === Op.G_BR && branchTarget(fn, first) !== block && isReplaceable(fn, block))
      bypass(fn, block, branchTarget(fn, first));
    block = before;
  }
}

/** Removes the branch that closes `block` if its target is next, or can be made so. Otherwise it becomes the target's jump. */
export function closeBlock(fn: MachineFunction, block: Block, rules: BranchRules): void {
  const jump = fn.lastInst(block);
  if (jump === NO_INST || fn.opcode(jump) !== Op.G_BR) return;
  const next = fn.graph.blockAfter(block);
  const branch = fn.instBefore(jump);
  if (isConditional(fn, branch) && branchTarget(fn, jump) !== next) {
    const taken = branchTarget(fn, branch);
    const firstEdge = fn.graph.firstOut(block);
    const isUnlikely = (fn.graph.to(firstEdge) === taken) === fn.graph.probability(firstEdge) < 0.5;
    if (taken === next || isUnlikely) {
      rules.invert(fn, branch);
      fn.setOperand(branch, targetIndex(fn, branch), fn.operand(jump, 0));
      fn.setOperand(jump, 0, blockOperand(taken));
    }
  }
  if (branchTarget(fn, jump) === next) fn.erase(jump);
  else fn.setOpcode(jump, rules.jumpOpcode);
}
