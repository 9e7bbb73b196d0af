/** A source that is the same in every lane: a scalar register, a constant, or a value that the hardware supplies. */
import { Code, inlineConstant, isInline } from '../../../targets/amdgpu/mc/codes.ts';
import { NumberFormat } from '../../../targets/amdgpu/mc/forms.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { unsupported } from '../fault.ts';
import { addressOf, PRIVATE_APERTURE, SHARED_APERTURE } from '../memory/address-space.ts';
import type { Wave } from '../wave.ts';

/** The shared base and limit, and then the private ones. */
const APERTURES = [SHARED_APERTURE, SHARED_APERTURE, PRIVATE_APERTURE, PRIVATE_APERTURE];

export class ScalarSource {
  private constructor(
    /** `Code.Literal` for any constant. */
    private readonly code: number,
    private readonly lowWord: number,
    private readonly highWord: number,
  ) {}

  static register(code: number): ScalarSource {
    return new ScalarSource(code, 0, 0);
  }

  static constant(low: number, high = 0): ScalarSource {
    return new ScalarSource(Code.Literal, low, high);
  }

  /** `format` is how to read a constant, where a modifier overrides the operand's own way. */
  static of(
    { form, fields }: GpuInst,
    field: Field,
    format = form.operands.find((operand) => operand.field === field)?.format,
  ): ScalarSource {
    const code = fields[field];
    if (code < Code.Zero || (code >= Code.Vccz && code <= Code.Scc)) return ScalarSource.register(code);
    if (isInline(code)) {
      const { low, high } = inlineConstant(code, format ?? NumberFormat.B32);
      return ScalarSource.constant(low, high);
    }
    if (code === Code.Literal) {
      const literal = fields[Field.Literal];
      if (format === NumberFormat.F64) return ScalarSource.constant(0, literal);
      return ScalarSource.constant(literal, form.name.endsWith('_i64') ? literal >> 31 : 0);
    }
    const aperture = code - Code.SharedBase;
    return ScalarSource.constant(aperture & 1 ? -1 : 0, APERTURES[aperture] ?? unsupported(`the operand with the code ${code}`));
  }

  low(wave: Wave): number {
    const { code } = this;
    if (code < Code.Zero) return wave.scalars[code];
    if (code === Code.Literal) return this.lowWord;
    return code === Code.Scc ? wave.scc : Number(wave.isZero(code === Code.Vccz ? Code.Vcc : Code.Exec));
  }

  high(wave: Wave): number {
    return this.code + 1 < Code.Zero ? wave.scalars[this.code + 1] : this.highWord;
  }

  address(wave: Wave): number {
    return addressOf(this.low(wave), this.high(wave));
  }
}
