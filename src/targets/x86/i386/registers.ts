/** The registers as 32-bit mode has them. Classes keep their numbers, so that one description of each instruction serves both modes. */
import type { RegisterClassTable, RegisterTables } from '../../../mc/registers.ts';
import { REGISTER_TABLES, X86Class, X86Reg } from '../generated/registers.ts';

function exists(reg: number): boolean {
  // Without a REX prefix, the numbers of SPL to DIL mean AH to BH.
  return REGISTER_TABLES.encodings[reg] < 8 && !(reg >= X86Reg.SPL && reg <= X86Reg.DIL);
}

export function i386Registers(): RegisterTables {
  const classes = REGISTER_TABLES.classes.map((table): RegisterClassTable => ({ ...table, members: table.members.filter(exists) }));
  classes[X86Class.GR64_BASE] = { ...classes[X86Class.GR32], name: 'GR32_BASE' };
  classes[X86Class.GR64_NOSP] = { ...classes[X86Class.GR32_NOSP], name: 'GR32_INDEX' };
  return { ...REGISTER_TABLES, classes };
}
