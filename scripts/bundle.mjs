import { readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

export const root = fileURLToPath(new URL('..', import.meta.url));

const OPTIONS = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Folds constants, and keeps the names and lines that profiles and stack traces show.
  minifySyntax: true,
  write: false,
};

/** The folders of the packages whose code is in any bundle so far. */
export const bundledPackages = new Set();

async function build(options) {
  const result = await esbuild.build({ ...options, metafile: true });
  for (const path of Object.keys(result.metafile.inputs)) {
    const folder = /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    if (folder) bundledPackages.add(folder);
  }
  return result;
}

/** The text of one CommonJS module that holds `entry`, whose imports start from the project's root, and all that it needs. */
export async function bundle(entry) {
  const stdin = { contents: entry, resolveDir: root };
  const { outputFiles } = await build({ ...OPTIONS, stdin, format: 'cjs', banner: { js: "'use strict';" } });
  return outputFiles[0].text;
}

/** ES modules for any engine, one for each entry point, which share their common code. Gives each file's name and text. */
export async function bundleLibrary(entryPoints, plugins) {
  const { outputFiles } = await build({
    ...OPTIONS,
    entryPoints,
    format: 'esm',
    platform: 'neutral',
    mainFields: ['module', 'main'],
    external: ['node:*'],
    splitting: true,
    outdir: 'dist/library',
    plugins,
  });
  return new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
}

/**
 * Makes each function of a target's target.ts, assembler.ts and inline-assembly.ts, and of x86's avx/target.ts, load its module at the first call.
 * Every such module, and every entry, also imports the first entry, so that all the code that that one needs stays in one piece.
 */
function lazyTargets(entries) {
  const importFirst = `import 'entry:${[...entries.keys()][0]}';`;
  return {
    name: 'lazy-targets',
    setup(build) {
      const load = (namespace, contents) =>
        build.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: contents(path), resolveDir: root }));
      build.onResolve({ filter: /^(entry|target):/ }, ({ path }) => ({ namespace: path.split(':')[0], path: path.split(':')[1] }));
      build.onResolve({ filter: /^\.\/\w+\/(target|assembler)\.ts$|^\.\/inline-assembly\.ts$/ }, ({ path, importer }) => {
        const file = relative(join(root, 'src/targets'), join(importer, '..', path));
        return /^\w+\/(avx\/)?[\w-]+\.ts$/.test(file) ? { namespace: 'stub', path: file } : undefined;
      });
      load('entry', (name) => importFirst + entries.get(name));
      load('target', (path) => `${importFirst} export * from './src/targets/${path}';`);
      load('stub', (path) => {
        const names = readFileSync(join(root, 'src/targets', path), 'utf8').match(/(?<=^export function )\w+/gm);
        return names.map((name) => `export const ${name} = (...args) => import('target:${path}').${name}(...args);`).join('\n');
      });
    },
  };
}

/** Turns a piece into a function from `require` to its exports. Imports become constants, which are as quick as its own. */
function asFunction(code) {
  const body = code
    .replace(/^import \{([^}]*)\} from (".*");$/gm, (_, names, path) => `const {${names.replaceAll(' as ', ': ')}} = require(${path});`)
    .replace(/^import (?:\* as )?(\w+) from (".*");$/gm, 'const $1 = require($2);')
    .replace(/^import (".*");$/gm, 'require($1);')
    .replace(/\bimport\(("\.\/.*?")\)/g, 'require($1)')
    .replace(/^export \{([^}]*)\};$/m, (_, names) => `return {${names.replace(/(\S+) as ([\w$]+)/g, '$2: $1')}};`);
  return `(function (require) {'use strict';${body}})`;
}

/** Bundles `entries`, texts by name, in pieces that the launcher loads, so that a run pays only for its own target. Gives each file's name and text. */
export async function bundleInPieces(entries, plugins) {
  const names = [...entries.keys()];
  const { outputFiles } = await build({
    ...OPTIONS,
    entryPoints: Object.fromEntries(names.map((name) => [name, `entry:${name}`])),
    format: 'esm',
    splitting: true,
    outdir: 'dist',
    chunkNames: `${names[0]}-[hash]`,
    plugins: [lazyTargets(entries), ...plugins],
  });
  return new Map(outputFiles.map(({ path, text }) => [basename(path), asFunction(text)]));
}

/** Minified scripts for a page, by file name. */
export async function bundleForBrowser(entryPoints) {
  const { outputFiles } = await build({
    ...OPTIONS,
    entryPoints,
    platform: 'browser',
    target: 'es2022',
    minify: true,
    outdir: 'dist',
    loader: { '.ll': 'text' },
  });
  return new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
}
