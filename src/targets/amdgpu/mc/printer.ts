/** Prints instructions as LLVM does. */
import { Code, inlineInteger, isNarrow, isWide, literalCode } from './codes.ts';
import { dppControlText, lanesOf, swizzleText } from './controls.ts';
import { Accept, Encoding, type Form, NumberFormat, type Operand, OperandKind, Rule } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { listWidths } from './images.ts';
import { dwordsOf, Field, type GpuInst } from './inst.ts';
import { type Modifier, Style } from './modifiers.ts';
import { RegisterNames } from './register-names.ts';
import { formatText, hex, signedHex, symbolicText } from './symbolic-text.ts';

const FLOATS = ['0.5', '-0.5', '1.0', '-1.0', '2.0', '-2.0', '4.0', '-4.0', '0.15915494'];
const OMODS = ['', ' mul:2', ' mul:4', ' div:2'];

/** How many entries a modifier such as op_sel has. If `endsWithResult`, the last is bit 3. */
export function bitListOf(form: Form, field: Field): { readonly length: number; readonly endsWithResult: boolean } {
  if (form.rules & Rule.PermutesLanes) return { length: 2, endsWithResult: false };
  if (form.rules & Rule.SelectsByte) return { length: 4, endsWithResult: true };
  const endsWithResult = field === Field.OpSel && form.encoding !== Encoding.Vop3p;
  return { length: form.sourceCount + Number(endsWithResult), endsWithResult };
}

export class Printer {
  /** By kind and value. Few values recur, and working one out is slow. */
  private readonly symbolicTexts = new Map<number, string>();

  constructor(
    private readonly gpu: Gpu,
    readonly registers = new RegisterNames(gpu),
  ) {}

  print(inst: GpuInst): string {
    const { form, fields } = inst;
    const { operands, modifiers } = form;
    let text = form.mnemonic;
    let separator = ' ';
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand.field === Field.VdstY) separator = ` :: ${form.partner} `;
      else if (operand.kind === OperandKind.Optional16 && fields[Field.Simm16] === 0) break;
      text += separator + this.operand(inst, operand);
      separator = operand.kind === OperandKind.ExportTarget ? ' ' : ', ';
    }
    for (let index = 0; index < modifiers.length; index++) {
      const modifier = modifiers[index];
      const value = fields[modifier.field];
      if (value !== 0 || modifier.style > Style.Hex) text += this.modifier(form, modifier, value);
    }
    return text;
  }

  /** '' if nothing can be written for the value. */
  symbolic(kind: OperandKind, value: number): string {
    const key = value * 32 + kind;
    let text = this.symbolicTexts.get(key);
    if (text === undefined) {
      text = symbolicText(kind, value, this.gpu);
      this.symbolicTexts.set(key, text);
    }
    return text;
  }

  private operand(inst: GpuInst, operand: Operand): string {
    const { fields } = inst;
    const { field, kind, accepts } = operand;
    if (kind === OperandKind.Constant) return inst.symbolic || this.constant(inst, operand);
    if (kind > OperandKind.Constant) return (kind === OperandKind.Label && inst.symbolic) || this.symbolic(kind, fields[field]);
    if (kind === OperandKind.ImageAddress && fields[Field.MoreAddresses] > 0) return this.addressList(inst);
    const code = inst.form.encoding === Encoding.Exp ? exportSource(fields, field) : fields[field];
    if (code === Code.Off) return 'off';
    const name = this.registers.name(code, dwordsOf(inst, operand));
    if (!(accepts & (Accept.Neg | Accept.Sext | Accept.Half))) return name || this.number(inst, code, operand.format);
    if (accepts & Accept.Half && code >= Code.Vgpr) return name + (fields[Field.Halves] & (operand.isResult ? 2 : 1) ? '.h' : '.l');
    let text = name || this.number(inst, code, operand.format);
    if (operand.isResult) return text;
    const bit = 1 << (field - Field.Src0);
    if (fields[Field.Sext] & bit) return `sext(${text})`;
    if (fields[Field.Abs] & bit) text = `|${text}|`;
    else if (fields[Field.Neg] & bit && name === '') return `neg(${text})`;
    return fields[Field.Neg] & bit ? `-${text}` : text;
  }

  private constant({ form, fields }: GpuInst, { format }: Operand): string {
    const value = fields[Field.Literal];
    const code = form.encoding === Encoding.Sopk ? literalCode(value, format) : Code.Literal;
    return code === Code.Literal ? hex(isNarrow(format) ? value & 0xffff : value) : inlineText(code, format);
  }

  /** A literal that equals an inline constant is written as that. */
  private number(inst: GpuInst, code: number, format: NumberFormat): string {
    if (code !== Code.Literal) return inlineText(code, format);
    if (inst.symbolic !== '') return inst.symbolic;
    const value = inst.fields[Field.Literal];
    const inline = literalCode(value, format);
    // As an integer, this high half of a double would be read as an inline constant.
    if (format === NumberFormat.F64 && value > 0 && value <= 64) return (value * 2 ** 32 * Number.MIN_VALUE).toExponential();
    return inline === Code.Literal ? hex(isNarrow(format) ? value & 0xffff : value) : inlineText(inline, format);
  }

  private addressList(inst: GpuInst): string {
    const { fields } = inst;
    const code = (index: number): number => fields[index === 0 ? Field.Vaddr : Field.SecondAddress + index - 1];
    const names = listWidths(inst, this.gpu).map((dwords, index) => this.registers.name(code(index), dwords));
    return `[${names.join(', ')}]`;
  }

  private modifier(form: Form, { name, field, style, words, initial }: Modifier, value: number): string {
    // biome-ignore format: a table
    switch (style) {
      case Style.Flag: case Style.CacheFlag: return ` ${name}`;
      case Style.Decimal: case Style.AlwaysDecimal: return ` ${name}:${value}`;
      case Style.Hex: case Style.AlwaysHex: return ` ${name}:${signedHex(value)}`;
      case Style.Word: return ` ${name}:${words[value]}`;
      case Style.Omod: return OMODS[value];
      case Style.DppControl: return ` ${dppControlText(value, this.gpu)}`;
      case Style.Dpp8: return ` dpp8:[${lanesOf(value, 8, 3)}]`;
      case Style.BoundControl: return value === 0 ? '' : ' bound_ctrl:1';
      case Style.Swizzle: return value === 0 ? '' : ` offset:${swizzleText(value)}`;
      case Style.Format: return value === initial ? '' : ` format:${formatText(value, this.gpu)}`;
      default: return bitList(form, name, field, value);
    }
  }
}

function inlineText(code: number, format: NumberFormat): string {
  if (code < Code.Half) return `${inlineInteger(code)}`;
  return code === Code.InverseTwoPi && isWide(format) ? '0.15915494309189532' : FLOATS[code - Code.Half];
}

function bitList(form: Form, name: string, field: Field, value: number): string {
  const usual = field === Field.OpSelHi && !(form.rules & Rule.Mixed) ? (1 << form.sourceCount) - 1 : 0;
  if (value === usual) return '';
  const { length, endsWithResult } = bitListOf(form, field);
  return ` ${name}:[${lanesOf(endsWithResult ? (value & ((1 << (length - 1)) - 1)) | ((value >> 3) << (length - 1)) : value, length, 1)}]`;
}

/** A compressed export has two registers, and each is written twice. */
function exportSource(fields: Int32Array, field: Field): number {
  const index = field === Field.Vdata ? 3 : field - Field.Src0;
  if (((fields[Field.Dmask] >> index) & 1) === 0) return Code.Off;
  return fields[fields[Field.Compr] ? Field.Src0 + (index >> 1) : field];
}
