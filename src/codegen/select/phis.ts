/** Prepares the sources of phis, before any block is selected: a back edge's block is selected before the phi that it feeds. */
import { Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isLeaf, Op } from '../../mir/opcodes.ts';
import { type Block, type Edge, type Inst, NO_BLOCK, NO_EDGE, NO_INST } from '../../mir/operands.ts';
import { copyLeafBefore } from './leaves.ts';
import { MAX_DISTANCE, readsResultOf } from './motion.ts';

export function preparePhis(fn: MachineFunction, optimize: boolean): void {
  const { graph } = fn;
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
    if (fn.opcode(fn.firstInst(block)) !== Op.PHI) continue;
    let index = 1;
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; index++) {
      const next = graph.nextIn(edge);
      prepareEdge(fn, edge, block, index, optimize);
      edge = next;
    }
  }
}

function prepareEdge(fn: MachineFunction, edge: Edge, block: Block, index: number, optimize: boolean): void {
  let place = NO_INST;
  for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) {
    const source = fn.definition(fn.reg(phi, index));
    if (isLeaf(fn.opcode(source))) {
      if (place === NO_INST) place = placeOnEdge(fn, edge);
      fn.setOperand(phi, index, copyLeafBefore(fn, place, source));
    } else if (optimize && fn.opcode(source) === Op.G_ADD) sinkStep(fn, source);
  }
}

function placeOnEdge(fn: MachineFunction, edge: Edge): Inst {
  const from = fn.graph.from(edge);
  // Otherwise every trip through a jump table would load the constants of all its cases.
  return fn.opcode(fn.lastInst(from)) === Op.G_BRJT ? fn.lastInst(fn.splitEdge(edge)) : fn.firstExit(from);
}

/** In `*p++ = x` the sum comes first. Moving it past the last use of the old value lets both values have one register. */
function sinkStep(fn: MachineFunction, step: Inst): void {
  if (fn.definingOpcode(fn.reg(step, 1)) !== Op.PHI || fn.definingOpcode(fn.reg(step, 2)) !== Op.G_CONSTANT) return;
  let place = fn.instAfter(step);
  for (let distance = 0; distance < MAX_DISTANCE; distance++, place = fn.instAfter(place)) {
    if (fn.traits(place) & (Trait.Terminator | Trait.SideEffects) || fn.opcode(place) === Op.COPY || readsResultOf(fn, place, step)) break;
  }
  fn.erase(step);
  fn.insertBefore(place, step);
}
