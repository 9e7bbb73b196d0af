/** Numbers from the ELF specification and GNU's extensions to it. */

export const enum FileType {
  Relocatable = 1,
  Executable = 2,
  /** A shared library, or a position-independent executable. */
  Shared = 3,
}

export const enum SectionType {
  Null = 0,
  ProgramBits = 1,
  SymbolTable = 2,
  StringTable = 3,
  Rela = 4,
  Hash = 5,
  Dynamic = 6,
  Note = 7,
  NoBits = 8,
  Rel = 9,
  DynamicSymbols = 11,
  InitArray = 14,
  FiniArray = 15,
  PreinitArray = 16,
  Group = 17,
  SymbolSectionIndexes = 18,
  VersionDefinitions = 0x6ffffffd,
  VersionNeeds = 0x6ffffffe,
  SymbolVersions = 0x6fffffff,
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
  Compressed = 0x800,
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
  Unique = 10,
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
  Internal = 1,
  Hidden = 2,
  Protected = 3,
}

export const enum SegmentType {
  Load = 1,
  Dynamic = 2,
  Interpreter = 3,
  Note = 4,
  ProgramHeaders = 6,
  Tls = 7,
  FrameIndex = 0x6474e550,
  Stack = 0x6474e551,
  ReadOnlyAfterRelocation = 0x6474e552,
}

export const enum SegmentFlag {
  Execute = 1,
  Write = 2,
  Read = 4,
}

export const enum DynamicTag {
  End = 0,
  Needed = 1,
  Hash = 4,
  Strings = 5,
  Symbols = 6,
  Relocations = 7,
  RelocationsSize = 8,
  RelocationSize = 9,
  StringsSize = 10,
  SymbolSize = 11,
  LibraryName = 14,
  Debug = 21,
  InitArray = 25,
  FiniArray = 26,
  InitArraySize = 27,
  FiniArraySize = 28,
  RunPath = 29,
  Flags = 30,
  PreinitArray = 32,
  PreinitArraySize = 33,
  SymbolVersions = 0x6ffffff0,
  GnuFlags = 0x6ffffffb,
  VersionNeeds = 0x6ffffffe,
  VersionNeedCount = 0x6fffffff,
}

export const GROUP_COMDAT = 1;
export const OS_ABI_GNU = 3;
