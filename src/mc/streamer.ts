/** Takes a module's code and data in order, and makes an object file or assembly text of them. */
import type { Cfi } from '../object/frames.ts';
import type { Label, McInst } from './inst.ts';
import type { SymbolId } from './symbols.ts';

/** What a function's body is written to. Labels belong to the current function. */
export interface CodeStreamer {
  instruction(inst: McInst): void;
  /** Makes `count` consecutive labels and returns the first. A function's first label is 0. */
  newLabels(count: number): Label;
  /** Binds a label to the next instruction. One that nothing refers to may stay unbound. */
  bind(label: Label): void;
  /** Defines a symbol here, such as one for a block's address. */
  define(symbol: SymbolId): void;
  /** Pads to a multiple of `alignment` bytes, in code with no-ops, unless that takes more than `maxPadding` bytes. */
  align(alignment: number, maxPadding: number): void;
  /** Takes effect after the previous instruction. Pass 0 for what the operation lacks. Ignored if the function needs no unwind table. */
  cfi(operation: Cfi, register: number, offset: number): void;
}
