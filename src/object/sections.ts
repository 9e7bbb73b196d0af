/** Sections, as every object format has them. */
import { ByteWriter } from '../support/byte-writer.ts';

/** What contents need from the linker and the loader. Each format maps these to its own names and flags. */
export const enum SectionKind {
  Text,
  ReadOnly,
  /** The linker may merge equal entries of `entrySize` bytes, or equal strings of such characters. */
  MergeableConstants,
  MergeableStrings,
  /** Read-only once the loader has relocated it. */
  Relocated,
  Data,
  ZeroFill,
  ThreadData,
  ThreadZeroFill,
  Constructors,
  Destructors,
  UnwindTable,
  ExceptionTable,
  /** Not loaded. `SectionRequest.name` says which, without the format's prefix: 'debug_line'. */
  Debug,
}

export const DEFAULT_PRIORITY = 65535;

/** Sections that the linker keeps or drops together. A group has one such object. */
export interface SectionGroup {
  /** The name of the symbol that identifies the group. */
  readonly signature: string;
  /** The linker keeps only one group with this signature. */
  readonly deduplicate: boolean;
}

/** A kind of section that only one target has, in the format's own terms. */
export interface OwnSection {
  readonly type: number;
  readonly flags: number;
  /** The section that it describes. */
  readonly link: Section | undefined;
}

export interface SectionRequest {
  readonly kind: SectionKind;
  /** With `name`, takes the place of `kind`. */
  readonly own?: OwnSection;
  /** A name that the program chose. */
  readonly name?: string;
  /** Asks for a section apart from others of its kind, named after this symbol. */
  readonly owner?: string;
  /** Sorts it with its like, as 'unlikely' does for cold code. */
  readonly category?: string;
  readonly group?: SectionGroup;
  readonly entrySize?: number;
  readonly alignment?: number;
  /** For constructors and destructors: lower runs first. */
  readonly priority?: number;
  /** The linker must keep it even if nothing refers to it. */
  readonly retain?: boolean;
}

export class Section {
  alignment = 1;
  readonly contents: ByteWriter;
  /** The size of a section without contents. */
  zeroFillSize = 0;
  /** Tells apart sections of one name; 0 for the first. */
  uniqueId = 0;
  /** The section that this one describes. */
  link: Section | undefined = undefined;

  constructor(
    /** Dense from 0, in order of creation. */
    readonly id: number,
    readonly name: string,
    /** These two are in the format's own terms. */
    readonly type: number,
    readonly flags: number,
    readonly entrySize: number,
    readonly group: SectionGroup | undefined,
    readonly isCode: boolean,
    readonly isZeroFill: boolean,
  ) {
    // Most sections hold one function or one variable, and a buffer of up to 64 bytes is far cheaper to make.
    this.contents = new ByteWriter(isCode ? 256 : 64);
  }

  get size(): number {
    return this.isZeroFill ? this.zeroFillSize : this.contents.length;
  }
}
