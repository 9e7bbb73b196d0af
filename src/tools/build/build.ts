/** From IR, objects and libraries to an executable or a shared library, as a C compiler's driver would do it. */
import { compileModule } from '../../codegen/compile.ts';
import type { CodegenOptions } from '../../codegen/options.ts';
import type { Target } from '../../codegen/target.ts';
import { Linkage, Visibility } from '../../ir/globals.ts';
import { Module } from '../../ir/module.ts';
import { readModule } from '../../ir/read.ts';
import { FileType } from '../../object/elf/constants.ts';
import { ElfFile, isElf } from '../../object/elf/reader.ts';
import { type Archive, isArchive } from '../../object/link/libraries.ts';
import { link } from '../../object/link/linker.ts';
import { type LinkOptions, USUAL_ADDRESS } from '../../object/link/options.ts';
import type { LinkRules, LinkRulesFinder } from '../../object/link/rules.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { runtimeLibrary, START } from './runtime.ts';
import { type Files, NO_FILES, System } from './system.ts';

export type OutputKind = 'pie' | 'no-pie' | 'static' | 'shared';

export interface BuildOptions extends Pick<LinkOptions, 'libraryName' | 'runPath' | 'bindsLocally' | 'allowsUndefined' | 'exportsAll'> {
  /** By default a position-independent executable. A static one has its own `_start` and no C library. */
  readonly kind?: OutputKind;
  readonly optLevel?: CodegenOptions['optLevel'];
  /** As `-mcpu` and `-mattr` give them. */
  readonly cpu?: string;
  readonly features?: string;
  /** As `-l` names them. */
  readonly libraries?: readonly string[];
  /** Searched for them before the system's folders. */
  readonly libraryFolders?: readonly string[];
  /** Leaves out the standard libraries and the start-up code. */
  readonly isBare?: boolean;
}

/** The target for a module with this triple, which is '' if it states none. */
export type TargetChoice = (ownTriple: string) => Target;

interface Platform {
  readonly system: System;
  readonly runtime: Archive;
}

/** Keeps the system libraries that it has read, so later builds are quicker and do not see changes to those files. */
export class Toolchain {
  private readonly platforms = new Map<number, Platform>();

  constructor(
    private readonly targetFor: TargetChoice,
    private readonly findLinkRules: LinkRulesFinder,
    private readonly files: Files = NO_FILES,
    private readonly sysroot = '',
  ) {}

  /** A source is IR as text or bitcode, an object, an archive or a shared library. A `Module` is changed to suit the output. */
  build(inputs: readonly (Source | Module)[], options: BuildOptions = {}): Uint8Array {
    const { kind = 'pie', libraries = [], libraryFolders = [] } = options;
    const given = inputs.filter((input): input is Source => !(input instanceof Module) && isLibrary(input));
    const objects = inputs.filter((input) => !given.includes(input as Source)).map((input) => this.objectOf(input, options));
    if (objects.length === 0) throw new CompileError('there is no IR or object file among the inputs');
    const { system, runtime } = this.platformOf(objects[0]);
    const { rules } = system;
    const isHosted = rules.system !== undefined && kind !== 'static' && !options.isBare;
    const searched = [
      ...given.flatMap((source) => system.given(source, libraryFolders)),
      ...libraries.flatMap((name) => system.named(name, libraryFolders)),
      ...(isHosted ? system.standardLibraries(runtime) : []),
    ];
    return link(rules, objects, searched, {
      ...options,
      shared: kind === 'shared',
      isStatic: kind === 'static',
      address: kind === 'static' || kind === 'no-pie' ? USUAL_ADDRESS : undefined,
      interpreter: rules.system && (kind === 'pie' || kind === 'no-pie') ? system.interpreter() : undefined,
      startsWith: isHosted ? START : undefined,
      bindsLocally: options.bindsLocally || !rules.system,
    });
  }

  read(source: Source): Module {
    return readModule(source, (triple) => this.targetFor(triple).dataLayout);
  }

  private objectOf(input: Source | Module, options: BuildOptions): ElfFile {
    if (!(input instanceof Module) && isElf(input.bytes)) return new ElfFile(input);
    const module = input instanceof Module ? input : this.read(input);
    const { kind = 'pie', optLevel = 2, cpu = '', features = '' } = options;
    const target = this.targetFor(module.triple);
    if (target.backend.machO) throw module.error(0, `cannot link for ${target.triple}: Tinsel links only ELF files`);
    adapt(module, kind, options.bindsLocally ?? false);
    const relocationModel = kind === 'static' || kind === 'no-pie' ? 'static' : 'pic';
    const codegen: CodegenOptions = { optLevel, relocationModel, framePointer: 'none', functionSections: false, dataSections: false };
    return new ElfFile({ name: module.source.name, bytes: compileModule(module, { target, cpu, features, options: codegen }, 'obj') });
  }

  private platformOf(object: ElfFile): Platform {
    let platform = this.platforms.get(object.machine);
    if (!platform) {
      const rules = this.findLinkRules(object);
      platform = { system: new System(rules, this.files, this.sysroot), runtime: this.runtimeFor(rules) };
      this.platforms.set(object.machine, platform);
    }
    return platform;
  }

  private runtimeFor(rules: LinkRules): Archive {
    return runtimeLibrary((text) => {
      const bytes = new TextEncoder().encode(`target triple = "${rules.system?.multiarch}"${text}`);
      return this.objectOf({ name: '<start-up code>', bytes }, { kind: 'shared' });
    });
  }
}

function isLibrary(source: Source): boolean {
  if (isElf(source.bytes)) return new ElfFile(source).type !== FileType.Relocatable;
  return isArchive(source.bytes) || /\.(a|so(\.\d+)*)$/.test(source.name);
}

/** A front end marks symbols as near for the kind of file that it expects. Here the kind is known, so any IR suits any output. */
function adapt(module: Module, kind: OutputKind, bindsLocally: boolean): void {
  const isShared = kind === 'shared';
  const expectsShared = module.flags.has('PIC Level') && !module.flags.has('PIE Level');
  if (isShared) module.flags.delete('PIE Level');
  else module.flags.set('PIE Level', 2);
  for (const global of module.globals) {
    if (global.isLocal || global.visibility !== Visibility.Default) continue;
    if (global.isDeclaration || global.linkage === Linkage.AvailableExternally) global.dsoLocal = false;
    else if (!isShared || bindsLocally) global.dsoLocal = true;
    else global.dsoLocal &&= expectsShared && global.linkage === Linkage.External && !global.comdat;
  }
}
