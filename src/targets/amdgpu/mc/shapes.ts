/**
 * Fits a signature to a processor. The descriptions give the 32-bit and 64-bit forms with all that their operands can ever be; the rules
 * here take away what a generation lacks, add source modifiers, and derive the SDWA and DPP forms.
 */
import { Feature } from '../generated/features.ts';
import { Code, isNarrow } from './codes.ts';
import {
  Accept,
  Encoding,
  Extension,
  type Form,
  NumberFormat,
  type Operand,
  OperandKind,
  Rule,
  type Shape,
  type Signature,
  Unit,
} from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field } from './inst.ts';
import { modifiersOf, WHOLE_REGISTER } from './modifiers.ts';

const isSource = ({ field }: Operand): boolean => field >= Field.Src0 && field <= Field.Src2;
const isFloat = ({ type }: Operand): boolean => type.includes('f');
const isShort = (encoding: Encoding): boolean => encoding >= Encoding.Vop1 && encoding <= Encoding.Vopc;

export function extensionsOf({ encoding, rules, operands }: Signature, { generation, features }: Gpu): Extension[] {
  if (rules & Rule.NoExtensions || (generation >= 11 && operands.length === 0)) return [];
  const widest = Math.max(0, ...operands.map(({ type, dwords }) => (type === 'mask' ? 0 : dwords)));
  const isCompare = encoding === Encoding.Vopc;
  if (generation >= 11) {
    const isPacked = encoding === Encoding.Vop3p && (rules & Rule.Mixed || (rules & Rule.DotProduct && isFloat(operands[0])));
    return widest < 2 && (isShort(encoding) || encoding === Encoding.Vop3 || isPacked) ? [Extension.Dpp, Extension.Dpp8] : [];
  }
  if (!isShort(encoding)) return [];
  const hasSdwa = (widest < 2 || rules & Rule.SelectsSourceOnly) && !(rules & Rule.ReadsResult);
  const hasDpp = !isCompare && (widest < 2 || features.has(Feature.GFX90A));
  return [...(hasSdwa ? [Extension.Sdwa] : []), ...(!hasDpp ? [] : generation < 10 ? [Extension.Dpp] : [Extension.Dpp, Extension.Dpp8])];
}

/** The SDWA form of a comparison has two shapes, since VCC as its result is encoded apart. */
export function shapesOf(signature: Signature, extension: Extension, gpu: Gpu): Shape[] {
  const shape = shapeOf(signature, extension, gpu);
  const [first, ...rest] = shape.operands;
  if (extension !== Extension.Sdwa || first?.kind !== OperandKind.Vcc) return [shape];
  return [
    shape,
    { ...shape, operands: [{ ...first, kind: OperandKind.Register, accepts: Accept.Sgpr | Accept.M0 | Accept.Exec }, ...rest] },
  ];
}

export function shapeOf(signature: Signature, extension: Extension, gpu: Gpu): Shape {
  const { encoding, rules } = signature;
  const written = signature.operands.filter(({ field }) => !(field === Field.Sdst && rules & Rule.WritesExec && gpu.generation >= 10));
  const operands = written.map((operand) => fit(operand, signature, extension, gpu));
  const keys = modifierKeys(signature, extension).split(' ');
  const modifiers = keys.flatMap((key) => (key === '' ? [] : modifiersOf(key, gpu, encoding)));
  const initial = [...signature.fixed];
  for (const { field, initial: value } of modifiers) if (value !== 0) initial.push(field, value);
  for (const { field, kind } of operands) {
    if (kind === OperandKind.Vcc) initial.push(field, Code.Vcc);
    else if (kind === OperandKind.Off) initial.push(field, Code.Off);
    else if (kind === OperandKind.Constant) initial.push(field, Code.Literal);
    else if (field === Field.Vaddr && encoding === Encoding.Scratch && gpu.features.has(Feature.ScratchBoth))
      initial.push(Field.ScratchVector, 1);
  }
  if (extension === Extension.Sdwa && rules & Rule.SelectsSourceOnly) initial.push(Field.DstSel, WHOLE_REGISTER);
  const sourceCount = operands.filter(isSource).length;
  if (keys.includes('op_sel_hi') && !(rules & Rule.Mixed)) initial.push(Field.OpSelHi, (1 << sourceCount) - 1);
  if (encoding === Encoding.Smem && !operands.some(({ field }) => field === Field.Soffset)) initial.push(Field.Soffset, Code.Off);
  const units = signature.units | [Unit.None, Unit.Sdwa, Unit.Dpp, Unit.Dpp][extension];
  return { encoding, extension, units, rules, operands, modifiers, initial, sourceCount };
}

function modifierKeys({ encoding, modifiers, operands, rules }: Signature, extension: Extension): string {
  if (extension === Extension.None) return modifiers;
  if (extension === Extension.Dpp) return `${modifiers} dpp_ctrl row_mask bank_mask bound_ctrl fi`;
  if (extension === Extension.Dpp8) return `${modifiers} dpp8 fi`;
  if (operands.length === 0) return '';
  if (encoding === Encoding.Vopc) return 'src0_sel src1_sel';
  const result = `clamp ${isFloat(operands[0]) ? 'omod' : ''} ${rules & Rule.SelectsSourceOnly ? '' : 'dst_sel dst_unused'}`;
  return `${result} src0_sel ${encoding === Encoding.Vop2 ? 'src1_sel' : ''}`;
}

function fit(operand: Operand, signature: Signature, extension: Extension, gpu: Gpu): Operand {
  const { encoding, rules } = signature;
  const { generation } = gpu;
  let { accepts, dwords } = operand;
  if (operand.type === 'mask') dwords = gpu.isWave32 ? 1 : 2;
  else if (rules & Rule.WaveMatrix && !gpu.isWave32 && operand.field !== Field.Src0 && operand.field !== Field.Src1) dwords /= 2;
  if (operand.kind !== OperandKind.Register) return { ...operand, dwords };

  if (!gpu.features.has(Feature.Matrix)) accepts &= ~Accept.Agpr;
  // Only sources have room for the codes of constants and of status.
  const isNineBits = isSource(operand) || operand.field === Field.Src0Y;
  if ((!isNineBits && !(accepts & Accept.Inline)) || encoding === Encoding.Sopk) accepts &= ~Accept.Status;
  if (operand.field !== Field.Src0 || dwords > 1 || extension !== Extension.None) accepts &= ~Accept.LdsDirect;
  const isLong = encoding === Encoding.Vop3 || encoding === Encoding.Vop3p;
  if (extension !== Extension.None || (isLong && generation < 10)) accepts &= ~Accept.Literal;
  if (generation >= 11 && isShort(encoding) && isNarrow(operand.format))
    accepts |= rules & Rule.Halves ? Accept.Half | Accept.Low : Accept.Low;
  if (!isSource(operand) || operand.type === 'mask') return { ...operand, accepts, dwords };

  if (extension === Extension.Sdwa) accepts = Accept.Vgpr | Accept.Scalar | Accept.Inline;
  else if (extension !== Extension.None && operand.field !== Field.Src2) accepts &= Accept.Vgpr | Accept.Low | Accept.Half;
  if (rules & Rule.VectorSource) accepts &= Accept.Vgpr;
  const isExponent = rules & Rule.HalfExponent && encoding === Encoding.Vop3;
  const modifiers =
    isExponent && generation >= 11 && extension === Extension.None
      ? Accept.Neg | Accept.Abs
      : sourceModifiers(operand, signature, extension);
  return { ...operand, accepts: accepts | modifiers, dwords, format: isExponent ? NumberFormat.F16 : operand.format };
}

function sourceModifiers(operand: Operand, { encoding, rules, operands, modifiers }: Signature, extension: Extension): Accept {
  const signs = isFloat(operand) || rules & Rule.FloatModifiers ? Accept.Neg | Accept.Abs : Accept.None;
  if (extension === Extension.Sdwa) return rules & Rule.SelectsSourceOnly ? Accept.None : signs || Accept.Sext;
  if (encoding === Encoding.Vinterp) return Accept.Neg;
  if (encoding === Encoding.Vop3p) return rules & Rule.Mixed ? signs : Accept.None;
  if (encoding !== Encoding.Vop3 && extension !== Extension.Dpp) return Accept.None;
  // A second result takes the bits of abs.
  if (encoding === Encoding.Vop3 && operands[1]?.field === Field.Sdst) return signs & Accept.Neg;
  if (signs || operands[0].type === 'mask' || rules & Rule.SelectsByte) return signs;
  if (extension !== Extension.None && modifiers.includes('op_sel')) return Accept.Sext;
  return operands.some((other) => isSource(other) && isFloat(other)) ? Accept.Sext : Accept.None;
}

function suffixOf({ encoding, extension, rules, operands }: Shape): string {
  if (operands.length === 0 && extension !== Extension.None) return '';
  if (extension === Extension.Sdwa) return '_sdwa';
  const isLong = encoding === Encoding.Vop3 || encoding === Encoding.Vop3p;
  if (extension !== Extension.None) return isLong ? '_e64_dpp' : encoding === Encoding.Vopc ? '' : '_dpp';
  return !(rules & Rule.Paired) || operands.length === 0 ? '' : isLong ? '_e64' : '_e32';
}

export function makeForm(shape: Shape, name: string, opcode: number, partner = ''): Form {
  const { encoding, extension, units, rules, operands, modifiers, initial, sourceCount } = shape;
  const mnemonic = name + suffixOf(shape);
  return { encoding, extension, units, rules, operands, modifiers, initial, sourceCount, name, mnemonic, partner, opcode, bits: undefined };
}
