/** What a target supplies so that its instructions become bytes or text. */

import type { FrameConventions } from '../object/frames.ts';
import type { MachOHeader } from '../object/macho/writer.ts';
import type { IntList } from '../support/arrays.ts';
import type { ByteWriter } from '../support/byte-writer.ts';
import type { Label, McInst, Variant } from './inst.ts';
import type { SymbolId } from './symbols.ts';
import type { OwnUnwinding } from './unwinding.ts';

/** How a value goes into the bytes. Shared code applies the kinds listed here; targets number their own from `FirstTarget`. */
export const enum FixupKind {
  /** No field. The variant is the type of an ELF relocation, which the source asked for by name. */
  Named = -1,
  Data8,
  Data16,
  Data32,
  Data64,
  /** As above, less the address of the field itself. */
  Relative8,
  Relative16,
  Relative32,
  Relative64,
  FirstTarget,
}

/** Where an encoder reports the fields that it cannot fill. It leaves them zero. Offsets are values of `out.length`. */
export interface FixupSink {
  /**
   * The field at `offset` refers to operand `index` of `inst`, a symbol or a label. `bias` adds to the operand's addend:
   * -4, say, if the processor counts from the end of a four-byte field.
   */
  fixup(offset: number, kind: FixupKind, inst: McInst, index: number, bias: number): void;
  /** The instruction at `offset` is the short form of `branchForms[form]`, and goes to `target`. It needs no fixup. */
  branch(offset: number, form: number, target: Label): void;
  /** The next `bytes` bytes are no instruction. */
  dataInCode(bytes: number): void;
}

/** A branch within a function, with a longer form for far targets. Distances run from the branch's first byte to its target. */
export interface BranchForm {
  /** The bytes of the short form, and how many the long form adds. */
  readonly size: number;
  readonly growth: number;
  /** The reach of the short form, inclusive. */
  readonly minDistance: number;
  readonly maxDistance: number;
}

export const NO_RELOCATION = -1;

export interface ElfTarget {
  readonly machine: number;
  readonly flags: number;
  readonly osAbi: number;
  readonly abiVersion: number;
  /** RELA if true. Under REL the addend goes into the field, through `applyFixup`. */
  readonly explicitAddends: boolean;
  /** The section type of `.eh_frame`. */
  readonly unwindSectionType: number;
  /** A section that tells the linker what the file's code needs. Assembly text says the same in its preamble. */
  readonly attributes?: { readonly name: string; readonly type: number; readonly bytes: Uint8Array };
  /** The names of the symbols that mark where code starts, and data among it. */
  readonly mappingSymbols?: { readonly code: string; readonly data: string };
  /** For shared kinds too. `NO_RELOCATION` if the format has none. */
  relocationType(kind: FixupKind, variant: Variant): number;
}

export interface MachOTarget extends MachOHeader {
  /** The relocation types for an address, for one that is subtracted from the next, and for the addend of the next. */
  readonly unsigned: number;
  readonly subtractor: number;
  readonly addend: number;
  /** Refers to the entry of the global offset table that holds a symbol's address. */
  readonly gotVariant: Variant;
  /** For the target's own kinds, and for `Relative32` with `gotVariant`. `NO_RELOCATION` if the format has none. */
  relocationType(kind: FixupKind, variant: Variant): number;
  isPcRelative(kind: FixupKind): boolean;
  /** The compact unwind encoding that stands for `Frame.changes`, or else `dwarfEncoding`. */
  compactEncoding(changes: IntList): number;
  readonly dwarfEncoding: number;
}

/** Spells symbols and labels for a printer, quoted where they need it. */
export interface Names {
  symbol(symbol: SymbolId): string;
  label(label: Label): string;
}

export interface InstructionPrinter {
  /** The instruction without indentation or a final newline: 'movl\t$1, %eax'. */
  print(inst: McInst, names: Names): string;
  /** What a listing says beside the last instruction. Lines are separated by newlines. */
  readonly comment?: string;
}

export interface AsmDialect {
  /** What comes before `function` in `.type` and `progbits` in `.section`: '@', or '%' where that starts a comment. */
  readonly typePrefix: string;
  /** Lines that start every file. */
  readonly preamble: readonly string[];
}

export interface McBackend {
  /** Also chooses between the 32-bit and the 64-bit form of the object format. */
  readonly pointerBytes: 4 | 8;
  /** In bytes: what every function needs, and what one gets unless it is optimised for size. */
  readonly minFunctionAlignment: number;
  readonly preferredFunctionAlignment: number;
  readonly elf: ElfTarget;
  /** If present, files are Mach-O and not ELF. */
  readonly machO?: MachOTarget;
  readonly frames: FrameConventions;
  readonly ownUnwinding?: OwnUnwinding;
  readonly dialect: AsmDialect;
  readonly branchForms: readonly BranchForm[];

  /** Appends the instruction to `out`, which already holds other code. Bytes past `out.length` may hold anything. */
  encode(inst: McInst, out: ByteWriter, fixups: FixupSink): void;
  /** Completes the branch whose short form is at `at`. If `long`, rewrites it as the long form, for which there is room. */
  finishBranch(form: number, long: boolean, bytes: Uint8Array, at: number, distance: number): void;
  /**
   * Whether the field is simply the distance from itself to its target, so that a target in the same section needs no
   * relocation. True of a call through a stub; false of a reference to a table entry or a page. Not asked about shared
   * kinds with the `PLAIN` variant.
   */
  isDistance(kind: FixupKind, variant: Variant): boolean;
  /** Puts `value` (target + addend - field's address, or under REL the addend) in a field of the target's own kind. False if it does not fit. */
  applyFixup(kind: FixupKind, bytes: Uint8Array, at: number, value: number): boolean;
  /** Overwrites `count` bytes with instructions that do nothing. */
  writeNops(bytes: Uint8Array, at: number, count: number): void;
  /** Called only when text is wanted. */
  createPrinter(): InstructionPrinter;
}
