/**
 * Turns bytes into instructions. The first nine bits choose an encoding, its opcode a few forms, and the first form whose fixed bits
 * and operands fit is the answer. Only what the assembler would accept is decoded.
 */
import { layoutsOf, MAX_WORDS, Packer, usesLiteral } from './bits.ts';
import { Catalog } from './catalog.ts';
import { Code } from './codes.ts';
import { Encoding, type Form, OperandKind, type Place } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { addressDwords, addressRange, dataDwords, listWidths, tupleFor } from './images.ts';
import { dwordsOf, Field, type GpuInst } from './inst.ts';
import { Printer } from './printer.ts';
import { Validator } from './validation.ts';

const PREFIX_BITS = 9;
const NO_FORMS: readonly Form[] = [];

/** The encodings that share a prefix, and so the place of their opcodes. */
interface Family {
  readonly opcodePlaces: readonly Place[];
  readonly find: (opcode: number) => Form[];
  readonly forms: (Form[] | undefined)[];
}

export class Decoder {
  /** After a failure: the rule that the nearest form broke, or ''. */
  problem = '';
  readonly printer: Printer;
  readonly packer: Packer;
  readonly validator: Validator;
  private readonly families: (Family | undefined)[] = new Array(1 << PREFIX_BITS).fill(undefined);

  constructor(private readonly gpu: Gpu) {
    const catalog = new Catalog(gpu);
    const layouts = layoutsOf(gpu);
    this.printer = new Printer(gpu);
    this.packer = new Packer(gpu);
    this.validator = new Validator(gpu, this.printer.registers);
    for (const prefix of [...new Set(layouts.map((layout) => layout.prefix))].sort((a, b) => a.length - b.length)) {
      const sharing = layouts.filter((layout) => layout.prefix === prefix);
      const family = {
        opcodePlaces: sharing[0].places.filter(({ field }) => field === Field.Op),
        find: catalog.numbered(sharing.map(({ encoding }) => encoding)),
        forms: new Array(1024).fill(undefined),
      };
      const first = Number.parseInt(prefix.padEnd(PREFIX_BITS, '0'), 2);
      this.families.fill(family, first, first + (1 << (PREFIX_BITS - prefix.length)));
    }
  }

  /** The size of the instruction at `start`, or 0 if there is none before `end`. With `isLenient`, it may break the validator's rules. */
  decode(bytes: Uint8Array, start: number, end: number, inst: GpuInst, isLenient = false): number {
    const { packer } = this;
    const { words } = packer;
    const available = Math.min((end - start) >> 2, MAX_WORDS);
    for (let word = 0, at = start; word < available; word++, at += 4)
      words[word] = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    this.problem = '';
    const forms = available > 0 ? this.candidates(words) : NO_FORMS;
    for (let index = 0; index < forms.length; index++) {
      const form = forms[index];
      if (!packer.unpack(form, inst)) continue;
      let count = packer.bitsOf(form).words;
      if (form.encoding >= Encoding.Vopd && !this.complete(inst)) continue;
      count += inst.fields[Field.Nsa];
      if (usesLiteral(inst)) inst.fields[Field.Literal] = words[count++];
      if (count > available || !this.isWritable(inst)) continue;
      this.problem = this.validator.problem(inst);
      if (this.problem === '' || isLenient) return count * 4;
    }
    return 0;
  }

  private candidates(words: Int32Array): readonly Form[] {
    const family = this.families[words[0] >>> (32 - PREFIX_BITS)];
    if (!family) return NO_FORMS;
    let opcode = 0;
    for (let index = 0; index < family.opcodePlaces.length; index++) {
      const { position, width, shift } = family.opcodePlaces[index];
      opcode |= ((words[position >> 5] >> position) & ((1 << width) - 1)) << shift;
    }
    family.forms[opcode] ??= family.find(opcode);
    return family.forms[opcode] as Form[];
  }

  /** Works out the fields that follow from others. */
  private complete(inst: GpuInst): boolean {
    const { fields } = inst;
    switch (inst.form.encoding) {
      case Encoding.Vopd:
        fields[Field.VdstY] |= ~fields[Field.Vdst] & 1;
        return true;
      case Encoding.Mubuf:
      case Encoding.Mtbuf:
        if (!fields[Field.Offen] && !fields[Field.Idxen]) fields[Field.Vaddr] = Code.Off;
        return true;
      case Encoding.Exp:
        // A compressed export has no way to write half a pair.
        return !fields[Field.Compr] || ((fields[Field.Dmask] ^ (fields[Field.Dmask] >> 1)) & 5) === 0;
      case Encoding.Mimg:
        return this.completeImage(inst);
      default:
        return true;
    }
  }

  private completeImage(inst: GpuInst): boolean {
    const { fields, form } = inst;
    fields[Field.DataDwords] = dataDwords(inst, this.gpu);
    fields[Field.AddressDwords] = this.gpu.generation < 10 ? addressRange(form).fewest : tupleFor(addressDwords(inst));
    if (fields[Field.Nsa] === 0) return true;
    const [first, ...others] = listWidths(inst, this.gpu);
    if (others.length === 0 || others.length > fields[Field.Nsa] * 4) return false;
    fields[Field.AddressDwords] = first;
    fields[Field.MoreAddresses] = others.length;
    return others.every((dwords, index) => {
      const code = Code.Vgpr + ((this.packer.words[2 + (index >> 2)] >> (index * 8)) & 0xff);
      fields[Field.SecondAddress + index] = code;
      return this.printer.registers.name(code, dwords) !== '';
    });
  }

  private isWritable(inst: GpuInst): boolean {
    const { fields } = inst;
    const { operands, modifiers } = inst.form;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      const { kind, field } = operand;
      if (kind <= OperandKind.ImageAddress) {
        if (!this.validator.allows(operand, fields[field], dwordsOf(inst, operand))) return false;
      } else if (kind >= OperandKind.IndexMode && this.printer.symbolic(kind, fields[field]) === '') return false;
    }
    for (let index = 0; index < modifiers.length; index++) {
      const { field, words } = modifiers[index];
      if (words.length > 0 && fields[field] >= words.length) return false;
    }
    return true;
  }
}
