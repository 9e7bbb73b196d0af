/** What differs between object formats. One instance serves one file. */
import type { PointerEncoding } from '../object/frames.ts';
import type { Section, SectionRequest } from '../object/sections.ts';
import type { IntList } from '../support/arrays.ts';
import type { Fixups } from './fixups.ts';
import type { Handlers } from './streamer.ts';
import type { McSymbol, SymbolId } from './symbols.ts';

/** A file's contents once every symbol has its place. */
export interface Assembly {
  readonly fixups: Fixups;
  /** Symbols that the linker allocates, with their alignments. */
  readonly commons: ReadonlyMap<McSymbol, number>;
  readonly aliases: ReadonlySet<McSymbol>;
}

/** What an unwind table says about one function, which starts at `base + offset`. */
export interface Frame {
  readonly base: SymbolId;
  readonly offset: number;
  readonly size: number;
  readonly handlers: Handlers | undefined;
  /** Four numbers for each: an offset in the function, and the operands of `CodeStreamer.cfi`. The next function reuses the list. */
  readonly changes: IntList;
}

export interface ObjectFormat {
  /** By id. */
  readonly sections: readonly Section[];
  /** Equal requests get the same section. */
  section(request: SectionRequest): Section;
  /** Present if a thread-local variable's symbol names a descriptor in this section, and not the variable's initial value. */
  threadDescriptors?(): Section;
  readonly maxCommonAlignment: number;
  /** How an unwind record points to its exception table. */
  readonly tableEncoding: PointerEncoding;
  addFrame(frame: Frame, fixups: Fixups): void;
  /** Fills the fields that no linker can change, and leaves relocations for the rest. */
  write(assembly: Assembly): Uint8Array;

  /** The rest gives whole lines of assembly text. `name` is the symbol's, quoted if need be. */
  firstLines(): string;
  lastLines(): string;
  sectionLines(section: Section): string;
  /** The binding, visibility and kind of a symbol, defined here or not. */
  symbolLines(symbol: McSymbol, name: string): string;
  sizeLines(name: string, size: string): string;
  commonLines(symbol: McSymbol, name: string, size: number, alignment: number): string;
}
