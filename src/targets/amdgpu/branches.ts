/**
 * Inverts branches, and sends those that cannot reach their targets from island to island. An island is a jump, at one of the cuts
 * that divide a long function at even distances. It needs no register, and only adds to the wait states that were counted.
 */
import { branchTarget } from '../../codegen/layout/branches.ts';
import type { BranchRules } from '../../codegen/layout/rules.ts';
import { Trait } from '../../mc/instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, blockOperand, type Inst, NO_BLOCK, NO_EDGE, NO_INST, smallImmValue } from '../../mir/operands.ts';
import { emit } from './build.ts';
import { Amdgpu } from './generated/instructions.ts';

/** A branch reaches 128 KiB. It may cross one cut, and so two stretches of this size, which leaves room for the islands. */
const STRETCH_BYTES = 48 * 1024;
const MAX_INSTRUCTION_BYTES = 8;

export const GPU_BRANCHES: BranchRules = {
  jumpOpcode: Amdgpu.S_BRANCH,
  loopAlignment: 4,
  maxLoopPadding: 0,
  invert: (fn, branch) => fn.setOpcode(branch, Amdgpu.S_CBRANCH_SCC0 + ((fn.opcode(branch) - Amdgpu.S_CBRANCH_SCC0) ^ 1)),
};

function mostInstructions(fn: MachineFunction, inst: Inst): number {
  if (fn.opcode(inst) !== Op.INLINE_ASM) return fn.opcode(inst) === Amdgpu.SYMBOL_ADDRESS ? 3 : 1;
  return fn.inlineAsms[smallImmValue(fn.operand(inst, fn.defCount(inst)))].template.split('\n').length;
}

/** Runs last of all. */
export function reachFarTargets(builder: Builder): void {
  const { fn } = builder;
  const { graph } = fn;
  if (fn.instLimit * MAX_INSTRUCTION_BYTES < STRETCH_BYTES && fn.inlineAsms.length === 0) return;
  /** The first instruction of each stretch but the first. */
  const cuts: Inst[] = [];
  const stretchOf = new Int32Array(graph.blockCount);
  const branches: [branch: Inst, stretch: number][] = [];
  for (let block = graph.firstBlock(), bytes = 0; block !== NO_BLOCK; block = graph.blockAfter(block)) {
    stretchOf[block] = cuts.length;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (bytes >= STRETCH_BYTES && !(fn.traits(fn.instBefore(inst)) & Trait.Terminator)) {
        cuts.push(inst);
        bytes = 0;
      }
      bytes += MAX_INSTRUCTION_BYTES * mostInstructions(fn, inst);
      if (fn.traits(inst) & Trait.Branch) branches.push([inst, cuts.length]);
    }
  }
  const shores = new Map<number, Block>();
  const islands = new Map<string, Block>();
  /** Where a branch in `stretch` must go to get to `target`. */
  const nextStop = (stretch: number, target: Block): Block => {
    const distance = stretchOf[target] - stretch;
    if (Math.abs(distance) <= 1) return target;
    const beyond = stretch + Math.sign(distance);
    const cut = distance > 0 ? beyond : beyond - 1;
    if (!shores.has(cut)) shores.set(cut, cutBefore(builder, cuts[cut]));
    let island = islands.get(`${cut} ${target}`);
    if (island === undefined) {
      // An island lies at the edge of a stretch, and reaches as far as a branch within that.
      const onward = nextStop(beyond, target);
      island = fn.newBlock();
      graph.placeAfter(shores.get(cut) as Block, island);
      jump(builder.atEnd(island), onward);
      islands.set(`${cut} ${target}`, island);
    }
    return island;
  };
  for (const [branch, stretch] of branches) {
    const target = branchTarget(fn, branch);
    const stop = nextStop(stretch, target);
    let edge = graph.firstOut(fn.blockOf(branch));
    while (edge !== NO_EDGE && graph.to(edge) !== target) edge = graph.nextOut(edge);
    if (stop === target) continue;
    fn.setOperand(branch, 0, blockOperand(stop));
    graph.redirect(edge, stop);
  }
}

function jump(builder: Builder, target: Block): void {
  emit(builder, Amdgpu.S_BRANCH, blockOperand(target));
  builder.fn.graph.addEdge(builder.block, target, 1);
}

/** Makes room for islands, and returns the block that they follow. */
function cutBefore(builder: Builder, inst: Inst): Block {
  const head = builder.fn.blockOf(inst);
  const tail = builder.fn.splitBlockBefore(inst);
  jump(builder.atEnd(head), tail);
  return head;
}
