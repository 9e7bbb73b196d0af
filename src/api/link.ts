/** IR and objects to an executable or a shared library. */
import type { LinkRulesFinder } from '../object/link/rules.ts';
import { CompileError } from '../support/diagnostics.ts';
import { Toolchain } from '../tools/build/build.ts';
import type { Files } from '../tools/build/system.ts';
import { chosen, type IRInput, OPT_LEVELS, sourceOf } from './input.ts';
import { featureList, type MachineOptions, type TargetFinder } from './machine.ts';

export type { Files } from '../tools/build/system.ts';

export interface LinkOptions extends MachineOptions {
  /** The default is `pie`, a position-independent executable. A `static` one has its own `_start`, and no C library. */
  readonly kind?: 'pie' | 'no-pie' | 'static' | 'shared';
  /** For the inputs that are IR. The default is 2. */
  readonly optLevel?: 0 | 1 | 2 | 3;
  /** Where libraries are read from. Without it there are none but those among the inputs. In Node, `localFiles()` gives this machine's. */
  readonly files?: Files;
  /** The folder, in `files`, of the system to link for. */
  readonly sysroot?: string;
  /** As `-l` names them. */
  readonly libraries?: readonly string[];
  /** Searched before the system's folders. */
  readonly libraryFolders?: readonly string[];
  /** Leaves out the standard libraries and the start-up code. */
  readonly isBare?: boolean;
  /** The name by which programs will ask for a library. */
  readonly libraryName?: string;
  /** Folders in which the loader looks for libraries. */
  readonly runPath?: readonly string[];
  /** Leaves undefined symbols to the loader. */
  readonly allowsUndefined?: boolean;
  /** An executable exports all its symbols, for libraries that it loads. */
  readonly exportsAll?: boolean;
}

/** @internal */
export function linkInputs(find: TargetFinder, findRules: LinkRulesFinder, inputs: readonly IRInput[], options: LinkOptions): Uint8Array {
  if (options.files !== undefined && (typeof options.files?.read !== 'function' || typeof options.files.list !== 'function')) {
    throw new CompileError('files must have the methods read and list, as what localFiles() gives does');
  }
  const toolchain = new Toolchain((own) => find(options.triple || own), findRules, options.files, options.sysroot);
  const sources = inputs.map((input, index) => sourceOf(input, `<input ${index + 1}>`));
  return toolchain.build(sources, {
    ...options,
    kind: chosen('kind', options.kind, ['pie', 'no-pie', 'static', 'shared']),
    optLevel: chosen('optLevel', options.optLevel, OPT_LEVELS),
    features: featureList(options),
  });
}
