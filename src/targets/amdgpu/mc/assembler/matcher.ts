/** Fits what a statement says to a form. Of the forms that do not fit, the one that got furthest explains why. */
import type { Expression } from '../../../../mc/assembler/expressions.ts';
import { times } from '../../../../support/arrays.ts';
import type { Packer } from '../bits.ts';
import { Code, isNarrow, isWide } from '../codes.ts';
import { Accept, Encoding, Extension, type Form, type Operand, OperandKind, Rule } from '../forms.ts';
import type { Gpu } from '../gpu.ts';
import { listWidths } from '../images.ts';
import { dwordsOf, Field, type GpuInst } from '../inst.ts';
import { Style } from '../modifiers.ts';
import { bitListOf } from '../printer.ts';
import { classOf } from '../register-names.ts';
import type { Validator } from '../validation.ts';
import { ConstantEncoder, UNFIT } from './constants.ts';
import { Half, Kind, Written } from './written.ts';
import { unknownModifier, WrittenModifier } from './written-modifiers.ts';

export const MAX_OPERANDS = 16;
const SOURCE_MODIFIERS = Accept.Neg | Accept.Abs | Accept.Sext;
const INVALID = 'invalid operand for instruction';

export class Matcher {
  readonly operands = times(MAX_OPERANDS, () => new Written());
  readonly modifiers = times(MAX_OPERANDS, () => new WrittenModifier());
  operandCount = 0;
  modifierCount = 0;
  /** Where the statement ends. */
  end = 0;
  /** After a match: the literal or branch target that is not yet a number. */
  reference: Expression | undefined = undefined;
  problem = '';
  problemStart = 0;
  /** By field: where its operand or modifier was written. */
  private readonly starts = new Int32Array(Field.Count);
  private readonly constants = new ConstantEncoder();
  private hasLiteral = false;

  constructor(
    private readonly gpu: Gpu,
    private readonly inst: GpuInst,
    private readonly packer: Packer,
    private readonly validator: Validator,
  ) {}

  /** `start` is that of the statement. */
  match(forms: readonly Form[], start: number): boolean {
    const { inst, validator } = this;
    this.problemStart = -1;
    for (let index = 0; index < forms.length; index++) {
      if (!this.fits(forms[index])) continue;
      this.problem = validator.problem(inst);
      if (this.problem === '') return true;
      // Places from earlier statements are before this one.
      this.problemStart = Math.max(this.starts[validator.culprit], start);
      return false;
    }
    return false;
  }

  private fail(start: number, problem: string): false {
    if (start > this.problemStart) {
      this.problemStart = start;
      this.problem = problem;
    }
    return false;
  }

  private fits(form: Form): boolean {
    const { operands } = form;
    const { inst, operandCount } = this;
    inst.start(form);
    this.reference = undefined;
    this.hasLiteral = false;
    // The widths of some operands depend on modifiers, which are nevertheless blamed last.
    const stray = this.applyModifiers(form);
    let next = 0;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operandCount < operands.length && this.mayOmit(form, operand, next)) continue;
      if (next === operandCount)
        return this.fail(this.modifierCount > 0 ? this.modifiers[0].start : this.end, 'too few operands for instruction');
      const written = this.operands[next++];
      this.starts[operand.field] = written.start;
      if (!this.applyOperand(operand, written)) return false;
    }
    if (next < operandCount) return this.failOnExtra(this.operands[next]);
    if (stray >= 0) return this.fail(this.modifiers[stray].start, 'this modifier does not go with the others, or is out of order');
    return this.finish(form);
  }

  /** A modifier that the instruction lacks was read as a symbol. */
  private failOnExtra({ kind, expression, start }: Written): false {
    const word = kind === Kind.Symbolic && typeof expression === 'object' && 'symbol' in expression ? expression.spelling : '';
    return this.fail(start, word === '' ? INVALID : unknownModifier(word, this.gpu));
  }

  private mayOmit({ encoding, extension, operands }: Form, { kind }: Operand, next: number): boolean {
    if (kind === OperandKind.Optional16 || kind === OperandKind.ScalarOffset) return next === this.operandCount;
    if (kind !== OperandKind.Vcc) return false;

    return this.gpu.generation >= 10
      ? extension !== Extension.Sdwa || encoding !== Encoding.Vopc
      : extension === Extension.None && operands.length < 5;
  }

  /** Returns the first modifier that the form does not take there, or -1. */
  private applyModifiers(form: Form): number {
    const { fields } = this.inst;
    const known = form.modifiers;
    let from = 0;
    let cacheFlags = 0;
    for (let index = 0; index < this.modifierCount; index++) {
      const { modifier, value, start } = this.modifiers[index];
      const { field, style } = modifier;
      let at = from;
      while (at < known.length && (known[at].field !== field || known[at].style !== style)) at++;
      if (at === known.length || (style === Style.CacheFlag && cacheFlags & (1 << at))) return index;
      if (style === Style.CacheFlag) {
        cacheFlags |= 1 << at;
        while (at > 0 && known[at - 1].style === Style.CacheFlag) at--;
        from = at;
      } else from = at + 1;
      this.starts[field] = start;
      fields[field] = style === Style.Bits ? this.bitList(form, field, value) : Math.max(Math.min(value, 0x7fffffff), -0x80000000);
    }
    return -1;
  }

  private bitList(form: Form, field: Field, written: number): number {
    const { length, endsWithResult } = bitListOf(form, field);
    const sources = length - Number(endsWithResult);
    const bits = (written & ((1 << sources) - 1)) | (endsWithResult ? ((written >> sources) & 1) << 3 : 0);
    return bits & this.packer.bitsOf(form).stored[field];
  }

  private has(field: Field): boolean {
    for (let index = 0; index < this.modifierCount; index++) if (this.modifiers[index].modifier.field === field) return true;
    return false;
  }

  private finish(form: Form): boolean {
    const { fields } = this.inst;
    const { extension, encoding } = form;
    if (extension >= Extension.Dpp && !this.has(Field.DppCtrl))
      return this.fail(this.end, 'DPP needs a control, such as quad_perm or row_shl');
    if (fields[Field.Offset] !== 0 && !this.packer.holdsOffset(form, fields[Field.Offset])) {
      const { offsetWidth, isOffsetSigned } = this.packer.bitsOf(form);
      return this.fail(this.starts[Field.Offset], `expected ${isOffsetSigned ? 'a signed' : 'an unsigned'} offset of ${offsetWidth} bits`);
    }
    if (encoding === Encoding.Exp) enableSources(fields);
    const needsDimension = encoding === Encoding.Mimg && this.gpu.generation >= 10 && !(form.rules & Rule.IntersectsRay);
    return !needsDimension || this.has(Field.Dim) || this.fail(this.end, 'an image instruction needs dim');
  }

  private applyOperand(operand: Operand, written: Written): boolean {
    const { fields } = this.inst;
    const { kind, field } = operand;
    if (kind <= OperandKind.ImageAddress) {
      if (written.kind === Kind.List)
        return (
          (kind === OperandKind.ImageAddress && this.addressList(written)) ||
          this.fail(written.start, 'this list does not suit dim and a16')
        );
      return written.kind === Kind.Register ? this.register(operand, written) : this.constant(operand, written);
    }
    const isFloatForInteger = written.kind === Kind.Float && operand.type === 'b32';
    if (kind === OperandKind.Constant && written.kind !== Kind.Register && !isFloatForInteger) return this.constant(operand, written);
    if (written.modifiers !== Accept.None) return this.fail(written.start, INVALID);
    if (kind <= OperandKind.Constant) {
      const isRight =
        written.kind === Kind.Register && written.code === fields[field] && (kind === OperandKind.Off || written.dwords === operand.dwords);
      return isRight || this.fail(written.start, INVALID);
    }
    if (kind === OperandKind.Label && written.kind === Kind.Symbolic) {
      this.reference = written.expression;
      return true;
    }
    if (written.kind !== Kind.Integer) return this.fail(written.start, INVALID);
    const min =
      kind === OperandKind.ScalarOffset
        ? -0x80000000
        : kind === OperandKind.Unsigned16 || kind === OperandKind.Optional16 || kind === OperandKind.Probe
          ? 0
          : -0x8000;
    const max = kind === OperandKind.ScalarOffset ? 0x7fffffff : kind === OperandKind.Probe ? 127 : 0xffff;
    fields[field] = written.value;
    return (written.value >= min && written.value <= max) || this.fail(written.start, `expected a number from ${min} to ${max}`);
  }

  private register(operand: Operand, written: Written): boolean {
    const { inst } = this;
    const { fields } = inst;
    const { code, half } = written;
    if (inst.form.encoding === Encoding.Mimg && operand.dwords === 0)
      fields[operand.field === Field.Vdata ? Field.DataDwords : Field.AddressDwords] = written.dwords;
    const dwords = dwordsOf(inst, operand);
    const isRightSize =
      code === Code.Off ? operand.dwords > 0 || dwords === 0 : written.dwords === dwords || (written.dwords === 0 && dwords > 0);
    const isHalfWanted = (operand.accepts & Accept.Half) !== 0 && code >= Code.Vgpr;
    if (!isRightSize || !this.validator.allows(operand, code, dwords) || isHalfWanted !== (half !== Half.None))
      return this.fail(written.start, INVALID);
    if (written.modifiers & ~operand.accepts) return this.fail(written.start, 'this operand cannot have that modifier');
    if (half === Half.High) fields[Field.Halves] |= operand.isResult ? 2 : 1;
    fields[operand.field] = code;
    this.setModifiers(operand.field, written.modifiers);
    return true;
  }

  /** An operand without modifiers of its own takes them worked into the number, if it can be a literal. */
  private constant(operand: Operand, written: Written): boolean {
    const { fields } = this.inst;
    const { accepts, format, kind, field } = operand;
    const isMandatory = kind === OperandKind.Constant;
    const takesLiteral = isMandatory || (accepts & Accept.Literal) !== 0;
    const applied = accepts & SOURCE_MODIFIERS || !takesLiteral ? Accept.None : written.modifiers & this.foldable(operand);
    if (written.modifiers & ~applied & ~accepts) return this.fail(written.start, 'this operand cannot have that modifier');
    if (written.kind === Kind.Symbolic) {
      if (!takesLiteral || isWide(format) || isNarrow(format))
        return this.fail(written.start, 'expected a number that is known at this point');
      if (this.hasLiteral) return this.fail(written.start, 'an instruction can have only one literal');
      this.reference = written.expression;
      this.hasLiteral = true;
      fields[field] = Code.Literal;
      return true;
    }
    const encoded = this.constants.encode(written, format, applied);
    if (encoded === UNFIT) return this.fail(written.start, takesLiteral ? 'this number does not fit in the operand' : INVALID);
    const code = isMandatory ? Code.Literal : encoded;
    if (!isMandatory && !(accepts & classOf(code)))
      return this.fail(written.start, accepts & Accept.Inline ? 'this operand cannot be a literal' : INVALID);
    if (code === Code.Literal) {
      const { literal } = this.constants;
      if (this.hasLiteral && (this.reference !== undefined || fields[Field.Literal] !== literal))
        return this.fail(written.start, 'an instruction can have only one literal');
      this.hasLiteral = true;
      fields[Field.Literal] = literal;
    }
    fields[field] = code;
    this.setModifiers(field, written.modifiers & ~applied);
    return true;
  }

  private foldable({ type }: Operand): Accept {
    if (type.startsWith('f') || this.inst.form.rules & Rule.FloatModifiers) return Accept.Neg | Accept.Abs;
    return this.gpu.generation < 11 && this.inst.form.encoding <= Encoding.Vopc && this.inst.form.encoding >= Encoding.Vop1
      ? Accept.Sext
      : Accept.None;
  }

  private setModifiers(field: Field, modifiers: Accept): void {
    const { fields } = this.inst;
    if (modifiers & Accept.Neg) fields[Field.Neg] |= 1 << (field - Field.Src0);
    if (modifiers & Accept.Abs) fields[Field.Abs] |= 1 << (field - Field.Src0);
    if (modifiers & Accept.Sext) fields[Field.Sext] |= 1 << (field - Field.Src0);
  }

  private addressList({ list = [] }: Written): boolean {
    const { fields } = this.inst;
    const widths = listWidths(this.inst, this.gpu);
    if (widths.length !== list.length || list.some(({ code, dwords }, index) => classOf(code) !== Accept.Vgpr || dwords !== widths[index]))
      return false;
    for (const [index, { code }] of list.entries()) fields[index === 0 ? Field.Vaddr : Field.SecondAddress + index - 1] = code;
    fields[Field.AddressDwords] = widths[0];
    fields[Field.MoreAddresses] = list.length - 1;
    fields[Field.Nsa] = Math.ceil((list.length - 1) / 4);
    return true;
  }
}

/** A compressed export sends its first and third operands, each as two components. */
function enableSources(fields: Int32Array): void {
  if (fields[Field.Compr]) {
    fields[Field.Src1] = fields[Field.Src2];
    fields[Field.Src2] = fields[Field.Vdata] = Code.Off;
  }
  for (const [index, field] of [Field.Src0, Field.Src1, Field.Src2, Field.Vdata].entries())
    if (fields[field] !== Code.Off) fields[Field.Dmask] |= fields[Field.Compr] ? 3 << (2 * index) : 1 << index;
}
