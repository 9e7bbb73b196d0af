/** The rules that an instruction must obey beyond the kinds of its operands. The assembler and the decoder both apply them. */
import { Feature } from '../generated/features.ts';
import { Code } from './codes.ts';
import { dppControlText } from './controls.ts';
import { Accept, Encoding, Extension, type Operand, OperandKind, Rule, Unit } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { addressDwords, addressRange, bitCount, dataDwords, FIRST_MULTISAMPLED, gathers, tupleFor } from './images.ts';
import { Field, type GpuInst } from './inst.ts';
import { classOf, type RegisterNames } from './register-names.ts';

const NEW_BROADCAST = 0x15;

export class Validator {
  /** The field that the last problem is about. */
  culprit = Field.None;
  private readonly isCompute: boolean;
  private readonly scalars = new Int32Array(8);

  constructor(
    private readonly gpu: Gpu,
    private readonly registers: RegisterNames,
  ) {
    this.isCompute = gpu.features.has(Feature.GFX90A);
  }

  /** Whether a register or constant may stand in an operand that covers `dwords` registers. */
  allows({ accepts }: Operand, code: number, dwords: number): boolean {
    const kind = classOf(code);
    if (!(accepts & kind)) return false;
    if (kind & (Accept.Inline | Accept.Literal | Accept.Off)) return true;
    return this.registers.name(code, dwords) !== '' && !(accepts & Accept.Low && code >= Code.Vgpr + 128);
  }

  /** What is wrong with the instruction, or ''. */
  problem(inst: GpuInst): string {
    const { form, fields } = inst;
    if (form.units & Unit.Valu) return this.vectorProblem(inst);
    if (form.units & Unit.Salu) {
      const needsNull = form.rules & Rule.NullOnGfx11 && this.gpu.generation >= 11;
      return needsNull && fields[Field.Src0] !== Code.Null ? this.blame(Field.Src0, 'this operand must be null') : '';
    }
    return form.encoding === Encoding.Mimg ? this.imageProblem(inst) : this.memoryProblem(inst);
  }

  private blame(field: Field, message: string): string {
    this.culprit = field;
    return message;
  }

  private vectorProblem(inst: GpuInst): string {
    const { form, fields } = inst;
    const { encoding, rules } = form;
    if (fields[Field.Src0] === Code.LdsDirect && form.name.includes('rev_') && !form.name.includes('bfrev'))
      return this.blame(Field.Src0, 'lds_direct cannot be used with this instruction');
    if (encoding === Encoding.Mai) return this.matrixProblem(inst);
    if (form.extension === Extension.Dpp) {
      const control = fields[Field.DppCtrl];
      if (dppControlText(control, this.gpu) === '') return this.blame(Field.DppCtrl, 'this GPU has no such DPP control');
      if (control >> 4 !== NEW_BROADCAST && form.operands.some(({ type, dwords }) => dwords > 1 && type !== 'mask'))
        return this.blame(Field.DppCtrl, 'DPP on 64-bit values can only be row_newbcast');
    }
    if (rules & Rule.WholeFactors && fields[Field.OpSel] & 3) return this.blame(Field.OpSel, 'op_sel cannot apply to the factors');
    if (rules & Rule.DotProduct && this.gpu.features.has(Feature.GFX940) && (fields[Field.OpSel] !== 0 || fields[Field.OpSelHi] !== 7))
      return this.blame(fields[Field.OpSel] ? Field.OpSel : Field.OpSelHi, 'dot products cannot select halves on this GPU');
    return (encoding === Encoding.Vopd && this.bankProblem(inst)) || this.busProblem(inst);
  }

  /** Scalar registers and the literal reach the lanes over a bus that carries one value, or two from GFX10 on. */
  private busProblem(inst: GpuInst): string {
    const { form, fields } = inst;
    const { operands, rules } = form;
    const { scalars, gpu } = this;
    const limit = gpu.generation >= 10 && !(rules & Rule.OneScalar) ? 2 : 1;
    let count = 0;
    if (rules & Rule.ReadsM0) scalars[count++] = Code.M0 * 4 + 1;
    else if (rules & Rule.ReadsVcc) scalars[count++] = Code.Vcc * 4 + 2;
    for (let index = 0; index < operands.length; index++) {
      const { field, kind, isResult, dwords } = operands[index];
      const code = fields[field];
      if (code >= Code.Vgpr || isResult || (kind !== OperandKind.Register && kind !== OperandKind.Constant)) continue;
      const isCarried = classOf(code) & (Accept.Scalar | Accept.Literal) && code !== Code.Null;
      if (!isCarried || (rules & Rule.LaneInM0 && field === Field.Src1 && code === Code.M0)) continue;
      const value = code * 4 + (code >= Code.Zero && code !== Code.Literal ? 0 : dwords);
      let known = 0;
      while (known < count && scalars[known] !== value) known++;
      if (known === count) scalars[count++] = value;
      if (count > limit)
        return this.blame(field, `this instruction can read only ${limit === 1 ? 'one scalar value' : 'two scalar values'}`);
    }
    return '';
  }

  private bankProblem({ form, fields }: GpuInst): string {
    if (((fields[Field.Vdst] ^ fields[Field.VdstY]) & 1) === 0) return this.blame(Field.VdstY, 'one result must be even and the other odd');
    const third = (field: Field, result: Field, half: number): number =>
      fields[Field.Accumulates] & half ? fields[result] : fields[field];
    const clash = (a: number, b: number, mask: number): boolean => a >= Code.Vgpr && b >= Code.Vgpr && ((a ^ b) & mask) === 0;
    const message = 'the two halves must read this source from different banks of registers';
    if (clash(fields[Field.Src0], fields[Field.Src0Y], 3)) return this.blame(Field.Src0Y, message);
    if (clash(fields[Field.Src1], fields[Field.Src1Y], 3)) return this.blame(Field.Src1Y, message);
    const isClash = clash(third(Field.Src2, Field.Vdst, 1), third(Field.Src2Y, Field.VdstY, 2), 1);
    return isClash ? this.blame(form.operands[form.operands.length - 1].field, message) : '';
  }

  private matrixProblem({ form, fields }: GpuInst): string {
    const result = fields[Field.Vdst];
    const sum = fields[Field.Src2];
    const { dwords } = form.operands[0];
    if (form.rules & Rule.ReadsResult || sum < Code.Vgpr) return '';
    if (sum >= Code.Agpr !== result >= Code.Agpr)
      return this.blame(Field.Src2, 'the sum and the result must be registers of the same kind');
    const overlaps = sum !== result && Math.abs(sum - result) < dwords;
    return overlaps && dwords > 4 ? this.blame(Field.Src2, 'the sum must not partly overlap the result') : '';
  }

  private memoryProblem({ form, fields }: GpuInst): string {
    const { rules, operands } = form;
    const returning = this.gpu.features.has(Feature.GFX940) ? 'sc0' : 'glc';
    if (rules & Rule.Returns && !fields[Field.Glc]) return this.blame(Field.None, `an atomic with a result needs ${returning}`);
    if (rules & Rule.ReturnsNothing && fields[Field.Glc])
      return this.blame(Field.Glc, `an atomic without a result cannot have ${returning}`);
    if (rules & Rule.ToLds && !fields[Field.Lds]) return this.blame(Field.None, 'an access without data registers needs lds');
    if (rules & Rule.UnsignedOffset && fields[Field.Offset] < 0) return this.blame(Field.Offset, "a buffer's offset cannot be negative");
    if (rules & Rule.GlobalShare) {
      if (!fields[Field.Gds]) return this.blame(Field.None, 'this instruction needs gds');
      if (this.isCompute && fields[Field.Src0] & 1) return this.blame(Field.Src0, 'this register must be even');
    } else if (this.isCompute && fields[Field.Gds]) return this.blame(Field.Gds, 'this GPU has no global data share');
    if (fields[Field.Tfe] && form.name.includes('store')) return this.blame(Field.Tfe, 'a store cannot have tfe');
    if (fields[Field.Dlc] && form.units & Unit.Atomic && form.encoding === Encoding.Mubuf && this.gpu.generation === 10)
      return this.blame(Field.Dlc, 'an atomic on a buffer cannot have dlc');
    if (fields[Field.Slc] && operands.length === 0) return this.blame(Field.Slc, 'an operation on caches cannot have nt');
    if (fields[Field.Saddr] === Code.Exec + 1) return this.blame(Field.Saddr, 'exec_hi cannot be an address');
    if (fields[Field.Scc] && form.units & Unit.Atomic && !this.gpu.features.has(Feature.GFX940) && /_f\d\d$/.test(form.name))
      return this.blame(Field.Scc, 'a floating-point atomic cannot have scc');
    if (fields[Field.Saddr] === Code.Null && form.encoding === Encoding.Global && fields[Field.Vaddr] !== 0)
      return this.blame(Field.Saddr, "write 'off' for no address");
    if (!this.isCompute) return '';
    let kinds = 0;
    for (const { field, accepts } of operands) {
      if (accepts & Accept.Agpr) kinds |= classOf(fields[field]);
      if (kinds === (Accept.Vgpr | Accept.Agpr)) return this.blame(field, 'data and result must be registers of the same kind');
    }
    return '';
  }

  private imageProblem(inst: GpuInst): string {
    const { form, fields } = inst;
    const { rules } = form;
    const mask = fields[Field.Dmask];
    if (gathers(form, this.gpu) && bitCount(mask) !== 1) return this.blame(Field.Dmask, 'this instruction needs a dmask of one bit');
    if (rules & Rule.ImageAtomic && !(form.name.includes('cmpswap') ? [3, 15] : [1, 3]).includes(mask))
      return this.blame(Field.Dmask, 'this dmask does not suit the atomic');
    if (rules & Rule.Multisampled && fields[Field.Dim] < FIRST_MULTISAMPLED) return this.blame(Field.Dim, 'the image must be multisampled');
    if (!(rules & Rule.IntersectsRay) && fields[Field.DataDwords] !== dataDwords(inst, this.gpu))
      return this.blame(Field.Vdata, `dmask, d16 and tfe ask for ${dataDwords(inst, this.gpu)} data registers`);
    if (fields[Field.MoreAddresses] > 0) return '';
    const written = fields[Field.AddressDwords];
    if (this.gpu.generation >= 10) {
      const needed = addressDwords(inst);
      const fits = written === tupleFor(needed) || (written === 8 && needed >= 5 && needed <= 7);
      return fits ? '' : this.blame(Field.Vaddr, `dim and a16 ask for ${needed} address registers`);
    }
    const { fewest, most } = addressRange(form);
    const fits = written >= fewest && (written <= most || (written === 8 && most > 4));
    return fits ? '' : this.blame(Field.Vaddr, `this address takes ${fewest} to ${most} registers`);
  }
}
