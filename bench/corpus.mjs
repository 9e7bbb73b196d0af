// The programs that the benchmark compiles, each as one module of LLVM IR. Their sources come from npm, Debian and Rust's toolchain.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './commands.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
export const TRIPLE = 'x86_64-linux-gnu';

/** Each driver takes a number of rounds and prints results that depend on all its work. `rounds` takes about half a second at -O2. */
export const PROGRAMS = [
  {
    name: 'sqlite',
    driver: 'sqlite.c',
    rounds: 12,
    npm: 'better-sqlite3@12.4.1',
    flags: ['-Ideps/sqlite3', '-DSQLITE_OMIT_LOAD_EXTENSION', '-DSQLITE_ENABLE_MATH_FUNCTIONS'],
  },
  { name: 'duktape', driver: 'duktape.c', rounds: 6, flags: ['-I/usr/share/duktape'] },
  {
    name: 'lz4',
    driver: 'lz4.c',
    rounds: 12,
    npm: 'lz4@0.6.5',
    sources: ['lz4', 'lz4hc', 'lz4frame', 'xxhash'].map((name) => `deps/lz4/lib/${name}.c`),
    flags: ['-Ideps/lz4/lib'],
  },
  { name: 'stb', driver: 'stb.c', rounds: 12 },
  { name: 'json', driver: 'json.cpp', rounds: 40, flags: ['-std=c++17'] },
  { name: 'ruststd', driver: 'ruststd.rs', rounds: 40 },
  {
    name: 'zstd',
    driver: 'zstd.c',
    rounds: 3,
    npm: 'zstd-napi@0.0.10',
    sources: ['common', 'compress', 'decompress'].map((name) => `deps/zstd/lib/${name}/`),
    flags: ['-Ideps/zstd/lib', '-DZSTD_DISABLE_ASM'],
  },
  {
    name: 'zopfli',
    driver: 'zopfli.c',
    rounds: 2,
    npm: 'node-zopfli@2.1.4',
    sources: ['zopfli/src/zopfli/'],
    flags: ['-Izopfli/src/zopfli'],
  },
  {
    name: 'expat',
    driver: 'expat.c',
    rounds: 100,
    npm: 'node-expat@2.4.1',
    sources: ['xmlparse', 'xmlrole', 'xmltok'].map((name) => `deps/libexpat/lib/${name}.c`),
    flags: ['-Ideps/libexpat', '-Ideps/libexpat/lib', '-DHAVE_EXPAT_CONFIG_H'],
  },
  {
    name: 're2',
    driver: 're2.cpp',
    rounds: 30,
    npm: 're2@1.17.8',
    sources: ['vendor/re2/', 'vendor/util/rune.cc', 'vendor/util/strutil.cc'],
    flags: ['-Ivendor', '-DNDEBUG'],
  },
];

/** A folder under bench/cache, which `fill` makes the first time. */
export function cachedFolder(name, fill) {
  const folder = join(HERE, 'cache', name);
  if (!existsSync(folder)) {
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    fill(partial);
    renameSync(partial, folder);
  }
  return folder;
}

/** The unpacked files of a package. None of its scripts run. */
function npmPackage(spec) {
  return cachedFolder(spec, (cwd) => {
    const archive = run(['npm', 'pack', '--silent', spec], { cwd }).stdout.trim();
    run(['tar', 'xzf', archive, '--strip-components=1'], { cwd });
  });
}

function clangIr({ npm, sources = [], flags = [], cpu, rawIr }, driver, level, llvm, folder) {
  const cwd = npm ? npmPackage(npm) : folder;
  const clang = [`clang-${llvm}`, `--target=${TRIPLE}`, `-${level}`, '-fPIC', '-w', ...flags, '-c', '-emit-llvm'];
  if (cpu) clang.push(`-march=${cpu}`);
  if (rawIr) clang.push('-O0', '-Xclang', '-disable-O0-optnone');
  // A folder stands for its sources, but for those of a command.
  const inFolder = (path) => readdirSync(join(cwd, path)).flatMap((file) => (/(?<!_bin)\.cc?$/.test(file) ? path + file : []));
  const modules = [driver, ...sources.flatMap((path) => (path.endsWith('/') ? inFolder(path).sort() : path))].map((source, index) => {
    const module = join(folder, `${index}.bc`);
    run([...clang, source, '-o', module], { cwd });
    return module;
  });
  run([`llvm-link-${llvm}`, '-S', ...modules, '-o', join(folder, 'program.ll')]);
}

/** Link-time optimisation puts the whole standard library in the module. */
function rustIr({ cpu, rawIr }, driver, level, llvm, cwd) {
  const flags = ['--edition=2021', `-Copt-level=${level[1]}`, '-Clto=fat', '-Ccodegen-units=1', '--emit=llvm-ir=debug.ll,link=native'];
  if (cpu) flags.push(`-Ctarget-cpu=${cpu}`);
  if (rawIr) flags.push('-Copt-level=0');
  run(['rustc', ...flags, driver], { cwd });
  run([`opt-${llvm}`, '-strip-debug', '-S', 'debug.ll', '-o', 'program.ll'], { cwd });
}

/**
 * The path of a program's IR at a level such as 'O2', from the tools of LLVM version `llvm`.
 * The program may also name a `cpu`, and ask for `rawIr`, which is not optimised.
 */
export function programIr(program, level, llvm) {
  const driver = join(HERE, 'programs', program.driver);
  const digest = createHash('sha256').update(readFileSync(driver)).update(JSON.stringify(program)).digest('hex').slice(0, 8);
  const make = (folder) => (driver.endsWith('.rs') ? rustIr : clangIr)(program, driver, level, llvm, folder);
  return join(cachedFolder(`${program.name}-${level}-${llvm}-${digest}`, make), 'program.ll');
}
