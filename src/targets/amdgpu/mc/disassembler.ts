/** AMDGPU's part of `tinsel mc -disassemble` and `tinsel objdump`. */
import { Decoded, type Disassembler } from '../../../mc/assembler/disassembly.ts';
import { usesLiteral } from './bits.ts';
import { Code, inlineConstant } from './codes.ts';
import { Decoder } from './decoder.ts';
import { Accept, NumberFormat, OperandKind } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field, GpuInst } from './inst.ts';
import { versionText } from './symbolic-text.ts';

export class AmdgpuDisassembler implements Disassembler {
  readonly commentMarker = ';';
  readonly unitBytes = 4;
  private readonly decoder: Decoder;
  private readonly inst = new GpuInst();

  constructor(gpu: Gpu) {
    this.decoder = new Decoder(gpu);
  }

  decode(bytes: Uint8Array, start: number, address?: number): Decoded | undefined {
    const { inst, decoder } = this;
    // A listing of an object also shows the instructions that could not be assembled.
    const size =
      decoder.decode(bytes, start, bytes.length, inst) ||
      (address === undefined ? 0 : decoder.decode(bytes, start, bytes.length, inst, true));
    if (size === 0) return undefined;
    this.spellIntegerConstants();
    const { operands, mnemonic } = inst.form;
    const last = operands.length > 0 ? operands[operands.length - 1].kind : OperandKind.Off;
    const constant = inst.fields[Field.Simm16];
    const text = last === OperandKind.Version ? `${mnemonic} ${versionText(constant)}` : decoder.printer.print(inst);
    return new Decoded(size, [text], last === OperandKind.Label ? (address ?? 0) + size + ((constant << 16) >> 14) : undefined);
  }

  /** LLVM shows a float in a 16-bit integer operand as a literal of half precision. So do we, where a literal could be written. */
  private spellIntegerConstants(): void {
    const { inst } = this;
    const { fields } = inst;
    for (const { field, format, accepts } of inst.form.operands) {
      const code = fields[field];
      // The high half is not printed, and must not keep the low half from being written as an inline constant.
      if (format === NumberFormat.I16 && code === Code.Literal && (fields[Field.Literal] & 0xffff) <= 64) fields[Field.Literal] &= 0xffff;
      if (format !== NumberFormat.I16 || code < Code.Half || code > Code.InverseTwoPi || !(accepts & Accept.Literal)) continue;
      const { low } = inlineConstant(code, NumberFormat.F16);
      if (usesLiteral(inst) && fields[Field.Literal] !== low) continue;
      fields[field] = Code.Literal;
      fields[Field.Literal] = low;
      if (this.decoder.validator.problem(inst) !== '') fields[field] = code;
    }
  }

  encoding(): Uint8Array {
    const { packer } = this.decoder;
    return Uint8Array.from({ length: packer.pack(this.inst) * 4 }, (_, at) => packer.words[at >> 2] >> (at * 8));
  }
}
