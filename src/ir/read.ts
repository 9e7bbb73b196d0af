import { CompileError, type Source } from '../support/diagnostics.ts';
import { expectInput } from '../support/tables.ts';
import { BitcodeReader, isBitcode } from './bitcode/reader.ts';
import { Limit } from './limits.ts';
import type { DefaultLayout, Module } from './module.ts';
import { TextReader } from './text/reader.ts';

/** About how many bytes of text a byte of bitcode stands for. */
const BITCODE_DENSITY = 5;
const OTHER_LANGUAGES = /\.(c|cc|cpp|cxx|cl|hip|rs|s)$/i;

/** Reads and verifies all of a module but its function bodies, which `module.loadBody` reads. Throws a `CompileError` for bad input. */
export function readModule(source: Source, defaultLayout: DefaultLayout = () => ''): Module {
  if (source.bytes.length >= Limit.FileBytes) throw new CompileError(`'${source.name}' is larger than 1 GiB`);
  const bitcode = isBitcode(source.bytes);
  expectInput(source.bytes.length * (bitcode ? BITCODE_DENSITY : 1));
  try {
    return (bitcode ? new BitcodeReader(source) : new TextReader(source)).readModule(defaultLayout);
  } catch (error) {
    if (!(error instanceof CompileError && error.location && OTHER_LANGUAGES.test(source.name))) throw error;
    throw new CompileError(`'${source.name}' is not LLVM IR; compile or assemble it first`, undefined, [error]);
  }
}
