/**
 * Inverts conditional branches, and sends those that cannot reach their targets by way of an unconditional one.
 * Distances are upper bounds that count every conditional branch as far, so one pass settles them all.
 */
import { branchTarget, flipCondition } from '../../codegen/layout/branches.ts';
import type { BranchRules } from '../../codegen/layout/rules.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, smallImmValue } from '../../mir/operands.ts';
import { A64 } from './generated/instructions.ts';
import { MAX_PSEUDO_BYTES, pseudoBytes } from './pseudos.ts';

const BIT_TEST_REACH = 2 ** 15;
const CONDITIONAL_REACH = 2 ** 20;

function invert(fn: MachineFunction, branch: Inst): void {
  const opcode = fn.opcode(branch);
  if (opcode === A64.Bcc) flipCondition(fn, branch, 0);
  else fn.setOpcode(branch, A64.CBZW + ((opcode - A64.CBZW) ^ 1));
}

function isConditional(opcode: number): boolean {
  return opcode >= A64.Bcc && opcode <= A64.TBNZX;
}

/** Text with a directive that repeats or reserves may have any size, so no conditional branch crosses it. */
function assemblyBytes(template: string): number {
  return /\.(space|skip|zero|fill|org|rept|irpc?)\b/.test(template) ? CONDITIONAL_REACH : 4 * template.split(/[\n;]/).length;
}

function mostBytes(fn: MachineFunction, inst: Inst): number {
  const opcode = fn.opcode(inst);
  if (opcode === Op.INLINE_ASM) return assemblyBytes(fn.inlineAsms[smallImmValue(fn.operand(inst, fn.defCount(inst)))].template);
  if (opcode < FIRST_TARGET_OPCODE) return 0;
  return fn.traits(inst) & Trait.Pseudo ? pseudoBytes(opcode) : isConditional(opcode) ? 8 : 4;
}

function reachFarTargets(fn: MachineFunction): void {
  if (fn.instLimit * MAX_PSEUDO_BYTES < BIT_TEST_REACH && fn.inlineAsms.length === 0) return;
  const { graph } = fn;
  const starts = new Int32Array(graph.blockCount);
  const branches: number[] = [];
  let offset = 0;
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
    starts[block] = offset;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (isConditional(fn.opcode(inst))) branches.push(inst, offset);
      offset += mostBytes(fn, inst);
    }
  }
  for (let at = 0; at < branches.length; at += 2) {
    const branch = branches[at] as Inst;
    const reach = fn.opcode(branch) >= A64.TBZW ? BIT_TEST_REACH : CONDITIONAL_REACH;
    if (Math.abs(starts[branchTarget(fn, branch)] - branches[at + 1]) >= reach) goByJump(fn, branch);
  }
}

function goByJump(fn: MachineFunction, branch: Inst): void {
  const { graph } = fn;
  const block = fn.blockOf(branch);
  const next = graph.blockAfter(block);
  const target = branchTarget(fn, branch);
  let edge = graph.firstOut(block);
  while (graph.to(edge) !== target) edge = graph.nextOut(edge);
  const jump = fn.splitEdge(edge);
  fn.setOpcode(fn.lastInst(jump), A64.B);
  if (branch !== fn.lastInst(block)) return;
  invert(fn, branch);
  fn.retargetBranches(block, jump, next);
}

export const A64_BRANCHES: BranchRules = { jumpOpcode: A64.B, loopAlignment: 4, maxLoopPadding: 0, invert, reachFarTargets };
