/** How a link from a register form to a memory form is packed in one word, whose low 16 bits are the memory form's opcode. */

export const enum FoldAccess {
  /** Memory stands for a source. */
  Load,
  /** Memory stands for a result. */
  Store,
  /** Memory stands for a result and the source that is tied to it. */
  Update,
}

/** Where each field of four bits starts. Sizes are logarithms. */
export const enum FoldBits {
  Operand = 16,
  Access = 20,
  Bytes = 24,
  Alignment = 28,
}
