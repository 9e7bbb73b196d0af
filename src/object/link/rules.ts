/** What the linker needs to know about a processor. A relocation's value is `referent + addend - base`, stored in a field. */
import { CompileError } from '../../support/diagnostics.ts';
import type { ElfFile } from '../elf/reader.ts';

/** What a relocation refers to. */
export const enum Referent {
  /** A marker that changes nothing. */
  Nothing,
  Address,
  /** The function, or a stub that jumps to it. */
  Callee,
  /** The start of the global offset table. */
  Table,
  /** A thread-local variable's distance from the thread pointer, and from the start of its module's block. */
  ThreadOffset,
  ModuleOffset,
  // The rest are entries of the global offset table, named for what they hold.
  AddressSlot,
  /** Where a stub jumps to. */
  CalleeSlot,
  ThreadOffsetSlot,
  /** The argument of `__tls_get_addr` for the variable, and for the start of this module's block. */
  ThreadIndexSlot,
  ModuleIndexSlot,
  DescriptorSlot,
}

/** What a relocation counts from. */
export const enum Base {
  Zero,
  Place,
  Table,
  TablePage,
  /** From the place's page of 4 KiB to the referent's. */
  Page,
  /** From the referent's own page, so that moving the image changes nothing. */
  OwnPage,
}

export interface Field {
  readonly bytes: number;
  /** False if the value does not fit. */
  write(view: DataView, at: number, value: number): boolean;
}

export type RelocationRule = readonly [name: string, referent: Referent, base: Base, field: Field];

/** A few instructions that refer to one symbol. */
export interface Snippet {
  readonly bytes: readonly number[];
  readonly relocations: readonly (readonly [offset: number, type: number, addend: number])[];
}

/** How a Linux program starts and finds its libraries. */
export interface SystemRules {
  /** Debian's name for the folders of this processor's libraries. */
  readonly multiarch: string;
  /** The dynamic loader of each C library, the usual one first. */
  readonly interpreters: readonly string[];
  /** `_start`: calls its symbol with the initial stack pointer and the loader's finaliser. */
  readonly entry: Snippet;
  /** Jumps to the address that its symbol holds. */
  readonly stub: Snippet;
  /** Where the executable's thread-local block starts, from the thread pointer. */
  threadBlockOffset(size: number, alignment: number): number;
  /** The types of the relocations that only such a system's loader applies. */
  readonly loader: Readonly<Record<'callee' | 'copy' | 'indirect' | 'module' | 'moduleOffset' | 'threadOffset' | 'descriptor', number>>;
}

/** For a 64-bit processor whose relocations have explicit addends. */
export interface LinkRules {
  /** For messages. */
  readonly name: string;
  readonly machine: number;
  /** The largest that a system may use. */
  readonly pageSize: number;
  readonly relocations: Readonly<Record<number, RelocationRule | undefined>>;
  /** Set where the addend of a reference to a table entry belongs to the entry. The linker then takes only zero. */
  readonly addendsInSlots?: boolean;
  /** The types of the loader's relocations: a symbol's address in data and in the table, and an address in this image. */
  readonly loader: Readonly<Record<'address' | 'slot' | 'relative', number>>;
  /** Absent for a processor that only loads self-contained libraries. */
  readonly system?: SystemRules;
}

export const NO_FIELD: Field = { bytes: 0, write: () => true };

export const WORD: Field = {
  bytes: 8,
  write(view, at, value) {
    view.setInt32(at, value | 0, true);
    view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
    return true;
  },
};

export function dataField(bytes: 1 | 2 | 4, range: 'signed' | 'unsigned' | 'either'): Field {
  const half = 2 ** (8 * bytes - 1);
  const [min, limit] = [range === 'unsigned' ? 0 : -half, range === 'signed' ? half : 2 * half];
  return {
    bytes,
    write(view, at, value) {
      if (bytes === 4) view.setInt32(at, value, true);
      else if (bytes === 2) view.setInt16(at, value, true);
      else view.setInt8(at, value);
      return value >= min && value < limit;
    },
  };
}

export type LinkRulesFinder = (object: ElfFile) => LinkRules;

export function rulesAmong(...makers: (() => LinkRules)[]): LinkRulesFinder {
  return ({ machine, wordBytes, source }) => {
    const all = makers.map((make) => make());
    const rules = all.find((other) => other.machine === machine && wordBytes === 8);
    if (rules) return rules;
    throw new CompileError(
      `cannot link '${source.name}': Tinsel links only for ${all.map(({ name }) => name).join(', ') || 'other targets'}`,
    );
  };
}
