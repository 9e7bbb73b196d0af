/** Joins the decoder to the printer. */
import { Decoded, type Disassembler } from '../../../mc/assembler/disassembly.ts';
import type { ShownFixup } from '../../../mc/assembler/listing.ts';
import type { Names } from '../../../mc/backend.ts';
import type { McInst } from '../../../mc/inst.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { X86Reg } from '../generated/registers.ts';
import { AssemblyEncoder } from './assembly-encoder.ts';
import { AssemblyPrinter } from './assembly-printer.ts';
import { X86Decoder } from './decoder.ts';
import { AddressPart, OpcodeBits, OperandBits } from './encoding.ts';

/** Decoded operands are all numbers. */
const NO_NAMES: Names = { symbol: () => '', label: () => '' };

export class X86Disassembler implements Disassembler {
  readonly commentMarker = '#';
  readonly decoder: X86Decoder;
  readonly fixups: ShownFixup[] = [];
  private readonly out = new ByteWriter();
  private readonly encoder: AssemblyEncoder;
  private readonly printers: (AssemblyPrinter | undefined)[] = [undefined, undefined];

  constructor(
    private readonly is64Bit: boolean,
    private readonly isIntel = false,
  ) {
    this.decoder = new X86Decoder(is64Bit);
    this.encoder = new AssemblyEncoder(is64Bit);
  }

  get unitBytes(): number {
    return this.decoder.skipped;
  }

  decode(bytes: Uint8Array, start: number, address?: number): Decoded | undefined {
    const size = this.decoder.decode(bytes, start);
    if (size === 0) return undefined;
    const { inst, form } = this.decoder;
    const style = address === undefined ? 0 : 1;
    this.printers[style] ??= new AssemblyPrinter(this.is64Bit, this.isIntel, address !== undefined);
    const printer = this.printers[style] as AssemblyPrinter;
    printer.origin = (address ?? 0) + size;
    const pieces = printer.pieces(inst, NO_NAMES);
    let { target } = printer;
    if (form.bits & OpcodeBits.Memory) {
      const first = form.operand(OperandBits.Rm);
      if (inst.values[first + AddressPart.Base] === X86Reg.RIP && inst.values[first + AddressPart.Segment] === 0)
        target = printer.origin + inst.values[first + AddressPart.Displacement];
    }
    return new Decoded(size, pieces, target, printer.target !== undefined, printer.comment);
  }

  encoding(): Uint8Array {
    const { inst, form } = this.decoder;
    const { out } = this;
    out.length = this.fixups.length = 0;
    // Only distances are left open.
    const fixup = (offset: number, _kind: number, _inst: McInst, index: number, bias: number): void =>
      void this.fixups.push({ offset, size: -bias, value: `${inst.values[index]}${bias}`, kind: `FK_PCRel_${-bias}` });
    this.encoder.encodeAs(inst, form.bits, form.layout, 0, out, { fixup, branch() {}, dataInCode() {} });
    return out.view();
  }
}
