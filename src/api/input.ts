/** What the library's functions take in, and how they check it: callers in plain JavaScript have no types to help them. */
import { CompileError, type Source } from '../support/diagnostics.ts';

/** Text, the bytes of a file, or a file with the name that errors should give it. */
export type Input = string | Uint8Array | Source;

/** IR as text or bitcode, or a `Module` of the builder. */
export type IRInput = Input | { readonly name: string; verify(): void; toString(): string };

/** The default comes first. */
export const OPT_LEVELS = [2, 0, 1, 3] as const;

export function sourceOf(input: IRInput, name = '<input>'): Source {
  if (typeof input === 'string') return { name, bytes: new TextEncoder().encode(input) };
  if (input instanceof Uint8Array) return { name, bytes: plainBytes(input) };
  if (typeof input === 'object' && input !== null) {
    if ('bytes' in input && input.bytes instanceof Uint8Array)
      return { ...input, name: input.name ?? name, bytes: plainBytes(input.bytes) };
    if ('verify' in input) return sourceOf(input.toString(), input.name);
  }
  throw new CompileError('the input is a string, a Uint8Array, { name, bytes } or a Module');
}

/** Not a Buffer, so that the code that reads bytes sees one kind of object. */
export function plainBytes(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The value of an option, or else the first of its choices. */
export function chosen<const T>(option: string, value: T | undefined, choices: readonly T[]): T {
  if (value === undefined || choices.includes(value)) return value ?? choices[0];
  throw new CompileError(`${option} is one of ${choices.map((choice) => JSON.stringify(choice)).join(', ')}, not ${JSON.stringify(value)}`);
}
