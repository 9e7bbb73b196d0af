/** What a target supplies so that its assembly can be read. Most hand their operands to a `Matcher`. */
import type { McBackend } from '../backend.ts';
import type { McInst, Variant } from '../inst.ts';
import type { Reg } from '../registers.ts';
import type { DirectiveContext, Directives } from './directives/directive.ts';
import type { EncodedField } from './encoding.ts';
import type { Expression } from './expressions.ts';
import type { Place } from './lexer.ts';
import type { Listing } from './listing.ts';
import type { Parser } from './parser.ts';

/** One operand of an `McInst`. */
export type Part = Reg | Expression;

export interface ParsedInstruction {
  readonly opcode: number;
  readonly parts: readonly Part[];
  /** As an `McInst` has them. */
  readonly flags?: number;
}

export interface TargetContext extends DirectiveContext {
  readonly listing: Listing | undefined;
  /** The assembly is part of a module that is being compiled. */
  readonly isInModule: boolean;
  /** For a target that `isRepeatable`, when the meaning of text changes. */
  forget(): void;
}

/** One instance serves one file, and may keep a state such as the dialect. */
export interface AsmTarget {
  readonly backend: McBackend;
  /** Starts a comment, as `//` always does. */
  readonly commentMarker: string;
  /** The size of `.word`. */
  readonly wordBytes: number;
  /** Whether `.align` counts as `.p2align` does, or as `.balign`. */
  readonly alignsByPowers: boolean;
  /** How many bytes a fixup of the target's own kinds covers, if not 4. */
  readonly fieldBytes?: number;
  /** The instruction that does nothing, if it is one byte. */
  readonly nopByte?: number;
  /** A variant is written `symbol(SUFFIX)`. */
  readonly bracketsVariants?: boolean;

  /** Between the directives that `parseDirective` reads, an instruction's bytes depend only on its text and on its symbols' values. */
  readonly isRepeatable?: boolean;

  /** Called first. With `context`, a target may add to the pieces itself. Returns its directives, which a listing repeats. */
  attach?(context: TargetContext): Directives;
  /** Called at the end of each statement of inline assembly, and at the end of all, before the layout. */
  flush?(): void;
  /** The current piece's bytes from `start` on are instructions that were repeated without `parseStatement`. */
  noteRepeated?(start: number, place: Place): void;

  /** Reads a statement from its mnemonic to its end. The encoder must accept what it returns. */
  parseStatement(parser: Parser): readonly ParsedInstruction[];
  /** Reads the rest of a directive of the target's own. False if it has none of that name. */
  parseDirective(name: string, parser: Parser): boolean;
  /** Reads the right side of an assignment, if it is a register that the name can stand for. */
  parseAlias?(name: string, parser: Parser): boolean;
  /** Reads a register for an unwind directive, and returns its DWARF number. */
  parseDwarfRegister(parser: Parser): number;

  /** What `symbol@SUFFIX` asks for, or the bare name. Undefined if there is no such suffix. */
  variant(symbol: string, suffix: string | undefined): Variant | undefined;
  /** The reverse, with the '@'. */
  suffix(variant: Variant): string;
  isThreadLocal(variant: Variant): boolean;
  /** What llvm-mc calls the field, if that is not the name of its shared kind. */
  fixupName?(field: EncodedField, inst: McInst, expression: Expression): string | undefined;
}
