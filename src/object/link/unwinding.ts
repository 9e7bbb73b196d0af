/** Drops the unwind entries of discarded functions, and writes `.eh_frame_hdr`, the sorted index by which an unwinder finds the rest. */
import { ByteWriter } from '../../support/byte-writer.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { SectionFlag, SectionType } from '../elf/constants.ts';
import type { ElfRelocation } from '../elf/reader.ts';
import { Chunk, type LinkSymbol } from './model.ts';

export const FRAMES = '.eh_frame';
export const FRAME_INDEX = '.eh_frame_hdr';
/** The version, then the encodings of the pointer to the frames, of the count and of the rows. */
const INDEX_FORMAT = Uint8Array.of(1, 0x1b, 0x03, 0x3b);
/** A function's entry has its length, the distance back to its common entry, and then the function's address. */
const FUNCTION_FIELD = 8;

interface Entry {
  readonly chunk: Chunk;
  readonly offset: number;
  readonly function: LinkSymbol;
  readonly addend: number;
}

export class UnwindTables {
  private readonly entries: Entry[] = [];
  private readonly index = new Chunk(FRAME_INDEX, SectionType.ProgramBits, SectionFlag.Alloc, 4);
  private readonly terminator = new Chunk(FRAMES, SectionType.ProgramBits, SectionFlag.Alloc, 4);

  /** Rewrites the unwind sections among `chunks`, and adds its own. */
  constructor(chunks: Chunk[]) {
    for (const chunk of chunks) if (chunk.name === FRAMES) this.prune(chunk);
    if (this.entries.length === 0) return;
    this.index.size = 12 + 8 * this.entries.length;
    this.terminator.size = 4;
    chunks.push(this.index, this.terminator);
  }

  /** Needs the addresses. */
  finish(): void {
    const frames = this.terminator.output;
    if (!frames) return;
    const base = this.index.address;
    const rows = this.entries.map((entry) => [entry.function.address + entry.addend - base, entry.chunk.address + entry.offset - base]);
    const out = new ByteWriter(this.index.size);
    out.bytes(INDEX_FORMAT);
    out.u32(frames.address - (base + out.length));
    out.u32(rows.length);
    for (const [start, entry] of rows.sort((a, b) => a[0] - b[0])) {
      if (start !== (start | 0)) throw new CompileError('the code is more than 2 GiB from its unwind tables');
      out.u32(start);
      out.u32(entry);
    }
    this.index.fill(out.view());
  }

  private prune(chunk: Chunk): void {
    const { bytes, symbols } = chunk;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const pending = chunk.relocations.sort((a, b) => b.offset - a.offset);
    const out = new ByteWriter(bytes.length);
    const commonEntries = new Map<number, number>();
    chunk.relocations = [];
    for (let at = 0, end = 0; at + 4 <= bytes.length && view.getUint32(at, true) !== 0; at = end) {
      end = at + 4 + view.getUint32(at, true);
      if (end > bytes.length || end < at + FUNCTION_FIELD) throw chunk.error(-1, 'an unwind entry is damaged');
      const own: ElfRelocation[] = [];
      while (pending.length > 0 && pending[pending.length - 1].offset < end) own.push(pending.pop() as ElfRelocation);
      const offset = out.length;
      const distance = view.getUint32(at + 4, true);
      const common = commonEntries.get(at + 4 - distance);
      if (distance === 0) commonEntries.set(at, offset);
      else if (common === undefined) throw chunk.error(-1, 'an unwind entry is damaged');
      else {
        const start = own[0]?.offset === at + FUNCTION_FIELD ? own[0] : undefined;
        // A symbol that another object won is not the function that this entry describes.
        if (!start || symbols[start.symbol].chunk?.symbols !== symbols) continue;
        this.entries.push({ chunk, offset, function: symbols[start.symbol], addend: Number(start.addend) });
      }
      out.bytes(bytes.subarray(at, end));
      // A gap between entries would read as the end of the table.
      out.align(4);
      out.patch32(offset, out.length - offset - 4);
      if (common !== undefined) out.patch32(offset + 4, offset + 4 - common);
      for (const { offset: from, type, symbol, addend } of own)
        chunk.relocations.push({ offset: from - at + offset, type, symbol, addend });
    }
    chunk.fill(out.view()).alignment = 4;
  }
}
