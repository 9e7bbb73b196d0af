/** An instruction set of 32-bit words, put together from its generated tables and its methods; and its disassembler. */
import { Decoded, type Disassembler } from '../../../mc/assembler/disassembly.ts';
import { NO_FIXUPS, wordAt } from '../../../mc/assembler/form-matcher.ts';
import type { Names } from '../../../mc/backend.ts';
import type { TableDecoder } from '../../../mc/decoder.ts';
import type { TableEncoder } from '../../../mc/encoder.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import type { Forms } from '../../../mc/forms.ts';
import { McInst } from '../../../mc/inst.ts';
import { hexAddress, type OperandPrinter, TablePrinter } from '../../../mc/printer.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';

/** What the printers of operands know of the instruction, and what they find worth a comment. */
export interface Remarks {
  /** Only for a dump, which is printed as llvm-objdump does it. */
  address: number;
  target: number | undefined;
  showsTarget: boolean;
  comment: string | undefined;
}

export interface WordSet {
  readonly commentMarker: string;
  readonly forms: Forms;
  readonly syntax: string;
  readonly encoder: TableEncoder;
  readonly decoder: TableDecoder;
  printers(remarks: Remarks, isDump: boolean): readonly OperandPrinter[];
}

/** Lists the methods that a generated table names, in its order. */
export function inOrder<Name extends string, Method>(names: readonly Name[], methods: Readonly<Record<Name, Method>>): Method[] {
  return names.map((name) => methods[name]);
}

export function leadsTo(remarks: Remarks, address: number): string {
  remarks.target = address;
  remarks.showsTarget = true;
  return `0x${hexAddress(address)}`;
}

function noName(): never {
  throw new Error('a decoded instruction has a symbol');
}

const NO_NAMES: Names = { symbol: noName, label: noName };

export class WordDisassembler implements Disassembler {
  readonly commentMarker: string;
  readonly unitBytes = 4;
  private readonly inst = new McInst();
  private readonly remarks: Remarks = { address: 0, target: undefined, showsTarget: false, comment: undefined };
  private readonly out = new ByteWriter(8);
  private readonly printers: TablePrinter[] = [];

  /** A dump shows every extension, since a file does not say which it uses. */
  constructor(
    private readonly set: WordSet,
    private readonly features: FeatureSet,
  ) {
    this.commentMarker = set.commentMarker;
  }

  decode(bytes: Uint8Array, start: number, address?: number): Decoded | undefined {
    if (start + 4 > bytes.length) return undefined;
    const isDump = address !== undefined;
    if (!this.set.decoder.decode(wordAt(bytes, start), this.inst, isDump ? undefined : this.features)) return undefined;
    this.remarks.address = address ?? 0;
    return this.print(isDump);
  }

  /** As the assembler lists it. */
  list(word: number, features: FeatureSet | undefined): Decoded | undefined {
    return this.set.decoder.decode(word, this.inst, features, true) && this.print(false);
  }

  private print(isDump: boolean): Decoded {
    const { set, remarks } = this;
    this.printers[Number(isDump)] ??= new TablePrinter(set.syntax, set.printers(remarks, isDump));
    remarks.target = remarks.comment = undefined;
    remarks.showsTarget = false;
    const pieces = this.printers[Number(isDump)].pieces(this.inst, NO_NAMES);
    return new Decoded(4, pieces, remarks.target, remarks.showsTarget, remarks.comment);
  }

  encoding(): Uint8Array {
    this.out.length = 0;
    this.set.encoder.encode(this.inst, this.out, NO_FIXUPS);
    return this.out.view();
  }
}
