/** The compiler's back end. It fills a form's fields from a machine instruction's operands, which the description names after them. */
import type { AsmDialect } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { ROWS } from '../generated/forms.ts';
import { REGISTER_TABLES } from '../generated/registers.ts';
import { CODE_OBJECT_VERSION, CodeObjectBackend } from './code-object.ts';
import { Code, inlineCode, isNarrow } from './codes.ts';
import { Encoding, Extension, type Form, NumberFormat, type Operand, OperandKind, Rule, Unit } from './forms.ts';
import { type Gpu, targetId } from './gpu.ts';
import { Field, GpuInst } from './inst.ts';
import { Cache, Mod } from './modifiers.ts';
import { classOf } from './register-names.ts';
import { makeForm, shapeOf } from './shapes.ts';
import { fieldsOf, signatureOf } from './units.ts';

export class AmdgpuBackend extends CodeObjectBackend {
  readonly dialect: AsmDialect;
  private readonly lowered = new GpuInst();
  private readonly names = ROWS.names.split(' ');
  private readonly forms: (Form | undefined)[] = new Array(this.names.length).fill(undefined);
  /** By row, beside its form: the description of each machine operand that holds a register or a constant. */
  private readonly operands: (readonly Operand[])[] = new Array(this.names.length).fill([]);

  constructor(gpu: Gpu, version = CODE_OBJECT_VERSION) {
    super(gpu);
    this.elf.abiVersion = version - 2;
    const preamble = [`.amdgcn_target "amdgcn-amd-amdhsa--${targetId(gpu)}"`, `.amdhsa_code_object_version ${version}`];
    this.dialect = { typePrefix: '@', preamble: preamble.map((line) => `\t${line}`) };
  }

  /** With what its operands accept on this processor. */
  formOf(opcode: number): Form {
    return this.forms[opcode - FIRST_TARGET_OPCODE] ?? this.describe(opcode);
  }

  private describe(opcode: number): Form {
    const row = opcode - FIRST_TARGET_OPCODE;
    const signature = signatureOf(opcode);
    if (signature.encoding === Encoding.None) throw new Error(`opcode ${opcode} has no encoding`);
    const shape = shapeOf(signature, signature.units & Unit.Dpp ? Extension.Dpp : Extension.None, this.gpu);
    this.forms[row] = makeForm(shape, this.names[row], ROWS.opcodes[row]);
    this.operands[row] = fieldsOf(opcode).map((field) => shape.operands.find((operand) => operand.field === field) as Operand);
    return this.forms[row];
  }

  protected lower(inst: McInst): GpuInst {
    const { lowered } = this;
    const { fields } = lowered;
    const form = this.formOf(inst.opcode);
    const order = fieldsOf(inst.opcode);
    const operands = this.operands[inst.opcode - FIRST_TARGET_OPCODE];
    lowered.start(form);
    for (let index = 0; index < order.length; index++) {
      const field = order[index];
      const kind = inst.kinds[index];
      const value = inst.values[index];
      if (field === Field.Mods && value !== 0) this.unpackModifiers(value);
      else if (field > Field.Soffset) fields[field] = kind === McOperandKind.Imm ? value : 0;
      else {
        const operand = operands[index];
        if (kind === McOperandKind.Reg) fields[field] = REGISTER_TABLES.encodings[value];
        else fields[field] = kind === McOperandKind.Imm ? this.constantCode(operand, value, inst.extras[index]) : Code.Literal;
        if (operand.kind === OperandKind.Register && !(classOf(fields[field]) & operand.accepts))
          throw new Error(`operand ${index} of ${form.mnemonic} cannot be code ${fields[field]}`);
      }
    }
    if (form.rules & Rule.Returns) fields[Field.Glc] = 1;
    if (fields[Field.Offset] !== 0 && !this.packer.holdsOffset(form, fields[Field.Offset]))
      throw new Error(`the offset of ${form.mnemonic} is out of range`);
    return lowered;
  }

  private constantCode({ kind, format }: Operand, low: number, high: number): number {
    const code = kind === OperandKind.Constant ? Code.Literal : inlineCode(low, high, format);
    if (code !== Code.Literal) return code;
    // A literal is the high half of a double. Whether a 64-bit integer extends it with its sign depends on the instruction.
    if (format === NumberFormat.F64 ? low !== 0 : format === NumberFormat.I64 && (high !== 0 || low < 0))
      throw new Error(`a 64-bit constant in ${this.lowered.form.mnemonic} fits no literal`);
    this.lowered.fields[Field.Literal] = format === NumberFormat.F64 ? high : isNarrow(format) ? low & 0xffff : low;
    return code;
  }

  private unpackModifiers(mods: number): void {
    const { form, fields } = this.lowered;
    if (!(form.units & Unit.Valu)) {
      fields[Field.Glc] = mods & Cache.Sc0;
      fields[Field.Slc] = mods & Cache.Nt ? 1 : 0;
      fields[Field.Scc] = mods & Cache.Sc1 ? 1 : 0;
    } else if (form.encoding === Encoding.Mai) {
      fields[Field.Cbsz] = mods & 7;
      fields[Field.Abid] = (mods >> 3) & 15;
      fields[Field.Blgp] = mods >> 7;
    } else {
      fields[Field.Neg] = mods & 7;
      fields[form.encoding === Encoding.Vop3p && !(form.rules & Rule.Mixed) ? Field.NegHi : Field.Abs] = (mods >> 3) & 7;
      fields[Field.Clamp] = mods & Mod.Clamp ? 1 : 0;
      fields[Field.Omod] = (mods >> Mod.OmodShift) & 3;
      fields[Field.OpSel] = (mods >> Mod.OpSelShift) & 15;
      fields[Field.OpSelHi] ^= mods >> Mod.OpSelHiShift;
      const { stored } = this.packer.bitsOf(form);
      for (let field = Field.Neg; field <= Field.Omod; field++)
        if (fields[field] & ~stored[field]) throw new Error(`${form.mnemonic} cannot have the modifiers ${mods}`);
    }
  }
}
