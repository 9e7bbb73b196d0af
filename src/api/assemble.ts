/** Assembly text to an object, and bytes to instructions. */
import type { Disassembler } from '../mc/assembler/disassembly.ts';
import { type AssemblyResult, assembleFile } from '../mc/assembler/file.ts';
import type { AsmTarget } from '../mc/assembler/target.ts';
import { fromByteString } from '../support/byte-strings.ts';
import { CompileError } from '../support/diagnostics.ts';
import { type Input, plainBytes, sourceOf } from './input.ts';
import { featureList, type MachineOptions } from './machine.ts';

/** @internal The triple is '' for the default. */
export type McFinder<T> = (triple: string, cpu: string, features: string) => T;

export interface AssembleOptions extends MachineOptions {
  /** Symbols that are numbers, as `-defsym` defines them. */
  readonly symbols?: Readonly<Record<string, number | bigint>>;
  /** Gives the file that `.include` or `.incbin` names, or undefined. Without it, they find none. */
  readonly findFile?: (name: string) => Input | undefined;
}

export interface DisassembleOptions extends MachineOptions {
  /** That of the first byte. With one, branch targets print as addresses; without, as distances that assemble again. */
  readonly address?: number;
}

export interface DisassembledInstruction {
  /** From the first byte. */
  readonly offset: number;
  readonly bytes: Uint8Array;
  /** Undefined for bytes that are no instruction. */
  readonly text: string | undefined;
}

/** @internal An object, or with `fileType: 'asm'` a listing, and every error. `text` is the input as a byte string, if the caller has a quicker way to that. */
export function assembleAll(
  find: McFinder<AsmTarget>,
  input: Input,
  options: AssembleOptions,
  output: { readonly fileType: 'obj' | 'asm'; readonly showEncoding: boolean },
  text?: string,
): AssemblyResult {
  const definitions = Object.entries(options.symbols ?? {}).map(([name, value]) => {
    if (/^[A-Za-z_.][\w.$]*$/.test(name) && (typeof value === 'bigint' || Number.isSafeInteger(value))) return `${name}=${value}`;
    throw new CompileError(`a defined symbol has a plain name and an integer, not '${name}' and '${String(value)}'`);
  });
  return assembleFile(
    sourceOf(input),
    {
      ...output,
      target: find(options.triple ?? '', options.cpu ?? '', featureList(options)),
      definitions,
      findFile(bytes) {
        const name = fromByteString(bytes);
        const file = options.findFile?.(name);
        return file === undefined ? undefined : sourceOf(file, name);
      },
    },
    text,
  );
}

/** @internal Throws the first error, with the others as its notes. */
export function assembleObject(find: McFinder<AsmTarget>, input: Input, options: AssembleOptions): Uint8Array {
  const { output, errors } = assembleAll(find, input, options, { fileType: 'obj', showEncoding: false });
  if (output) return output;
  const [first, ...others] = errors;
  throw new CompileError(first.message, first.location, [...first.notes, ...others.flatMap((error) => [error, ...error.notes])]);
}

/** @internal */
export function disassembleBytes(find: McFinder<Disassembler>, code: Uint8Array, options: DisassembleOptions): DisassembledInstruction[] {
  if (!(code instanceof Uint8Array)) throw new CompileError('machine code is a Uint8Array');
  const disassembler = find(options.triple ?? '', options.cpu ?? '', featureList(options));
  const bytes = plainBytes(code);
  const { address } = options;
  const instructions: DisassembledInstruction[] = [];
  for (let offset = 0; offset < bytes.length; ) {
    const decoded = disassembler.decode(bytes, offset, address === undefined ? undefined : address + offset);
    const end = offset + (decoded?.size ?? disassembler.unitBytes ?? 1);
    instructions.push({ offset, bytes: bytes.subarray(offset, end), text: decoded?.text });
    offset = end;
  }
  return instructions;
}
