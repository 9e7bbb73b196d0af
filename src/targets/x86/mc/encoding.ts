/** The layout of the tables from which instructions are encoded. Each instruction has three words. */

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
  /** The r/m operand is an address. */
  Memory = 1 << 18,
  /** The r/m operand is a register that is added to the opcode. */
  AddsRegister = 1 << 19,
  /** The last operand is a condition that is added to the opcode. */
  AddsCondition = 1 << 20,
  /** A linker may rewrite it, if it reads the global offset table. */
  Relaxable = 1 << 21,
  Pseudo = 1 << 22,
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
  Branch,
  Call,
}

/** What is known of a register. */
export const enum RegisterBits {
  Number = 31,
  /** SPL to DIL exist only with a REX prefix. This is that prefix's own bit. */
  NeedsRex = 0x40,
  /** AH to BH exist only without one. */
  ForbidsRex = 0x80,
  Is32Bit = 0x100,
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
