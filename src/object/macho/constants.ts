/** The numbers of the Mach-O format. */

/** The low byte of a section's flags. */
export const enum MachOSectionType {
  Regular = 0,
  ZeroFill = 1,
  Strings = 2,
  Literals4 = 3,
  Literals8 = 4,
  LiteralPointers = 5,
  Initializers = 9,
  Terminators = 10,
  Coalesced = 11,
  Interposing = 13,
  Literals16 = 14,
  ThreadData = 17,
  ThreadZeroFill = 18,
  ThreadVariables = 19,
}

export const enum SectionAttribute {
  None = 0,
  SomeInstructions = 1 << 10,
  Debug = 1 << 25,
  LiveSupport = 1 << 27,
  NoDeadStrip = 1 << 28,
  StripStaticSymbols = 1 << 29,
  NoTableOfContents = 1 << 30,
  PureInstructions = 1 << 31,
}

export const enum NameType {
  Undefined = 0,
  External = 0x01,
  InSection = 0x0e,
  PrivateExternal = 0x10,
}

export const enum NameFlag {
  None = 0,
  NoDeadStrip = 0x20,
  WeakReference = 0x40,
  WeakDefinition = 0x80,
  AlternateEntry = 0x200,
}

/** Where the logarithm of a common symbol's alignment lies among its flags, and the most that it can be. */
export const COMMON_ALIGNMENT_SHIFT = 8;
export const MAX_COMMON_LOG_ALIGNMENT = 15;

/** These lie above the 24 bits that name a relocation's symbol or section. The logarithm of the field's size lies between them. */
export const enum RelocationBit {
  PcRelative = 1 << 24,
  SizeShift = 25,
  External = 1 << 27,
  TypeShift = 28,
}

export const MAX_SECTIONS = 255;
