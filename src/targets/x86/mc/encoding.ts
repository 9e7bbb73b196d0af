/** The layout of the tables from which instructions are encoded. Each instruction has three words, and one more for assembly. */

export const enum Row {
  Opcode,
  Operands,
  ShortForms,
  Length,
}

/** The fields of the `Opcode` word, whose low byte is the opcode. */
export const enum OpcodeBits {
  MapShift = 8,
  PrefixShift = 10,
  Map = 3 << MapShift,
  Prefix = 3 << PrefixShift,
  OpSize16 = 1 << 12,
  Lock = 1 << 13,
  Vex = 1 << 14,
  L = 1 << 15,
  W = 1 << 16,
  HasModRm = 1 << 17,
  /** The r/m operand is an address. Without a ModRM byte, its displacement is the immediate, if it has one. */
  Memory = 1 << 18,
  /** The r/m operand is a register that is added to the opcode. */
  AddsRegister = 1 << 19,
  /** The last operand is a condition that is added to the opcode. */
  AddsCondition = 1 << 20,
  /** A linker may rewrite it, if it reads the global offset table. */
  Relaxable = 1 << 21,
  Pseudo = 1 << 22,
  /** In no row. An encoder sets it where an instruction has prefixes that its row does not show. */
  Prefixed = 1 << 23,
  /** The bits of the ModRM byte that no operand gives. */
  ModRmShift = 24,
}

/** The fields of the `Operands` word: four bits for each operand's index, then the kind of immediate. */
export const enum OperandBits {
  Reg = 0,
  Rm = 4,
  Vvvv = 8,
  Immediate = 12,
  Condition = 16,
  ImmediateKind = 20,
  /** All of a field's bits. */
  Absent = 15,
}

/** The bytes of the `ShortForms` word: other opcodes, or 0. */
export const enum ShortBits {
  ByteImmediate = 0,
  /** For a move, also with an address that has no registers, in 32-bit mode. */
  Accumulator = 8,
  /** For a shift by one; and in 32-bit mode, with the register added, for an increment or decrement. */
  ByOne = 16,
  /** For a move with reg and r/m exchanged, which may let VEX take two bytes. */
  Reversed = 24,
}

export const enum Immediate {
  None,
  Byte,
  Word,
  Long,
  /** Four bytes that the processor extends to eight. */
  SignedLong,
  Quad,
  SignedWord,
  /** A register's number, in the high half of a byte. */
  Register,
  /** These and the rest count from the instruction's end. */
  Relative8,
  Relative16,
  Relative32,
  /** One byte where that reaches, and else four. */
  Branch,
}

/** The fields of the word that only assembly needs, whose low byte is the opcode with reg and r/m exchanged, or 0. */
export const enum AssemblyBits {
  Only64 = 1 << 8,
  Only32 = 1 << 9,
  /** The decoder may give it. */
  Decodes = 1 << 10,
  RefusesW = 1 << 11,
  IgnoresL = 1 << 12,
  Comparison = 1 << 13,
  /** Its sources in vvvv and r/m may change places. */
  Commutes = 1 << 14,
  IgnoresDigit = 1 << 15,
  /** The bytes of its addresses, or 0 if they may be any. */
  AddressBytesShift = 16,
  /** The kind of an immediate that follows the first, and is the last operand. */
  SecondImmediateShift = 20,
}

/** The flags of an `McInst`: prefixes that no operand asks for, and wishes for an encoding. */
export const enum Flag {
  Lock = 1 << 0,
  NoTrack = 1 << 1,
  RepeatWhileUnequal = 1 << 2,
  Repeat = 1 << 3,
  Vex = 1 << 4,
  Vex2 = 1 << 5,
  Vex3 = 1 << 6,
  Displacement8 = 1 << 7,
  Displacement32 = 1 << 8,
  AddressSize = 1 << 9,
}

/** What is known of a register. */
export const enum RegisterBits {
  Number = 31,
  NeedsRex2 = 16,
  /** SPL to DIL exist only with a REX prefix. This is that prefix's own bit. */
  NeedsRex = 0x40,
  /** AH to BH exist only without one. */
  ForbidsRex = 0x80,
  Is32Bit = 0x100,
  Is16Bit = 0x200,
  /** RIP or EIP, which can only be the base of an address. */
  IsCounter = 0x400,
}

/** The parts of an address among an instruction's operands. */
export const enum AddressPart {
  Base,
  Scale,
  Index,
  Displacement,
  Segment,
  Count,
}

export const enum Rex {
  B = 1,
  X = 2,
  R = 4,
  W = 8,
  Base = 0x40,
  /** From here up are the fifth bits of the registers in B, X and R, which only REX2 holds. */
  HighShift = 7,
}

export const enum ModRm {
  Displacement8 = 0x40,
  Displacement32 = 0x80,
  Register = 0xc0,
  /** In r/m, a SIB byte follows. As an index, there is none. */
  Sib = 4,
  /** As a base without a displacement, there is no base. */
  NoBase = 5,
}
