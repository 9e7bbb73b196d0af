/** A file's relocations as text, by the section that they patch. */
import { ElfSymbolType, FileType, SectionFlag } from '../../object/elf/constants.ts';
import type { ElfFile, ElfSection } from '../../object/elf/reader.ts';
import { namesByType, RELOCATIONS_BY_MACHINE } from '../../object/elf/relocation-names.ts';
import { printable } from './labels.ts';

export interface ShownRelocation {
  readonly address: number;
  readonly type: string;
  readonly value: string;
}

/** Leaves out those that are for the dynamic loader. */
export function relocationsBySection(file: ElfFile): Map<ElfSection, ShownRelocation[]> {
  const bySection = new Map<ElfSection, ShownRelocation[]>();
  const names = namesByType(RELOCATIONS_BY_MACHINE[file.machine]);
  const symbols = file.symbols();
  for (const table of file.relocationTables()) {
    if (table.flags & SectionFlag.Alloc || table.info === 0) continue;
    const section = file.sectionAt(table.info);
    const shown = file.relocations(table).map(({ offset, type, symbol: index, addend }) => {
      const symbol = index === 0 ? undefined : symbols[index];
      const name = symbol?.type === ElfSymbolType.Section ? symbol.section?.name : symbol?.name;
      const sum = Number(addend) === 0 ? '' : addend < 0 ? `-0x${(-addend).toString(16)}` : `+0x${addend.toString(16)}`;
      const address = offset + (file.type === FileType.Relocatable ? section.address : 0);
      return { address, type: names.get(type) ?? 'Unknown', value: printable(name ?? '*ABS*') + sum };
    });
    bySection.set(section, (bySection.get(section) ?? []).concat(shown));
  }
  return bySection;
}
