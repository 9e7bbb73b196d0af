/** Reads AArch64's operands, and refuses the instructions whose effect the architecture leaves open. */
import type { OperandReader, Restriction } from '../../../mc/assembler/form-matcher.ts';
import { Char, NO_WORD, type Scanner, Words } from '../../../mc/assembler/scanner.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { times } from '../../../support/arrays.ts';
import type { CodeWriter } from '../../common/arm/code-writer.ts';
import { BARRIER_NAMES, decodeFloat, SHIFTS } from '../../common/arm/operands.ts';
import { CONDITION_SPELLINGS, readImmediate, readingFloat, readingName, readingNumber, readingRegister } from '../../common/arm/readers.ts';
import type { ReaderMethod, RestrictionName } from '../generated/all-forms.ts';
import { A64Reg, REGISTER_TABLES } from '../generated/registers.ts';
import { REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { ARRANGEMENTS } from './disassembly.ts';
import { Extend, encodeLogicalImmediate, encodeWide, Index, NO_ENCODING } from './operands.ts';
import { neutralExtension, prefetchName } from './printer.ts';
import { referenceReaders } from './references.ts';
import { systemFields, systemRegisters } from './system-registers.ts';

/** `v0` to `v31` are numbered after the registers, since the operand decides which of their views is meant. */
const FIRST_VECTOR = A64Reg.Q31 + 1;
const REFUSED = Number.NaN;
/** An `extend_op` over 8, and then the shift that may stand for one. */
const EXTENSIONS = ['uxtb', 'uxth', 'uxtw', 'uxtx', 'sxtb', 'sxth', 'sxtw', 'sxtx', 'lsl'];
const AS_SHIFT = 8;
const UNNAMED_REGISTER = /s([0-3])_([0-7])_c(1[0-5]|\d)_c(1[0-5]|\d)_([0-7])\b/iy;

export function registerWords(): Words {
  const words = new Words([...REGISTER_SPELLINGS.replace('nzcv', '').split(' '), ...times(32, (n) => `v${n}`)]);
  for (const [name, reg] of Object.entries({ fp: A64Reg.X29, lr: A64Reg.X30, ip0: A64Reg.X16, ip1: A64Reg.X17 })) words.set(name, reg);
  return words;
}

export function dwarfNumbers(): number[] {
  const [numbers] = REGISTER_TABLES.dwarfNumbers;
  return [...numbers, ...numbers.slice(A64Reg.Q0)];
}

function vectorNumber(scanner: Scanner): number {
  const number = scanner.register() - FIRST_VECTOR;
  return number < 0 ? REFUSED : number;
}

/** Reads a value of so many bits, and gives `encode` its halves, perhaps inverted. The upper half of 32 bits is `upper` of the lower. */
function encoded(bits: number, flip: number, encode: (low: number, high: number) => number, upper: (low: number) => number): OperandReader {
  return readingNumber((scanner) => {
    if (!scanner.number() || (bits === 32 && scanner.high !== 0 && scanner.high !== -1)) return REFUSED;
    const low = scanner.low ^ flip;
    const fields = encode(low, bits === 32 ? upper(low) : scanner.high ^ flip);
    return fields === NO_ENCODING ? REFUSED : fields;
  });
}

function systemRegister(refusedMark: string): OperandReader {
  let words: Words | undefined;
  return readingNumber((scanner) => {
    if (!words) {
      words = new Words();
      for (const [fields, { name, mark }] of systemRegisters()) if (mark !== refusedMark) words.set(name, fields);
    }
    const fields = scanner.word(words);
    if (fields !== NO_WORD) return fields;
    const numbers = scanner.match(UNNAMED_REGISTER)?.slice(1).map(Number);
    return numbers ? systemFields(numbers) : REFUSED;
  });
}

/** Reads the amount that may follow an extension. Undefined if there is none. */
function optionalAmount(scanner: Scanner): number | undefined {
  const char = scanner.peek();
  return char === Char.Hash || (char >= Char.Zero && char <= Char.Zero + 9) ? scanner.integer(0, 4) : undefined;
}

export function operandReaders(literal: CodeWriter['literal']): Record<ReaderMethod, OperandReader> {
  const [shifts, extensions, arrangements] = [SHIFTS, EXTENSIONS, ARRANGEMENTS].map((names) => new Words(names));
  const logical = (bits: number, flip: number): OperandReader => encoded(bits, flip, encodeLogicalImmediate, (low) => low);
  const wide = (bits: number, flip: number): OperandReader => encoded(bits, flip, encodeWide, () => 0);
  const arrangement = (scanner: Scanner): number => (scanner.accept(Char.Dot) ? scanner.word(arrangements) : NO_WORD);
  const index = (logBytes: number): OperandReader =>
    readingNumber((scanner, inst) => {
      const isWhole = inst.values[inst.count - 1] >= A64Reg.X0;
      const name = EXTENSIONS[scanner.wordAfterComma(extensions)];
      if (name === undefined) return isWhole ? 0 : REFUSED;
      const amount = optionalAmount(scanner);
      const isSigned = name === (isWhole ? 'sxtx' : 'sxtw');
      if (!isSigned && (isWhole ? name !== 'lsl' || amount === undefined : name !== 'uxtw')) return REFUSED;
      return (isSigned ? Index.Signed : 0) + (amount === logBytes ? Index.Scaled : amount === undefined || amount === 0 ? 0 : REFUSED);
    });

  return {
    ...referenceReaders(literal),
    register: readingRegister(REGISTER_TABLES.encodings),
    vector(scanner, inst, { registers }) {
      const reg: Reg = registers[vectorNumber(scanner)] ?? NO_REG;
      inst.reg(reg);
      return reg !== NO_REG;
    },
    immediate: readingNumber(readImmediate),
    condition: readingName(CONDITION_SPELLINGS),
    barrier: readingName(BARRIER_NAMES.split(' '), readImmediate),
    prefetch: readingName(
      times(32, (fields) => prefetchName(fields) ?? ''),
      readImmediate,
    ),
    control: readingName(times(16, (number) => `c${number}`)),
    readRegister: systemRegister('>'),
    writtenRegister: systemRegister('<'),
    floatImmediate: readingFloat(decodeFloat),
    logicalImmediate32: logical(32, 0),
    logicalImmediate64: logical(64, 0),
    movedLogical32: logical(32, 0),
    movedLogical64: logical(64, 0),
    invertedLogical32: logical(32, -1),
    invertedLogical64: logical(64, -1),
    wide32: wide(32, 0),
    wide64: wide(64, 0),
    inverseWide32: wide(32, -1),
    inverseWide64: wide(64, -1),
    byteMask: readingNumber((scanner) => {
      if (!scanner.number()) return REFUSED;
      let mask = 0;
      for (let byte = 0; byte < 8; byte++) {
        const value = ((byte < 4 ? scanner.low : scanner.high) >> (8 * byte)) & 255;
        mask += value === 255 ? 1 << byte : value === 0 ? 0 : REFUSED;
      }
      return mask;
    }),
    lane: readingNumber((scanner) => {
      const lane = scanner.accept(Char.OpenBracket) ? readImmediate(scanner) : REFUSED;
      return scanner.accept(Char.CloseBracket) ? lane : REFUSED;
    }),
    shift: readingNumber((scanner) => {
      const kind = scanner.wordAfterComma(shifts);
      return kind === NO_WORD ? 0 : 64 * kind + scanner.integer(0, 63);
    }),
    extend: readingNumber((scanner, inst) => {
      const kind = scanner.wordAfterComma(extensions);
      const amount = kind === NO_WORD ? 0 : (optionalAmount(scanner) ?? (kind === AS_SHIFT ? REFUSED : 0));
      const operation = kind === NO_WORD || kind === AS_SHIFT ? (neutralExtension(inst, inst.count) ?? REFUSED) : 8 * kind;
      const needsWhole = inst.values[0] >= A64Reg.X0 && (operation & Extend.Double) === Extend.Double;
      return needsWhole === inst.values[inst.count - 1] >= A64Reg.X0 ? operation + amount : REFUSED;
    }),
    index0: index(0),
    index1: index(1),
    index2: index(2),
    index3: index(3),
    index4: index(4),
    list: readingNumber((scanner, inst, { type }) => {
      const first = REGISTER_TABLES.encodings[inst.values[inst.count - 1]];
      const kind = arrangement(scanner);
      if (kind !== (type.min & 15)) return REFUSED;
      let count = 1;
      for (let isRange = scanner.accept(Char.Minus); isRange || scanner.accept(Char.Comma); isRange = false) {
        const distance = (vectorNumber(scanner) - first + 32) % 32;
        if (arrangement(scanner) !== kind || (!isRange && distance !== count)) return REFUSED;
        count = distance + 1;
      }
      return 16 * count + kind === type.min ? type.min : REFUSED;
    }),
  };
}

const STACK_POINTER = 31;

export const A64_RESTRICTIONS: Record<RestrictionName, Restriction> = {
  transfer(word) {
    const [first, base, second] = [word & 31, (word >> 5) & 31, (word >> 10) & 31];
    const isPair = (word & (1 << 28)) === 0;
    const isFloat = (word & (1 << 26)) !== 0;
    // Pairs that bypass the cache are not held to this.
    if (isPair && word & (1 << 22) && word & (3 << 23) && first === second) return 'a load cannot have the same register as both results';
    const updates = !isPair || (word & (1 << 23)) !== 0;
    const overlaps = base !== STACK_POINTER && !isFloat && (base === first || (isPair && base === second));
    return updates && overlaps ? 'a base that is written back cannot be loaded or stored too' : undefined;
  },
  status(word) {
    const [first, base, second, status] = [word & 31, (word >> 5) & 31, (word >> 10) & 31, (word >> 16) & 31];
    const overlaps = status === first || (word & (1 << 21) && status === second) || (status === base && base !== STACK_POINTER);
    return overlaps ? 'the status of an exclusive store cannot be one of its sources' : undefined;
  },
};
