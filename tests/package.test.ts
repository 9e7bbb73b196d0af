// Uses the package as a dependent project does: installed outside the checkout, with nothing but Node to run it.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, run, scratchFolder } from './support/tools.ts';

const CALLER = `
import { CompileError, compile, constInt, functionType, IRBuilder, i32, Module } from 'tinsel-codegen';
import { jit } from 'tinsel-codegen/node';
import { parseTableGen } from 'tinsel-codegen/tablegen';

const module = new Module();
new IRBuilder(module.addFunction('answer', functionType(i32, [])).addBlock()).createRet(constInt(i32, 42));
const object: Uint8Array = compile(module, { optLevel: 0 });
console.log(object[1], jit<{ answer(): number }>(module).functions.answer());
try {
  parseTableGen({ source: { name: 'Toy.td', bytes: new TextEncoder().encode('def A { int Size = 4; }') } }).def('A').string('Size');
} catch (error) {
  if (error instanceof CompileError) console.log(error.file, error.line);
}
`;
const MISUSES = `
import { compile, IRBuilder, i32 } from 'tinsel-codegen';
compile('', { optLevel: 4 });
new IRBuilder().createLoad(i32, 0);
`;
const TSC = [process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', '--pretty', 'false'];

function useInstalled(npm: string, specifier: string, ...flags: string[]) {
  const cwd = scratchFolder();
  mustRun([npm, 'install', '--no-audit', '--prefix', cwd, ...flags, specifier], { timeout: 400_000 });
  mkdirSync(join(cwd, 'bin'));
  symlinkSync(process.execPath, join(cwd, 'bin/node'));
  const bare = { cwd, env: { PATH: join(cwd, 'bin') } };
  const examples = 'node_modules/tinsel-codegen/examples';

  expect(mustRun(['node_modules/.bin/tinsel', 'run', `${examples}/primes.ll`], bare)).toBe('78498 primes below 1000000\n');
  mustRun(['node', `${examples}/language/compiler.mjs`, `${examples}/language/collatz.tiny`, 'collatz'], bare);
  expect(mustRun(['./collatz'], bare)).toBe('837799\n524\n832040\n');

  writeFileSync(join(cwd, 'good.mts'), CALLER);
  writeFileSync(join(cwd, 'bad.mts'), MISUSES);
  expect(run([...TSC, 'good.mts', 'bad.mts'], bare).stdout.match(/^\S+\(\d+/gm)).toEqual(['bad.mts(3', 'bad.mts(4']);
  expect(mustRun(['node', 'good.mjs'], bare)).toBe('69 42\nToy.td 1\n');
}

/** A folder with these files of the checkout. */
function copyOf(paths: readonly string[]) {
  const folder = scratchFolder();
  for (const path of paths.filter((each) => existsSync(join(ROOT, each)))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  return folder;
}

test('from npm pack', (context) => {
  const npm = requireTool(context, 'npm');
  // Other tests are using this build, so packing must not make another.
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const cwd = copyOf(manifest.files);
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  useInstalled(npm, join(cwd, mustRun([npm, 'pack', '--silent'], { cwd }).trim()), '--offline');
});

test('from a git URL, which builds it', { timeout: 480_000 }, (context) => {
  const [npm, git] = [requireTool(context, 'npm'), requireTool(context, 'git')];
  const listing = run([git, 'ls-files', '-z', '--cached', '--others', '--exclude-standard', ':!tests'], { cwd: ROOT });
  if (listing.status !== 0) context.skip('the checkout is not a git repository');
  const cwd = copyOf(listing.stdout.split('\0').filter(Boolean));
  mustRun([git, 'init', '--quiet'], { cwd });
  mustRun([git, 'add', '.'], { cwd });
  mustRun([git, '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '--quiet', '-m', 'Test'], { cwd });
  useInstalled(npm, `git+${pathToFileURL(cwd)}`, '--prefer-offline');
});
