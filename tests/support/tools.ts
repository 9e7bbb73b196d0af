/** Running Tinsel and outside tools from tests. A test that lacks a tool is skipped and says so, unless TINSEL_NO_SKIP is set. */
import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, type TestContext } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** The command line of the built `tinsel`. */
export const TINSEL = [process.execPath, join(ROOT, 'dist/tinsel.cjs')];

const PATH = (process.env.PATH ?? '').split(delimiter).filter((folder) => existsSync(folder));
const found = new Map<string, string | undefined>();

/** The path of a tool. Of several versions installed as `name-N`, as LLVM's are, the newest. */
export function findTool(name: string): string | undefined {
  if (!found.has(name)) {
    const version = (file: string) => (file === name ? 0 : Number(file.startsWith(`${name}-`) ? file.slice(name.length + 1) : Number.NaN));
    const candidates = PATH.flatMap((folder) => readdirSync(folder).map((file) => ({ folder, file, version: version(file) })));
    const [best] = candidates.filter(({ version }) => Number.isInteger(version)).sort((a, b) => b.version - a.version);
    found.set(name, best && join(best.folder, best.file));
  }
  return found.get(name);
}

/** The path of a tool that the test needs: `test('...', (context) => { const clang = requireTool(context, 'clang'); ... })`. */
export function requireTool(context: TestContext, name: string): string {
  const path = findTool(name);
  if (path) return path;
  if (process.env.TINSEL_NO_SKIP) throw new Error(`${name} is not installed, and TINSEL_NO_SKIP forbids skipping`);
  return context.skip(`${name} is not installed`);
}

/** For a test that runs x86-64 code in place. */
export function requireX86Linux(context: TestContext): void {
  if (process.platform !== 'linux' || process.arch !== 'x64') context.skip('the host is not x86-64 Linux');
}

/** For a test that runs x86-64 code with an extension in place. `flag` is Linux's name for it. */
export function requireExtension(context: TestContext, flag: string): void {
  requireX86Linux(context);
  if (!readFileSync('/proc/cpuinfo', 'utf8').split(/\s/).includes(flag)) context.skip(`the host lacks ${flag}`);
}

/** A folder that lasts until the current test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tinsel-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a file in a scratch folder of its own, and returns its path. */
export function scratchFile(name: string, content: string | Uint8Array): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export interface Result {
  /** The exit code, or the name of the signal that ended the process. */
  readonly status: number | string;
  readonly stdout: string;
  readonly stderr: string;
  /** Standard output as it was written. */
  readonly bytes: Buffer;
}

export function run([command, ...args]: readonly string[], options: SpawnSyncOptions = {}): Result {
  const { status, signal, stdout, stderr, error } = spawnSync(command, args, { timeout: 60_000, maxBuffer: 1 << 28, ...options });
  // A command may end without reading all of its input.
  if (error && (error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  return { status: status ?? String(signal), stdout: String(stdout), stderr: String(stderr), bytes: stdout as Buffer };
}

/** Like `run`, but gives standard output, and throws unless the command succeeds. */
export function mustRun(command: readonly string[], options?: SpawnSyncOptions): string {
  const { status, stdout, stderr } = run(command, options);
  if (status !== 0) throw new Error(`${command.join(' ')} ended with ${status}\n${stderr}${stdout.slice(-2000)}`);
  return stdout;
}

/** By target: its triple, the prefix of its GNU tools, Node's name for it, and its emulator. */
const TARGETS = {
  x86_64: { triple: 'x86_64-linux-gnu', gnu: 'x86_64-linux-gnu', arch: 'x64', qemu: 'qemu-x86_64' },
  i386: { triple: 'i686-linux-gnu', gnu: 'i686-linux-gnu', arch: 'ia32', qemu: 'qemu-i386' },
  aarch64: { triple: 'aarch64-linux-gnu', gnu: 'aarch64-linux-gnu', arch: 'arm64', qemu: 'qemu-aarch64' },
  arm: { triple: 'armv7a-linux-gnueabihf', gnu: 'arm-linux-gnueabihf', arch: 'arm', qemu: 'qemu-arm' },
};

export type TargetName = keyof typeof TARGETS;

export interface ProgramOptions {
  readonly target?: TargetName;
  /** For `tinsel llc`, such as `-O0`. With `-filetype=asm`, GCC assembles the output. */
  readonly flags?: readonly string[];
  /** For the link, such as `-lstdc++`. */
  readonly linkFlags?: readonly string[];
}

/** What goes before a program's path to run it here: nothing, or an emulator. */
export function launcherFor(context: TestContext, target: TargetName): string[] {
  const { gnu, arch, qemu } = TARGETS[target];
  return process.platform === 'linux' && process.arch === arch ? [] : [requireTool(context, qemu), '-L', `/usr/${gnu}`];
}

/** Compiles the `.ll` files with Tinsel and the rest with GCC, and links them. Gives the command line that runs the program. */
export function buildProgram(context: TestContext, files: readonly string[], options: ProgramOptions = {}): string[] {
  const { target = 'x86_64', flags = [], linkFlags = [] } = options;
  const { triple, gnu } = TARGETS[target];
  const gcc = requireTool(context, `${gnu}-gcc`);
  const emulator = launcherFor(context, target);
  const folder = scratchFolder();
  const assembly = flags.includes('-filetype=asm');
  const inputs = files.map((file, index) => {
    if (!file.endsWith('.ll')) return file;
    const output = join(folder, `${index}.${assembly ? 's' : 'o'}`);
    mustRun([...TINSEL, 'llc', `-mtriple=${triple}`, '-verify-machineinstrs', '-filetype=obj', ...flags, file, '-o', output]);
    return output;
  });
  const program = join(folder, 'program');
  mustRun([
    gcc,
    ...inputs,
    '-o',
    program,
    '-lm',
    '-lpthread',
    ...(flags.includes('-relocation-model=static') ? ['-no-pie'] : []),
    ...linkFlags,
  ]);
  return [...emulator, program];
}

/** Builds a program and runs it. Gives its standard output, and throws unless it exits with 0. */
export function runProgram(context: TestContext, files: readonly string[], options?: ProgramOptions): string {
  return mustRun(buildProgram(context, files, options));
}
