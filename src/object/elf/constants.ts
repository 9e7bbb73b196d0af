/** Numbers from the ELF specification and GNU's extensions to it. */

export const enum SectionType {
  ProgramBits = 1,
  SymbolTable = 2,
  StringTable = 3,
  Rela = 4,
  Note = 7,
  NoBits = 8,
  Rel = 9,
  InitArray = 14,
  FiniArray = 15,
  PreinitArray = 16,
  Group = 17,
  SymbolSectionIndexes = 18,
}

export const enum SectionFlag {
  None = 0,
  Write = 0x1,
  Alloc = 0x2,
  Execute = 0x4,
  Merge = 0x10,
  Strings = 0x20,
  InfoLink = 0x40,
  LinkOrder = 0x80,
  Group = 0x200,
  Tls = 0x400,
  Retain = 0x200000,
  /** Bit 31, as the bitwise operators give it. */
  Exclude = -0x80000000,
}

export const enum SectionIndex {
  Undefined = 0,
  /** Indexes from here on do not fit a 16-bit field. */
  FirstReserved = 0xff00,
  Absolute = 0xfff1,
  Common = 0xfff2,
  Extended = 0xffff,
}

export const enum ElfBinding {
  Local,
  Global,
  Weak,
}

export const enum ElfSymbolType {
  None = 0,
  Object = 1,
  Function = 2,
  Section = 3,
  File = 4,
  Tls = 6,
  IndirectFunction = 10,
}

export const enum ElfVisibility {
  Default = 0,
  Hidden = 2,
  Protected = 3,
}

export const OS_ABI_GNU = 3;
