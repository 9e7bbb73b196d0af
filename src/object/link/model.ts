/** What the linker's stages share: chunks of contents, the output sections that they join, and symbols. */
import { fromByteString } from '../../support/byte-strings.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, SectionFlag, type SectionType } from '../elf/constants.ts';
import type { ElfRelocation } from '../elf/reader.ts';
import type { SharedLibrary } from './libraries.ts';
import type { Snippet } from './rules.ts';

export const WORD_BYTES = 8;
export const WRITABLE = SectionFlag.Alloc | SectionFlag.Write;
export const EXECUTABLE = SectionFlag.Alloc | SectionFlag.Execute;
const NO_BYTES = new Uint8Array(0);
const OWN_FILE = '<linker>';

/** A section of an input, or one that the linker makes. */
export class Chunk {
  size = 0;
  /** Zeros follow if this is shorter than `size`. */
  bytes: Uint8Array = NO_BYTES;
  relocations: ElfRelocation[] = [];
  /** What the relocations' indexes mean. */
  symbols: LinkSymbol[] = [];
  output: OutputSection | undefined = undefined;
  /** From the start of `output`. */
  offset = 0;

  constructor(
    readonly name: string,
    readonly type: SectionType,
    readonly flags: number,
    public alignment: number,
    readonly file = OWN_FILE,
  ) {}

  get address(): number {
    return (this.output?.address ?? 0) + this.offset;
  }

  fill(bytes: Uint8Array): this {
    this.bytes = bytes;
    this.size = bytes.length;
    return this;
  }

  /** Adds the relocations of a snippet whose bytes are at `at`. */
  refer(snippet: Snippet, at: number, target: LinkSymbol): void {
    const symbol = this.symbols.push(target) - 1;
    for (const [offset, type, addend] of snippet.relocations) this.relocations.push({ offset: at + offset, type, symbol, addend });
  }

  /** Names the function or variable at `offset`, or else the section. */
  describe(offset: number): string {
    const owner = this.symbols.find(({ chunk, value, size }) => chunk === this && offset >= value && offset < value + size);
    return `${owner ? quoted(owner.name) : `section ${quoted(this.name)}`} in ${this.file}`;
  }

  error(offset: number, message: string): CompileError {
    return new CompileError(`${this.describe(offset)}: ${message}`);
  }
}

export class OutputSection {
  readonly chunks: Chunk[] = [];
  alignment = 1;
  size = 0;
  address = 0;
  fileOffset = 0;
  index = 0;
  entrySize = 0;
  link: OutputSection | undefined = undefined;
  info = 0;

  constructor(
    readonly name: string,
    public type: SectionType,
    public flags: number,
  ) {}
}

export const enum SymbolState {
  Undefined,
  /** In a chunk. */
  Defined,
  Absolute,
  /** Zeros that have no chunk yet. Its value is its alignment. */
  Common,
  /** In a shared library. */
  Imported,
  /** In a section that the output leaves out. */
  Discarded,
}

export class LinkSymbol {
  state = SymbolState.Undefined;
  /** Until it is defined here: weak if every reference is. */
  binding = ElfBinding.Weak;
  type = ElfSymbolType.None;
  visibility = ElfVisibility.Default;
  chunk: Chunk | undefined = undefined;
  value = 0;
  size = 0;
  /** The file that defines it. */
  file = OWN_FILE;
  /** Where the loader finds it, or the original of its copy. */
  library: SharedLibrary | undefined = undefined;
  version: string | undefined = undefined;
  /** Other modules can see it. */
  isExported = false;
  /** The loader decides which definition it means. */
  isPreemptible = false;
  /** Code that jumps to it. */
  stub: LinkSymbol | undefined = undefined;
  /** The stub stands for the function wherever its address is taken. */
  isStubCanonical = false;
  dynamicIndex = 0;

  constructor(public name: string) {}

  get address(): number {
    if (this.isStubCanonical && this.stub) return this.stub.address;
    return this.chunk ? this.chunk.address + this.value : this.state === SymbolState.Absolute ? this.value : 0;
  }

  /** Its address changes with the address that the image is loaded at. */
  get moves(): boolean {
    return this.chunk !== undefined || this.isStubCanonical;
  }

  get isHidden(): boolean {
    return this.visibility === ElfVisibility.Hidden || this.visibility === ElfVisibility.Internal;
  }

  define(chunk: Chunk, value: number): this {
    this.state = SymbolState.Defined;
    this.chunk = chunk;
    this.value = value;
    return this;
  }
}

/** A name, which has a character for each byte, as a message shows it. */
export function quoted(name: string): string {
  return `'${fromByteString(name).replace(/\p{Cc}/gu, ' ')}'`;
}
