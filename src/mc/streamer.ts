/** Takes a module's code and data in order, and makes an object file or assembly text of them. */
import type { RowFlag, SourceFile } from '../object/dwarf/lines.ts';
import type { Cfi } from '../object/frames.ts';
import type { Section } from '../object/sections.ts';
import type { Label, McInst } from './inst.ts';
import type { McSymbol, SymbolId } from './symbols.ts';

/** What a function's body is written to. Labels belong to the current function, and count from 0. */
export interface CodeStreamer {
  instruction(inst: McInst): void;
  /** Makes `count` consecutive labels and returns the first. */
  newLabels(count: number): Label;
  /** Binds a label to the next instruction. One that nothing refers to may stay unbound. */
  bind(label: Label): void;
  /** Defines a symbol here, such as one for a block's address. */
  define(symbol: SymbolId): void;
  /** Pads to a multiple of `alignment` bytes, in code with no-ops, unless that takes more than `maxPadding` bytes. */
  align(alignment: number, maxPadding: number): void;
  /** Takes effect after the previous instruction. Pass 0 for what the operation lacks. Ignored if the function needs no unwind table. */
  cfi(operation: Cfi, register: number, offset: number): void;
}

/** How exceptions pass through a function. */
export interface Handlers {
  /** In ELF, a word that holds the address of the personality routine. In Mach-O and own unwinding, the routine. */
  readonly personality: McSymbol;
  readonly table: McSymbol;
}

/** Sizes of integers and references are 1, 2, 4 or 8 bytes. A symbol's own fields give its binding, visibility and kind. */
export interface Streamer extends CodeStreamer {
  switchSection(section: Section): void;
  setSize(symbol: McSymbol, size: number): void;
  /** Leaves it to the linker to make room for the symbol. */
  common(symbol: McSymbol, size: number, alignment: number): void;
  /** Defines `symbol` as `target + offset`. This file defines `target`, now or later. */
  alias(symbol: McSymbol, target: McSymbol, offset: number): void;

  integer(size: number, value: number): void;
  uleb128(value: number): void;
  /** Integers of `unit` bytes each. */
  bytes(bytes: Uint8Array, unit: number): void;
  /** One byte for each character. */
  string(text: string): void;
  zeros(count: number): void;
  /** `symbol + addend`, less `base` if there is one. */
  reference(size: number, symbol: McSymbol, addend: bigint, base: McSymbol | undefined): void;
  /** The distance from this field to `symbol`. */
  relativeReference(size: number, symbol: McSymbol): void;
  /** Four bytes that name a type in an exception table, on a target with its own unwinding. */
  typeReference(symbol: McSymbol): void;
  /** Bracket data that its length precedes, as a ULEB128. They nest. */
  beginSized(): void;
  endSized(): void;

  /** Starts a function here. Its size becomes that of `symbol`. */
  beginFunction(symbol: McSymbol, hasUnwindTable: boolean): void;
  /** With handlers and a target's own unwinding, what is written next must be the exception table. */
  endFunction(handlers: Handlers | undefined): void;
  /** These two write data about the labels of the function that last ended: an address, less any `base`, and a ULEB128 distance. */
  labelReference(size: number, label: Label, base: McSymbol | undefined): void;
  labelDistance(from: Label, to: Label): void;

  /** Asks for a line table, which `start` will name. */
  beginLineTable(version: number, start: McSymbol): void;
  /** Files are numbered from 1, in this order, and each has another path. */
  sourceFile(file: SourceFile): void;
  /** The source of the instructions that follow. */
  sourceLine(file: number, line: number, column: number, flags: RowFlag): void;

  finish(): Uint8Array;
}

/** What the object format cannot express, at an offset in a section. Whoever knows its source reports it. */
export class InexpressibleError extends Error {
  constructor(
    message: string,
    readonly section: Section,
    readonly offset: number,
  ) {
    super(message);
  }
}
