/**
 * A callee's address and a buffer's descriptor must be scalar. Where lanes may disagree on one, a loop serves them in groups:
 * each round takes the first active lane's value, and the lanes that share it do the operation and leave.
 */

import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, isVirtual, NO_BLOCK, NO_INST, type Reg } from '../../../mir/operands.ts';
import type { MachineUniformity } from '../../../mir/uniformity.ts';
import { Field } from '../mc/inst.ts';
import { operandIndex, Unit, unitsOf } from '../mc/units.ts';
import { classFor } from '../registers.ts';

interface Site {
  readonly first: Inst;
  readonly last: Inst;
  /** The operands that must be scalar, each as its instruction and index. */
  readonly operands: readonly (readonly [Inst, number])[];
}

/** Returns whether it has changed anything. */
export function serveEachValue(builder: Builder, uniformity: MachineUniformity): boolean {
  const { fn } = builder;
  const sites: Site[] = [];
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode !== Op.G_CALL && !readsDescriptor(opcode)) continue;
      const site = divergentPart(fn, uniformity, block, opcode === Op.G_CALL ? callSite(fn, inst) : descriptorSite(fn, inst));
      if (site.operands.length > 0) sites.push(site);
    }
  }
  for (const site of sites) buildLoop(builder, site);
  return sites.length > 0;
}

function divergentPart(fn: MachineFunction, uniformity: MachineUniformity, block: Block, site: Site): Site {
  const operands = site.operands.filter(([user, i]) => isVirtual(fn.operand(user, i)) && uniformity.isDivergentIn(fn.reg(user, i), block));
  return { ...site, operands };
}

/** With the copies of its arguments and results. */
function callSite(fn: MachineFunction, call: Inst): Site {
  const copies = (inst: Inst, index: number): boolean => fn.opcode(inst) === Op.COPY && isPhysical(fn.operand(inst, index));
  let [first, last] = [call, call];
  while (copies(fn.instBefore(first), 0)) first = fn.instBefore(first);
  while (copies(fn.instAfter(last), 1)) last = fn.instAfter(last);
  return { first, last, operands: [[call, 0]] };
}

function readsDescriptor(opcode: number): boolean {
  return (unitsOf(opcode) & Unit.Vmem) !== 0 && operandIndex(opcode, Field.Srsrc) >= 0;
}

/** The access follows the instruction that puts its descriptor together. */
function descriptorSite(fn: MachineFunction, access: Inst): Site {
  const descriptor = fn.definition(fn.reg(access, operandIndex(fn.opcode(access), Field.Srsrc)));
  const offset = operandIndex(fn.opcode(access), Field.Soffset);
  const last = fn.opcode(fn.instAfter(access)) === Op.REG_SPLIT ? fn.instAfter(access) : access;
  return { first: descriptor, last, operands: [...[1, 2, 3, 4].map((index) => [descriptor, index] as const), [access, offset]] };
}

function buildLoop(builder: Builder, { first, last, operands }: Site): void {
  const { fn } = builder;
  const { graph } = fn;
  const before = fn.blockOf(first);
  const serving = fn.splitBlockBefore(first);
  const after = fn.splitBlockBefore(fn.instAfter(last));
  const [head, latch] = [fn.newBlock(), fn.newBlock()];
  graph.placeAfter(before, head);
  graph.placeAfter(serving, latch);
  fn.currentOrigin = fn.origin(last);
  builder.atEnd(before).branch(head);
  builder.atEnd(head);
  const matches = operands.map(([user, index]) => {
    const value = fn.reg(user, index);
    const chosen = fn.newReg(fn.type(value), classFor(fn.type(value), false));
    builder.copy(chosen, value);
    fn.setOperand(user, index, chosen);
    return builder.compare(Predicate.EQ, value, chosen);
  });
  const isServed = matches.reduce((a, b) => builder.binary(Op.G_AND, a, b));
  builder.branchIf(isServed, serving, latch, 0.9);
  builder.atEnd(serving).branch(latch);
  builder.atEnd(latch);
  for (let inst = first; fn.opcode(inst) !== Op.G_BR; inst = fn.instAfter(inst)) {
    for (let i = 0; i < fn.defCount(inst); i++) {
      const result: Reg = fn.reg(inst, i);
      if (!isVirtual(result) || !fn.type(result)) continue;
      const served = fn.newReg(fn.type(result));
      fn.setResult(inst, i, served);
      const unserved = builder.undef(fn.type(result));
      builder.start(Op.PHI, 1).add(result).add(unserved).add(served);
    }
  }
  builder.branchIf(isServed, after, head, 0.9);
}
