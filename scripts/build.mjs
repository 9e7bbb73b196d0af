// Builds dist/: generates each target's tables, bundles the launcher, each subcommand and the library, and fills V8's code caches.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { bundle, bundledPackages, bundleForBrowser, bundleInPieces, bundleLibrary, root } from './bundle.mjs';
import { inlining } from './inline.mjs';
import { generateTables } from './tables.mjs';

/** commander loads child_process for a feature that we do not use, and that takes milliseconds at every start. */
const withoutChildProcess = {
  name: 'without-child-process',
  setup(build) {
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'empty' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

/** Bytecode for every function in `code`. V8 takes a cache only under the flags that it was saved with, so they are put back first. */
function codeCache(code, filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(code, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** So that the launcher need not decode it. esbuild leaves other characters in comments and regular expressions. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The subcommands of a group share their code. Each pays at its start for all that the group's first one needs. */
function groupsOf(subcommands) {
  const apart = [['mc', 'objdump', 'emulate'], ['tblgen'], ['playground']];
  const compilers = ['llc', ...subcommands.filter((name) => name !== 'llc' && !apart.flat().includes(name))];
  return [compilers, ...apart.map((group) => group.filter((name) => subcommands.includes(name)))];
}

async function buildSubcommands(names, plugins) {
  const entryOf = (name) => `
    import { main } from './src/cli/${name}.ts';
    import { reportFailure } from './src/node/failure.ts';
    export const run = (args) => reportFailure('tinsel ${name}', () => main(args));`;
  writePieces(await bundleInPieces(new Map(names.map((name) => [name, entryOf(name)])), plugins));
}

/** `tinsel llc` for one input. That is the run that must start quickest, and it may keep its state in `globals`. */
async function buildSingleCompile(plugins, globals = []) {
  const entry = "export { compileIfSingle } from './src/cli/llc-single.ts';";
  const pieces = await bundleInPieces(new Map([['single', entry]]), plugins);
  pieces.set('single.js', (globals.length > 0 ? `var ${globals};` : '') + pieces.get('single.js'));
  writePieces(pieces);
}

function writePieces(pieces) {
  for (const [file, text] of pieces) {
    const code = asAscii(text);
    writeFileSync(`dist/${file}`, code);
    writeFileSync(`dist/${file}.cache`, codeCache(code, `dist/${file}`));
  }
}

async function buildLauncher() {
  writeFileSync('dist/tinsel.cjs', `#!/usr/bin/env node\n${await bundle("import './src/cli/launcher.ts';")}`);
  chmodSync('dist/tinsel.cjs', 0o755);
}

/** The entry points are those that package.json exports. The path of each one's types gives that of its source. */
async function buildLibrary(plugins) {
  const exported = Object.values(JSON.parse(readFileSync('package.json', 'utf8')).exports).filter((entry) => entry.types);
  const sourceOf = ({ types }) => types.replace('./dist/library/types', 'src').replace('.d.ts', '.ts');
  const entryPoints = Object.fromEntries(exported.map((entry) => [basename(entry.default, '.js'), sourceOf(entry)]));
  mkdirSync('dist/library');
  for (const [file, text] of await bundleLibrary(entryPoints, plugins)) writeFileSync(`dist/library/${file}`, text);
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.library.json'], { stdio: 'inherit' });
}

async function buildPlayground() {
  mkdirSync('dist/playground');
  const scripts = await bundleForBrowser(['src/playground/page.ts', 'src/playground/worker.ts']);
  for (const [file, text] of scripts) writeFileSync(`dist/playground/${file}`, text);
  for (const file of ['index.html', 'style.css']) copyFileSync(`src/playground/${file}`, `dist/playground/${file}`);
}

function licenceNotices() {
  const notices = [...bundledPackages].sort().map((folder) => {
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `== ${folder.split('node_modules/').at(-1)} ==\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
  });
  return `The bundles hold code of these packages.\n\n${notices.join('\n')}`;
}

const { values: flags } = parseArgs({ options: { 'no-inline': { type: 'boolean' }, 'rule-coverage': { type: 'string' } } });
process.chdir(root);
try {
  await generateTables(flags['rule-coverage']);
  rmSync('dist', { recursive: true, force: true });
  mkdirSync('dist');
  const subcommands = Object.keys(JSON.parse(readFileSync('src/cli/subcommands.json', 'utf8')));
  const { general = [], forOneModule = [], globals } = flags['no-inline'] ? {} : inlining(root);
  await Promise.all([
    buildLauncher(),
    buildLibrary([general].flat()),
    buildSingleCompile([withoutChildProcess, forOneModule].flat(), globals),
    buildPlayground(),
    ...groupsOf(subcommands).map((names) => buildSubcommands(names, [withoutChildProcess, general].flat())),
  ]);
  writeFileSync('dist/LICENSES.txt', licenceNotices());
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error.format?.() ?? error);
  process.exitCode = 1;
}
