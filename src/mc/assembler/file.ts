/** Assembles one whole file. */
import { byteString } from '../../support/byte-strings.ts';
import { CompileError, type Note, type Source } from '../../support/diagnostics.ts';
import { ElfFormat } from '../formats/elf.ts';
import { ObjectStreamer } from '../object-streamer.ts';
import { InexpressibleError } from '../streamer.ts';
import { SymbolTable } from '../symbols.ts';
import { Assembler } from './assembler.ts';
import { withNewlines } from './lexer.ts';
import { Listing } from './listing.ts';
import type { AsmTarget } from './target.ts';

export interface AssemblyRequest {
  readonly target: AsmTarget;
  readonly fileType: 'obj' | 'asm';
  readonly showEncoding: boolean;
  /** Each is `name=value`. */
  readonly definitions: readonly string[];
  findFile(name: string): Source | undefined;
}

export interface AssemblyResult {
  /** After an error there is no object, and text holds only the good statements. */
  readonly output: Uint8Array | undefined;
  readonly errors: readonly CompileError[];
  readonly warnings?: readonly Note[];
}

/** `text` is for a caller that has a quicker way to make the source's characters. */
export function assembleFile(source: Source, request: AssemblyRequest, text = byteString(source.bytes)): AssemblyResult {
  const { target, findFile } = request;
  const { backend } = target;
  const symbols = new SymbolTable();
  const format = new ElfFormat(symbols, backend, '');
  const streamer = new ObjectStreamer(symbols, backend, format);
  const listing = request.fileType === 'asm' ? new Listing(target, backend.createPrinter(), request.showEncoding) : undefined;
  const assembler = new Assembler(target, { symbols, format, streamer, findFile, listing });
  const { errors, warnings } = assembler;
  for (const definition of request.definitions) assembler.read('<defsym>', definition);
  const { name, bytes } = withNewlines(source);
  assembler.read(name, bytes === source.bytes ? text : byteString(bytes), bytes);
  if (listing) {
    assembler.close();
    return { output: listing.finish(), errors, warnings };
  }
  assembler.finish();
  try {
    return { output: errors.length === 0 ? streamer.finish() : undefined, errors, warnings };
  } catch (error) {
    if (!(error instanceof InexpressibleError)) throw error;
    return { output: undefined, errors: [assembler.locate(error) ?? new CompileError(error.message)] };
  }
}
