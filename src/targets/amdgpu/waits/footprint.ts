/** The physical registers that an instruction reads and writes, as operand codes, and the rules by which it waits. */
import { FIRST_TARGET_OPCODE, Trait } from '../../../mc/instructions.ts';
import type { RegClass } from '../../../mc/registers.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, NO_INST, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { IntList } from '../../../support/arrays.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { AmdgpuReg } from '../generated/registers.ts';
import { HazardRules } from '../hazard-rules.ts';
import { Code } from '../mc/codes.ts';
import { Field } from '../mc/inst.ts';
import { fieldsOf, Unit, unitsOf } from '../mc/units.ts';
import { RETURN_ADDRESS } from '../registers.ts';

interface Description {
  readonly rules: HazardRules;
  readonly units: number;
  /** By operand. */
  readonly fields: readonly Field[];
}

export class Footprint {
  rules!: HazardRules;
  units = 0;
  /** The results come first. */
  resultCount = 0;
  readonly codes = new IntList(64);
  readonly words = new IntList(64);
  readonly fields = new IntList<Field>(64);
  private readonly descriptions: (Description | undefined)[];

  constructor(private readonly fn: MachineFunction) {
    this.descriptions = new Array(fn.machine.instructions.opcodeLimit).fill(undefined);
  }

  get length(): number {
    return this.codes.length;
  }

  /** Returns whether `inst` makes any code. Empty inline assembly does not, though it claims registers. */
  read(inst: Inst): boolean {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const shape = fn.shape(inst);
    this.codes.length = this.words.length = this.fields.length = 0;
    if (!shape) return false;
    const { rules, units, fields } = this.descriptions[opcode] ?? this.describe(opcode);
    this.rules = rules;
    this.units = units;
    const { classes, defCount, implicitDefs, implicitUses } = shape;
    for (let i = 0; i < defCount; i++) this.addOperand(inst, i, classes[i], Field.Vdst);
    for (let i = 0; i < implicitDefs.length; i++) this.add(implicitDefs[i] as Reg, Field.Sdst);
    if (fn.traits(inst) & Trait.Call) this.add(RETURN_ADDRESS, Field.Sdst);
    const swaps = opcode === Amdgpu.V_SWAP_B32;
    if (swaps) this.add(fn.reg(inst, 1), Field.Vdst);
    this.resultCount = this.length;
    if (swaps) this.add(fn.reg(inst, 0), Field.Src1);
    for (let i = defCount; i < classes.length; i++) this.addOperand(inst, i, classes[i], i < fields.length ? fields[i] : Field.Src0);
    for (let i = 0; i < implicitUses.length; i++) if (implicitUses[i] !== AmdgpuReg.EXEC) this.add(implicitUses[i] as Reg, Field.Src2);
    return opcode !== Op.INLINE_ASM || fn.inlineAsms[smallImmValue(fn.operand(inst, defCount))].template !== '';
  }

  private addOperand(inst: Inst, index: number, regClass: number, field: Field): void {
    const { fn } = this;
    const reg = fn.reg(inst, index);
    if (!isPhysical(reg)) return;
    this.add(fn.opcode(inst) === Op.INLINE_ASM ? fn.machine.registers.view(reg, regClass as RegClass) : reg, field);
  }

  private add(reg: Reg, field: Field): void {
    if (reg === (AmdgpuReg.SCC as number) || reg === (AmdgpuReg.MODE as number)) return;
    const { tables, unitStart } = this.fn.machine.registers;
    const code = tables.encodings[reg];
    if (code > Code.Exec + 1 && code < Code.Vgpr) return;
    this.codes.push(code);
    this.words.push(unitStart[reg + 1] - unitStart[reg]);
    this.fields.push(field);
  }

  private describe(opcode: number): Description {
    let description: Description = { rules: new HazardRules('', Unit.Valu), units: Unit.Valu, fields: [] };
    if (opcode >= FIRST_TARGET_OPCODE) {
      const { instructions } = this.fn.machine;
      const name = instructions.name(opcode).replace(/_[a-z]\w*$/, '');
      const units = unitsOf(opcode);
      // The rules take the tied source for the sum, and so a sparse product's indexes for a factor.
      const third = units & Unit.Matrix && fieldsOf(opcode).includes(Field.Old) ? Field.Src1 : Field.Src2;
      const fields = fieldsOf(opcode).map((field) => (field === Field.Old ? Field.Src2 : field === Field.Src2 ? third : field));
      description = { rules: new HazardRules(name.toLowerCase(), units), units, fields };
    }
    this.descriptions[opcode] = description;
    return description;
  }
}

/** Puts an instruction whose one operand is a number, such as `s_nop`, before `inst`, or last in `block` if that is `NO_INST`. */
export function insertControl(fn: MachineFunction, block: Block, inst: Inst, opcode: number, immediate: number): void {
  fn.currentOrigin = inst === NO_INST ? -1 : fn.origin(inst);
  const control = fn.create(opcode, 0);
  fn.addOperand(control, fn.pool.imm(immediate));
  fn.insert(block, inst, control);
}
