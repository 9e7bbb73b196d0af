/** Compiles a module, loads it into this process, and gives JavaScript its functions. */
/// <reference lib="esnext.disposable" preserve="true" />
import { resolve } from 'node:path';
import { chosen, type IRInput, OPT_LEVELS, sourceOf } from '../../api/input.ts';
import { located } from '../../api/located.ts';
import { featureList, type MachineOptions } from '../../api/machine.ts';
import { symbolName } from '../../codegen/emit/symbols.ts';
import type { Target } from '../../codegen/target.ts';
import { type Global, GlobalKind, Linkage, Visibility } from '../../ir/globals.ts';
import { rulesAmong } from '../../object/link/rules.ts';
import { fromByteString } from '../../support/byte-strings.ts';
import { checkOptions, type OptionKinds } from '../../support/options.ts';
import { a64LinkRules } from '../../targets/aarch64/linking.ts';
import { findA64Target } from '../../targets/aarch64/target.ts';
import { byFamily, familyOf } from '../../targets/triples.ts';
import { x86LinkRules } from '../../targets/x86/linking.ts';
import { findX86Target } from '../../targets/x86/target.ts';
import { type BuildOptions, Toolchain } from '../../tools/build/build.ts';
import { foreignCode, localFiles, requireHost } from '../host.ts';
import { Loader } from './loader.ts';
import { signatureOf } from './signature.ts';
import type { Callee, NativeFunction } from './wrappers.ts';

export type { NativeArgument, NativeFunction, NativeResult } from './wrappers.ts';

export interface JitOptions extends Pick<BuildOptions, 'optLevel' | 'libraries' | 'libraryFolders'>, Omit<MachineOptions, 'triple'> {
  /** What messages call the input. */
  readonly name?: string;
}

export interface JitModule<Functions = Record<string, NativeFunction>> extends Disposable {
  /** The functions that the module defines and does not hide. */
  readonly functions: Functions;
  /** Of such a function or variable, to pass as a pointer. */
  address(name: string): bigint;
  /** Runs the module's destructors and frees its code and data. Its functions then throw. */
  dispose(): void;
}

const OPTION_KINDS: OptionKinds<JitOptions> = {
  optLevel: 'checked later',
  cpu: 'a string',
  features: 'an array of strings',
  libraries: 'an array of strings',
  libraryFolders: 'an array of strings',
  name: 'a string',
};

const findTarget = byFamily({ x86: findX86Target, aarch64: findA64Target });

let engine: { readonly toolchain: Toolchain; readonly loader: Loader } | undefined;

function hostTarget(triple: string): Target {
  const what = `the module, with the triple '${triple}',`;
  if (familyOf(triple) !== familyOf(requireHost())) throw foreignCode(what);
  const target = findTarget(triple);
  requireHost(target.backend.elf.machine, what);
  return target;
}

function startEngine(): NonNullable<typeof engine> {
  const host = requireHost();
  const targets = new Map<string, Target>();
  const toolchain = new Toolchain(
    (triple) => {
      const target = targets.get(triple) ?? hostTarget(triple || host);
      targets.set(triple, target);
      return target;
    },
    rulesAmong(x86LinkRules, a64LinkRules),
    localFiles(),
  );
  return { toolchain, loader: new Loader(toolchain) };
}

function isExported(global: Global): boolean {
  const isOwn = !global.isDeclaration && global.linkage !== Linkage.AvailableExternally && global.linkage !== Linkage.Appending;
  return isOwn && !global.isLocal && global.visibility !== Visibility.Hidden;
}

/** Bad IR and undefined symbols throw a `CompileError`. */
export function jit<Functions = Record<string, NativeFunction>>(input: IRInput, options: JitOptions = {}): JitModule<Functions> {
  return located(() => load(input, checkOptions(options, OPTION_KINDS))) as JitModule<Functions>;
}

function load(input: IRInput, options: JitOptions): JitModule {
  const source = sourceOf(input, options.name ?? '<jit>');
  engine ??= startEngine();
  const { toolchain, loader } = engine;
  const { libraries, cpu } = options;
  const optLevel = chosen('optLevel', options.optLevel, OPT_LEVELS);
  const features = featureList(options);
  const libraryFolders = options.libraryFolders?.map((folder) => resolve(folder));
  const module = toolchain.read(source);
  const own = { kind: 'shared', bindsLocally: true, runPath: libraryFolders } as const;
  let handle = loader.open(toolchain.build([module], { ...own, optLevel, libraries, libraryFolders, cpu, features }));

  const symbols = new Map<string, string>();
  const functions: Record<string, NativeFunction> = Object.create(null);
  const callees: Callee[] = [];
  for (const global of module.globals.filter(isExported)) {
    const symbol = symbolName(global.name);
    const key = fromByteString(symbol);
    symbols.set(key, symbol);
    if (global.kind !== GlobalKind.Function) continue;
    const signature = signatureOf(module, global);
    const callee = { name: key, address: Number(loader.address(handle, symbol)) };
    callees.push(callee);
    functions[key] = typeof signature === 'string' ? refusing(key, signature) : loader.wrap(signature, callee);
  }
  function address(key: string): bigint {
    const symbol = symbols.get(key);
    if (handle === 0n) throw new Error('the module has been disposed of');
    if (symbol === undefined) throw new RangeError(`the module does not export '${key}'`);
    return loader.address(handle, symbol);
  }
  function dispose(): void {
    for (const callee of callees) callee.address = 0;
    if (handle !== 0n) loader.close(handle);
    handle = 0n;
  }
  return { functions, address, dispose, [Symbol.dispose]: dispose };
}

function refusing(name: string, reason: string): NativeFunction {
  return () => {
    throw new TypeError(`${name}() cannot be called from JavaScript: ${reason}`);
  };
}
