/** What both allocators ask about values and the operands that name them. */
import { type Shape, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { MemoryFlag, memoryFlags } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Reg, subRegisterIndex } from '../../mir/operands.ts';
import { namesManyRegisters } from './stand-ins.ts';

/**
 * Removes the copies between virtual registers that can be one register, and the phis that have one source. Marks what can be recomputed,
 * and returns the instructions that name many registers.
 */
export function prepareValues(fn: MachineFunction): Inst[] {
  const { graph } = fn;
  const crowded: Inst[] = [];
  for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode === Op.COPY || opcode === Op.SUBREG_TO_REG || (opcode === Op.PHI && fn.operandCount(inst) === 2)) propagate(fn, inst);
      else if (canRecompute(fn, inst)) fn.setFlags(inst, InstFlag.Recomputable);
      else if (namesManyRegisters(fn, inst)) crowded.push(inst);
    }
  }
  fn.resolveAll();
  return crowded;
}

function propagate(fn: MachineFunction, copy: Inst): void {
  const result = fn.reg(copy, 0);
  if (!isVirtual(result) || !isVirtual(fn.operand(copy, 1)) || subRegisterIndex(fn.operand(copy, 1)) !== 0) return;
  const { registers } = fn.machine;
  const source = fn.resolve(fn.reg(copy, 1));
  // High bits that are known to be zero must survive moves and spills, so the source takes the wider class.
  const merged =
    fn.opcode(copy) === Op.SUBREG_TO_REG
      ? registers.constrain(fn.regClass(result), fn.regClass(source))
      : registers.constrain(fn.regClass(source), fn.regClass(result));
  if (merged === NO_CLASS) return;
  fn.setRegClass(source, merged);
  fn.forward(result, source);
  fn.erase(copy);
}

/** Whether `inst` gives the same result wherever it runs with the same sources, and does nothing else. */
export function isRepeatable(fn: MachineFunction, inst: Inst): boolean {
  const traits = fn.traits(inst);
  if (traits & Trait.Rematerializable) return true;
  if (traits !== Trait.MayLoad || !(memoryFlags(fn.memory(inst)) & MemoryFlag.Invariant)) return false;
  const shape = fn.shape(inst);
  return shape !== undefined && shape.defCount === 1 && shape.implicitDefs.length + shape.implicitUses.length === 0;
}

/** Whether `inst` defines a virtual register, reads none, and can be repeated anywhere. */
export function canRecompute(fn: MachineFunction, inst: Inst): boolean {
  if (!isRepeatable(fn, inst) || !isVirtual(fn.operand(inst, 0))) return false;
  for (let i = fn.operandCount(inst) - 1; i > 0; i--) if (isVirtual(fn.operand(inst, i))) return false;
  return true;
}

/** What `prepareValues` found, which stays true as registers replace the operands. */
export function isRematerializable(fn: MachineFunction, reg: Reg): boolean {
  return (fn.flags(fn.definition(reg)) & InstFlag.Recomputable) !== 0;
}

/** Whether the one result of `inst` may be tied to either of its first two sources. */
export function isCommutable(fn: MachineFunction, inst: Inst, shape: Shape): boolean {
  return (fn.traits(inst) & Trait.Commutable) !== 0 && shape.defCount === 1 && shape.tiedUses[0] === 1 && shape.classes[2] >= 0;
}

/** Whether a copy has a physical register on one side that the other side's slot can be loaded to or stored from. */
export function isHomeCopy(fn: MachineFunction, result: Reg, source: Reg): boolean {
  if (isVirtual(result) === isVirtual(source) || subRegisterIndex(source) !== 0) return false;
  const { registers } = fn.machine;
  return (isVirtual(result) ? registers.view(source, fn.regClass(result)) : registers.view(result, fn.regClass(source))) !== NO_REG;
}

/** The register that operand `index` of `inst`, a virtual register, names when that is in `place`. */
export function operandIn(fn: MachineFunction, inst: Inst, shape: Shape | undefined, index: number, place: Reg): Reg {
  const { registers } = fn.machine;
  const subRegister = subRegisterIndex(fn.operand(inst, index));
  const reg = subRegister === 0 ? place : registers.subRegister(place, subRegister);
  return shape && index < shape.classes.length && shape.classes[index] >= 0 ? registers.view(reg, shape.classes[index] as RegClass) : reg;
}
