/** x86's copies, spills and reloads, and the forms of its instructions that work on a spill slot directly. */
import type { AllocationRules } from '../../codegen/allocate/rules.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { RegClass, RegisterInfo } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type FrameObject, frameOperand, type Inst, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../mir/operands.ts';
import { FoldAccess } from './fold-layout.ts';
import { type Fold, findFold, foldAccess, foldAlignment, foldBytes, foldedOpcode, NO_FOLD } from './folds.ts';
import { X86 } from './generated/instructions.ts';
import { X86Class, X86Reg } from './generated/registers.ts';

const GR32 = X86Class.GR32 as number as RegClass;
const GR64 = X86Class.GR64 as number as RegClass;
const VR128 = X86Class.VR128 as number as RegClass;
const VR256 = X86Class.VR256 as number as RegClass;

/** Adds the operands of the address `base + displacement` to the instruction being built. */
export function addAddress(fn: MachineFunction, inst: Inst, base: Operand, displacement: number): void {
  fn.addOperand(inst, base);
  fn.addOperand(inst, smallImm(1));
  fn.addOperand(inst, NO_REG);
  fn.addOperand(inst, fn.pool.imm(displacement));
  fn.addOperand(inst, NO_REG);
}

function isVectorRegister(reg: number): boolean {
  return reg >= X86Reg.XMM0;
}

function isQuad(reg: number): boolean {
  return reg >= X86Reg.RAX && reg < X86Reg.XMM0;
}

export function emitCopy(builder: Builder, to: Reg, from: Reg): void {
  const { registers } = builder.fn.machine;
  const vectors = isVectorRegister(to) && isVectorRegister(from);
  let opcode: X86;
  let general = GR32;
  if (vectors && registers.contains(VR256, to) && registers.contains(VR256, from)) {
    builder.start(X86.VMOVAPSYrr, 1).add(to).add(from);
    return;
  }
  if (vectors) opcode = X86.MOVAPSrr;
  else if (isVectorRegister(to)) opcode = isQuad(from) ? X86.MOV64toPQIrr : X86.MOVDI2PDIrr;
  else if (isVectorRegister(from)) opcode = isQuad(to) ? X86.MOVPQIto64rr : X86.MOVPDI2DIrr;
  else opcode = isQuad(to) && isQuad(from) ? X86.MOV64rr : X86.MOV32rr;
  if (opcode === X86.MOV64rr || opcode === X86.MOV64toPQIrr || opcode === X86.MOVPQIto64rr) general = GR64;
  builder.emit(
    opcode,
    registers.view(to, isVectorRegister(to) ? VR128 : general),
    registers.view(from, isVectorRegister(from) ? VR128 : general),
  );
}

// By the logarithm of the size.
const GENERAL_STORES = [X86.MOV8mr, X86.MOV16mr, X86.MOV32mr, X86.MOV64mr];
const GENERAL_LOADS = [X86.MOVZX32rm8, X86.MOVZX32rm16, X86.MOV32rm, X86.MOV64rm];
const VECTOR_STORES = [0, 0, X86.MOVSSmr, X86.MOVSDmr, X86.MOVAPSmr, X86.VMOVUPSYmr];
const VECTOR_LOADS = [0, 0, X86.MOVSSrm, X86.MOVSDrm, X86.MOVAPSrm, X86.VMOVUPSYrm];

function logSize(registers: RegisterInfo, regClass: RegClass): number {
  return 31 - Math.clz32(registers.classTable(regClass).spillBytes);
}

export function emitSpill(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { fn } = builder;
  builder.start((isVectorRegister(reg) ? VECTOR_STORES : GENERAL_STORES)[logSize(fn.machine.registers, regClass)], 0);
  addAddress(fn, builder.last, frameOperand(slot), 0);
  builder.add(reg);
}

export function emitReload(builder: Builder, reg: Reg, slot: FrameObject, regClass: RegClass): void {
  const { fn } = builder;
  const { registers, instructions } = fn.machine;
  const opcode = (isVectorRegister(reg) ? VECTOR_LOADS : GENERAL_LOADS)[logSize(registers, regClass)];
  builder.start(opcode, 1).add(registers.view(reg, instructions.operandClass(opcode, 0)));
  addAddress(fn, builder.last, frameOperand(slot), 0);
}

export class X86AllocationRules implements AllocationRules {
  private readonly kept: Operand[] = [];

  constructor(
    private readonly is64Bit: boolean,
    private readonly hasAvx: boolean,
  ) {}

  widestClass(fn: MachineFunction, regClass: RegClass): RegClass {
    if (isVectorRegister(fn.machine.registers.classTable(regClass).members[0])) return this.hasAvx ? VR256 : VR128;
    return this.is64Bit ? GR64 : GR32;
  }

  commute(fn: MachineFunction, inst: Inst): void {
    const first = fn.operand(inst, 1);
    fn.setOperand(inst, 1, fn.operand(inst, 2));
    fn.setOperand(inst, 2, first);
    const opcode = fn.opcode(inst);
    if (opcode === X86.CMOV16rr || opcode === X86.CMOV32rr || opcode === X86.CMOV64rr) {
      fn.setOperand(inst, 3, smallImm(smallImmValue(fn.operand(inst, 3)) ^ 1));
    }
  }

  canFoldSlot(fn: MachineFunction, inst: Inst, index: number, regClass: RegClass): boolean {
    const fold = this.foldFor(fn, inst, index);
    if (fold === NO_FOLD || foldAccess(fold) === FoldAccess.Update) return false;
    const { spillBytes, spillAlignment } = fn.machine.registers.classTable(regClass);
    const fits = foldAccess(fold) === FoldAccess.Load ? foldBytes(fold) <= spillBytes : foldBytes(fold) === spillBytes;
    return fits && foldAlignment(fold) <= Math.min(spillAlignment, 16);
  }

  foldSlot(fn: MachineFunction, inst: Inst, index: number, slot: FrameObject): void {
    const { kept } = this;
    const fold = this.foldFor(fn, inst, index);
    const commutes = this.mustCommute(fn, inst, index);
    if (commutes) this.commute(fn, inst);
    const count = fn.operandCount(inst);
    for (let i = 0; i < count; i++) kept[i] = fn.operand(inst, i);
    fn.recreate(inst, foldedOpcode(fold), fn.machine.instructions.shape(foldedOpcode(fold)).defCount);
    for (let i = 0; i < count; i++) {
      if (i === (commutes ? 2 : index)) addAddress(fn, inst, frameOperand(slot), 0);
      else fn.addOperand(inst, kept[i]);
    }
  }

  private mustCommute(fn: MachineFunction, inst: Inst, index: number): boolean {
    return index === 1 && (fn.traits(inst) & Trait.Commutable) !== 0 && fn.shape(inst)?.tiedUses[0] === 1;
  }

  private foldFor(fn: MachineFunction, inst: Inst, index: number): Fold {
    return fn.opcode(inst) < FIRST_TARGET_OPCODE ? NO_FOLD : findFold(fn.opcode(inst), this.mustCommute(fn, inst, index) ? 2 : index);
  }
}
