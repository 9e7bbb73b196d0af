/** The instructions that the assembler refuses, because the architecture leaves their effect open. */
import type { Restriction } from '../../../mc/assembler/form-matcher.ts';
import type { RestrictionName } from '../generated/all-forms.ts';

const enum Bit {
  Loads = 1 << 20,
  WritesBack = 1 << 21,
  IsUser = 1 << 22,
  IsBefore = 1 << 24,
}

const LINK = 14;
const PROGRAM_COUNTER = 15;
const NEVER_PC = 'neverPc';
const SAME_BASE = 'a base that is written back cannot be loaded or stored too';

const base = (word: number): number => (word >> 16) & 15;
const data = (word: number): number => (word >> 12) & 15;

function even(first: number): string | undefined {
  return first & 1 || first === LINK ? 'a pair starts with an even register below r14' : undefined;
}

function neverPc(nibbles: number): string | undefined {
  const hasPc = nibbles & (nibbles >> 1) & (nibbles >> 2) & (nibbles >> 3) & 0x11111;
  return hasPc ? 'this instruction cannot use the program counter there' : undefined;
}

function twoResults(word: number): string | undefined {
  return base(word) === data(word) ? 'the two results need different registers' : undefined;
}

const NAMED: Record<Exclude<RestrictionName, `${typeof NEVER_PC}${string}`>, Restriction> = {
  writeBack: (word) => (base(word) === data(word) ? SAME_BASE : undefined),
  pair(word) {
    const writesBack = (word & Bit.WritesBack) !== 0 || (word & Bit.IsBefore) === 0;
    return even(data(word)) ?? (writesBack && base(word) >> 1 === data(word) >> 1 ? SAME_BASE : undefined);
  },
  twoResults,
  halvesProduct: (word) => twoResults(word) ?? neverPc(word & 0xfff0f),
  evenFirst: (word) => even(data(word)),
  evenLast: (word) => even(word & 15),
  multiple(word) {
    if (word & Bit.IsUser && !(word & Bit.Loads && (word >> PROGRAM_COUNTER) & 1)) return "the user's registers allow no write-back";
    return word & Bit.Loads && (word >> base(word)) & 1 && !(word & Bit.IsUser) ? SAME_BASE : undefined;
  },
};

export function restriction(name: RestrictionName): Restriction {
  if (!name.startsWith(NEVER_PC)) return NAMED[name as keyof typeof NAMED];
  const nibbles = Number(name.slice(NEVER_PC.length));
  return (word) => neverPc(word & nibbles);
}
