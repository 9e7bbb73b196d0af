/** What the function emitter sees of the file being written. `ModuleEmitter` implements it. */
import type { IrFunction } from '../../ir/globals.ts';
import type { MetadataId } from '../../ir/metadata.ts';
import type { Label } from '../../mc/inst.ts';
import type { CodeStreamer } from '../../mc/streamer.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import type { Clauses, ExceptionInfo } from '../../mir/function.ts';
import type { InlineStatement } from './inline-assembly.ts';

export type FileType = 'obj' | 'asm';

export const enum JumpTableKind {
  /** Each entry is its target's address. */
  Absolute,
  /** Each entry is 32 bits: its target's address less the table's. */
  Relative,
}

export interface FunctionOutput {
  readonly code: CodeStreamer;
  /** Chooses the section, aligns, defines the function's symbol, and makes its first `labelCount` labels. */
  beginFunction(fn: IrFunction, labelCount: number): void;
  /** Whether the current function has debug information. If so, `locate` gives the source of the instructions after it. */
  readonly hasLines: boolean;
  locate(location: MetadataId): void;
  /** Read-only data with these bytes, which must not change afterwards. Functions share it. */
  constant(bytes: Uint8Array, alignment: number): SymbolId;
  /** A table of the current function's labels, which need not be bound yet. */
  jumpTable(targets: readonly Label[], kind: JumpTableKind): SymbolId;
  /** In a function with landing pads, one of these two comes before each call: an exception from it lands at `pad`, or leaves the function. */
  unwindTo(pad: Label, clauses: Clauses): void;
  unwindToCaller(): void;
  inlineAssembly(statement: InlineStatement): void;
  /** Relaxes branches, and writes the function's tables. */
  endFunction(exceptions: ExceptionInfo | undefined): void;
}
