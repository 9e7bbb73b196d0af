import { CompileError, type Source } from '../support/diagnostics.ts';
import { BitcodeReader, isBitcode } from './bitcode/reader.ts';
import { Limit } from './limits.ts';
import type { DefaultLayout, Module } from './module.ts';
import { TextReader } from './text/reader.ts';

/** Reads and verifies all of a module but its function bodies, which `module.loadBody` reads. Throws a `CompileError` for bad input. */
export function readModule(source: Source, defaultLayout: DefaultLayout = () => ''): Module {
  if (source.bytes.length >= Limit.FileBytes) throw new CompileError(`'${source.name}' is larger than 1 GiB`);
  return (isBitcode(source.bytes) ? new BitcodeReader(source) : new TextReader(source)).readModule(defaultLayout);
}
