/**
 * The `tinsel` command. Start-up counts in every compile, so it loads only the subcommand's own bundle, and takes that
 * bundle's bytecode from the cache that the build made. V8 ignores a cache from another version, and compiles the source.
 */
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { version } from '../../package.json';
import subcommands from './subcommands.json';

interface Bundle {
  exports?: { run(args: string[]): void };
}

function usage(): string {
  const rows = Object.entries(subcommands).map(([name, summary]) => `  ${name.padEnd(10)}${summary}\n`);
  return `Usage: tinsel <command> [options]\n\nCommands:\n${rows.join('')}\nRun 'tinsel <command> --help' for a command's options.\n`;
}

function launch(name: string, args: string[]): void {
  const filename = `${__dirname}/${name}.js`;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: readFileSync(`${__dirname}/${name}.cache`) });
  const bundle: Bundle = {};
  script.runInThisContext()(bundle, require);
  bundle.exports?.run(args);
}

const [name = '', ...args] = process.argv.slice(2);
if (Object.hasOwn(subcommands, name)) launch(name, args);
else if (/^(--?help|-h|help)$/.test(name)) process.stdout.write(usage());
else if (/^--?version$/.test(name)) process.stdout.write(`tinsel ${version}\n`);
else {
  process.stderr.write(name ? `tinsel: error: unknown command '${name}'\n\n${usage()}` : usage());
  process.exitCode = 1;
}
