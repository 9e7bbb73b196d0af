/** Shorter and faster forms that depend on which registers were chosen, or on the flags being free. Flags never outlive a block. */

import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess } from '../../mir/memory.ts';
import { type Block, type Inst, isImm, isPhysical, NO_BLOCK, NO_INST, NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { AddressPart } from './mc/encoding.ts';
import { GR32, GR64, physical } from './registers.ts';

export function x86Peephole(fn: MachineFunction, is64Bit: boolean): void {
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    keepCompareWithBranch(fn, block);
    let flagsLive = false;
    for (let inst = fn.lastInst(block); inst !== NO_INST; inst = fn.instBefore(inst)) {
      if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
      if (!flagsLive) improve(fn, inst, is64Bit);
      breakFalseDependency(fn, inst);
      const { implicitDefs, implicitUses } = fn.machine.instructions.shape(fn.opcode(inst));
      // A shift by CL leaves the flags alone if the count is 0, but nothing relies on that.
      flagsLive = implicitUses.includes(X86Reg.EFLAGS) || (flagsLive && !implicitDefs.includes(X86Reg.EFLAGS));
    }
  }
}

/** Nothing reads the flags after `inst`. */
function improve(fn: MachineFunction, inst: Inst, is64Bit: boolean): void {
  switch (fn.opcode(inst)) {
    case X86.MOV8ri:
    case X86.MOV16ri:
    case X86.MOV32ri:
    case X86.MOV64ri32:
      if (fn.operand(inst, 1) !== smallImm(0)) break;
      fn.setOpcode(inst, X86.MOV32r0);
      fn.setOperand(inst, 0, fn.machine.registers.view(fn.reg(inst, 0), GR32));
      fn.truncateOperands(inst, 1);
      break;
    case X86.ADD32rr:
    case X86.ADD32ri:
    case X86.SHL32ri:
      mergeIntoLea(fn, inst, is64Bit ? X86.LEA64_32r : X86.LEA32r, is64Bit ? GR64 : GR32);
      useIncrement(fn, inst, X86.ADD32ri, X86.INC32r, X86.DEC32r);
      break;
    case X86.ADD64rr:
    case X86.ADD64ri32:
    case X86.SHL64ri:
      mergeIntoLea(fn, inst, X86.LEA64r, GR64);
      useIncrement(fn, inst, X86.ADD64ri32, X86.INC64r, X86.DEC64r);
      break;
    case X86.LEA64r:
      useMove(fn, inst);
      break;
    case X86.ADD32mi:
      useIncrement(fn, inst, X86.ADD32mi, X86.INC32m, X86.DEC32m);
      break;
  }
}

/** Shortens `inst` if it is `add`, of 1 or -1. */
function useIncrement(fn: MachineFunction, inst: Inst, add: X86, increment: X86, decrement: X86): void {
  const last = fn.operandCount(inst) - 1;
  const amount = fn.operand(inst, last);
  if (fn.opcode(inst) !== add || (amount !== smallImm(1) && amount !== smallImm(-1))) return;
  fn.setOpcode(inst, amount === smallImm(1) ? increment : decrement);
  fn.truncateOperands(inst, last);
}

/** These instructions keep their result's other lanes, and so wait for whatever last wrote it, unless that just cleared it. */
function breakFalseDependency(fn: MachineFunction, inst: Inst): void {
  switch (fn.opcode(inst)) {
    case X86.CVTSI2SSrr:
    case X86.CVTSI2SSrm:
    case X86.CVTSI2SDrr:
    case X86.CVTSI2SDrm:
    case X86.CVTSI642SSrr:
    case X86.CVTSI642SSrm:
    case X86.CVTSI642SDrr:
    case X86.CVTSI642SDrm:
    case X86.CVTSS2SDrr:
    case X86.CVTSS2SDrm:
    case X86.CVTSD2SSrr:
    case X86.CVTSD2SSrm:
    case X86.SQRTSSr:
    case X86.SQRTSSm:
    case X86.SQRTSDr:
    case X86.SQRTSDm:
    case X86.ROUNDSSri:
    case X86.ROUNDSSmi:
    case X86.ROUNDSDri:
    case X86.ROUNDSDmi: {
      if (fn.operand(inst, 1) === fn.operand(inst, 0)) return;
      fn.currentOrigin = fn.origin(inst);
      const clear = fn.create(X86.V_SET0, 1);
      fn.addOperand(clear, fn.operand(inst, 0));
      fn.insertBefore(inst, clear);
    }
  }
}

/** The address of an object at the very bottom of the frame is only a register. */
function useMove(fn: MachineFunction, lea: Inst): void {
  const isBare = fn.operand(lea, 1 + AddressPart.Index) === NO_REG && fn.operand(lea, 1 + AddressPart.Displacement) === smallImm(0);
  if (!isBare || !fn.machine.registers.contains(GR64, fn.reg(lea, 1))) return;
  fn.setOpcode(lea, X86.MOV64rr);
  fn.truncateOperands(lea, 2);
}

/** A copy and then an addition to it, or a doubling of it, are one LEA. */
function mergeIntoLea(fn: MachineFunction, inst: Inst, lea: X86, addressClass: RegClass): void {
  const { registers } = fn.machine;
  const copy = fn.instBefore(inst);
  const result = fn.reg(inst, 0);
  const copies = fn.opcode(copy) === X86.MOV64rr || (fn.opcode(copy) === X86.MOV32rr && lea !== X86.LEA64r);
  if (!copies || !registers.overlaps(fn.reg(copy, 0), result)) return;
  const base = registers.view(fn.reg(copy, 1), addressClass);
  const other = fn.operand(inst, 2);
  const shifts = fn.opcode(inst) === X86.SHL32ri || fn.opcode(inst) === X86.SHL64ri;
  if (shifts ? other !== smallImm(1) : !isImm(other) && !isPhysical(other)) return;
  let index = NO_REG;
  if (shifts) index = base;
  else if (isPhysical(other)) index = registers.overlaps(other as Reg, result) ? base : registers.view(other as Reg, addressClass);
  if (index !== NO_REG && registers.overlaps(index, physical(X86Reg.RSP))) return;
  fn.erase(copy);
  fn.recreate(inst, lea, 1);
  fn.addOperand(inst, result);
  fn.addOperand(inst, base);
  fn.addOperand(inst, smallImm(1));
  fn.addOperand(inst, index);
  fn.addOperand(inst, index === NO_REG ? other : smallImm(0));
  fn.addOperand(inst, NO_REG);
}

/** Processors fuse a compare with the branch right after it, so the allocator's moves go before the compare where they can. */
function keepCompareWithBranch(fn: MachineFunction, block: Block): void {
  const branch = fn.firstTerminator(block);
  if (fn.opcode(branch) !== X86.JCC) return;
  let compare = fn.instBefore(branch);
  while (isRegisterLoad(fn.opcode(compare))) compare = fn.instBefore(compare);
  if (compare === NO_INST || compare === fn.instBefore(branch) || fn.opcode(compare) < FIRST_TARGET_OPCODE) return;
  const { defCount, implicitDefs, implicitUses } = fn.machine.instructions.shape(fn.opcode(compare));
  const onlySetsFlags = defCount === 0 && implicitUses.length === 0 && implicitDefs.length === 1 && implicitDefs[0] === X86Reg.EFLAGS;
  if (!onlySetsFlags || fn.traits(compare) & ~Trait.MayLoad & ~Trait.Commutable || !isPlainAccess(fn.memory(compare))) return;
  for (let move = fn.instAfter(compare); move !== branch && !fn.mentions(compare, fn.reg(move, 0)); move = fn.instAfter(compare)) {
    fn.erase(move);
    fn.insertBefore(compare, move);
  }
}

function isRegisterLoad(opcode: number): boolean {
  switch (opcode) {
    case X86.MOV32rr:
    case X86.MOV64rr:
    case X86.MOVAPSrr:
    case X86.MOV8ri:
    case X86.MOV16ri:
    case X86.MOV32ri:
    case X86.MOV64ri32:
    case X86.MOV32rm:
    case X86.MOV64rm:
    case X86.LEA64r:
      return true;
    default:
      return false;
  }
}
