/** Bounds on input, far above real use. Past them a reader refuses at once, where it would otherwise exhaust the stack or memory. */
export const enum Limit {
  FileBytes = 1 << 30,
  /** Positions in bitcode count bits. */
  BitcodeBytes = 255 << 20,
  /** Of types in types, and of constants in constants. */
  Nesting = 256,
  IntegerBits = 1 << 16,
  /** The lanes of a vector, and the scalars in an array or struct that is loaded, stored or passed as one value. */
  Elements = 0xffff,
  AddressSpace = 0xffffff,
  Alignment = 2 ** 32,
  /** Of a variable or a stack object, in bytes. */
  ObjectSize = 2 ** 48,
  SyncScopes = 255,
}
