import type { Uniformity } from '../../analysis/uniformity/uniformity.ts';

export interface Line {
  readonly text: string;
  /** What the line defines, and the branch if it is one. */
  readonly values: readonly number[];
}

export interface ListedBlock {
  readonly id: number;
  readonly name: string;
  readonly successors: readonly number[];
  readonly lines: readonly Line[];
}

/** An analysed function of IR or machine IR, valid until the next is loaded. Strings have a character for each byte. */
export interface Subject {
  readonly name: string;
  readonly values: Uniformity;
  /** The values below this are arguments. */
  readonly argumentCount: number;
  /** With its sigil; '' for a branch, or an instruction without a result. */
  valueName(value: number): string;
  /** The argument, or the instruction that gives the value. */
  text(value: number): string;
  /** `file:line:column` in the program's source, if there is debug information. */
  sourceLine(value: number): string | undefined;
  blocks(): ListedBlock[];
}
