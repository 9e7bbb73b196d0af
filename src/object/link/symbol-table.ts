/** Writes a symbol table and its strings, for the loader or for debuggers. */
import { ByteWriter } from '../../support/byte-writer.ts';
import { ElfBinding, ElfSymbolType, SectionIndex } from '../elf/constants.ts';
import type { Layout } from './layout.ts';
import { type LinkSymbol, SymbolState } from './model.ts';

export const SYMBOL_BYTES = 24;

export class StringTable {
  private readonly out = new ByteWriter();
  private readonly offsets = new Map<string, number>();

  constructor() {
    this.add('');
  }

  /** `text` has a character for each byte. Gives its offset. */
  add(text: string): number {
    let offset = this.offsets.get(text);
    if (offset === undefined) {
      offset = this.out.length;
      this.offsets.set(text, offset);
      this.out.latin1(text);
      this.out.u8(0);
    }
    return offset;
  }

  view(): Uint8Array {
    return this.out.view();
  }
}

export function isLocal(symbol: LinkSymbol): boolean {
  return symbol.binding === ElfBinding.Local || symbol.isHidden;
}

/** Starts with the null symbol. */
export function writeSymbols(symbols: readonly LinkSymbol[], strings: StringTable, layout: Layout): Uint8Array {
  const out = new ByteWriter(SYMBOL_BYTES * (symbols.length + 1));
  out.fill(SYMBOL_BYTES);
  for (const symbol of symbols) {
    const { chunk, isStubCanonical } = symbol;
    const type = isStubCanonical ? ElfSymbolType.Function : symbol.type;
    const section = chunk && (isStubCanonical ? symbol.stub?.chunk : chunk)?.output;
    out.u32(strings.add(symbol.name));
    out.u8(((isLocal(symbol) ? ElfBinding.Local : symbol.binding) << 4) | type);
    out.u8(symbol.visibility);
    out.u16(section?.index ?? (symbol.state === SymbolState.Absolute ? SectionIndex.Absolute : SectionIndex.Undefined));
    out.u64(symbol.address - (chunk && type === ElfSymbolType.Tls ? (layout.threadSegment?.address ?? 0) : 0));
    out.u64(chunk && !isStubCanonical ? symbol.size : 0);
  }
  return out.view();
}
