/**
 * Reading inputs and writing outputs. A failure never leaves half a file, or harms an earlier one: output goes to a temporary
 * file that is then renamed. The standard streams are used by descriptor, since `process.stdout` takes milliseconds to set up.
 */
import {
  chmodSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, isAbsolute, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { ByteWriter } from '../support/byte-writer.ts';
import { CompileError, type Source } from '../support/diagnostics.ts';

/** As a path, standard input or output. */
export const STANDARD_STREAM = '-';
const CHUNK_BYTES = 1 << 16;

let captured: ByteWriter | undefined;

export function readSource(path: string): Source {
  const name = path === STANDARD_STREAM ? '<stdin>' : path;
  const data = explainingFailure(`cannot read '${name}'`, () => (path === STANDARD_STREAM ? readStandardInput() : readFileSync(path)));
  // A plain array, not a Buffer, so that the code that reads bytes sees one kind of object.
  return { name, bytes: new Uint8Array(data.buffer, data.byteOffset, data.length), searchable: data };
}

/** Undefined if there is no such file. */
export function readFileIfPresent(path: string): Uint8Array | undefined {
  const found = explainingFailure(`cannot read '${path}'`, () => statSync(path, { throwIfNoEntry: false }));
  return found && !found.isDirectory() ? readSource(path).bytes : undefined;
}

export function writeOutput(path: string, data: Uint8Array | string, isExecutable = false): void {
  if (path === STANDARD_STREAM) writeStandardOutput(data);
  else explainingFailure(`cannot write '${path}'`, () => writeFile(path, data, isExecutable));
}

export function writeStandardOutput(data: Uint8Array | string): void {
  explainingFailure('cannot write to standard output', () => writeAll(1, data));
}

export function writeStandardError(text: string): void {
  writeAll(2, text);
}

/** Throws if writing to `output` would replace the file `input`. */
export function refuseToOverwrite(input: string, output: string): void {
  if (input === STANDARD_STREAM || output === STANDARD_STREAM) return;
  const [from, to] = [input, output].map((path) =>
    explainingFailure(`cannot open '${path}'`, () => statSync(path, { bigint: true, throwIfNoEntry: false })),
  );
  if (from?.isFile() && from.dev === to?.dev && from.ino === to.ino) throw new CompileError(`the output '${output}' is the input file`);
}

export interface Replacement {
  readonly temporary: string;
  readonly target: string;
  /** The permissions of the earlier file, if there is one. */
  readonly mode: number | undefined;
}

/** Undefined for a device or a pipe, which is written directly. */
export function planReplacement(path: string): Replacement | undefined {
  const earlier = statSync(path, { throwIfNoEntry: false });
  const target = earlier && !earlier.isFile() ? undefined : followLinks(path);
  if (target === undefined) return undefined;
  const temporary = `${dirname(target)}${sep}.tinsel-${process.pid}-${Math.random().toString(36).slice(2)}`;
  return { temporary, target, mode: earlier && earlier.mode & 0o777 };
}

function writeFile(path: string, data: Uint8Array | string, isExecutable: boolean): void {
  const replacement = planReplacement(path);
  if (!replacement) {
    writeFileSync(path, data, { flag: 'a' });
    return;
  }
  const { temporary, target, mode } = replacement;
  try {
    writeFileSync(temporary, data, { flag: 'wx', mode: isExecutable ? 0o777 : 0o666 });
    // Whoever could read the earlier file may run this one.
    if (mode !== undefined) chmodSync(temporary, mode | (isExecutable ? (mode & 0o444) >> 2 : 0));
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** The file that `path` leads to, which need not exist. Undefined if it names an open descriptor, as `/dev/stdout` does. */
function followLinks(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const folder = realpathSync.native(dirname(path));
  if (/^\/(proc\/.*|dev)\/fd$/.test(folder)) return undefined;
  const target = readlinkSync(path);
  return followLinks(isAbsolute(target) ? target : folder + sep + target);
}

function readStandardInput(): Uint8Array {
  if (captured) throw new Error('a worker gets its requests there; name the input file');
  const input = new ByteWriter();
  while (readMoreInput(input));
  return input.view();
}

/** Appends what standard input has ready, or waits for some. False at its end. */
export function readMoreInput(input: ByteWriter): boolean {
  input.reserve(CHUNK_BYTES);
  const count = whenReady(() => readSync(0, input.buffer, input.length, CHUNK_BYTES, null));
  input.length += count;
  return count > 0;
}

/** Gives what `action` writes to standard output and standard error, which do not get it. */
export function captureOutput(action: () => void): string {
  const [outer, own] = [captured, new ByteWriter()];
  captured = own;
  try {
    action();
  } finally {
    captured = outer;
  }
  return new TextDecoder().decode(own.view());
}

/** A reader that has gone away, as `head` does, wants no more. */
export function writeAll(descriptor: number, data: Uint8Array | string): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  try {
    if (captured) captured.bytes(bytes);
    else for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(descriptor, bytes, done));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** Another process may have made a shared pipe non-blocking. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function explainingFailure<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new CompileError(`${what}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}
