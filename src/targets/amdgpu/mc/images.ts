/** How many registers an image instruction's data and address take. The parts of its mnemonic say what the address holds. */
import { type Form, Rule } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field, type GpuInst } from './inst.ts';

/** By dimension. */
const COORDINATES = [1, 2, 3, 3, 2, 3, 3, 4];
const GRADIENTS = [2, 4, 6, 4, 2, 4, 4, 4];
export const FIRST_MULTISAMPLED = 6;
/** Wider addresses take a tuple of sixteen. */
const WIDEST_EXACT = 12;

interface AddressParts {
  /** An offset, a bias and a value to compare with. */
  readonly extras: number;
  readonly hasGradients: boolean;
  readonly hasHalfGradients: boolean;
  readonly hasCoordinates: boolean;
  /** A level of detail, or a clamp for it. */
  readonly level: number;
}

function partsOf({ name }: Form): AddressParts {
  const words = name.split('_');
  const count = (...some: string[]): number => words.filter((word) => some.includes(word)).length;
  return {
    extras: count('o', 'b', 'c'),
    hasGradients: count('d', 'cd') > 0,
    hasHalfGradients: count('g16') > 0,
    hasCoordinates: count('resinfo') === 0,
    level: count('l', 'cl', 'mip', 'resinfo'),
  };
}

export function bitCount(mask: number): number {
  return (mask & 1) + ((mask >> 1) & 1) + ((mask >> 2) & 1) + ((mask >> 3) & 1);
}

/** Whether it returns one component of four texels or samples. */
export function gathers({ rules }: Form, { generation }: Gpu): boolean {
  return (rules & (generation >= 11 ? Rule.Gather | Rule.Multisampled : Rule.Gather)) !== 0;
}

export function dataDwords({ form, fields }: GpuInst, gpu: Gpu): number {
  const values = gathers(form, gpu) ? 4 : Math.max(1, bitCount(fields[Field.Dmask]));
  return (fields[Field.D16] ? (values + 1) >> 1 : values) + fields[Field.Tfe];
}

/** From GFX10 on, where an instruction gives its dimension. */
export function addressDwords({ form, fields }: GpuInst): number {
  const isHalf = fields[Field.A16] !== 0;
  if (form.rules & Rule.IntersectsRay) return (form.name.includes('64') ? 12 : 11) - (isHalf ? 3 : 0);
  const parts = partsOf(form);
  const dimension = fields[Field.Dim];
  const coordinates = (parts.hasCoordinates ? COORDINATES[dimension] : 0) + parts.level;
  const gradients = parts.hasGradients ? GRADIENTS[dimension] : 0;
  // Each direction's half-precision gradients fill whole registers.
  return parts.extras + (isHalf ? (coordinates + 1) >> 1 : coordinates) + (parts.hasHalfGradients ? (gradients / 2 + 1) & ~1 : gradients);
}

/** The tuple that holds so many words. */
export function tupleFor(dwords: number): number {
  return dwords > WIDEST_EXACT ? 16 : dwords;
}

/** Before GFX10 the image's descriptor has its dimension, so any width that some dimension needs will do. */
export function addressRange(form: Form): { readonly fewest: number; readonly most: number } {
  const { extras, hasGradients, level } = partsOf(form);
  const isSampled = form.operands.length === 4;
  return { fewest: extras + (hasGradients ? 2 : 1), most: isSampled ? Math.max(extras + (hasGradients ? 9 : 3) + level, 4) : 4 };
}

/** The widths of the operands in a list of address registers, or none if the address cannot be a list. */
export function listWidths(inst: GpuInst, { generation }: Gpu): number[] {
  const total = addressDwords(inst);
  if (generation >= 11 && inst.form.rules & Rule.IntersectsRay)
    return [inst.form.name.includes('64') ? 2 : 1, 1, 3, 3, ...(inst.fields[Field.A16] ? [] : [3])];
  // On GFX11 the fifth holds all the rest.
  const count = Math.min(total, generation >= 11 ? 5 : 13);
  return count < 2 || generation < 10 ? [] : [...new Array(count - 1).fill(1), total - count + 1];
}
