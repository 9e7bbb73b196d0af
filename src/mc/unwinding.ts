/** Unwind tables of a target's own, for a system that does not read DWARF's. A function's exception table is then part of them. */
import type { CfiInstruction } from '../object/frames.ts';
import type { Section } from '../object/sections.ts';
import type { Fixups } from './fixups.ts';
import type { ObjectFormat } from './format.ts';
import type { Variant } from './inst.ts';
import type { McSymbol, SymbolTable } from './symbols.ts';

export interface UnwindOutput {
  readonly format: ObjectFormat;
  readonly fixups: Fixups;
  readonly symbols: SymbolTable;
  startOf(section: Section): McSymbol;
}

export interface UnwoundFunction {
  readonly section: Section;
  readonly offset: number;
  /** Undefined if nothing unwinds through the function. */
  readonly changes: readonly CfiInstruction[] | undefined;
  /** The routine itself, if the function has an exception table. */
  readonly personality: McSymbol | undefined;
}

export interface OwnUnwinding {
  /** The directives around a function and its exception table. */
  readonly firstLine: string;
  readonly lastLine: string;
  /** How an exception table refers to a type, in an object and in text. Its filters list such references too. */
  readonly typeVariant: Variant;
  readonly typeSuffix: string;
  /** The directives after a function's code. With a personality they leave the assembler where the exception table goes. */
  frameLines(changes: readonly CfiInstruction[] | undefined, personality: string | undefined): string[];
  /** With a personality, returns the section at whose end the exception table goes. */
  write(out: UnwindOutput, unwound: UnwoundFunction): Section | undefined;
}
