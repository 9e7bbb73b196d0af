/** Readers of the operands that Arm's two architectures write alike. */
import type { OperandReader } from '../../../mc/assembler/form-matcher.ts';
import { NO_WORD, type Scanner, Words } from '../../../mc/assembler/scanner.ts';
import type { Reg } from '../../../mc/registers.ts';
import { times } from '../../../support/arrays.ts';
import { CONDITION_NAMES } from './conditions.ts';

/** By number, with every spelling. */
export const CONDITION_SPELLINGS = CONDITION_NAMES.replace('hs lo', 'hs/cs lo/cc').split(' ');

/** The reader of an operand with one part. `read` gives NaN to refuse. */
export function readingNumber(read: (...args: Parameters<OperandReader>) => number): OperandReader {
  return (scanner, inst, operand) => {
    const value = read(scanner, inst, operand);
    inst.imm(value | 0);
    return !Number.isNaN(value);
  };
}

export function readImmediate(scanner: Scanner): number {
  return scanner.integer(-(2 ** 31), 2 ** 31 - 1);
}

/** A word that stands for its place in `names`, or else what `otherwise` reads. */
export function readingName(names: readonly string[], otherwise: (scanner: Scanner) => number = () => Number.NaN): OperandReader {
  const words = new Words(names);
  return readingNumber((scanner) => {
    const value = scanner.word(words);
    return value === NO_WORD ? otherwise(scanner) : value;
  });
}

export function readingRegister(encodings: readonly number[]): OperandReader {
  return (scanner, inst, { registers }) => {
    const reg = scanner.register() as Reg;
    inst.reg(reg);
    return reg > 0 && reg < encodings.length && registers[encodings[reg]] === reg;
  };
}

/** The eight bits of a floating-point immediate, found among the 256 that `decode` knows. */
export function readingFloat(decode: (bits: number) => number): OperandReader {
  const values = times(256, (bits) => decode(bits));
  return readingNumber((scanner) => {
    const bits = values.indexOf(scanner.real());
    return bits < 0 ? Number.NaN : bits;
  });
}

/** From each spelling to its entry's place in `names`. */
export function spellingValues(names: readonly string[]): Map<string, number> {
  return new Map(names.flatMap((entry, value) => entry.split('/').map((name) => [name, value] as const)));
}
