/** Operands against an instruction's shape, and the lives of physical registers within a block. */
import { type Shape, Trait } from '../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../mc/registers.ts';
import { BlockFlag } from '../flow-graph.ts';
import { type MachineFunction, Stage } from '../function.ts';
import {
  type Block,
  type Inst,
  isPhysical,
  isReg,
  isVirtual,
  NO_EDGE,
  NO_INST,
  NO_REG,
  type Operand,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  subRegisterIndex,
  wholeReg,
} from '../operands.ts';
import { printOperand } from '../printer.ts';
import { badInst } from './error.ts';

export function verifyShape(fn: MachineFunction, inst: Inst, shape: Shape): void {
  const { classes, defCount } = shape;
  const count = fn.operandCount(inst);
  if (fn.defCount(inst) !== defCount) throw badInst(fn, inst, `it must have ${defCount} results`);
  if (fn.traits(inst) & Trait.Variadic ? count < classes.length : count !== classes.length) {
    throw badInst(fn, inst, `it must have ${classes.length} operands`);
  }
  for (let i = 0; i < classes.length; i++) {
    const operand = fn.operand(inst, i);
    if (isPhysical(operand) && fn.machine.alsoAccepts?.(fn.opcode(inst), i, operand as Reg)) continue;
    const problem = operandProblem(fn, operand, classes[i] as RegClass);
    if (problem) throw badInst(fn, inst, `operand ${i}, ${printOperand(fn, operand)}, ${problem}`);
  }
  if (fn.stage >= Stage.Allocated) verifyAssignment(fn, inst, shape);
}

function operandProblem(fn: MachineFunction, operand: Operand, wanted: RegClass): string | undefined {
  if (wanted === NO_CLASS) return operand > NO_REG ? 'must not be a register' : undefined;
  // A frame object stands for the base register of its address.
  if (!isReg(operand)) return operandKind(operand) === OperandKind.Frame || fn.machine.hasOpenSources ? undefined : 'must be a register';
  if (operand === NO_REG || (isVirtual(operand) && fn.stage < Stage.Selected)) return undefined;
  const { registers } = fn.machine;
  const index = subRegisterIndex(operand);
  let fits: boolean;
  if (isPhysical(operand)) fits = registers.contains(wanted, operand);
  else if (index === 0) fits = registers.constrain(fn.regClass(operand), wanted) === fn.regClass(operand);
  else {
    const { members } = registers.classTable(fn.regClass(wholeReg(operand)));
    fits = members.every((member) => registers.view(registers.subRegister(member as Reg, index), wanted) !== NO_REG);
  }
  return fits ? undefined : `must be in class ${registers.classTable(wanted).name.toLowerCase()}`;
}

function verifyAssignment(fn: MachineFunction, inst: Inst, { defCount, tiedUses, earlyClobbers }: Shape): void {
  const { registers } = fn.machine;
  for (let def = 0; def < defCount; def++) {
    const result = fn.reg(inst, def);
    const tied = tiedUses[def];
    if (tied >= 0 && registers.firstUnit(result) !== registers.firstUnit(fn.reg(inst, tied))) {
      throw badInst(fn, inst, `operands ${def} and ${tied} are tied, but in different registers`);
    }
    const end = (earlyClobbers >> def) & 1 ? fn.operandCount(inst) : defCount;
    for (let i = 0; i < end; i++) {
      if (i !== def && i !== tied && isPhysical(fn.operand(inst, i)) && registers.overlaps(result, fn.reg(inst, i))) {
        throw badInst(fn, inst, `result ${def} overlaps operand ${i}`);
      }
    }
  }
}

/** Before allocation, a block that reads a physical register has written it or is entered with it. */
export function verifyPhysicalReads(fn: MachineFunction, block: Block, isReserved: (reg: Reg) => boolean): void {
  const { registers, clobberSets } = fn.machine;
  const hasValue = new Uint8Array(registers.unitCount).fill(receivesRegisters(fn, block) ? 1 : 0);
  const write = (reg: number): void => {
    for (let i = registers.unitStart[reg]; i < registers.unitStart[reg + 1]; i++) hasValue[registers.unitList[i]] = 1;
  };
  const read = (inst: Inst, reg: Reg): void => {
    if (hasValue[registers.firstUnit(reg)] || isReserved(reg)) return;
    throw badInst(fn, inst, `${printOperand(fn, reg)} is read, but has no value in this block`);
  };
  for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
    const shape = fn.shape(inst);
    for (const reg of shape?.implicitUses ?? []) read(inst, reg as Reg);
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) if (isPhysical(fn.operand(inst, i))) read(inst, fn.reg(inst, i));
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      // A call lists no results, so any register that it destroys may hold one.
      if (operandKind(operand) === OperandKind.Clobbers) for (const unit of clobberSets[payloadOf(operand)].units) hasValue[unit] = 1;
    }
    for (const reg of shape?.implicitDefs ?? []) write(reg);
    for (let i = 0; i < fn.defCount(inst); i++) if (isPhysical(fn.operand(inst, i))) write(fn.operand(inst, i));
  }
}

/** The entry has the arguments, and the blocks after a call that can unwind have its results or the exception. */
function receivesRegisters(fn: MachineFunction, block: Block): boolean {
  const { graph } = fn;
  if (block === graph.firstBlock() || graph.hasFlag(block, BlockFlag.LandingPad)) return true;
  const edge = graph.firstIn(block);
  return edge !== NO_EDGE && graph.inCount(block) === 1 && (fn.traits(fn.instBefore(fn.lastInst(graph.from(edge)))) & Trait.Call) !== 0;
}
