/**
 * The `tinsel` command. Start-up counts in every compile, so it loads only the subcommand's own bundle and target, and takes
 * their bytecode from the cache that the build made. V8 ignores a cache from another version, and compiles the source.
 */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { Script } from 'node:vm';
import { version } from '../../package.json';
import subcommands from './subcommands.json';

interface Subcommand {
  run(args: string[]): void;
}

function usage(): string {
  const rows = Object.entries(subcommands).map(([name, summary]) => `  ${name.padEnd(12)}${summary}\n`);
  return `Usage: tinsel <command> [options]\n\nCommands:\n${rows.join('')}\nRun 'tinsel <command> --help' for a command's options.\n`;
}

const pieces = new Map<string, unknown>();
let scratch = Buffer.allocUnsafeSlow(0);

/** Every file passes through the same memory, since the system takes longer to supply a fresh page than to fill it. */
function read(path: string): Buffer {
  const file = openSync(path, 'r');
  const { size } = fstatSync(file);
  if (size > scratch.length) scratch = Buffer.allocUnsafeSlow(2 * size);
  const length = readSync(file, scratch);
  closeSync(file);
  return scratch.subarray(0, length);
}

/** The exports of one of Node's modules, or of a piece of a bundle. */
function load(path: string): unknown {
  if (!path.startsWith('./')) return require(path);
  if (!pieces.has(path)) {
    const filename = __dirname + path.slice(1);
    const script = new Script(read(filename).toString('latin1'), { filename, cachedData: read(`${filename}.cache`) });
    pieces.set(path, script.runInThisContext()(load));
  }
  return pieces.get(path);
}

function run(name: string, args: string[]): void {
  if (name === 'llc' && (load('./single.js') as typeof import('./llc-single.ts')).compileIfSingle(args)) return;
  (load(`./${name}.js`) as Subcommand).run(args);
}

const given = process.argv.slice(2);
const [name = '', ...args] = given[0] === 'help' && given.length === 2 ? [given[1], '--help'] : given;
if (Object.hasOwn(subcommands, name)) run(name, args);
else if (/^(--?help|-h|help)$/.test(name)) process.stdout.write(usage());
else if (/^--?version$/.test(name)) process.stdout.write(`tinsel ${version}\n`);
else {
  process.stderr.write(name ? `tinsel: error: unknown command '${name}'\n\n${usage()}` : usage());
  process.exitCode = 1;
}
