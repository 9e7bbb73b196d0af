/**
 * Moves fields to and from an instruction's words. A form's layout is first compiled to a flat list of runs of bits.
 *
 * While in the words, a register has its raw code: as its operand code, but with bit 8 set for both kinds of vector register, bit 9 for an
 * accumulation register, and M0 and null where the generation has them.
 */
import { EXTENSIONS, LAYOUTS } from '../generated/layouts.ts';
import { Code } from './codes.ts';
import { Accept, type BitMap, Encoding, Extension, type Form, type Layout, OperandKind, type Place, Rule } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field, type GpuInst } from './inst.ts';

/** An image instruction with its further addresses is the longest. */
export const MAX_WORDS = 5;
const PIECE = 6;
const VECTOR_BIT = 1 << 8;
const ACCUMULATOR_BIT = 1 << 9;

/** GFX6 to GFX8 and GFX12 borrow the layouts of the generation whose s_getreg has the same opcode. */
export function tableGeneration({ generation }: Gpu): number {
  return generation < 8 ? 10 : Math.min(Math.max(generation, 9), 11);
}

export function layoutsOf(gpu: Gpu): Layout[] {
  return LAYOUTS.filter(({ generations }) => generations.includes(tableGeneration(gpu)));
}

/** By field: the bits of it that the form stores. */
function storedBits(form: Form): Int32Array {
  const stored = new Int32Array(Field.Count);
  const sources = (1 << form.sourceCount) - 1;
  stored[Field.Op] = -1;
  for (let at = 0; at < form.initial.length; at += 2) stored[form.initial[at]] = -1;
  for (const { field } of form.modifiers) stored[field] = field >= Field.Neg && field <= Field.OpSelHi ? sources : -1;
  if (stored[Field.OpSel] !== 0 && form.encoding !== Encoding.Vop3p)
    stored[Field.OpSel] = form.rules & Rule.PermutesLanes ? 3 : form.rules & Rule.SelectsByte ? 15 : sources | 8;
  if (form.encoding === Encoding.Exp) stored[Field.Dmask] = -1;
  if (form.encoding === Encoding.Mimg) stored[Field.Nsa] = -1;
  if (form.encoding === Encoding.Smem) stored[Field.Soffset] = 0;
  for (const { field, kind, accepts } of form.operands) {
    const bit = 1 << (field - Field.Src0);
    if (kind > OperandKind.Constant) stored[field] = -1;
    else if (kind > OperandKind.ImageAddress) stored[field] = 0;
    else stored[field] = accepts & Accept.Agpr && accepts & Accept.Vgpr ? -1 : ~ACCUMULATOR_BIT;
    if (accepts & Accept.Neg) stored[Field.Neg] |= bit;
    if (accepts & Accept.Abs) stored[Field.Abs] |= bit;
    if (accepts & Accept.Sext) stored[Field.Sext] |= bit;
  }
  return stored;
}

/** With an extension, the first source's place holds a marker instead. */
function placesOf(form: Form, layout: Layout): readonly Place[] {
  if (form.extension === Extension.None) return layout.places;
  const { marker, places } = EXTENSIONS[form.extension - 1];
  const own = layout.places.flatMap((place) => {
    if (place.field !== Field.Src0) return [place];
    if (form.extension !== Extension.Dpp8) return [{ ...place, field: Field.None, idle: marker }];
    // The marker is one higher with fi.
    const flag = { ...place, field: Field.Fi, width: 1 };
    return [
      { ...place, field: Field.None, idle: marker },
      { ...flag, isInverted: true },
      { ...flag, position: place.position + 1 },
    ];
  });
  const added = places.filter(({ field }) => field === Field.Src0 || layout.bytes === 4 || field < Field.Neg || field > Field.Sext);
  return [...own, ...added.map((place) => ({ ...place, position: place.position + layout.bytes * 8 }))];
}

function mapBits(form: Form, gpu: Gpu): BitMap {
  const layout = layoutsOf(gpu).find(({ encoding }) => encoding === form.encoding) as Layout;
  const stored = storedBits(form);
  const words = layout.bytes / 4 + (form.extension === Extension.None ? 0 : 1);
  const fixed = new Int32Array(words);
  const compared = new Int32Array(words).fill(-1);
  const variable = new Int32Array(words);
  const covered = new Int32Array(Field.Count);
  const pieces: number[] = [];
  const constants = new Map<Field, number>([[Field.Op, form.opcode]]);
  for (let at = 0; at < form.initial.length; at += 2) {
    const field = form.initial[at];
    if (field > Field.Soffset && !form.modifiers.some((modifier) => modifier.field === field)) constants.set(field, form.initial[at + 1]);
  }
  let offset: Place | undefined;
  fixed[0] = Number.parseInt(layout.prefix, 2) << (32 - layout.prefix.length);
  for (const place of placesOf(form, layout)) {
    const { field, position, width, shift, given, unless } = place;
    if ((given !== Field.None && stored[given] === 0) || (unless !== Field.None && stored[unless] !== 0)) continue;
    const word = position >> 5;
    const all = 2 ** width - 1;
    const mask = all & (stored[field] >> shift);
    const constant = constants.get(field);
    fixed[word] |= (constant === undefined ? place.idle & ~mask : (constant >> shift) & all) << position;
    // Compilers differ in what they put in these when an instruction has no use for them.
    if (place.idle !== 0 && (field === Field.OpSelHi || field === Field.Sdst)) compared[word] &= ~(all << position);
    if (mask === 0 || constant !== undefined) continue;
    variable[word] |= mask << position;
    covered[field] |= mask << shift;
    pieces.push(field, word, position & 31, mask, shift, place.isInverted ? mask : 0);
    if (field === Field.Offset) offset = place;
  }
  for (let word = 0; word < words; word++) {
    fixed[word] &= ~variable[word];
    compared[word] &= ~variable[word];
  }
  const registers = form.operands
    .filter(({ kind }) => kind <= OperandKind.ImageAddress)
    .flatMap(({ field, accepts }) => {
      const vector = accepts & (Accept.Vgpr | Accept.Agpr) ? VECTOR_BIT & ~covered[field] : 0;
      return [field, accepts & Accept.Agpr && !(accepts & Accept.Vgpr) ? vector | ACCUMULATOR_BIT : vector];
    });
  form.bits = {
    words,
    fixed,
    compared,
    pieces: Int32Array.from(pieces),
    registers: Int32Array.from(registers),
    stored,
    offsetWidth: offset?.width ?? 0,
    isOffsetSigned: offset?.isSigned ?? false,
  };
  return form.bits;
}

export function usesLiteral({ form, fields }: GpuInst): boolean {
  if (form.encoding > Encoding.Vopd) return false;
  return (
    fields[Field.Src0] === Code.Literal ||
    fields[Field.Src1] === Code.Literal ||
    fields[Field.Src2] === Code.Literal ||
    fields[Field.Src0Y] === Code.Literal ||
    fields[Field.Src1Y] === Code.Literal ||
    fields[Field.Src2Y] === Code.Literal
  );
}

/** Works with the words of one instruction at a time. */
export class Packer {
  readonly words = new Int32Array(MAX_WORDS);
  private readonly raw = new Int32Array(Field.Count);
  private readonly swapsM0: boolean;

  constructor(private readonly gpu: Gpu) {
    this.swapsM0 = gpu.generation >= 11;
  }

  bitsOf(form: Form): BitMap {
    return form.bits ?? mapBits(form, this.gpu);
  }

  holdsOffset(form: Form, offset: number): boolean {
    const { offsetWidth, isOffsetSigned } = this.bitsOf(form);
    const lowest = isOffsetSigned ? -(1 << (offsetWidth - 1)) : 0;
    return offset >= lowest && offset < lowest + (1 << offsetWidth);
  }

  /** Fills `words`, and returns how many. A literal is the last. */
  pack(inst: GpuInst): number {
    const { words, raw } = this;
    const { form, fields } = inst;
    const { fixed, pieces, registers, words: baseCount } = this.bitsOf(form);
    let count = baseCount;
    for (let word = 0; word < count; word++) words[word] = fixed[word];
    for (let at = 0; at < registers.length; at += 2) {
      const code = fields[registers[at]];
      raw[registers[at]] = code >= Code.Agpr ? code + VECTOR_BIT : code < 0 ? 0 : this.swapped(code);
    }
    if (form.rules & Rule.Halves) {
      raw[Field.Src0] |= (fields[Field.Halves] & 1) << 7;
      raw[Field.Vdst] |= (fields[Field.Halves] & 2) << 6;
    }
    for (let at = 0; at < pieces.length; at += PIECE) {
      const field = pieces[at];
      const value = field <= Field.Soffset ? raw[field] : fields[field];
      words[pieces[at + 1]] |= (((value >> pieces[at + 4]) & pieces[at + 3]) ^ pieces[at + 5]) << pieces[at + 2];
    }
    for (let index = 0; index < fields[Field.MoreAddresses]; index++) {
      if (index % 4 === 0) words[count++] = 0;
      words[count - 1] |= (fields[Field.SecondAddress + index] & 0xff) << (index * 8);
    }
    if (usesLiteral(inst)) words[count++] = fields[Field.Literal];
    return count;
  }

  /** Reads the fields of `form` from `words`, all but a literal and further addresses. False if they are not of that form. */
  unpack(form: Form, inst: GpuInst): boolean {
    const { words } = this;
    const { fields } = inst;
    const bits = this.bitsOf(form);
    const { fixed, compared, pieces, registers } = bits;
    for (let word = 0; word < bits.words; word++) if (((words[word] ^ fixed[word]) & compared[word]) !== 0) return false;
    inst.start(form);
    for (let at = 0; at < pieces.length; at += PIECE) fields[pieces[at]] = 0;
    for (let at = 0; at < pieces.length; at += PIECE)
      fields[pieces[at]] |= (((words[pieces[at + 1]] >> pieces[at + 2]) & pieces[at + 3]) ^ pieces[at + 5]) << pieces[at + 4];
    for (let at = 0; at < registers.length; at += 2) {
      const raw = fields[registers[at]] | registers[at + 1];
      // A constant may stand where the bit for accumulation registers is shared with another operand.
      if (raw < ACCUMULATOR_BIT) fields[registers[at]] = this.swapped(raw);
      else fields[registers[at]] = raw & VECTOR_BIT ? raw - VECTOR_BIT : raw - ACCUMULATOR_BIT;
    }
    if (bits.isOffsetSigned) fields[Field.Offset] = (fields[Field.Offset] << (32 - bits.offsetWidth)) >> (32 - bits.offsetWidth);
    if (form.rules & Rule.Halves) {
      if (fields[Field.Src0] >= Code.Vgpr) fields[Field.Halves] = (fields[Field.Src0] >> 7) & 1;
      fields[Field.Halves] |= (fields[Field.Vdst] >> 6) & 2;
      fields[Field.Src0] -= (fields[Field.Halves] & 1) << 7;
      fields[Field.Vdst] &= ~(1 << 7);
    }
    return form.extension !== Extension.Dpp8 || this.hasDpp8Marker(bits.words - 2);
  }

  private hasDpp8Marker(word: number): boolean {
    const low = this.words[word] & 3;
    return low === 1 || low === 2;
  }

  private swapped(code: number): number {
    return this.swapsM0 && (code | 1) === Code.Null ? code ^ 1 : code;
  }
}
