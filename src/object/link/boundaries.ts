/** The symbols that the linker defines, if a program uses them and has no definition: the ends of sections and of the image. */
import { ElfBinding, ElfVisibility, SectionFlag, SectionType } from '../elf/constants.ts';
import { type Layout, outputName } from './layout.ts';
import { Chunk, type LinkSymbol, type OutputSection, SymbolState } from './model.ts';

/** Picks sections, and says whether the symbol is after the last of them or before the first. None means the image's start. */
type Boundary = readonly [picks: (section: OutputSection) => boolean, isEnd: boolean];

const named = (name: string) => (section: OutputSection) => section.name === name;

export const TABLE_SYMBOL = '_GLOBAL_OFFSET_TABLE_';

/** A library may expect these of the executable, as garbage collectors do. */
export const PUBLIC_BOUNDARIES = ['_etext', 'etext', '__data_start', 'data_start', '_edata', 'edata', '__bss_start', '_end', 'end'];

export function boundaryOf(name: string, chunks: readonly Chunk[]): Boundary | undefined {
  const array = /^__((?:init|fini|preinit)_array)_(start|end)$/.exec(name);
  if (array) return [named(`.${array[1]}`), array[2] === 'end'];
  const own = /^__(start|stop)_(\w+)$/.exec(name);
  if (own) return chunks.some((chunk) => outputName(chunk) === own[2]) ? [named(own[2]), own[1] === 'stop'] : undefined;
  switch (name) {
    case '__ehdr_start':
    case '__executable_start':
      return [() => false, false];
    case TABLE_SYMBOL:
      return [named('.got'), false];
    case '_DYNAMIC':
      return [named('.dynamic'), false];
    case '_etext':
    case 'etext':
      return [({ flags }) => (flags & SectionFlag.Execute) !== 0, true];
    case '__data_start':
    case 'data_start':
      return [({ flags }) => (flags & (SectionFlag.Write | SectionFlag.Tls)) === SectionFlag.Write, false];
    case '_edata':
    case 'edata':
    case '__bss_start':
      return [({ type }) => type !== SectionType.NoBits, true];
    case '_end':
    case 'end':
      return [({ flags }) => !(flags & SectionFlag.Tls), true];
    default:
      return undefined;
  }
}

/** Defines them, and gives the function that moves them into place once the layout is known. */
export function defineBoundaries(symbols: Iterable<LinkSymbol>, chunks: readonly Chunk[], isLibrary: boolean): (layout: Layout) => void {
  const markers = new Map<Chunk, Boundary>();
  for (const symbol of symbols) {
    const boundary = symbol.state === SymbolState.Undefined && boundaryOf(symbol.name, chunks);
    if (!boundary) continue;
    const marker = new Chunk(symbol.name, SectionType.NoBits, SectionFlag.Alloc, 1);
    markers.set(marker, boundary);
    symbol.define(marker, 0).binding = ElfBinding.Global;
    if (isLibrary || !PUBLIC_BOUNDARIES.includes(symbol.name)) symbol.visibility = ElfVisibility.Hidden;
  }
  return ({ sections, base }) => {
    for (const [marker, [picks, isEnd]] of markers) {
      const section = sections.filter((other) => other.flags & SectionFlag.Alloc && picks(other)).at(isEnd ? -1 : 0);
      marker.output = section ?? sections[0];
      marker.offset = section ? (isEnd ? section.size : 0) : base - sections[0].address;
    }
  };
}
