/** What differs between object formats. One instance serves one file. */
import type { Section, SectionRequest } from '../object/sections.ts';
import type { Fixups } from './fixups.ts';
import type { McSymbol } from './symbols.ts';

/** A file's contents once everything that the linker is not needed for has been resolved. */
export interface Assembly {
  readonly fixups: Fixups;
  /** Symbols that the linker allocates, with their alignments. */
  readonly commons: ReadonlyMap<McSymbol, number>;
}

export interface ObjectFormat {
  /** By id. */
  readonly sections: readonly Section[];
  /** Equal requests get the same section. */
  section(request: SectionRequest): Section;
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
