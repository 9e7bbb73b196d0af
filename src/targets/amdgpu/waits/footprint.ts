/** The physical registers that an instruction reads and writes, as operand codes, and the rules by which it waits. */
import { FIRST_TARGET_OPCODE, Trait } from '../../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../../mc/registers.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, NO_INST, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { withRoom } from '../../../support/arrays.ts';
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
  /** Triples of an operand's index or the complement of a register, its field, and its class if it must be viewed in that. Results come first. */
  readonly parts: readonly number[];
  readonly resultParts: number;
}

const PART = 3;
const ASSEMBLY_RULES = new HazardRules('', Unit.Valu);

export class Footprint {
  rules = ASSEMBLY_RULES;
  units = 0;
  length = 0;
  /** The results come first. */
  resultCount = 0;
  codes = new Int32Array(64);
  words = new Int32Array(64);
  fields = new Int32Array(64);
  private readonly descriptions: (Description | undefined)[];
  /** By register. -1 for those that nothing waits for. */
  private readonly codeOf: Int32Array;

  constructor(private readonly fn: MachineFunction) {
    this.descriptions = new Array(fn.machine.instructions.opcodeLimit).fill(undefined);
    this.codeOf = new Int32Array(fn.machine.registers.tables.encodings);
    this.codeOf[AmdgpuReg.SCC] = this.codeOf[AmdgpuReg.MODE] = -1;
  }

  /** Returns whether `inst` makes any code. Empty inline assembly does not, though it claims registers. */
  read(inst: Inst): boolean {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const description = this.descriptions[opcode] ?? this.describe(inst);
    this.length = this.resultCount = 0;
    if (!description) return false;
    const { parts, resultParts } = description;
    const { codes, words, fields, codeOf } = this;
    const { registers } = fn.machine;
    const { unitStart } = registers;
    let length = 0;
    for (let at = 0; at < parts.length; at += PART) {
      const index = parts[at];
      let reg = (index < 0 ? ~index : fn.operand(inst, index)) as Reg;
      if (!isPhysical(reg)) continue;
      if (parts[at + 2] !== NO_CLASS) reg = registers.view(reg, parts[at + 2] as RegClass);
      const code = codeOf[reg];
      if (code < 0 || (code > Code.Exec + 1 && code < Code.Vgpr)) continue;
      codes[length] = code;
      words[length] = unitStart[reg + 1] - unitStart[reg];
      fields[length++] = parts[at + 1];
      if (at < resultParts) this.resultCount = length;
    }
    this.length = length;
    this.rules = description.rules;
    this.units = description.units;
    return opcode !== Op.INLINE_ASM || fn.inlineAsms[smallImmValue(fn.operand(inst, fn.defCount(inst)))].template !== '';
  }

  private describe(inst: Inst): Description | undefined {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const shape = fn.shape(inst);
    if (!shape) return undefined;
    const { classes, defCount, implicitDefs, implicitUses } = shape;
    const isAssembly = opcode < FIRST_TARGET_OPCODE;
    const units = isAssembly ? Unit.Valu : unitsOf(opcode);
    const fields = isAssembly ? [] : fieldsOf(opcode);
    // The rules take the tied source for the sum, and so a sparse product's indexes for a factor.
    const third = units & Unit.Matrix && fields.includes(Field.Old) ? Field.Src1 : Field.Src2;
    const parts: number[] = [];
    const add = (index: number, field: Field): number => parts.push(index, field, isAssembly && index >= 0 ? classes[index] : NO_CLASS);
    for (let i = 0; i < defCount; i++) add(i, Field.Vdst);
    for (const reg of implicitDefs) add(~reg, Field.Sdst);
    if (fn.traits(inst) & Trait.Call) add(~RETURN_ADDRESS, Field.Sdst);
    if (opcode === Amdgpu.V_SWAP_B32) add(1, Field.Vdst);
    const resultParts = parts.length;
    if (opcode === Amdgpu.V_SWAP_B32) add(0, Field.Src1);
    for (let i = defCount; i < classes.length; i++) {
      const field = fields[i] ?? Field.Src0;
      if (field !== Field.Mods && field !== Field.Offset) add(i, field === Field.Old ? Field.Src2 : field === Field.Src2 ? third : field);
    }
    for (const reg of implicitUses) if (reg !== AmdgpuReg.EXEC) add(~reg, Field.Src2);
    if (isAssembly) {
      this.codes = withRoom(this.codes, parts.length);
      this.words = withRoom(this.words, parts.length);
      this.fields = withRoom(this.fields, parts.length);
      return { rules: ASSEMBLY_RULES, units, parts, resultParts };
    }
    const name = fn.machine.instructions.name(opcode).replace(/_[a-z]\w*$/, '');
    this.descriptions[opcode] = { rules: new HazardRules(name.toLowerCase(), units), units, parts, resultParts };
    return this.descriptions[opcode];
  }
}

const footprints = new WeakMap<MachineFunction, Footprint>();

/** The passes share one, so that each opcode is described once. */
export function footprintFor(fn: MachineFunction): Footprint {
  if (!footprints.has(fn)) footprints.set(fn, new Footprint(fn));
  return footprints.get(fn) as Footprint;
}

/** Puts an instruction whose one operand is a number, such as `s_nop`, before `inst`, or last in `block` if that is `NO_INST`. */
export function insertControl(fn: MachineFunction, block: Block, inst: Inst, opcode: number, immediate: number): void {
  fn.currentOrigin = inst === NO_INST ? -1 : fn.origin(inst);
  const control = fn.create(opcode, 0);
  fn.addOperand(control, fn.pool.imm(immediate));
  fn.insert(block, inst, control);
}
