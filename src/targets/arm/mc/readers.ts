/** Reads Arm's operands. */
import { combine, type Expression, referenceTo } from '../../../mc/assembler/expressions.ts';
import type { OperandReader } from '../../../mc/assembler/form-matcher.ts';
import { errorAt } from '../../../mc/assembler/lexer.ts';
import { Char, NO_WORD, type Scanner, Words } from '../../../mc/assembler/scanner.ts';
import type { Unit } from '../../../mc/assembler/unit.ts';
import type { McInst } from '../../../mc/inst.ts';
import type { Reg } from '../../../mc/registers.ts';
import { times } from '../../../support/arrays.ts';
import { bitCount, lowestBit } from '../../../support/math.ts';
import type { CodeWriter } from '../../common/arm/code-writer.ts';
import { BARRIER_NAMES, decodeFloat } from '../../common/arm/operands.ts';
import { CONDITION_SPELLINGS, readImmediate, readingFloat, readingName, readingNumber, readingRegister } from '../../common/arm/readers.ts';
import { withVariant } from '../../common/arm/word-target.ts';
import type { ReaderMethod } from '../generated/all-forms.ts';
import { ArmReg, REGISTER_TABLES } from '../generated/registers.ts';
import { REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { core, PC } from '../registers.ts';
import { APSR_NAMES, decodeModified, INTERRUPTS, SAVED_STATUS, STATUS_BYTES } from './disassembly.ts';
import { isModifiedImmediate, MINUS_ZERO, Shift, SUBTRACTS, shiftBy } from './immediates.ts';
import { PC_AHEAD } from './operands.ts';
import { ArmFixup, ArmVariant } from './relocations.ts';

const REFUSED = Number.NaN;
/** By number. */
const OTHER_NAMES = 'a1 a2 a3 a4 v1 v2 v3 v4 v5 v6/sb v7/sl v8/fp ip r13 r14 r15';
const RRX = 4;
const HALF = /#?\s*:(lower|upper)16:/iy;

/** By the name in the description: the largest offset, what it is a multiple of, and the field for a label. */
const ADDRESSES: Readonly<Record<string, readonly [limit: number, step: number, kind: ArmFixup]>> = {
  address12: [4095, 1, ArmFixup.Address12],
  address8: [255, 1, ArmFixup.Address8],
  floatAddress: [1020, 4, ArmFixup.FloatAddress],
};
const TARGETS: Readonly<Record<string, ArmFixup>> = {
  jumpTarget: ArmFixup.Jump,
  callTarget: ArmFixup.Call,
  thumbTarget: ArmFixup.ThumbCall,
};

const enum Update {
  Never,
  Before,
  After,
}

export function registerWords(): Words {
  const words = new Words(REGISTER_SPELLINGS.split(' ', ArmReg.CPSR));
  for (const [number, names] of OTHER_NAMES.split(' ').entries()) for (const name of names.split('/')) words.set(name, core(number));
  return words;
}

/** Appends a core register. */
function readCore(scanner: Scanner, inst: McInst): boolean {
  const reg = scanner.register();
  inst.reg(reg as Reg);
  return reg >= ArmReg.R0 && reg <= ArmReg.PC;
}

/** A bit for each register of a list such as `{r0, r4-r7}`, among the `count` from `first` on. 0 if it is no such list. */
export function readList(scanner: Scanner, first: ArmReg, count: number): number {
  if (!scanner.literal('{')) return 0;
  let mask = 0;
  do {
    const low = scanner.register() - first;
    const high = scanner.accept(Char.Minus) ? scanner.register() - first : low;
    if (low < 0 || high < low || high >= count) return 0;
    mask |= (-1 >>> (31 - high + low)) << low;
  } while (scanner.accept(Char.Comma));
  return scanner.accept(Char.CloseBrace) ? mask : 0;
}

/** The registers must be neighbours. */
function floatList(first: ArmReg): OperandReader {
  return (scanner, inst) => {
    const mask = readList(scanner, first, 32);
    const run = mask >>> lowestBit(mask);
    inst.reg((first + lowestBit(mask)) as Reg).imm(bitCount(mask));
    return mask !== 0 && (run & (run + 1)) === 0;
  };
}

/** Makes the operand a field. Returns its value. */
function open(scanner: Scanner, kind: ArmFixup, expression: Expression | undefined, bias: number): number {
  if (expression === undefined) return REFUSED;
  scanner.field = { kind: kind as number, expression, bias };
  return 0;
}

function modified(value: number): number {
  return isModifiedImmediate(value) ? value : REFUSED;
}

function readWord(scanner: Scanner): number {
  return scanner.number() && scanner.fitsWord() ? scanner.low : REFUSED;
}

function readRotated(scanner: Scanner): number {
  const bits = scanner.integer(0, 255);
  const rotation = scanner.accept(Char.Comma) ? scanner.integer(0, 30) : REFUSED;
  return rotation % 2 === 0 ? bits + (rotation << 7) : REFUSED;
}

/** A number after '#', or else an expression that names a label. */
function readNumberOrLabel(scanner: Scanner, kind: ArmFixup): number {
  if (!(scanner.peek() === Char.Hash ? scanner.operand() : scanner.expression())) return REFUSED;
  return scanner.unknown ? open(scanner, kind, scanner.unknown, -PC_AHEAD) : scanner.fitsWord() ? scanner.low : REFUSED;
}

/** A bit for each of `letters` that `written` has. The first has the highest. */
function bitsOf(written: string, letters: string): number {
  let bits = 0;
  for (const letter of written.toLowerCase()) {
    const bit = letters.includes(letter) ? 1 << (letters.length - 1 - letters.indexOf(letter)) : 0;
    bits += bit === 0 || bits & bit ? REFUSED : bit;
  }
  return bits;
}

function readStatusFields(scanner: Scanner): number {
  const [name = '', kind, letters] = scanner.match(/([acs])psr(?:_(\w+))?/iy) ?? [];
  if (kind === undefined) return REFUSED;
  if (kind.toLowerCase() === 'a')
    return 4 * APSR_NAMES.findIndex((known) => known.toLowerCase() === (letters ? name.toLowerCase() : 'apsr_nzcvq'));
  return (
    (kind.toLowerCase() === 's' ? SAVED_STATUS : 0) + bitsOf(letters === undefined || letters === 'all' ? 'fc' : letters, STATUS_BYTES)
  );
}

export function operandReaders(unit: Unit, literal: CodeWriter['literal']): Record<ReaderMethod, OperandReader> {
  const shifts = new Words(['lsl/asl', 'lsr', 'asr', 'ror', 'rrx']);
  const flags = new Words(['apsr_nzcv']);
  const register = readingRegister(REGISTER_TABLES.encodings);
  const numbered = (...stems: string[]): OperandReader => readingName(times(16, (number) => stems.map((stem) => stem + number).join('/')));
  const enclosed = (opening: string, closing: string): OperandReader =>
    readingNumber((scanner) => {
      const value = scanner.literal(opening) ? readImmediate(scanner) : REFUSED;
      return scanner.literal(closing) ? value : REFUSED;
    });
  const optionalShift = (wanted: Shift): OperandReader =>
    readingNumber((scanner) => {
      const kind = scanner.wordAfterComma(shifts);
      return kind === NO_WORD ? 0 : kind === wanted ? readImmediate(scanner) : REFUSED;
    });
  const field: OperandReader = (scanner, inst) => {
    const lowest = scanner.integer(0, 31);
    const width = scanner.accept(Char.Comma) ? scanner.integer(1, 32 - lowest) : REFUSED;
    inst.imm(lowest).imm(width);
    return !Number.isNaN(width);
  };

  /** A shift by nothing is no shift, whatever its kind. */
  function readShift(scanner: Scanner): number {
    const kind = scanner.wordAfterComma(shifts);
    if (kind === NO_WORD || kind === RRX) return kind === RRX ? Shift.ROR : 0;
    const amount = scanner.integer(0, kind === Shift.LSR || kind === Shift.ASR ? 32 : 31);
    return amount > 0 ? shiftBy(kind, amount & 31) : amount;
  }

  const offset: OperandReader = (scanner, inst, { type }) => {
    const [limit, step] = ADDRESSES[type.reference];
    const value = scanner.integer(-limit, limit);
    inst.imm(value === 0 && scanner.hasMinus ? MINUS_ZERO : value);
    return value % step === 0;
  };
  const index: OperandReader = (scanner, inst) => {
    const subtracts = scanner.accept(Char.Minus);
    if (!subtracts) scanner.accept(Char.Plus);
    const shift = readCore(scanner, inst) ? readShift(scanner) : REFUSED;
    inst.imm(shift | (subtracts ? SUBTRACTS : 0));
    return !Number.isNaN(shift);
  };
  const address =
    (rest: OperandReader, update: Update): OperandReader =>
    (scanner, inst, operand) => {
      if (!scanner.accept(Char.OpenBracket) || !readCore(scanner, inst)) return false;
      if (update === Update.After && !scanner.accept(Char.CloseBracket)) return false;
      if (scanner.accept(Char.Comma) ? !rest(scanner, inst, operand) : rest === index) return false;
      if (inst.count === operand.index + 1) inst.imm(0);
      return update === Update.After || scanner.literal(update === Update.Before ? ']!' : ']');
    };
  const plainOffset = address(offset, Update.Never);

  return {
    register,
    registerOrFlags: (scanner, inst, operand) =>
      scanner.word(flags) === NO_WORD ? register(scanner, inst, operand) : inst.reg(PC) === inst,
    immediate: readingNumber(readImmediate),
    condition: readingName(CONDITION_SPELLINGS),
    modified: readingNumber((scanner) => {
      const isMarked = scanner.peek() === Char.Hash;
      if (!scanner.operand()) return REFUSED;
      if (scanner.unknown) return isMarked ? open(scanner, ArmFixup.Modified, scanner.unknown, 0) : REFUSED;
      return scanner.fitsWord() ? modified(scanner.low) : REFUSED;
    }),
    knownModified: readingNumber((scanner) => modified(readWord(scanner))),
    negated: readingNumber((scanner) => modified(-readWord(scanner))),
    inverted: readingNumber((scanner) => modified(-1 - readWord(scanner))),
    near: readingNumber((scanner) => modified(readNumberOrLabel(scanner, ArmFixup.Near))),
    rotated: readingNumber(readRotated),
    rotatedValue: readingNumber((scanner) => {
      const bits = readRotated(scanner);
      return Number.isNaN(bits) ? REFUSED : decodeModified(bits);
    }),
    half: readingNumber((scanner) => {
      const place = scanner.place();
      const part = scanner.match(HALF)?.[1].toLowerCase();
      if (part === undefined) return readImmediate(scanner);
      if (!scanner.expression()) return REFUSED;
      const isUpper = Number(part === 'upper');
      const { unknown } = scanner;
      if (typeof unknown !== 'object') return (scanner.low >> (16 * isUpper)) & 0xffff;
      // `a - b` is the distance from here to `a`, plus that from `b` to here.
      const isDistance = 'operator' in unknown && unknown.operator === '-' && typeof unknown.right !== 'bigint';
      const sum = isDistance
        ? combine('+', unknown.left, combine('-', referenceTo(unit.here(place)), unknown.right, place), place)
        : unknown;
      return open(scanner, ArmFixup.Half, withVariant(sum, (isDistance ? ArmVariant.RelativeLower : ArmVariant.Lower) + isUpper), 0);
    }),
    shifted(scanner, inst) {
      const shift = readCore(scanner, inst) ? readShift(scanner) : REFUSED;
      inst.imm(shift);
      return !Number.isNaN(shift);
    },
    shiftedByRegister(scanner, inst) {
      const kind = readCore(scanner, inst) ? scanner.wordAfterComma(shifts) : NO_WORD;
      const isRead = kind !== NO_WORD && kind !== RRX && readCore(scanner, inst);
      inst.imm(kind);
      return isRead;
    },
    rotation: optionalShift(Shift.ROR),
    leftShift: optionalShift(Shift.LSL),
    extractedField: field,
    insertedField: field,
    offset(scanner, inst, operand) {
      if (scanner.peek() === Char.OpenBracket) return plainOffset(scanner, inst, operand);
      inst.reg(PC).imm(0);
      return scanner.operand() && open(scanner, ADDRESSES[operand.type.reference][2], scanner.unknown, -PC_AHEAD) === 0;
    },
    offsetBefore: address(offset, Update.Before),
    offsetAfter: address(offset, Update.After),
    indexed: address(index, Update.Never),
    indexedBefore: address(index, Update.Before),
    indexedAfter: address(index, Update.After),
    pooled(scanner, inst) {
      const place = scanner.place();
      if (!scanner.literal('=') || !scanner.operand()) return false;
      if (!scanner.unknown && !scanner.fitsWord()) throw errorAt(place, 'this number does not fit in 32 bits');
      inst.reg(PC).imm(open(scanner, ArmFixup.Address12, literal(4, scanner.result(), place), -PC_AHEAD));
      return true;
    },
    target: readingNumber((scanner, _, { type }) => readNumberOrLabel(scanner, TARGETS[type.reference])),
    coreList: readingNumber((scanner) => readList(scanner, ArmReg.R0, 16) || REFUSED),
    doubleList: floatList(ArmReg.D0),
    singleList: floatList(ArmReg.S0),
    float: readingFloat(decodeFloat),
    lane: enclosed('[', ']'),
    option: enclosed('{', '}'),
    barrier: readingName(BARRIER_NAMES.split(' '), readImmediate),
    instructionBarrier: readingName([...new Array(15).fill(''), 'sy'], readImmediate),
    interrupts: readingName(['none'], (scanner) => bitsOf(scanner.match(/\w+/y)?.[0] ?? '?', INTERRUPTS)),
    statusFields: readingNumber(readStatusFields),
    coprocessor: numbered('p'),
    control: numbered('c', 'cr'),
  };
}
