/** An instruction set of 32-bit words, put together from its generated tables and its methods; and its disassembler. */
import type { Decoded, Disassembler } from '../../../mc/assembler/disassembly.ts';
import { NO_FIXUPS, wordAt } from '../../../mc/assembler/form-matcher.ts';
import type { Names } from '../../../mc/backend.ts';
import type { TableDecoder } from '../../../mc/decoder.ts';
import type { TableEncoder } from '../../../mc/encoder.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import type { Forms } from '../../../mc/forms.ts';
import { McInst } from '../../../mc/inst.ts';
import { hexAddress, type OperandPrinter, TablePrinter } from '../../../mc/printer.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';

/** For printing as llvm-objdump does. The printer of an operand that leads somewhere notes where. */
export interface Dump {
  address: number;
  target: number | undefined;
}

export interface WordSet {
  readonly commentMarker: string;
  readonly forms: Forms;
  readonly syntax: string;
  readonly encoder: TableEncoder;
  readonly decoder: TableDecoder;
  printers(dump: Dump | undefined): readonly OperandPrinter[];
}

/** Lists the methods that a generated table names, in its order. */
export function inOrder<Name extends string, Method>(names: readonly Name[], methods: Readonly<Record<Name, Method>>): Method[] {
  return names.map((name) => methods[name]);
}

export function leadsTo(dump: Dump, address: number): string {
  dump.target = address;
  return `0x${hexAddress(address)}`;
}

export function signedHex(value: number): string {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

function noName(): never {
  throw new Error('a decoded instruction has a symbol');
}

const NO_NAMES: Names = { symbol: noName, label: noName };

export class WordDisassembler implements Disassembler {
  readonly commentMarker: string;
  readonly unitBytes = 4;
  private readonly inst = new McInst();
  private readonly dump: Dump = { address: 0, target: undefined };
  private readonly out = new ByteWriter(8);
  private plainPrinter: TablePrinter | undefined = undefined;
  private dumpPrinter: TablePrinter | undefined = undefined;

  /** A dump shows every extension, since a file does not say which it uses. */
  constructor(
    private readonly set: WordSet,
    private readonly features: FeatureSet,
  ) {
    this.commentMarker = set.commentMarker;
  }

  decode(bytes: Uint8Array, start: number, address?: number): Decoded | undefined {
    if (start + 4 > bytes.length) return undefined;
    const { set, inst, dump } = this;
    if (address === undefined) {
      const text = this.print(wordAt(bytes, start), this.features, false);
      return text === undefined ? undefined : { size: 4, text, target: undefined };
    }
    if (!set.decoder.decode(wordAt(bytes, start), inst, undefined)) return undefined;
    dump.address = address;
    dump.target = undefined;
    this.dumpPrinter ??= new TablePrinter(set.syntax, set.printers(dump));
    return { size: 4, text: this.dumpPrinter.print(inst, NO_NAMES), target: dump.target };
  }

  print(word: number, features: FeatureSet | undefined, isListing: boolean): string | undefined {
    const { set, inst } = this;
    this.plainPrinter ??= new TablePrinter(set.syntax, set.printers(undefined));
    return set.decoder.decode(word, inst, features, isListing) && this.plainPrinter.print(inst, NO_NAMES);
  }

  encoding(): Uint8Array {
    this.out.length = 0;
    this.set.encoder.encode(this.inst, this.out, NO_FIXUPS);
    return this.out.view();
  }
}
