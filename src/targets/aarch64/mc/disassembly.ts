/** All of AArch64's instructions as words and text: the decoders of their operands, and the printers that the compiler lacks. */
import { decodingIf, decodingNumber, type OperandDecoder, TableDecoder } from '../../../mc/decoder.ts';
import { TableEncoder } from '../../../mc/encoder.ts';
import { Forms } from '../../../mc/forms.ts';
import type { McInst } from '../../../mc/inst.ts';
import { type OperandPrinter, printingNumber } from '../../../mc/printer.ts';
import { hex } from '../../../support/hex.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { inOrder, leadsTo, type Remarks, type WordSet } from '../../common/arm/word-set.ts';
import { ENCODER_METHODS, ENCODING_TABLES } from '../generated/all-encodings.ts';
import { DECODER_METHODS, type DecoderMethod, formTables } from '../generated/all-forms.ts';
import { A64_SYNTAX, PRINT_METHODS, type PrintMethod } from '../generated/all-syntax.ts';
import { REGISTER_TABLES } from '../generated/registers.ts';
import { operandEncoders, reference } from './backend.ts';
import { decodeLogicalImmediate, Extend, encodeWide, NO_ENCODING, SHIFTED_ZERO } from './operands.ts';
import { operandPrinters, unnamedRegister } from './printer.ts';
import { A64Fixup } from './relocations.ts';
import { systemRegisters } from './system-registers.ts';

/** As the description's `ListOf` numbers them. */
export const ARRANGEMENTS = ['8b', '16b', '4h', '8h', '2s', '4s', '1d', '2d', 'b', 'h', 's', 'd'];

const REFUSED = Number.NaN;

export function a64WordSet(): WordSet {
  const forms = new Forms(formTables(), ENCODING_TABLES, REGISTER_TABLES);
  const encoders = { ...operandEncoders(), literal19: reference(A64Fixup.Literal19) };
  return {
    commentMarker: '//',
    forms,
    syntax: A64_SYNTAX,
    encoder: new TableEncoder(ENCODING_TABLES, REGISTER_TABLES.encodings, inOrder(ENCODER_METHODS, encoders)),
    decoder: new TableDecoder(forms, inOrder(DECODER_METHODS, operandDecoders())),
    printers: (remarks, isDump) => inOrder(PRINT_METHODS, allPrinters(remarks, isDump)),
  };
}

/** Zero is written with no shift. */
function isUsualWide(fields: number): boolean {
  return fields === 0 || (fields & 0xffff) !== 0;
}

/** The run of ones is shorter than its element. */
function isLogical(fields: number): boolean {
  const zeros = ~fields & 63;
  return fields >> 12 ? zeros !== 0 : (zeros & (zeros - 1)) !== 0;
}

/** Where a wide move can make the number, `mov` means that. */
function movedLogical(bits: 32 | 64): OperandDecoder {
  const isWide = (value: bigint): boolean => encodeWide(Number(value & 0xffffffffn), Number(value >> 32n)) !== NO_ENCODING;
  return decodingIf((fields) => {
    if (!isLogical(fields)) return false;
    const value = decodeLogicalImmediate(fields, bits);
    return !isWide(value) && !isWide(BigInt.asUintN(bits, ~value));
  });
}

function operandDecoders(): Record<DecoderMethod, OperandDecoder> {
  const before = (inst: McInst): number => inst.values[inst.count - 1];
  return {
    arithmeticImmediate: decodingNumber((bits) => (bits < 1 << 12 ? bits : (bits & 0xfff) << 12 || SHIFTED_ZERO)),
    extend: decodingIf((bits) => (bits & 7) <= 4),
    wholeExtend: decodingNumber((bits) => ((bits & 7) <= 4 ? bits | Extend.Double : REFUSED)),
    logicalImmediate: decodingIf(isLogical),
    movedLogical32: movedLogical(32),
    movedLogical64: movedLogical(64),
    wide32: decodingIf(isUsualWide),
    wide64: decodingIf(isUsualWide),
    inverseWide32: decodingIf((fields) => isUsualWide(fields) && (fields & 0xffff) !== 0xffff),
    inverseWide64: decodingIf(isUsualWide),
    inverseCondition: decodingNumber((bits) => (bits < Condition.Always ? bits ^ 1 : REFUSED)),
    rightShift: decodingNumber((bits, _, { valueMask }) => valueMask + 1 - bits),
    // The position and the width of a bit field, which must end within the register.
    negated: decodingNumber((bits, _, { valueMask }) => -bits & valueMask),
    lessOne: decodingNumber((bits, inst, { valueMask }) => (before(inst) + bits <= valueMask ? bits + 1 : REFUSED)),
    fieldEnd: decodingNumber((bits, inst) => (bits >= before(inst) ? bits - before(inst) + 1 : REFUSED)),
    leftShift: decodingNumber((bits, _, { valueMask }) => {
      const last = valueMask & 63;
      return bits >> 6 === ((bits + 1) & last) ? last - (bits & 63) : REFUSED;
    }),
    nextRegister(_, inst, { registers }) {
      inst.reg(registers[REGISTER_TABLES.encodings[before(inst)] + 1]);
      return true;
    },
  };
}

function allPrinters(remarks: Remarks, isDump: boolean): Record<PrintMethod, OperandPrinter> {
  const compiled = operandPrinters(false, isDump ? hex : String);
  /** The comment has the number in the other base. Few numbers are common. */
  const moved = (bits: number, numberOf: (fields: number) => bigint): OperandPrinter => {
    const known = new Map<number, readonly [text: string, comment: string]>();
    return printingNumber((fields) => {
      let texts = known.get(fields);
      if (!texts) {
        const value = BigInt.asIntN(bits, numberOf(fields));
        texts = isDump ? [`#${hex(value)}`, `=${value}`] : [`#${value}`, `=${hex(BigInt.asUintN(bits, value))}`];
        known.set(fields, texts);
      }
      remarks.comment = texts[1];
      return texts[0];
    });
  };
  const wide = (bits: number, flip: bigint): OperandPrinter =>
    moved(bits, (fields) => (BigInt(fields & 0xffff) << BigInt(16 * (fields >> 16))) ^ flip);
  const named = systemRegisters();
  const systemRegister = (refusedMark: string): OperandPrinter =>
    printingNumber((fields) => {
      const known = named.get(fields);
      return known && known.mark !== refusedMark && (isDump || known.mark !== '?') ? known.name : unnamedRegister(fields);
    });
  return {
    ...compiled,
    ...(isDump && {
      target: printingNumber((distance) => leadsTo(remarks, remarks.address + distance)),
      page: printingNumber((pages) => leadsTo(remarks, (Math.floor(remarks.address / 4096) + pages) * 4096)),
    }),
    arithmeticImmediate(inst, at, names) {
      const value = inst.values[at];
      if (value >= 1 << 12) remarks.comment = `=${(isDump ? hex : String)(value & ~SHIFTED_ZERO)}`;
      return compiled.arithmeticImmediate(inst, at, names);
    },
    wide32: wide(32, 0n),
    wide64: wide(64, 0n),
    inverseWide32: wide(32, -1n),
    inverseWide64: wide(64, -1n),
    movedLogical32: moved(32, (fields) => decodeLogicalImmediate(fields, 32)),
    movedLogical64: moved(64, (fields) => decodeLogicalImmediate(fields, 64)),
    readRegister: systemRegister('>'),
    writtenRegister: systemRegister('<'),
    control: printingNumber((number) => `c${number}`),
    list({ values }, at) {
      const ending = `.${ARRANGEMENTS[values[at] & 15]}`;
      let text = ending;
      for (let i = 1; i < values[at] >> 4; i++) text += `, v${(REGISTER_TABLES.encodings[values[at - 1]] + i) & 31}${ending}`;
      return text;
    },
  };
}
